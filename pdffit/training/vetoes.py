"""Post-fit vetoes: the last paragraph of Section 3.2 of arXiv:2503.11814."""

from itertools import pairwise

import numpy as np
from scipy.special import chdtri

from pdffit.qcd.grid import Array
from pdffit.training.outcome import Outcome

ARC_X = np.concatenate(
    [*(np.linspace(a, b, 199, endpoint=False) for a, b in pairwise([1e-6, 1e-4, 1e-2, 1])), [1]]
)
PASSED, DIVERGED = "passed", "diverged"
ABOVE_THRESHOLD, BROKE_POSITIVITY = "stayed above training.chi2_threshold", "broke positivity"
OUTRAN, LONG_ARC = "outran the compressed tables", "had an outlying arc length"
"""The two vetoes on a replica's shape, whatever its χ²."""


def arc_lengths(xf: Array) -> Array:
    """The length of the curve x · x f, from x f at ARC_X on the last axis.

    >>> round(float(arc_lengths(np.ones_like(ARC_X))), 5)
    1.41421
    """
    return np.hypot(np.diff(ARC_X), np.diff(ARC_X * xf)).sum(axis=-1)


def largest_chi2(threshold: float, points: int) -> float:
    """The threshold per point as a total, raised where a few points would pass it by chance.

    >>> largest_chi2(3.5, 100), round(largest_chi2(3.5, 1))
    (350.0, 15)
    """
    return float(threshold * max(points, chdtri(points, 1e-4) / 3.5))


def verdicts(
    outcome: Outcome,
    chi2: Array,
    arcs: Array,
    points: int,
    sigmas: float,
    outran: Array | bool = False,
    threshold: float = np.inf,
) -> Array:
    """PASSED, or the reason why not, for each replica.

    Args:
        chi2: Per point, shape (replica,).
        arcs: Shape (replica, function).
        outran: Whether a replica is too sharp for the compressed tables that it was trained with.
        threshold: On χ² per point. A replica far above it may break positivity in its struggle.
    """
    scores = np.column_stack([chi2, arcs])
    verdict = np.full(len(scores), PASSED, dtype=object)
    verdict[outran] = OUTRAN
    never_best, fits = outcome.best_epoch < 0, ~outcome.feasible & (chi2 <= threshold)
    verdict[never_best] = np.where(fits, BROKE_POSITIVITY, ABOVE_THRESHOLD)[never_best]
    verdict[outcome.diverged | ~np.isfinite(scores).all(axis=1)] = DIVERGED
    while (alive := verdict == PASSED).any():
        limits = scores[alive].mean(axis=0) + sigmas * scores[alive].std(axis=0)
        # Among a few replicas no outlier can stand out from their spread, which it sets itself.
        # So χ²/N is also held to the spread of the χ² distribution, about the median.
        typical = np.quantile(chi2[alive], 0.5, method="lower")
        # Replicas of a fit that describes its data badly scatter far more than that.
        spread = np.sqrt(2 / points) * max(1, typical / 2) ** 2
        limits[0] = min(limits[0], typical + sigmas * spread)
        high = alive[:, None] & (scores > limits) & ~np.isclose(scores, limits, rtol=1e-12)
        if not high.any():
            break
        verdict[high[:, 1:].any(axis=1)] = LONG_ARC
        verdict[high[:, 0]] = "had an outlying chi2"
    return verdict
