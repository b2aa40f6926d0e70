"""The theory of a fit: FK tables, t0 predictions and the theory covariance, all cached."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pdffit.config import Config, TheoryConfig, TrainedConfig, one_of
from pdffit.errors import InputError
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.data import Data
from pdffit.processes import PROCESSES, own_process
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.caveats import Caveat
from pdffit.theory.fk import CENTRAL, FKTable, MemberTables, empty_rows, predict
from pdffit.theory.inputs import InputSet, References, read_t0
from pdffit.theory.mhou import VARIATIONS, theory_covariance, varied_by
from pdffit.theory.own import WithReference, evolving
from pdffit.theory.parts import Part, Splitter, kind_in, mass_number
from pdffit.theory.usage import Usage

log = logging.getLogger(__name__)

ACCURACIES = ("lo", "nlo", "annlo", "nnlo")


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
        self.t0_set = None if t0 is None else read_t0(t0, kind, self.settings)
        self.references = References(self.settings)
        self._uses_t0 = isinstance(config, TrainedConfig) or self.mhou.prescription != "none"
        self._evolutions: dict[InputSet, Evolution] = {}
        self._lowest_scale = _lowest_scale(config)
        self._evolve_with(self.settings)

    def _evolve_with(self, theory: TheoryConfig) -> None:
        """Sets the theory of the fitted kind. The processes follow the masses of each beam."""
        self._evolving = theory
        settings = replace(self.settings, mc=theory.mc, mb=theory.mb)
        if settings.own_evolution and KINDS[self.kind].beam != "unpolarised":
            own = self.settings_of(self.references["unpolarised"])
            settings = WithReference(**asdict(settings), reference_masses=(own.mc, own.mb))
        self._split = Splitter(self.data, settings)
        self._parts = self._split(lambda dataset: dataset.theory or own_process(dataset))

    def settings_of(self, source: InputSet) -> TheoryConfig:
        """The theory that evolves a reference set, or a set whose predictions are asked for."""
        return evolving(source.own, self.settings, self._lowest_scale)

    def evolution_of(self, source: InputSet) -> Evolution:
        if source not in self._evolutions:
            self._evolutions[source] = evolution(source.kind, self.settings_of(source), source.q)
        return self._evolutions[source]

    def _for_set(self, pdf: InputSet) -> "Theory":
        """With the set's own theory in place of the fit's, but for the matrix elements' order."""
        if (own := self.settings_of(pdf)) == self._evolving:
            return self
        theory = copy(self)
        theory._evolve_with(own)
        return theory

    @cached_property
    def nuclei(self) -> list[float]:
        """The mass numbers that have distributions of their own, from the free proton's."""
        names = [name for part in self._parts for name in part.beams if KINDS[self.kind].has_nuclei]
        return sorted({1.0, *map(mass_number, names)})

    @cached_property
    def used_references(self) -> dict[str, InputSet]:
        return {kind: s for part in self._parts for kind, s in self._references(part).items()}

    @property
    def reference_names(self) -> dict[str, str]:
        return {kind: source.name for kind, source in self.used_references.items()}

    @property
    def usage(self) -> Usage:
        return Usage(self.kind, self._parts, self.data.points, self.settings, self.settings_of)

    @cached_property
    def caveats(self) -> list[Caveat]:
        """On the references and the t0 set. The cautions are logged at once."""
        usage, used = self.usage, self.used_references.items()
        found = [caveat for kind, source in used for caveat in usage.on_reference(kind, source)]
        if self.t0_set and self._uses_t0:
            found += usage.on_t0(self.t0_set)
        for caveat in (caveat for caveat in found if caveat.level == "caution"):
            log.warning(caveat.text)
        return found

    def tables(self, q0: float) -> list[FKTable]:
        """FK tables on the partons that are active at q0, in each of the nuclei."""
        _ = self.caveats  # which refuses points that lie outside a reference
        beams = self._beams(Beam(evolution(self.kind, self._evolving, q0)))
        tables = [t[0] for part in self._parts for t in self._tables(part, beams, repr(q0))]
        for row in empty_rows(tables, len(self.data.values))[:1]:
            point = self.data.points.iloc[row]
            raise InputError(
                f"The theory of {point.dataset}, point {point.point}, is zero or not finite: "
                "its kinematics leave no phase space, or its denominator vanishes."
            )
        return tables

    def check_sensitive(self, tables: Sequence[FKTable]) -> None:
        for table in (table for table in tables if table.degree == 0):
            raise InputError(
                f"{self.data.points.dataset[table.rows[0]]} does not depend on the "
                f"{KINDS[self.kind].noun}, so it cannot constrain them. `pdffit predict` can "
                "compare it with the reference sets."
            )

    def drawn(self, q0: float) -> list[Drawn]:
        """For each reference whose uncertainty a fit takes on."""
        return list(self._by_member(Beam(evolution(self.kind, self.settings, q0)), repr(q0)))

    def predict(self, pdf: InputSet) -> Array:
        """Shape (member, point)."""
        return predict(self.tables_of(pdf), pdf.bound_in(self.nuclei), len(self.data.values))

    def tables_of(self, pdf: InputSet) -> list[FKTable]:
        """FK tables from the scale of a set, with the theory that evolves it."""
        _ = self.caveats
        return self._for_set(pdf).tables(pdf.q)

    def reference_error(self, pdf: InputSet) -> Array:
        """What the references that a fit would draw add to the errors of a set's predictions."""
        variance = np.zeros(len(self.data.values))
        beam = self._fixed(pdf, self.evolution_of(pdf))
        for drawn in self._for_set(pdf)._by_member(beam, *pdf.content):
            for table in drawn.tables:
                variance[table.rows] += drawn.errors.error(table.weights) ** 2
        return np.sqrt(variance)

    @cached_property
    def t0(self) -> Array:
        """The predictions of the t0 set, or without one the data."""
        return self._with_t0(self._parts, (CENTRAL,))[0] if self.t0_set else self.data.values

    @cached_property
    def covariance(self) -> Covariance:
        """The theory covariance, from scale variations with the t0 set.

        A variation that stops at mhou.lowest_scale is continued from there, linearly in ln μ. So
        it keeps its length, and needs neither αs nor the distributions below that scale.
        """
        parts = self._split(partial(varied_by, self.mhou))
        born, q2 = np.zeros(len(self.data.values), bool), np.ones(len(self.data.values))
        for part in parts:
            born[part.rows] = part.process.order(self.settings) == "lo"
            q2[part.rows] = part.lowest_q2
        variations = tuple(replace(s, lowest=self.mhou.lowest_scale) for s in VARIATIONS)
        shifts = self._with_t0(parts, variations) - self._with_t0(parts, (CENTRAL,))
        shifts /= [scales.reach(q2) for scales in variations]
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

    @property
    def summary(self) -> dict[str, Any]:
        """The name of each reference that is used, and each process as `described`."""
        processes = {name: self.described(rows) for name, rows in self.data.rows("process").items()}
        return {**self.reference_names, "processes": processes}

    def _with_t0(self, parts: Sequence[Part], variations: tuple[Scales, ...]) -> Array:
        values = np.zeros((len(variations), len(self.data.values)))
        for part in parts:
            if not self.t0_set:
                raise InputError("mhou needs data.t0, the set whose predictions are varied.")
            content = self.t0_set.content
            for row, scales in zip(values, variations, strict=True):
                for table in self._tables(part, self._t0_beams, *content, scales=scales):
                    row[table.rows] += table.weights[0]
        return values

    @cached_property
    def _t0_beams(self) -> dict[str, Beam]:
        assert self.t0_set
        evolve = evolution(self.t0_set.kind, self.settings, self.t0_set.q)
        return self._beams(self._fixed(self.t0_set, evolve))

    def _by_member(self, fitted: Beam, *inputs: str | bytes) -> Iterator[Drawn]:
        for kind in KINDS[self.kind].drawn:
            parts = [part for part in self._parts if kind in self._references(part)]
            if parts and len((source := self.references[kind]).xf) > 1:
                members = Beam(self.evolution_of(source), source.xf)
                beams, key = self._beams(fitted) | {kind: members}, (*inputs, source.xf.tobytes())
                tables = [t for part in parts for t in self._tables(part, beams, *key, only=kind)]
                yield Drawn(source.errors, tables)

    def _beams(self, fitted: Beam) -> dict[str, Beam]:
        """By name. Where nuclei are not told apart, their names fall back on the proton's."""
        used = self.used_references.items()
        references = {kind: self._fixed(source, self.evolution_of(source)) for kind, source in used}
        names = [f"{KINDS[self.kind].beam}:{a:g}".removesuffix(":1") for a in self.nuclei]
        return {name: replace(fitted, nucleus=k) for k, name in enumerate(names)} | references

    def _fixed(self, source: InputSet, evolve: Evolution) -> Beam:
        nuclei = self.nuclei if source.kind == KINDS[self.kind].beam else [1.0]
        central = replace(source, xf=source.xf[:1]).bound_in(nuclei)[0]
        return Beam(evolve, central)

    def _references(self, part: Part) -> dict[str, InputSet]:
        kinds = {kind_in(name) for name in part.beams} - {KINDS[self.kind].beam}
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
        """`inputs` stand for the beams that are not references."""
        sources = self._references(part).values()
        references = [item for source in sources for item in source.content]
        theories = [self._evolving, *map(self.settings_of, sources)]
        evolved = repr([(t.order, t.alphas, t.mc, t.mb, t.solution) for t in theories])
        key = [self.kind, repr(self.nuclei), evolved, *references, *inputs]
        return part.tables(beams, key, scales, only)


def _lowest_scale(config: Config) -> float:
    """The lowest scale in GeV that the cuts and the scale variations allow."""
    q = np.sqrt(config.data.q2_min)
    if config.mhou.prescription == "none":
        return float(q)
    return float(np.clip(config.mhou.lowest_scale, q / 2, q))
