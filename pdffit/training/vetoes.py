"""Post-fit vetoes: ours, and those at the end of Section 3.2 of arXiv:2503.11814."""

from itertools import pairwise

import numpy as np
from scipy.special import chdtri

from pdffit.qcd.grid import Array
from pdffit.training.outcome import Outcome

ARC_X = np.concatenate(
    [*(np.linspace(a, b, 199, endpoint=False) for a, b in pairwise([1e-6, 1e-4, 1e-2, 1])), [1]]
)
PASSED, DIVERGED, HIGH_CHI2 = "passed", "diverged", "had an outlying chi2"
ABOVE_THRESHOLD, BROKE_POSITIVITY = "stayed above training.chi2_threshold", "broke positivity"
OUTRAN, LONG_ARC = "outran the compressed tables", "had an outlying arc length"
"""The two vetoes on a replica's shape, whatever its χ²."""

LEAST_SPREAD = 8.0
"""The least standard deviation assumed for the replicas' total χ². It is √(2k), for the k ≈ 30
combinations of parameters that the helicity data fix."""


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
    return float(max(threshold * points, chdtri(points, 1e-4)))


def training_verdicts(outcome: Outcome, chi2: Array, threshold: float) -> Array:
    """For each replica PASSED, or why its training gave no result.

    Args:
        chi2: Per point, shape (replica,).
        threshold: On χ² per point. A replica far above it may also break positivity, but that is
            not the cause.
    """
    verdict = np.full(len(chi2), PASSED, dtype=object)
    never_best, fits = outcome.best_epoch < 0, ~outcome.feasible & (chi2 <= threshold)
    verdict[never_best] = np.where(fits, BROKE_POSITIVITY, ABOVE_THRESHOLD)[never_best]
    verdict[outcome.diverged | ~np.isfinite(chi2)] = DIVERGED
    return verdict


def veto_chi2(verdict: Array, chi2: Array, points: int, sigmas: float) -> Array:
    """Veto replicas whose χ² lies far above the median, such as those in a local minimum.

    The spread comes from quantiles, so that the outliers do not set it themselves.
    """
    if not (alive := verdict == PASSED).any():
        return verdict
    typical, upper = np.quantile(chi2[alive], 0.5, method="lower"), np.quantile(chi2[alive], 0.84)
    spread = max(min(upper - typical, _widest_spread(typical, points)), LEAST_SPREAD / points)
    return np.where(alive & (chi2 > typical + sigmas * spread), HIGH_CHI2, verdict)


def veto_shape_and_chi2(
    verdict: Array, chi2: Array, points: int, sigmas: float, arcs: Array, outran: Array
) -> Array:
    """The paper's vetoes, on the standard deviations of χ² and of the arc lengths.

    Args:
        arcs: Shape (replica, function).
        outran: Whether a replica is too sharp for the compressed tables that it was trained with.
    """
    scores = np.column_stack([chi2, arcs])
    verdict = np.where((verdict == PASSED) & outran, OUTRAN, verdict)
    verdict[~np.isfinite(scores).all(axis=1)] = DIVERGED
    while (alive := verdict == PASSED).any():
        limits = scores[alive].mean(axis=0) + sigmas * scores[alive].std(axis=0)
        # Among a few replicas no outlier can stand out from their spread, which it sets itself.
        typical = np.quantile(chi2[alive], 0.5, method="lower")
        limits[0] = min(limits[0], typical + sigmas * _widest_spread(typical, points))
        high = alive[:, None] & (scores > limits) & ~np.isclose(scores, limits, rtol=1e-12)
        if not high.any():
            break
        verdict[high[:, 1:].any(axis=1)] = LONG_ARC
        verdict[high[:, 0]] = HIGH_CHI2
    return verdict


def _widest_spread(typical: float, points: int) -> float:
    """The largest standard deviation assumed for the replicas' χ² per point: that of the χ²
    distribution, or more for a bad fit."""
    return np.sqrt(2 / points) * max(1, typical / 2) ** 2
