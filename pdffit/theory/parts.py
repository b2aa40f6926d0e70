"""The data, split by the Process that gives their theory, and the cached tables of each part."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.processes.base import Process, Ratio, Term
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, Scales
from pdffit.theory.cache import cached
from pdffit.theory.fk import MemberTables, member_tables
from pdffit.theory.inputs import REFERENCES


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

    @cached_property
    def _outline(self) -> dict[str, Array]:
        """Cached, so that a run whose tables are cached needs no terms."""

        def compute() -> dict[str, Array]:
            terms = self.ratio.numerator + self.ratio.denominator
            beams = np.unique([name for term in terms for name in term.beams])
            return {"beams": beams, "lowest_q2": self.ratio.lowest_q2(len(self.rows))}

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


def _needing(ratio: Ratio, kind: str, beams: Mapping[str, Beam]) -> Ratio:
    def is_linear(term: Term) -> bool:
        return sum(beams[name.partition(":")[0]].xf is None for name in term.beams) < 2

    terms = [t for t in ratio.numerator if any(name.startswith(kind) for name in t.beams)]
    terms = list(filter(is_linear, terms))
    rows = [row for term in terms for row in term.rows]
    return Ratio(terms, [term for term in ratio.denominator if np.isin(term.rows, rows).any()])
