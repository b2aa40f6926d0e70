"""The data, split by the Process that gives their theory, and the cached tables of each part."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.processes.base import Process, Ratio, Term
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.beams import Beam, Scales
from pdffit.theory.cache import cached
from pdffit.theory.fk import MemberTables, member_tables
from pdffit.theory.inputs import REFERENCES

NEGLIGIBLE = 0.02
"""The share of a point's integral over x that may lie below a set's range."""


def kind_in(beam: str) -> str:
    return beam.partition(":")[0]


def mass_number(beam: str) -> float:
    return float(beam.partition(":")[2] or 1)


@dataclass(frozen=True, eq=False)
class Part:
    """The points whose theory one Process gives."""

    process: Process
    rows: Array
    points: pd.DataFrame
    settings: TheoryConfig

    @cached_property
    def ratio(self) -> Ratio:
        return self.process.terms(self.points, self.settings)

    @cached_property
    def content(self) -> list[str | bytes]:
        """All that the terms depend on."""
        settings = replace(self.settings, **dict.fromkeys(REFERENCES, ""))  # type: ignore[arg-type]
        known = [repr(settings), *self.process.content(), self.points.to_csv(index=False)]
        if type(self.process).__module__.startswith("pdffit."):
            return known
        return [*known, pickle.dumps(self.ratio)]  # a user's code may have changed

    @property
    def beams(self) -> list[str]:
        return self._outline["beams"].tolist()

    @property
    def lowest_q2(self) -> Array:
        return self._outline["lowest_q2"]

    @property
    def scales(self) -> dict[str, Array]:
        """By beam, the lowest Q² at which each point needs it: infinite if it does not."""
        return dict(zip(self.beams, self._outline["scales"], strict=True))

    def lowest_q(self, kind: str) -> Array:
        """The same as Q, over all the beams of a kind."""
        own = [q2 for beam, q2 in self.scales.items() if kind_in(beam) == kind]
        return np.sqrt(np.min([np.full(len(self.rows), np.inf), *own], axis=0))

    def least_x(self, kind: str) -> Array:
        """For each point, a node below which more than a few percent of its integral lie."""
        compute = partial(_least_x, self, kind)
        return cached([*self.content, "least x", kind], compute)["x"]

    @cached_property
    def _outline(self) -> dict[str, Array]:
        """Cached, so that a run whose tables are cached needs no terms."""

        def compute() -> dict[str, Array]:
            terms = self.ratio.numerator + self.ratio.denominator
            beams = np.unique([name for term in terms for name in term.beams])
            size = len(self.rows)
            own = (Ratio([t for t in terms if beam in t.beams], []) for beam in beams)
            scales = np.reshape([ratio.lowest_q2(size) for ratio in own], (len(beams), size))
            return {"beams": beams, "lowest_q2": self.ratio.lowest_q2(size), "scales": scales}

        return cached(self.content, compute)

    def tables(
        self,
        beams: Mapping[str, Beam],
        key: Sequence[str | bytes],
        scales: Scales,
        only: str | None,
    ) -> list[MemberTables]:
        """On the rows of all the data.

        Args:
            key: All that the beams depend on.
            only: Keeps the points, linear at most, that need this kind of beam.
        """

        def compute() -> dict[str, Array]:
            ratio = self.ratio if only is None else _needing(self.ratio, only, beams)
            tables = member_tables(ratio, len(self.rows), beams, scales)
            return {f"{k}.{name}": a for k, t in enumerate(tables) for name, a in vars(t).items()}

        arrays = cached([*self.content, repr((scales, only)), *key], compute)
        names = [f.name for f in fields(MemberTables)]
        count = len(arrays) // len(names)
        stored = ([arrays[f"{k}.{name}"] for name in names] for k in range(count))
        return [MemberTables(self.rows[r], i, w, bool(divides)) for r, i, w, divides in stored]


@dataclass(frozen=True, eq=False)
class Splitter:
    """A part that two splits have in common is one object, so its terms are computed once."""

    data: Data
    settings: TheoryConfig
    _known: dict[tuple[Process, bytes], Part] = field(default_factory=dict)

    def __call__(self, choose: Callable[[DataSet], Process | None]) -> list[Part]:
        """Sets for which nothing is chosen are left out."""
        members: dict[Process, list[Array]] = {}
        for dataset, rows in self.data.by_set():
            if process := choose(dataset):
                members.setdefault(process, []).append(rows)
        return [self._part(process, np.concatenate(rows)) for process, rows in members.items()]

    def _part(self, process: Process, rows: Array) -> Part:
        points = self.data.points.iloc[rows].reindex(columns=list(process.columns))
        part = Part(process, rows, points, self.settings)
        return self._known.setdefault((process, rows.tobytes()), part)


def _least_x(part: Part, kind: str) -> dict[str, Array]:
    grid = KINDS[kind].grid
    shares = np.zeros((3, len(part.rows), grid.size))  # by the beam's place in a term
    for term in part.ratio.numerator + part.ratio.denominator:
        for place in (k for k, beam in enumerate(term.beams) if kind_in(beam) == kind):
            np.add.at(shares[place], term.rows, _by_node(term, place))
    below = shares.cumsum(axis=-1)
    is_passed = (below > NEGLIGIBLE * below[..., -1:]).any(axis=0)
    # Interpolation gives weight to the node below an x, so the next one bounds it.
    after = np.minimum(is_passed.argmax(axis=1) + 1, grid.size - 1)
    return {"x": np.where(is_passed.any(axis=1), grid.x[after], np.inf)}


def _by_node(term: Term, place: int) -> Array:
    """What each node of a beam adds to each row, for x f = (1 - x)³ and αs = 0.25."""
    shapes = [(1 - KINDS[kind_in(beam)].grid.x) ** 3 for beam in term.beams]
    weights = np.tensordot(0.02 ** (term.power + np.arange(len(term.weights))), term.weights, 1)
    operands: list[Any] = [weights, [0, 1, 2, 3][: weights.ndim]]
    if term.outgoing is not None:
        operands += [term.outgoing, [0, 1, 4]]
    for axis, shape in enumerate(shapes, 2):
        operands += [shape, [axis]]
    by_channel = np.einsum(*operands, [0, 1, 2 + place], optimize=True)
    return (by_channel * np.sign(by_channel.sum(axis=-1, keepdims=True))).sum(axis=1)


def _needing(ratio: Ratio, kind: str, beams: Mapping[str, Beam]) -> Ratio:
    def is_linear(term: Term) -> bool:
        return sum(beams[kind_in(name)].xf is None for name in term.beams) < 2

    terms = [t for t in ratio.numerator if any(name.startswith(kind) for name in t.beams)]
    terms = list(filter(is_linear, terms))
    rows = [row for term in terms for row in term.rows]
    return Ratio(terms, [term for term in ratio.denominator if np.isin(term.rows, rows).any()])
