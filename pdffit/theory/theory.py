"""The theory of a fit: FK tables, t0 predictions and the theory covariance, all cached."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pdffit.config import Config, one_of
from pdffit.errors import InputError
from pdffit.measurements.data import Data
from pdffit.processes import PROCESSES
from pdffit.processes.base import Ratio
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.cache import cached
from pdffit.theory.fk import CENTRAL, FKTable, fk_tables, predict
from pdffit.theory.inputs import InputSet, read_input
from pdffit.theory.mhou import VARIATIONS, theory_covariance


class Theory:
    """Predictions for the data, as a function of one kind of distribution."""

    def __init__(self, config: Config, data: Data, kind: str) -> None:
        self.settings, self.mhou, self.data, self.kind = config.theory, config.mhou, data, kind
        for process in self.mhou.processes or ():
            one_of("mhou.processes", process, PROCESSES)
        name = self.settings.unpolarised
        if name == "auto":
            name = "CT18NNLO" if self.settings.order == "nnlo" else "CT18NLO"
        self.unpolarised = read_input("theory.unpolarised", name, "unpolarised", self.settings.q0)
        self.t0_set = read_input("data.t0", config.data.t0, kind, self.settings.q0)
        self._ratios: dict[str, Ratio] = {}

    def tables(self, q0: float) -> list[FKTable]:
        """FK tables on the partons that are active at q0."""
        beams = {
            "unpolarised": self._fixed(self.unpolarised),
            self.kind: Beam(evolution(self.kind, self.settings, q0)),
        }

        def compute(ratio: Ratio, size: int) -> dict[str, Array]:
            tables = fk_tables(ratio, size, beams)
            return {
                f"{k}.{name}": array
                for k, t in enumerate(tables)
                for name, array in vars(t).items()
            }

        tables = []
        for rows, arrays in self._by_process(compute, "tables", repr(q0)):
            for k in range(len(arrays) // 3):
                table = FKTable(
                    rows[arrays[f"{k}.rows"]], arrays[f"{k}.inputs"], arrays[f"{k}.weights"]
                )
                tables.append(table)
        self._refuse_empty_rows(tables)
        return tables

    @cached_property
    def t0(self) -> Array:
        """The predictions of the t0 set."""
        return self._with_t0((CENTRAL,))[0]

    @cached_property
    def covariance(self) -> Array:
        """The theory covariance, from scale variations with the t0 set."""
        process = self.data.points.process.to_numpy()
        if self.mhou.prescription == "none":
            return np.zeros((len(process), len(process)))
        covered = np.isin(
            process, list(PROCESSES) if self.mhou.processes is None else self.mhou.processes
        )
        shifts = (self._with_t0(VARIATIONS) - self.t0) * covered
        born = np.array([PROCESSES[name].order(self.settings) == "lo" for name in process])
        return theory_covariance(
            self.mhou.prescription, dict(zip(VARIATIONS, shifts, strict=True)), process, born
        )

    def _with_t0(self, variations: tuple[Scales, ...]) -> Array:
        def compute(ratio: Ratio, size: int) -> dict[str, Array]:
            tables = (fk_tables(ratio, size, self._t0_beams, scales) for scales in variations)
            return {
                "values": np.concatenate([predict(t, self.t0_set.xf[:1], size) for t in tables])
            }

        values = np.zeros((len(variations), len(self.data.values)))
        for rows, arrays in self._by_process(compute, repr(variations), *_content(self.t0_set)):
            values[:, rows] = arrays["values"]
        return values

    @cached_property
    def _t0_beams(self) -> dict[str, Beam]:
        return {"unpolarised": self._fixed(self.unpolarised), self.kind: self._fixed(self.t0_set)}

    def _fixed(self, source: InputSet) -> Beam:
        return Beam(evolution(source.kind, self.settings, source.q), source.xf[0])

    def _by_process(
        self, compute: Callable[[Ratio, int], dict[str, Array]], *inputs: str | bytes
    ) -> Iterator[tuple[Array, dict[str, Array]]]:
        """Each process's rows, and what `compute` makes of its observable, through the cache."""
        settings = repr(astuple(replace(self.settings, unpolarised="")))
        for name, rows in self.data.rows("process").items():
            points = self.data.points.iloc[rows][list(PROCESSES[name].columns)]

            def of_process(name: str = name, points: pd.DataFrame = points) -> dict[str, Array]:
                if name not in self._ratios:
                    self._ratios[name] = PROCESSES[name].terms(points, self.settings)
                return compute(self._ratios[name], len(points))

            key = [
                name,
                self.kind,
                points.to_csv(index=False),
                settings,
                *_content(self.unpolarised),
                *inputs,
            ]
            yield rows, cached(key, of_process)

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
