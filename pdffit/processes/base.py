"""What a process is, and what it hands to the theory layer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.qcd.grid import Array


@dataclass(frozen=True, eq=False)
class Term:
    """Part of a cross section, free of distributions and of αs, at μR = μF = Q.

    With one beam it is Σ a^(power + k) weights[k, row, c, i] channels[row, c, p] x f_p(x_i, Q).
    A second beam adds a last axis to the weights and to the channels, and without any beam both
    lose theirs. A hadron from two protons counts as a third beam, which adds one to the channels.

    Attributes:
        rows: The points that it adds to. One may come many times, at several scales.
        beams: The kind of distribution in each beam, and after a colon whose it is:
            "unpolarised:56" is the proton bound in a nucleus with A = 56.
        q2: The squared scale of each row.
        nf: The number of flavours in the distributions and the coupling.
        outgoing: The weights on the nodes of a third beam, shape (row, channel, node).
    """

    rows: Array
    beams: tuple[str, ...]
    q2: Array
    nf: int
    power: int
    weights: Array
    channels: Array
    outgoing: Array | None = None

    def at(self, rows: Array) -> "Term":
        """The same term among more points, of which its own are these."""
        return replace(self, rows=rows[self.rows])


@dataclass(frozen=True)
class Ratio:
    """An observable. Points that the denominator has no term for are not divided."""

    numerator: list[Term]
    denominator: list[Term]

    @classmethod
    def of(cls, pairs: Iterable[tuple[Term, Term]]) -> "Ratio":
        """From terms that come as a numerator with its denominator."""
        return cls(*map(list, zip(*pairs, strict=True)))


class Process(ABC):
    columns: tuple[str, ...]
    """The kinematics that the theory needs, and that predictions.csv shows."""
    optional: tuple[str, ...] = ()
    """The columns that a user's file may leave out."""
    choices: Mapping[str, tuple[str, ...]] = {}
    """The columns that hold words, and which."""
    texts: tuple[str, ...] = ()
    """The columns that hold other text, which `checked` reads."""
    most_points = 2000
    """Of a user's data. With two beams, each point takes up to a megabyte."""
    abscissa = "point"
    """The column to plot the data against."""

    @abstractmethod
    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        """The observable of each row of kinematics."""

    @abstractmethod
    def order(self, theory: TheoryConfig) -> str:
        """The order of the matrix elements."""

    @abstractmethod
    def accuracy(self, theory: TheoryConfig) -> str:
        """A line that says what the theory really is."""

    def caveat(self, points: pd.DataFrame, theory: TheoryConfig) -> str:
        """What to add to that line for these points."""
        return ""

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        """Which points survive the cuts."""
        return np.ones(len(points), bool)

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        """A user's kinematics, completed, or an error that names the row."""
        return points

    def against(self, points: pd.DataFrame) -> str:
        return self.abscissa

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        """The x and Q² that the points probe, at leading order."""
        return np.zeros(0), np.zeros(0)

    def fragments(self, points: pd.DataFrame) -> tuple[Array, Array]:
        """The z and Q² at which the points probe fragmentation."""
        return np.zeros(0), np.zeros(0)

    def content(self) -> list[str | bytes]:
        """What the terms depend on, beyond the kinematics, the settings and our own code."""
        return [type(self).__qualname__]


def active_flavours(q2: Array, theory: TheoryConfig) -> Array:
    return 3 + (q2 > theory.mc**2) + (q2 > theory.mb**2)


def by_flavours(q2: Array, theory: TheoryConfig) -> list[tuple[int, Array]]:
    """Each number of active flavours, and the rows that have it."""
    active = active_flavours(q2, theory)
    return [(nf, np.flatnonzero(active == nf)) for nf in np.unique(active).tolist()]


def is_deeply_inelastic(points: pd.DataFrame, cuts: DataConfig) -> pd.Series:
    w2 = points.Q2 * (1 - points.x) / points.x
    return points.Q2.gt(cuts.q2_min) & w2.gt(cuts.w2_min)
