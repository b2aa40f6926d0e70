"""Inclusive deep-inelastic scattering by photon exchange: g1, F1 and F2 in FONLL."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.processes.base import Process, Ratio, Term, active_flavours
from pdffit.processes.coefficients import Coefficients, coefficients
from pdffit.processes.target_mass import target_mass
from pdffit.qcd.flavours import CHARGES, ISOSPIN_PARTNER, PIDS, light_quarks
from pdffit.qcd.grid import Array

BEAMS = {"g1": "helicity", "F1": "unpolarised", "F2": "unpolarised"}
PROTON_SHARE = {"p": 1.0, "n": 0.0, "d": 0.5}


class Dis(Process):
    """Observables are a structure function or a ratio of two, such as g1/F1."""

    columns = ("observable", "target", "x", "Q2")

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        w2 = points.Q2 * (1 - points.x) / points.x
        return ((cuts.q2_min < points.Q2) & (w2 > cuts.w2_min)).to_numpy()

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        def side(names: pd.Series) -> list[Term]:
            functions = (StructureFunction(name, points, theory) for name in BEAMS)
            return [term for f in functions for term in f.fonll(np.flatnonzero(names == f.name))]

        parts = points.observable.str.partition("/")
        return Ratio(side(parts[0]), side(parts[2]))

    def order(self, theory: TheoryConfig) -> str:
        return theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        scheme = ("massless quarks", "FONLL-A", "FONLL-C")[theory.loops]
        corrections = "with" if theory.target_mass else "without"
        return f"{theory.order.upper()}, {scheme}, {corrections} target-mass corrections"


@dataclass(frozen=True, eq=False)
class StructureFunction:
    """g1, F1 or F2 per nucleon. Each method gives its terms for some rows of the points."""

    name: str
    points: pd.DataFrame
    theory: TheoryConfig

    def fonll(self, rows: Array) -> list[Term]:
        """Massless + massive - asymptotic (arXiv:1001.2312), undamped above each threshold.

        Every piece has distributions with its own number of flavours (arXiv:2408.07383).
        """
        if not len(rows):
            return []
        active = active_flavours(self._q2[rows], self.theory)
        terms = [self.massless(rows[active == nf], nf) for nf in (3, 4, 5)]
        for heavy in (4, 5) if self.theory.loops else ():
            # Beyond the tables, the massive and asymptotic pieces cancel.
            matters = (
                self._ratio(heavy)[rows] < coefficients("F2", self.theory.errata).largest_ratio
            )
            light = np.minimum(active, heavy - 1)
            terms += [self.massive(rows[matters & (light == nf)], nf, heavy) for nf in (3, 4)]
            counted_twice = self.asymptotic(rows[matters & (active >= heavy)], heavy - 1, heavy)
            terms.append(replace(counted_twice, weights=-counted_twice.weights))
        return [term for term in terms if len(term.rows)]

    def massless(self, rows: Array, nf: int) -> Term:
        struck = (PIDS > 0) * light_quarks(nf)
        return self._term(rows, nf, struck, lambda c, weights: c.massless(weights, nf))

    def massive(self, rows: Array, nf: int, heavy: int) -> Term:
        ratio = self._ratio(heavy)[rows]
        return self._term(
            rows, nf, np.equal(PIDS, heavy), lambda c, weights: c.massive(weights, ratio)
        )

    def asymptotic(self, rows: Array, nf: int, heavy: int) -> Term:
        ratio = self._ratio(heavy)[rows]
        term = self._term(
            rows, nf, np.equal(PIDS, heavy), lambda c, weights: c.asymptotic(weights, ratio)
        )
        if not self.theory.errata:  # yadism's non-singlet leaves out the last light flavour
            term.channels[:, 0] *= light_quarks(nf - 1)
        return term

    def _term(
        self, rows: Array, nf: int, struck: Array, piece: Callable[[Coefficients, Array], Array]
    ) -> Term:
        """`struck` marks the quarks that the photon meets in the singlet and gluon channels."""
        weights = np.sum(
            [
                piece(coefficients(f, self.theory.errata), maps[rows])
                for f, maps in self._maps.items()
            ],
            axis=0,
        )
        quarks, charge = light_quarks(nf), struck @ CHARGES**2
        proton = np.array([quarks * CHARGES**2, quarks * charge, (PIDS == 21) * charge])
        share = self.points.target.map(PROTON_SHARE).to_numpy(float)[rows, None, None]
        return Term(
            rows=rows,
            beams=(BEAMS[self.name],),
            q2=self._q2[rows],
            nf=nf,
            power=0,
            weights=weights[: self.theory.loops + 1],
            channels=share * proton + (1 - share) * proton[:, ISOSPIN_PARTNER],
        )

    @cached_property
    def _q2(self) -> Array:
        return self.points.Q2.to_numpy(float)

    @cached_property
    def _maps(self) -> dict[str, Array]:
        return target_mass(
            self.name, self.points.x.to_numpy(float), self._q2, self.theory.target_mass
        )

    def _ratio(self, heavy: int) -> Array:
        return self._q2 / (self.theory.mc, self.theory.mb)[heavy - 4] ** 2
