"""What a report needs beyond a fit's sets, stored with the fit so that it is computed once."""

from dataclasses import replace

import numpy as np

from pdffit.config import Config
from pdffit.distributions.base import Distribution
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.theory import Theory
from pdffit.training.ensemble import Ensemble
from pdffit.training.vetoes import DIVERGED, PASSED

MOST_VETOED = 5


def diagnose(distribution: Distribution, theory: Theory) -> dict[str, Array]:
    """The positivity bound, a root of the theory covariance, and the check of the NLO one."""
    arrays = {
        f"bound_{key}": np.asarray(value) for key, value in distribution.bounds(theory).items()
    }
    if theory.covariance.wide.any():
        nlo, nnlo = (_at_order(order, theory, distribution.config) for order in ("nlo", "nnlo"))
        arrays["mhou_root"] = theory.covariance.wide
        arrays["nlo_mhou"] = nlo.covariance.errors
        arrays["nnlo_shift"] = nnlo.t0 - nlo.t0
    return arrays


def vetoed(ensemble: Ensemble, distribution: Distribution) -> dict[str, Array]:
    """The fitted functions of the vetoed replicas with the lowest χ², which no set holds."""
    lost = np.flatnonzero(~np.isin(ensemble.verdicts, [PASSED, DIVERGED]))
    if not len(lost := lost[np.argsort(ensemble.chi2[lost])[:MOST_VETOED]]):
        return {}
    x = np.geomspace(max(1e-4, KINDS[distribution.kind].grid.x_min), 1, 150)
    return {
        "vetoed_replicas": ensemble.outcome.numbers[lost],
        "vetoed_functions": np.array(distribution.basis),
        "vetoed_x": x,
        "vetoed_xf": ensemble.model.at(x)[lost],
    }


def _at_order(order: str, theory: Theory, config: Config) -> Theory:
    if order == config.theory.order:
        return theory
    settings = replace(config.theory, order=order)
    return Theory(replace(config, theory=settings), theory.data, theory.kind)
