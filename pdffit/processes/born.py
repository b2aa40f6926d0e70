"""Spin asymmetries in proton collisions at Born level, by quadrature over the phase space."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio, Term, active_flavours
from pdffit.qcd.grid import GRID, Array


@dataclass(frozen=True, eq=False)
class Events:
    """Quadrature points of one bin. The weights multiply x1 f(x1) x2 f(x2).

    Attributes:
        polarised, unpolarised: Weights of shape (channel, event), up to a common factor.
    """

    x1: Array
    x2: Array
    polarised: Array
    unpolarised: Array

    def on_grid(self) -> Array:
        """Shape (polarised or not, channel, node, node)."""
        weights = np.array([self.polarised, self.unpolarised])
        return (weights[..., None, :] * GRID.at(self.x1).T) @ GRID.at(self.x2)


class BornAsymmetry(Process):
    """A polarised cross section over the unpolarised one."""

    beams: tuple[str, str]
    power: int
    """The power of αs in both cross sections."""
    paper_has_k_factor = False
    """Whether the published fit goes beyond NLO."""

    @abstractmethod
    def scale(self, points: pd.DataFrame) -> Array:
        """μF and μR of each point, in GeV."""

    @abstractmethod
    def events(self, point: Any, nf: int) -> Events:
        """The phase space of one row of kinematics."""

    @abstractmethod
    def channels(self, point: Any) -> Array:
        """The pairs of partons in each channel, shape (channel, parton, parton)."""

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        rule = "it must be above the hard scale, which must be at least 1 GeV"
        scale = self.scale(points)
        refuse(points, (scale < 1) | (points.sqrt_s <= scale), "sqrt_s", rule)
        for low in [column for column in self.columns if column.endswith("_min")]:
            if (high := low.replace("_min", "_max")) in points:
                refuse(points, points[high] <= points[low], high, f"it must be above {low}")
            if not low.startswith("eta"):
                refuse(points, points[low] <= 0, low, "it must be above 0")
        return points

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        q2 = self.scale(points) ** 2
        flavours = active_flavours(q2, theory)
        ratio = Ratio([], [])
        for nf in np.unique(flavours).tolist():
            rows = np.flatnonzero(flavours == nf)
            bins = list(points.iloc[rows].itertuples())
            weights = np.stack([self.events(point, nf).on_grid() for point in bins], axis=1)
            channels = np.array([self.channels(point) for point in bins])
            for side, beams, values in zip(
                (ratio.numerator, ratio.denominator),
                (self.beams, ("unpolarised",) * 2),
                weights,
                strict=True,
            ):
                side.append(Term(rows, beams, q2[rows], nf, self.power, values[None], channels))
        return ratio

    def both_partons(
        self, points: pd.DataFrame, rapidity: Array, mass: Array | float
    ) -> tuple[Array, Array]:
        """x and Q² of the two partons that make a system of this rapidity and mass."""
        x = np.exp(np.outer([1, -1], rapidity)) * mass / points.sqrt_s.to_numpy()
        return np.minimum(x.ravel(), 1), np.tile(self.scale(points) ** 2, 2)

    def order(self, theory: TheoryConfig) -> str:
        return "lo"

    def accuracy(self, theory: TheoryConfig) -> str:
        line = f"Born matrix elements with {theory.order.upper()} evolution"
        return f"{line}, for points that have no NLO grid" if theory.loops else line
