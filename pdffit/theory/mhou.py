"""The covariance of missing higher orders, from scale variations (arXiv:1906.10698, Section 4)."""

from collections.abc import Mapping

import numpy as np

from pdffit.qcd.grid import Array
from pdffit.theory.beams import Scales

UP, DOWN = 2.0, 0.5
FACTORISATION = (Scales(UP, 1), Scales(DOWN, 1))
RENORMALISATION = (Scales(1, UP), Scales(1, DOWN))
BOTH = (Scales(UP, UP), Scales(DOWN, DOWN))
VARIATIONS = (*FACTORISATION, *RENORMALISATION, *BOTH)


def theory_covariance(
    prescription: str, shifts: Mapping[Scales, Array], process: Array, born: Array
) -> Array:
    """μF is common to all points, and each process has its own μR.

    Args:
        shifts: Varied minus central predictions.
        process: The process of each point.
        born: Whether a point is a Born-level asymmetry. There μR cancels, so the 3-point
            prescription takes the uncompensated variation of μF as the process's own.
    """
    label = np.unique(process, return_inverse=True)[1]
    same = label[:, None] == label

    def independent(up: Array, down: Array) -> Array:
        """The mean of δδ' when each process draws its own variation."""
        mean = (up + down) / 2
        return np.where(same, common(up, down), np.outer(mean, mean))

    def common(up: Array, down: Array) -> Array:
        return (np.outer(up, up) + np.outer(down, down)) / 2

    f, r, both = (
        np.array([shifts[s] for s in pair]) for pair in (FACTORISATION, RENORMALISATION, BOTH)
    )
    if prescription == "three_point":
        return independent(*np.where(born, f, r))
    return 2 / 3 * (common(*f) + independent(*r) + independent(*both))
