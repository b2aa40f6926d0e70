"""Kinds of distribution: each one's basis, kernels and constraints."""

from pdffit.config import Config, one_of
from pdffit.distributions.base import Distribution
from pdffit.distributions.fragmentation import Kaon, Pion
from pdffit.distributions.helicity import Helicity, HelicityWithStrange
from pdffit.distributions.unpolarised import Nuclear, Proton

DISTRIBUTIONS: dict[str, type[Distribution]] = {
    "helicity": Helicity,
    "helicity_with_strange": HelicityWithStrange,
    "proton": Proton,
    "nuclear": Nuclear,
    "pion": Pion,
    "kaon": Kaon,
}


def distribution_of(config: Config) -> Distribution:
    """What a fit with this config determines."""
    return _chosen(config)(config)


def kind_of(config: Config) -> str:
    return _chosen(config).kind


def _chosen(config: Config) -> type[Distribution]:
    one_of("model.distribution", config.model.distribution, DISTRIBUTIONS)
    return DISTRIBUTIONS[config.model.distribution]
