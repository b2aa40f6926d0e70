"""The covariance of missing higher orders, from scale variations (arXiv:1906.10698, Section 4)."""

from collections.abc import Mapping

import numpy as np

from pdffit.measurements.covariance import Covariance
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Scales

UP, DOWN = 2.0, 0.5
FACTORISATION = (Scales(UP, 1), Scales(DOWN, 1))
RENORMALISATION = (Scales(1, UP), Scales(1, DOWN))
BOTH = (Scales(UP, UP), Scales(DOWN, DOWN))
VARIATIONS = (*FACTORISATION, *RENORMALISATION, *BOTH)


def theory_covariance(
    prescription: str, shifts: Mapping[Scales, Array], process: Array, born: Array
) -> Covariance:
    """μF is common to all points, and each process has its own μR.

    Args:
        shifts: Varied minus central predictions.
        process: The process of each point.
        born: Whether a point is a Born-level asymmetry. There μR cancels, so the 3-point
            prescription takes the uncompensated variation of μF as the process's own.
    """
    own = np.equal.outer(np.unique(process), process)

    def independent(up: Array, down: Array) -> Array:
        """Shifts whose products add up to the mean δδ', when each process draws its own sign."""
        return np.vstack([(up + down) / 2, own * (up - down) / 2])

    f, r, both = (
        np.array([shifts[s] for s in pair]) for pair in (FACTORISATION, RENORMALISATION, BOTH)
    )
    if prescription == "three_point":
        root = independent(*np.where(born, f, r))
    else:
        root = np.sqrt(2 / 3) * np.vstack([f / np.sqrt(2), independent(*r), independent(*both)])
    return Covariance([], root[root.any(axis=1)].T)
