"""Kinds of distribution: each one's basis, kernels and constraints."""

from pdffit.config import Config, one_of
from pdffit.distributions.base import Distribution
from pdffit.distributions.helicity import Helicity

DISTRIBUTIONS: dict[str, type[Distribution]] = {"helicity": Helicity}


def distribution_of(config: Config) -> Distribution:
    """What a fit with this config determines."""
    return _chosen(config)(config)


def kind_of(config: Config) -> str:
    return _chosen(config).kind


def _chosen(config: Config) -> type[Distribution]:
    one_of("model.distribution", config.model.distribution, DISTRIBUTIONS)
    return DISTRIBUTIONS[config.model.distribution]
