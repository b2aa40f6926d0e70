"""The double-spin asymmetry A_LL of single jets and of dijets.

Each point is computed at its quoted pT or mass, which the experiments give at parton level.
At Born level a jet is one parton, so its radius and the second jet's cut play no part: they
only pick an NLO grid.
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.sheet import refuse
from pdffit.processes.born import BornAsymmetry, Events
from pdffit.processes.partonic import CHANNELS, two_to_two
from pdffit.processes.two_body import back_to_back, one_seen
from pdffit.qcd.grid import Array, gauss

RADII = ("R_antikt", "R_cone")


class DoubleSpin(BornAsymmetry):
    beams = ("helicity", "helicity")
    choices = {"observable": ("A_LL",), "sides": ("same", "opposite", "both")}  # noqa: RUF012
    power = 2

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        rule = "it must be above 0 and at most 1"
        for column in RADII:
            refuse(points, (points[column] <= 0) | (points[column] > 1), column, rule)
        both = points.R_antikt.notna() & points.R_cone.notna()
        refuse(points, both, "R_cone", "it must be empty where R_antikt is given")
        return super().checked(points)

    def channels(self, point: Any) -> Array:
        return CHANNELS


class Jet(DoubleSpin):
    columns = ("observable", "sqrt_s", "pT", "eta_min", "eta_max", *RADII)
    optional = RADII
    abscissa = energy = "pT"

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        eta = (points.eta_min + points.eta_max).to_numpy() / 2
        return self.both_partons(points, eta, 2 * self.scale(points))

    def scale(self, points: pd.DataFrame) -> Array:
        return points.pT.to_numpy()

    def events(self, point: Any, nf: int) -> Events:
        xt = 2 * point.pT / point.sqrt_s
        angles = one_seen(xt, (point.eta_min, point.eta_max), (10, 8))
        return back_to_back(partial(two_to_two, nf=nf), xt, *angles)


class Dijet(DoubleSpin):
    columns = (
        "observable",
        "sqrt_s",
        "m_jj",
        "pT_min",
        "eta_1_min",
        "eta_1_max",
        "eta_2_min",
        "eta_2_max",
        "sides",
        "pT_2_min",
        "delta_eta_max",
        *RADII,
    )
    optional = ("pT_2_min", "delta_eta_max", *RADII)
    abscissa = energy = "m_jj"

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        second = (points.eta_2_min + points.eta_2_max) * np.where(points.sides == "opposite", -1, 1)
        rapidity = (points.eta_1_min + points.eta_1_max + second).to_numpy() / 4
        return self.both_partons(points, rapidity, self.scale(points))

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        rule = "it must be below pT_min, since equal cuts make fixed orders unreliable"
        refuse(points, points.pT_2_min >= points.pT_min, "pT_2_min", rule)
        points = super().checked(points)
        rule = "it must be above 0 and above the gap between the ranges of η, or no dijet passes"
        gaps = [_least_gap(point) for point in points.itertuples()]
        refuse(points, points.delta_eta_max <= gaps, "delta_eta_max", rule)
        rule = "the ranges of η must be equal or not overlap, or some dijets would count twice"
        overlap = np.array([_overlap_in_part(point) for point in points.itertuples()])
        refuse(points, overlap, "eta_2_min", rule)
        return points

    def scale(self, points: pd.DataFrame) -> Array:
        return points.m_jj.to_numpy()

    def events(self, point: Any, nf: int) -> Events:
        # The mass is 2 pT cosh(gap/2), so the cut on pT limits the gap in η.
        widest = 2 * np.arccosh(max(point.m_jj / (2 * point.pT_min), 1))
        widest = np.fmin(widest, getattr(point, "delta_eta_max", np.nan))
        first = (point.eta_1_min, point.eta_1_max)
        regions = [_rectangle(first, second, widest) for second in second_ranges(point)]
        eta1, gap, measure = np.concatenate(regions, axis=1)
        xt = point.m_jj / point.sqrt_s / np.cosh(gap / 2)
        measure *= xt**2  # dpT²/dm² = pT²/m²
        return back_to_back(partial(two_to_two, nf=nf), xt, eta1, eta1 - gap, measure)


def second_ranges(point: Any) -> list[tuple[float, float]]:
    """Where in η a dijet's second jet may be."""
    same, opposite = (point.eta_2_min, point.eta_2_max), (-point.eta_2_max, -point.eta_2_min)
    return {"same": [same], "opposite": [opposite], "both": [same, opposite]}[point.sides]


def _least_gap(point: Any) -> float:
    """The smallest |η1 - η2| that a dijet's ranges allow."""
    return min(
        max(low - point.eta_1_max, point.eta_1_min - high, 0) for low, high in second_ranges(point)
    )


def _overlap_in_part(point: Any) -> bool:
    ranges = {(point.eta_1_min, point.eta_1_max), *second_ranges(point)}
    return any(upper[0] < lower[1] for lower, upper in pairwise(sorted(ranges)))


def _rectangle(first: tuple[float, float], second: tuple[float, float], widest: float) -> Array:
    """η1, η1 - η2 and weights over two ranges of η, where |η1 - η2| < widest."""
    corners = np.sort(np.subtract.outer(first, second), axis=None)
    width = min(np.ptp([first, second], axis=1).max(), 10)  # few partons get beyond ±5
    count = max(6, int(4 * width))
    gap, dgap = gauss(np.clip(corners, -widest, widest), count)
    allowed = np.clip(np.add.outer(gap, second), *first)
    eta1, deta = gauss(allowed, count)
    return np.reshape(np.broadcast_arrays(eta1, gap[:, None], deta * dgap[:, None]), (3, -1))
