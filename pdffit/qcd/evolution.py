"""Evolution operators on an x grid, upwards and downwards, across quark thresholds."""

import numpy as np

from pdffit.qcd.coupling import Coupling, reexpansion
from pdffit.qcd.dglap import Solution, compensation
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array, Grid
from pdffit.qcd.kernels import Kernels, to_partons
from pdffit.qcd.mellin import invert


class Evolution:
    """Evolves the 2 nf0 + 1 partons that are active at q0, in GeV, to any scale.

    The coupling sets the order, the thresholds, and whether the solution is exact or truncated.
    """

    def __init__(
        self, kernels: Kernels, coupling: Coupling, grid: Grid, q0: float, nf0: int | None = None
    ) -> None:
        self.kernels, self.coupling, self.grid, self.q0 = kernels, coupling, grid, q0
        self.nf0 = nf0 or int(coupling.active(q0**2))
        self._solutions: dict[int, Solution] = {}
        self._entries: dict[int, tuple[float, Array]] = {}

    def operator(self, q2: float, nf: int | None = None, xi: float = 1.0) -> Array:
        """The map from x f at q0 to x f at q2, shape (parton, node, parton in, node in).

        Args:
            nf: The number of flavours of the result; by default those lighter than the scale.
            xi: μF/Q. The result is evolved to μF and expanded back to Q.
        """
        nf = nf or int(self.coupling.active(q2))
        return self.operator_at(self._a(xi**2 * q2, nf), nf, xi, self.coupling.order)

    def operator_at(self, a: float, nf: int, xi: float, order: int) -> Array:
        """The operator to where the coupling is a, with the variation expanded to a^order."""
        moments = self.moments_at(a, nf, xi, order)
        _, kept, active = moments.shape
        operator = np.zeros((len(PARTONS), self.grid.size, active, self.grid.size))
        operator[:kept] = invert(moments, self.grid, self.kernels.start).transpose(0, 2, 1, 3)
        return operator

    def moments_at(self, a: float, nf: int, xi: float, order: int) -> Array:
        """Its Mellin moments, shape (N, parton, parton in), for the partons that are not zero."""
        start, entry = self._entry(nf)
        gamma = self.kernels.gamma[nf - 3]
        sectors = compensation(gamma, nf, a, np.log(xi**2), order) @ self._solution(nf)(a, start)
        kept = len(PARTONS) if self.kernels.frozen else 2 * nf + 1
        return (self._on_partons(sectors, nf) @ entry)[:, :kept]

    def __call__(self, xf: Array, q2: float, nf: int | None = None, xi: float = 1.0) -> Array:
        """Evolve x f of shape (..., parton, node)."""
        return np.tensordot(
            xf[..., : 2 * self.nf0 + 1, :], self.operator(q2, nf, xi), ([-2, -1], [2, 3])
        )

    def _on_partons(self, sectors: Array, nf: int) -> Array:
        inactive = np.diag(np.arange(len(PARTONS)) > 2 * nf)
        return to_partons(sectors, nf) + self.kernels.frozen * inactive

    def _a(self, q2: float, nf: int) -> float:
        return float(self.coupling(self.coupling.ratio * q2, nf))

    def _solution(self, nf: int) -> Solution:
        if nf not in self._solutions:
            order = self.coupling.order
            shift = reexpansion(1, order, nf, np.log(self.coupling.ratio))
            gamma = np.tensordot(shift.T, self.kernels.gamma[nf - 3, : order + 1], 1)
            self._solutions[nf] = Solution(gamma, nf, self.coupling.exact)
        return self._solutions[nf]

    def _entry(self, nf: int) -> tuple[float, Array]:
        """The coupling where evolution with nf flavours begins, and the moments up to there."""
        if nf not in self._entries:
            self._entries[nf] = self._begin() if nf == self.nf0 else self._cross(nf)
        return self._entries[nf]

    def _begin(self) -> tuple[float, Array]:
        identity = np.eye(len(PARTONS), 2 * self.nf0 + 1)
        return self._a(self.q0**2, self.nf0), np.tile(identity, (self.kernels.gamma.shape[2], 1, 1))

    def _cross(self, nf: int) -> tuple[float, Array]:
        before = nf - 1 if nf > self.nf0 else nf + 1
        upper = max(nf, before)
        m2 = self.coupling.threshold(upper)
        start, moments = self._entry(before)
        moments = (
            self._on_partons(self._solution(before)(self._a(m2, before), start), before) @ moments
        )
        match = self.kernels.match(upper - 1, self._a(m2, upper), self.coupling.order)
        return self._a(m2, nf), match @ moments if nf == upper else np.linalg.solve(match, moments)
