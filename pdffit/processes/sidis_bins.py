"""Integrals over the bins of semi-inclusive DIS. A variable without limits keeps its value."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.qcd.electroweak import alpha
from pdffit.qcd.grid import GRID, Array, gauss, lagrange

REGION = ["x", "x_min", "x_max", "Q2", "Q2_min", "Q2_max", "y_min", "y_max", "W2_min", "sqrt_s"]

PER_E_FOLD = 1
"""Scales per unit of ln Q², beyond the first two, at which the distributions are evaluated."""

WIDE = 5
"""A bin in z that spans a larger factor is integrated in ln z, since F rises as 1/z."""


@dataclass(frozen=True, eq=False)
class Slices:
    """Each bin as a few slices in Q². dσ = transverse · F_T + longitudinal · FL, on the x grid."""

    rows: Array
    q2: Array
    transverse: Array
    longitudinal: Array

    @classmethod
    def of(cls, points: pd.DataFrame, theory: TheoryConfig) -> "Slices":
        regions = points.reindex(columns=REGION).astype(float)
        regions.loc[regions.x_min.notna(), "x"] = np.nan  # many bins then share one region
        regions.loc[has_q2_range(regions), "Q2"] = np.nan
        found = []
        for _, alike in regions.reset_index(drop=True).groupby(REGION, dropna=False):
            slices = list(_slices(alike.iloc[0], theory))
            found += [(row, *piece) for piece in slices for row in alike.index]
        return cls(*map(np.array, zip(*found, strict=True)))

    def times(self, share: Array) -> "Slices":
        """A share of each slice, without those whose share is zero."""
        weights = (array * share[:, None] for array in (self.transverse, self.longitudinal))
        return Slices(*(array[share != 0] for array in (self.rows, self.q2, *weights)))


def has_q2_range(points: pd.DataFrame) -> pd.Series:
    return points.Q2_min.notna() | (points.y_min.notna() & points.x_min.notna())


def q2_range(bin: Any) -> tuple[Array, Array]:
    """Of one bin or of a table of them; the limits that are NaN do not count."""
    s, x_low, x_high = bin.sqrt_s**2, np.fmin(bin.x_min, bin.x), np.fmax(bin.x_max, bin.x)
    low = np.fmax(np.fmax(bin.Q2_min, x_low * bin.y_min * s), bin.W2_min * x_low / (1 - x_low))
    return low, np.fmin(bin.Q2_max, x_high * np.fmin(bin.y_max, 1) * s)


def z_bins(points: pd.DataFrame) -> tuple[Array, Array]:
    """Values of z, and the weights (row, value) that average F over a bin, given z F."""
    limits = np.column_stack([points.z_min.fillna(points.z), points.z_max.fillna(points.z)])
    bins, which = np.unique(limits.astype(float), axis=0, return_inverse=True)
    unit, weight = gauss([0, 0.5, 1], 4)
    z, weight = bins[:, :1] + np.diff(bins) * unit, np.tile(weight, (len(bins), 1))
    for k in np.flatnonzero(bins[:, 1] > WIDE * bins[:, 0]):
        low, high = bins[k]
        z[k] = low * (high / low) ** unit
        weight[k] *= z[k] * np.log(high / low) / (high - low)
    values, where = np.unique(z, return_inverse=True)
    weights = np.zeros((len(bins), len(values)))
    np.add.at(weights, (np.arange(len(bins))[:, None], where), weight / z)
    return values, weights[which]


def _slices(bin: Any, theory: TheoryConfig) -> Iterator[tuple[float, Array, Array]]:
    """The edges of a bin are followed closely; the smooth distributions are interpolated."""
    if not np.isnan(bin.Q2):
        yield bin.Q2, *_over_x(bin, np.array([bin.Q2]), theory)[:, 0]
        return
    thresholds = np.clip([0, theory.mc**2, theory.mb**2, np.inf], *q2_range(bin))
    for low, high in pairwise(np.log(np.unique(thresholds))):
        nodes = gauss([low, high], 2 + int(np.ceil(PER_E_FOLD * (high - low))))[0]
        log_q2, weights = gauss(np.linspace(low, high, 33), 2)
        shares = lagrange(nodes, log_q2, len(nodes) - 1) * weights[:, None]
        yield from zip(np.exp(nodes), *shares.T @ _over_x(bin, np.exp(log_q2), theory), strict=True)


def _over_x(bin: Any, q2: Array, theory: TheoryConfig) -> Array:
    """dσ/dln x dln Q² ∝ α²/Q² [(1 + (1 - y)²) F_T + 2 (1 - y) FL], shape (2, Q², node)."""
    q2, s = q2[:, None], bin.sqrt_s**2
    if np.isnan(bin.x_min):
        x, weights = np.full(q2.shape, bin.x), np.ones(q2.shape)
    else:
        low = np.fmax(bin.x_min, q2 / (s * np.fmin(bin.y_max, 1)))
        least_y = bin.y_min or np.nan  # 0 is no limit
        high = np.fmin(np.fmin(bin.x_max, q2 / (s * least_y)), q2 / (q2 + bin.W2_min))
        log_x, weights = gauss(np.log(np.hstack([low, np.maximum(low, high)])), 10)
        x = np.exp(log_x)
    y = np.nan_to_num(q2 / (x * s))
    weights = weights * alpha(q2, theory.mc, theory.mb) ** 2 / q2
    return np.einsum("sqx,qxi->sqi", weights * [1 + (1 - y) ** 2, 2 * (1 - y)], GRID.at(x))
