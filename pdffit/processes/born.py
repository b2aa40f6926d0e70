"""Spin asymmetries in proton collisions at Born level, by quadrature over the phase space."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio, Term, by_flavours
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


class Collision(Process):
    """A polarised cross section over the unpolarised one."""

    beams: tuple[str, str]
    power: int
    """The power of αs in both cross sections."""
    energy: str
    """The column with the least transverse mass that is seen in the ranges of η."""
    excuse: str
    """What the accuracy line adds in a fit beyond LO."""

    @abstractmethod
    def scale(self, points: pd.DataFrame) -> Array:
        """μF and μR of each point, in GeV."""

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        scale = self.scale(points)
        refuse(points, scale < 1, self.abscissa, "it must be at least 1 GeV")
        refuse(points, points.sqrt_s <= scale, "sqrt_s", "it must be above the hard scale")
        for column in self.columns:
            if column.startswith("eta"):
                refuse(points, points[column].abs() > 20, column, "it must be from -20 to 20")
            elif column.endswith("_min"):
                refuse(points, points[column] <= 0, column, "it must be above 0")
            if column.endswith("_max") and (low := column.replace("_max", "_min")) in self.columns:
                refuse(points, points[column] <= points[low], column, f"it must be above {low}")
        by_mass = (points[self.energy] / points.sqrt_s) ** 2  # x1 x2 s = ŝ, and neither is above 1
        least_x = np.maximum(self.least_momentum(points) / points.sqrt_s, by_mass)
        refuse(points, least_x < GRID.x_min, "sqrt_s", f"it would need x below {GRID.x_min:g}")
        return points

    def least_momentum(self, points: pd.DataFrame) -> Array:
        """A bound on x √s: each beam gives at least what the measured particles take from it."""
        reach = points[[c for c in self.columns if c.startswith("eta")]].abs().max(axis=1)
        return (points[self.energy] * np.exp(-reach)).to_numpy()

    def both_partons(
        self, points: pd.DataFrame, rapidity: Array, mass: Array | float
    ) -> tuple[Array, Array]:
        """x and Q² of the two partons that make a system of this rapidity and mass."""
        x = np.exp(np.outer([1, -1], rapidity)) * mass / points.sqrt_s.to_numpy()
        return np.minimum(x.ravel(), 1), np.tile(self.scale(points) ** 2, 2)

    def cross_sections(
        self, points: pd.DataFrame, rows: Array, nf: int, weights: Array, channels: Array
    ) -> tuple[Term, Term]:
        """Of some rows, from weights with a first axis for polarised or not."""
        q2 = self.scale(points)[rows] ** 2
        return (
            Term(rows, self.beams, q2, nf, self.power, weights[0], channels),
            Term(rows, ("unpolarised",) * 2, q2, nf, self.power, weights[1], channels),
        )

    def order(self, theory: TheoryConfig) -> str:
        return "lo"

    def accuracy(self, theory: TheoryConfig) -> str:
        line = f"Born matrix elements with {theory.order.upper()} evolution"
        return line + self.excuse if theory.loops else line


class BornAsymmetry(Collision):
    """A collision without fragmentation, for which an NLO grid can take the Born level's place."""

    excuse = ", for points that have no NLO grid"
    paper_has_k_factor = False
    """Whether the published fit goes beyond NLO."""

    @abstractmethod
    def events(self, point: Any, nf: int) -> Events:
        """The phase space of one row of kinematics."""

    @abstractmethod
    def channels(self, point: Any) -> Array:
        """The pairs of partons in each channel, shape (channel, parton, parton)."""

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        pairs = []
        for nf, rows in by_flavours(self.scale(points) ** 2, theory):
            bins = list(points.iloc[rows].itertuples())
            weights = np.stack([self.events(point, nf).on_grid() for point in bins], axis=1)
            channels = np.array([self.channels(point) for point in bins])
            pairs.append(self.cross_sections(points, rows, nf, weights[:, None], channels))
        return Ratio.of(pairs)
