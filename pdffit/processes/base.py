"""What a process is, and what it hands to the theory layer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.qcd.grid import Array

D_STATES = ("uncorrected", "corrected")
"""The column d_state: whether a polarised deuteron's value is its own, or that of (p + n)/2."""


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

    def lowest_q2(self, size: int) -> Array:
        """The lowest squared scale in the terms of each point."""
        lowest = np.full(size, np.inf)
        for term in self.numerator + self.denominator:
            np.minimum.at(lowest, term.rows, term.q2)
        return lowest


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

    def damped(self, power: float) -> "Process":
        """The process whose scales are varied, with heavy quarks that set in smoothly."""
        return self


class LeptonScattering(Process):
    """DIS, inclusive or not: its data lie on both sides of the thresholds of charm and bottom."""

    damping = 0.0
    """If above 0, the power in `massless_share`, at any order."""

    def damped(self, power: float) -> Process:
        return _damped(self, power) if power else self

    def content(self) -> list[str | bytes]:
        return [*super().content(), repr(self.damping)]


@cache
def _damped(process: LeptonScattering, power: float) -> Process:
    """Cached, since data sets share their tables only if they have the same Process."""
    damped = copy(process)
    damped.damping = power
    return damped


def active_flavours(q2: Array, theory: TheoryConfig) -> Array:
    return 3 + (q2 > theory.mc**2) + (q2 > theory.mb**2)


def massless_share(
    q2: Array, nf: int, theory: TheoryConfig, power: float, largest: float = np.inf
) -> Array:
    """How far nf flavours are massless: the product of θ(Q² - m²) (1 - m²/Q²)^power.

    Args:
        largest: The Q²/m² from which a quark is wholly massless.
    """
    share = 1.0 * (active_flavours(q2, theory) >= nf)
    for mass in (theory.mc, theory.mb)[: nf - 3]:
        ratio = q2 / mass**2
        share *= abs(1 - (ratio < largest) / ratio) ** power
    return share


def depolarisation(points: pd.DataFrame, theory: TheoryConfig) -> Array:
    """The nucleons' polarisation over the target's: 1 - 1.5 ω for a deuteron of D-state share ω.

    Data that are corrected for it already have 1.
    """
    corrected = points.reindex(columns=["d_state"]).d_state == "corrected"
    return np.where((points.target == "d") & ~corrected, 1 - 1.5 * theory.d_state, 1.0)


def by_flavours(q2: Array, theory: TheoryConfig) -> list[tuple[int, Array]]:
    """Each number of active flavours, and the rows that have it."""
    active = active_flavours(q2, theory)
    return [(nf, np.flatnonzero(active == nf)) for nf in np.unique(active).tolist()]


def is_deeply_inelastic(points: pd.DataFrame, cuts: DataConfig) -> pd.Series:
    w2 = points.Q2 * (1 - points.x) / points.x
    return points.Q2.gt(cuts.q2_min) & w2.gt(cuts.w2_min)
