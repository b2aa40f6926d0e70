"""Structure functions in FONLL, for any current and any target."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.processes.base import Term, active_flavours, depolarisation, massless_share
from pdffit.processes.coefficients import coefficients
from pdffit.processes.currents import PHOTON, Charged, Current
from pdffit.processes.target_mass import target_mass
from pdffit.qcd.flavours import light_quarks
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.nuclei import Nucleus

BEAMS = {
    **dict.fromkeys(("g1", "g2"), "helicity"),
    **dict.fromkeys(("F1", "F2", "FL", "xF3"), "unpolarised"),
}


@dataclass(frozen=True, eq=False)
class StructureFunction:
    """A sum of polarised or of unpolarised structure functions, per nucleon.

    Attributes:
        factors: Of each structure function in the sum.
        damping: The least power of 1 - m²/Q² at the thresholds, whatever the theory's own.
    """

    factors: Mapping[str, Array | float]
    points: pd.DataFrame
    theory: TheoryConfig
    current: Current = PHOTON
    damping: float = 0.0

    def fonll(self) -> list[Term]:
        """Massive + D (massless - asymptotic), for each heavy quark (arXiv:1001.2312).

        Every piece has distributions with its own number of flavours (arXiv:2408.07383).
        """
        terms: list[Term] = []
        for nf in (3, 4, 5):
            orders, size = self.theory.loops + 1, len(self.points)
            weights, used = np.zeros((orders, size, 2 * nf + 1, GRID.size)), np.zeros(size, bool)
            for piece, heavy, share in self._shares(nf):
                if len(rows := np.flatnonzero(share)):
                    values = self.piece(piece, rows, nf, heavy)[:orders]
                    weights[:, rows] += share[rows, None, None] * values
                    used[rows] = True
            terms += self._on_targets(weights, used, nf)
        return terms

    def piece(self, piece: str, rows: Array, nf: int, heavy: int = 0) -> Array:
        """The "massless" part, or what a heavy quark adds: "massive", or its "asymptotic" limit.

        Returns:
            Weights on the average nucleon's x f, shape (order to a², row, active parton, node).
        """
        total, q2 = np.zeros((3, len(rows), 2 * nf + 1, GRID.size)), self._q2[rows]
        for function, maps in self._maps.items():
            table = self.current.coefficients(function, self.theory.errata)
            if piece == "massless":
                weights = table.massless(maps[rows], nf)
                channels = self.current.massless(function, q2, nf)
            else:
                weights = getattr(table, piece)(maps[rows], self._ratio(heavy)[rows])
                channels = self.current.massive(function, q2, nf, heavy)
            inclusive = not (self._charged or self.current.tag)
            if piece == "asymptotic" and inclusive and not self.theory.errata:
                channels[:, 0] *= light_quarks(nf - 1)  # yadism leaves out the last light flavour
            total += channels[..., : 2 * nf + 1].swapaxes(1, 2) @ weights
        return total

    def _shares(self, nf: int) -> Iterator[tuple[str, int, Array]]:
        """The pieces with nf light flavours, their heavy quark, and their factor in each row."""
        yield "massless", 0, self._resummed(nf) - self._resummed(nf + 1)
        if self._has_masses:
            active = active_flavours(self._q2, self.theory)
            for heavy in range(nf + 1, 6):
                yield "massive", heavy, self._matters(heavy) * (np.minimum(active, heavy - 1) == nf)
            if nf < 5:
                yield "asymptotic", nf + 1, self._matters(nf + 1) * -self._resummed(nf + 1)

    def _resummed(self, nf: int) -> Array:
        """The product of the heavy quarks' D, up to flavour number nf."""
        power = max(self.theory.damping * self._has_masses, self.damping)
        return massless_share(self._q2, nf, self.theory, power, self._largest_ratio)

    def _matters(self, heavy: int) -> Array:
        return self._ratio(heavy) < self._largest_ratio

    @property
    def _largest_ratio(self) -> float:
        """Beyond this Q²/m², where the tables end, the massive and asymptotic pieces cancel."""
        return coefficients("F2", self.theory.errata).largest_ratio

    def _on_targets(self, weights: Array, used: Array, nf: int) -> Iterator[Term]:
        """A term for each beam, whose channels make the average nucleon from the bound proton."""
        which, names = self.points.target.factorize()
        nuclei = [Nucleus.parse(name) for name in names]
        kind = BEAMS[next(iter(self.factors))]
        beams = np.array([kind if kind == "helicity" else n.beam for n in nuclei])[which]
        isospin = np.array([nucleus.isospin[: 2 * nf + 1] for nucleus in nuclei])[which]
        if kind == "helicity":
            isospin *= depolarisation(self.points, self.theory)[:, None, None]
        for beam in np.unique(beams[used]).tolist():
            rows = np.flatnonzero(used & (beams == beam))
            yield Term(rows, (beam,), self._q2[rows], nf, 0, weights[:, rows], isospin[rows])

    @property
    def _charged(self) -> bool:
        return isinstance(self.current, Charged)

    @property
    def _has_masses(self) -> bool:
        """A neutral current makes heavy quarks from order a on, a W at Born level."""
        return self._charged or self.theory.loops > 0

    @cached_property
    def _q2(self) -> Array:
        return self.points.Q2.to_numpy(float)

    @cached_property
    def _maps(self) -> dict[str, Array]:
        """The sum, as weights on the nodes of 2x g1, F2, FL and xF3."""
        x, maps = self.points.x.to_numpy(float), dict[str, Array]()
        for name, factor in self.factors.items():
            for function, weights in target_mass(
                name, x, self._q2, self.theory.target_mass
            ).items():
                maps[function] = maps.get(function, 0) + np.reshape(factor, (-1, 1)) * weights
        return maps

    def _ratio(self, heavy: int) -> Array:
        return self._q2 / (self.theory.mc, self.theory.mb)[heavy - 4] ** 2
