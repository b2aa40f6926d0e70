"""Structure functions in FONLL, for photon exchange on a proton, a neutron or a deuteron."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.processes.base import Term, active_flavours
from pdffit.processes.coefficients import Coefficients, coefficients
from pdffit.processes.target_mass import target_mass
from pdffit.qcd.flavours import CHARGES, ISOSPIN_PARTNER, PIDS, light_quarks
from pdffit.qcd.grid import Array

BEAMS = {"g1": "helicity", "g2": "helicity", "F1": "unpolarised", "F2": "unpolarised"}
PROTON_SHARE = {"p": 1.0, "n": 0.0, "d": 0.5}


@dataclass(frozen=True, eq=False)
class StructureFunction:
    """A sum of g1 and g2, or of F1 and F2, per nucleon. Each piece is for some rows of the points.

    Attributes:
        factors: Of each structure function in the sum.
        charm: Whether to keep only the part in which the photon strikes charm.
    """

    factors: Mapping[str, Array | float]
    points: pd.DataFrame
    theory: TheoryConfig
    charm: bool = False

    def fonll(self) -> list[Term]:
        """Massless + massive - asymptotic (arXiv:1001.2312), undamped above each threshold.

        Every piece has distributions with its own number of flavours (arXiv:2408.07383).
        """
        rows, active = np.arange(len(self.points)), active_flavours(self._q2, self.theory)
        terms = [self.massless(rows[active == nf], nf) for nf in (3, 4, 5)]
        for heavy in (4, 5) if self.theory.loops else ():
            # Beyond the tables, the massive and asymptotic pieces cancel.
            matters = self._ratio(heavy) < coefficients("F2", self.theory.errata).largest_ratio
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
        charges = CHARGES**2 * (abs(PIDS) == 4 if self.charm else 1)
        quarks, charge = light_quarks(nf), struck @ charges
        proton = np.array([quarks * charges, quarks * charge, (PIDS == 21) * charge])
        share = self.points.target.map(PROTON_SHARE).to_numpy(float)[rows, None, None]
        return Term(
            rows=rows,
            beams=(BEAMS[next(iter(self.factors))],),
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
        """The sum, as weights on the nodes of 2x g1, F2 and FL."""
        x, maps = self.points.x.to_numpy(float), dict[str, Array]()
        for name, factor in self.factors.items():
            for function, weights in target_mass(
                name, x, self._q2, self.theory.target_mass
            ).items():
                maps[function] = maps.get(function, 0) + np.reshape(factor, (-1, 1)) * weights
        return maps

    def _ratio(self, heavy: int) -> Array:
        return self._q2 / (self.theory.mc, self.theory.mb)[heavy - 4] ** 2
