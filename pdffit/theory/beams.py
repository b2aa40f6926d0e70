"""Distributions at the scales of a process, as functions of their values at the start."""

from dataclasses import dataclass

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.qcd.coupling import Coupling
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.grid import GRID, Array, Grid, lagrange
from pdffit.qcd.kernels import load_kernels

LOG_COUPLINGS = np.arange(-14, -1, 0.1)
"""Operators are smooth in ln a. They are computed here, and interpolated to about 1e-7."""


@dataclass(frozen=True)
class Scales:
    """μF/Q and μR/Q."""

    factorisation: float = 1.0
    renormalisation: float = 1.0


def evolution(kind: str, theory: TheoryConfig, q0: float, grid: Grid = GRID) -> Evolution:
    masses, exact = (theory.mc, theory.mb), theory.solution == "exact"
    coupling = Coupling(theory.loops, theory.alphas, masses, exact)
    nf0 = 3 + sum(mass <= q0 for mass in masses)  # at a threshold, sets give the values above it
    return Evolution(load_kernels(kind, theory.errata), coupling, grid, q0, nf0)


class Beam:
    """One kind of distribution at any scale, with a last axis of columns.

    Given x f at the starting scale, there is one column, with its evolved values. Without, there
    is a column for each parton and node there: the response to it.
    """

    def __init__(self, evolution: Evolution, xf: Array | None = None) -> None:
        self.evolution, self.xf = evolution, xf
        self._values: dict[tuple[int, int, float, int], Array] = {}

    def at(self, q2: Array, nf: int, xi: float, order: int) -> tuple[Array, Array]:
        """Shares (row, k) of values (k, parton, node, column), with μF = xi Q.

        The variation is compensated to the order of the matrix element, so not at Born level.
        """
        shares = lagrange(LOG_COUPLINGS, np.log(self.evolution.coupling(xi**2 * q2, nf)), 5)
        used = np.flatnonzero(shares.any(axis=0))
        variation = (xi, order) if order and xi != 1 else (1.0, 0)
        return shares[:, used], np.array([self._node((k, nf, *variation)) for k in used.tolist()])

    def _node(self, key: tuple[int, int, float, int]) -> Array:
        if key not in self._values:
            operator = self.evolution.operator_at(np.exp(LOG_COUPLINGS[key[0]]), *key[1:])
            response = operator.reshape(*operator.shape[:2], -1)
            fixed = None if self.xf is None else self.xf.ravel()[: response.shape[-1], None]
            self._values[key] = response if fixed is None else response @ fixed
        return self._values[key]
