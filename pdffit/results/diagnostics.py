"""What a report needs of the theory, stored with a fit so that it is never computed again."""

from dataclasses import replace

import numpy as np

from pdffit.config import Config
from pdffit.distributions.base import Distribution
from pdffit.qcd.grid import Array
from pdffit.theory.theory import Theory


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


def _at_order(order: str, theory: Theory, config: Config) -> Theory:
    if order == config.theory.order:
        return theory
    settings = replace(config.theory, order=order)
    return Theory(replace(config, theory=settings), theory.data, theory.kind)
