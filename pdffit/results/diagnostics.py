"""What a report needs of the theory, stored with a fit so that it is never computed again."""

from dataclasses import replace

import numpy as np

from pdffit.distributions.base import Distribution
from pdffit.qcd.grid import Array
from pdffit.theory.theory import Theory


def diagnose(distribution: Distribution, theory: Theory) -> dict[str, Array]:
    """The positivity bound, a root of the theory covariance, and the check of the NLO one."""
    arrays = {
        f"bound_{key}": np.asarray(value) for key, value in distribution.bounds(theory).items()
    }
    if theory.covariance.wide.any():
        config = distribution.config
        nlo, nnlo = (
            theory
            if order == config.theory.order
            else Theory(
                replace(config, theory=replace(config.theory, order=order)),
                theory.data,
                theory.kind,
            )
            for order in ("nlo", "nnlo")
        )
        arrays["mhou_root"] = theory.covariance.wide
        arrays["nlo_mhou"] = nlo.covariance.errors
        arrays["nnlo_shift"] = nnlo.t0 - nlo.t0
    return arrays
