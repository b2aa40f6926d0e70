"""The theory of a fit: FK tables, t0 predictions and the theory covariance, all cached."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import ORDERS, Config, TheoryConfig, one_of
from pdffit.errors import InputError
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.processes import PROCESSES, own_process
from pdffit.processes.base import Process, Ratio
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.cache import cached
from pdffit.theory.fk import CENTRAL, FKTable, fk_tables, predict
from pdffit.theory.inputs import InputSet, read_input
from pdffit.theory.mhou import VARIATIONS, theory_covariance

log = logging.getLogger(__name__)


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


class Theory:
    """Predictions for the data, as a function of one kind of distribution."""

    def __init__(self, config: Config, data: Data, kind: str) -> None:
        self.settings, self.mhou, self.data, self.kind = config.theory, config.mhou, data, kind
        for process in self.mhou.processes or ():
            one_of("mhou.processes", process, dict.fromkeys([*PROCESSES, *data.rows("process")]))
        name = self.settings.unpolarised
        if name == "auto":
            name = "CT18NNLO" if self.settings.order == "nnlo" else "CT18NLO"
        self.unpolarised = read_input("theory.unpolarised", name, "unpolarised", self.settings.q0)
        self.t0_set = read_input("data.t0", config.data.t0, kind, self.settings.q0)
        self._known_parts: dict[tuple[Process, bytes], Part] = {}
        self._parts = self._split(lambda dataset: dataset.theory or PROCESSES[dataset.process])

    def tables(self, q0: float) -> list[FKTable]:
        """FK tables on the partons that are active at q0."""
        beams = {
            "unpolarised": self._fixed(self.unpolarised),
            self.kind: Beam(evolution(self.kind, self.settings, q0)),
        }

        def compute(part: Part) -> dict[str, Array]:
            tables = fk_tables(part.ratio, len(part.rows), beams)
            return {f"{k}.{name}": a for k, t in enumerate(tables) for name, a in vars(t).items()}

        tables = []
        for part in self._parts:
            arrays = self._cached(part, compute, "tables", repr(q0))
            for k in range(len(arrays) // 3):
                rows, inputs, weights = (
                    arrays[f"{k}.{name}"] for name in ("rows", "inputs", "weights")
                )
                tables.append(FKTable(part.rows[rows], inputs, weights))
        self._refuse_empty_rows(tables)
        return tables

    def predict(self, pdf: InputSet) -> Array:
        """Shape (member, point)."""
        return predict(self.tables(pdf.q), pdf.xf, len(self.data.values))

    @cached_property
    def t0(self) -> Array:
        """The predictions of the t0 set."""
        return self._with_t0(self._parts, (CENTRAL,))[0]

    @cached_property
    def covariance(self) -> Array:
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
        processes = [part.process for part in self._parts if np.isin(part.rows, rows).any()]
        return {
            "order": min((process.order(self.settings) for process in processes), key=ORDERS.index),
            "accuracy": "; and ".join(dict.fromkeys(p.accuracy(self.settings) for p in processes)),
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
        def compute(part: Part) -> dict[str, Array]:
            size = len(part.rows)
            tables = (fk_tables(part.ratio, size, self._t0_beams, scales) for scales in variations)
            return {
                "values": np.concatenate([predict(t, self.t0_set.xf[:1], size) for t in tables])
            }

        values = np.zeros((len(variations), len(self.data.values)))
        for part in parts:
            values[:, part.rows] = self._cached(
                part, compute, repr(variations), *_content(self.t0_set)
            )["values"]
        return values

    @cached_property
    def _t0_beams(self) -> dict[str, Beam]:
        return {"unpolarised": self._fixed(self.unpolarised), self.kind: self._fixed(self.t0_set)}

    def _fixed(self, source: InputSet) -> Beam:
        return Beam(evolution(source.kind, self.settings, source.q), source.xf[0])

    def _cached(
        self, part: Part, compute: Callable[[Part], dict[str, Array]], *inputs: str | bytes
    ) -> dict[str, Array]:
        settings = repr(astuple(replace(self.settings, unpolarised="")))
        key = [self.kind, settings, *_content(self.unpolarised), *part.process.content()]
        return cached([*key, part.points.to_csv(index=False), *inputs], lambda: compute(part))

    def _refuse_empty_rows(self, tables: list[FKTable]) -> None:
        size = np.zeros(len(self.data.values))
        for table in tables:
            size[table.rows] += abs(table.weights).reshape(len(table.rows), -1).sum(axis=1)
        for row in np.flatnonzero((size == 0) | ~np.isfinite(size))[:1]:
            point = self.data.points.iloc[row]
            raise InputError(
                f"The theory of {point.dataset}, point {point.point}, is zero or not finite: "
                "its kinematics leave no phase space, or its denominator vanishes."
            )


def _content(source: InputSet) -> tuple[str, bytes]:
    return repr(source.q), source.xf[0].tobytes()
