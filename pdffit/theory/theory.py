"""The theory of a fit: FK tables, t0 predictions and the theory covariance, all cached."""

import logging
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import Config, TheoryConfig, one_of
from pdffit.errors import InputError
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.processes import PROCESSES, own_process
from pdffit.processes.base import Process, Ratio, Term
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.cache import cached
from pdffit.theory.fk import CENTRAL, FKTable, MemberTables, member_tables, predict
from pdffit.theory.inputs import REFERENCES, InputSet, References, read_input
from pdffit.theory.mhou import VARIATIONS, theory_covariance

log = logging.getLogger(__name__)

ACCURACIES = ("lo", "nlo", "annlo", "nnlo")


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

    @cached_property
    def beams(self) -> list[str]:
        def compute() -> dict[str, Array]:
            terms = self.ratio.numerator + self.ratio.denominator
            return {"names": np.unique([name for term in terms for name in term.beams])}

        return cached(self.content, compute)["names"].tolist()


@dataclass(frozen=True, eq=False)
class Drawn:
    """Linear tables that each replica of a fit takes from a member of a reference of its own."""

    errors: ErrorModel
    tables: list[MemberTables]


class Theory:
    """Predictions for the data, as a function of one kind of distribution.

    The other kinds that the processes need come from reference sets.
    """

    def __init__(self, config: Config, data: Data, kind: str) -> None:
        self.settings, self.mhou, self.data, self.kind = config.theory, config.mhou, data, kind
        for process in self.mhou.processes or ():
            one_of("mhou.processes", process, dict.fromkeys([*PROCESSES, *data.rows("process")]))
        t0 = config.data.t0
        self.t0_set = None if t0 is None else read_input("data.t0", t0, kind, self.settings)
        self.references = References(self.settings)
        self._known_parts: dict[tuple[Process, bytes], Part] = {}
        self._parts = self._split(lambda dataset: dataset.theory or own_process(dataset))

    @cached_property
    def nuclei(self) -> list[float]:
        """The mass numbers that have distributions of their own, from the free proton's."""
        names = [name for part in self._parts for name in part.beams if self.kind == "nuclear"]
        return sorted({1.0, *map(_mass_number, names)})

    @cached_property
    def used_references(self) -> dict[str, InputSet]:
        return {kind: s for part in self._parts for kind, s in self._references(part).items()}

    def tables(self, q0: float) -> list[FKTable]:
        """FK tables on the partons that are active at q0, in each of the nuclei."""
        beams = self._beams(Beam(evolution(self.kind, self.settings, q0)))
        tables = [t[0] for part in self._parts for t in self._tables(part, beams, repr(q0))]
        self._refuse_empty_rows(tables)
        return tables

    def drawn(self, q0: float) -> list[Drawn]:
        """For each reference whose uncertainty a fit takes on."""
        return list(self._by_member(Beam(evolution(self.kind, self.settings, q0)), repr(q0)))

    def predict(self, pdf: InputSet) -> Array:
        """Shape (member, point)."""
        return predict(self.tables(pdf.q), pdf.bound_in(self.nuclei), len(self.data.values))

    def reference_error(self, pdf: InputSet) -> Array:
        """What the references that a fit would draw add to the errors of a set's predictions."""
        variance = np.zeros(len(self.data.values))
        for drawn in self._by_member(self._fixed(pdf), *_content(pdf)):
            for table in drawn.tables:
                variance[table.rows] += drawn.errors.error(table.weights) ** 2
        return np.sqrt(variance)

    @cached_property
    def t0(self) -> Array:
        """The predictions of the t0 set, or without one the data."""
        return self._with_t0(self._parts, (CENTRAL,))[0] if self.t0_set else self.data.values

    @cached_property
    def covariance(self) -> Covariance:
        """The theory covariance, from scale variations with the t0 set."""
        parts, born = self._split(self._varied_by), np.zeros(len(self.data.values), bool)
        for part in parts:
            born[part.rows] = part.process.order(self.settings) == "lo"
        shifts = self._with_t0(parts, VARIATIONS) - self._with_t0(parts, (CENTRAL,))
        by_scales = dict(zip(VARIATIONS, shifts, strict=True))
        return theory_covariance(
            self.mhou.prescription, by_scales, self.data.points.process.to_numpy(), born
        )

    def described(self, rows: Array) -> dict[str, Any]:
        """The lowest order among some points, and what their theory really is."""
        parts, settings = [p for p in self._parts if np.isin(p.rows, rows).any()], self.settings
        lines = (p.process.accuracy(settings) + p.process.caveat(p.points, settings) for p in parts)
        return {
            "order": min((part.process.order(settings) for part in parts), key=ACCURACIES.index),
            "accuracy": "; and ".join(dict.fromkeys(lines)),
        }

    def _varied_by(self, dataset: DataSet) -> Process | None:
        """FK tables have no scales to vary, so our own theory stands in where we have one."""
        covered = self.mhou.processes is None or dataset.process in self.mhou.processes
        if self.mhou.prescription == "none" or not covered:
            return None
        if dataset.theory and dataset.theory.has_scales:
            return dataset.theory
        if not own_process(dataset):
            log.warning(
                "%s has no theory uncertainty: FK tables have no scales to vary.", dataset.name
            )
        return own_process(dataset)

    def _split(self, choose: Callable[[DataSet], Process | None]) -> list[Part]:
        members: dict[Process, list[Array]] = {}
        for dataset, rows in zip(self.data.sets, self.data.rows("dataset").values(), strict=True):
            if process := choose(dataset):
                members.setdefault(process, []).append(rows)
        parts = []
        for process, rows in zip(members, map(np.concatenate, members.values()), strict=True):
            points = self.data.points.iloc[rows].reindex(columns=list(process.columns))
            parts.append(
                self._known_parts.setdefault(
                    (process, rows.tobytes()), Part(process, rows, points, self.settings)
                )
            )
        return parts

    def _with_t0(self, parts: Sequence[Part], variations: tuple[Scales, ...]) -> Array:
        values = np.zeros((len(variations), len(self.data.values)))
        for part in parts:
            if not self.t0_set:
                raise InputError("mhou needs data.t0, the set whose predictions are varied.")
            for row, scales in zip(values, variations, strict=True):
                for table in self._tables(
                    part, self._t0_beams, *_content(self.t0_set), scales=scales
                ):
                    row[table.rows] += table.weights[0]
        return values

    @cached_property
    def _t0_beams(self) -> dict[str, Beam]:
        assert self.t0_set
        return self._beams(self._fixed(self.t0_set))

    def _by_member(self, fitted: Beam, *inputs: str | bytes) -> Iterator[Drawn]:
        for kind in KINDS[self.kind].drawn:
            parts = [part for part in self._parts if kind in self._references(part)]
            if parts and len((source := self.references[kind]).xf) > 1:
                members = Beam(evolution(kind, self.settings, source.q), source.xf)
                beams, key = self._beams(fitted) | {kind: members}, (*inputs, source.xf.tobytes())
                tables = [t for part in parts for t in self._tables(part, beams, *key, only=kind)]
                yield Drawn(source.errors, tables)

    def _beams(self, fitted: Beam) -> dict[str, Beam]:
        """By name. Where nuclei are not told apart, their names fall back on the proton's."""
        beams = {kind: self._fixed(source) for kind, source in self.used_references.items()}
        names = [f"{KINDS[self.kind].beam}:{a:g}".removesuffix(":1") for a in self.nuclei]
        return beams | {name: replace(fitted, nucleus=k) for k, name in enumerate(names)}

    def _fixed(self, source: InputSet) -> Beam:
        nuclei = self.nuclei if source.kind == KINDS[self.kind].beam else [1.0]
        central = replace(source, xf=source.xf[:1]).bound_in(nuclei)[0]
        return Beam(evolution(source.kind, self.settings, source.q), central)

    def _references(self, part: Part) -> dict[str, InputSet]:
        kinds = {name.partition(":")[0] for name in part.beams} - {KINDS[self.kind].beam}
        if "helicity" in kinds:
            raise InputError(
                f"{self.data.points.dataset[part.rows[0]]}, or a set of its process, needs "
                f"helicity PDFs, but this experiment is one of {KINDS[self.kind].noun}."
            )
        return {kind: self.references[kind] for kind in sorted(kinds)}

    def _tables(
        self,
        part: Part,
        beams: Mapping[str, Beam],
        *inputs: str | bytes,
        scales: Scales = CENTRAL,
        only: str | None = None,
    ) -> list[MemberTables]:
        """`inputs` stand for the beams. `only` keeps the points, linear at most, that need one."""

        def compute() -> dict[str, Array]:
            ratio = part.ratio if only is None else _needing(part.ratio, only, beams)
            tables = member_tables(ratio, len(part.rows), beams, scales)
            return {f"{k}.{name}": a for k, t in enumerate(tables) for name, a in vars(t).items()}

        references = [item for s in self._references(part).values() for item in _content(s)]
        key = [self.kind, repr((self.nuclei, scales, only)), *references, *inputs]
        arrays, names = (
            cached([*part.content, *key], compute),
            [f.name for f in fields(MemberTables)],
        )
        stored = (
            [arrays[f"{k}.{name}"] for name in names] for k in range(len(arrays) // len(names))
        )
        return [MemberTables(part.rows[r], i, w, bool(divides)) for r, i, w, divides in stored]

    def _refuse_empty_rows(self, tables: list[FKTable]) -> None:
        size = np.zeros(len(self.data.values))
        for table in (table for table in tables if not table.divides):
            size[table.rows] += abs(table.weights).reshape(len(table.rows), -1).sum(axis=1)
        for row in np.flatnonzero((size == 0) | ~np.isfinite(size))[:1]:
            point = self.data.points.iloc[row]
            raise InputError(
                f"The theory of {point.dataset}, point {point.point}, is zero or not finite: "
                "its kinematics leave no phase space, or its denominator vanishes."
            )


def _content(source: InputSet) -> tuple[str, bytes]:
    return repr((source.q, source.nuclei)), source.xf[0].tobytes()


def _mass_number(beam: str) -> float:
    return float(beam.partition(":")[2] or 1)


def _needing(ratio: Ratio, kind: str, beams: Mapping[str, Beam]) -> Ratio:
    def is_linear(term: Term) -> bool:
        return sum(beams[name.partition(":")[0]].xf is None for name in term.beams) < 2

    terms = [t for t in ratio.numerator if any(name.startswith(kind) for name in t.beams)]
    terms = list(filter(is_linear, terms))
    rows = [row for term in terms for row in term.rows]
    return Ratio(terms, [term for term in ratio.denominator if np.isin(term.rows, rows).any()])
