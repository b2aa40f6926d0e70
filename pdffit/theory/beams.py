"""Distributions at the scales of a process, as functions of their values at the start."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.qcd.coupling import Coupling
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array, Grid, lagrange
from pdffit.qcd.kernels import load_kernels
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.mellin import convolve, inversion_of

LOG_COUPLINGS = np.arange(-14, -1, 0.1)
"""Operators are smooth in ln a. They are computed here, and interpolated to about 1e-7."""

FEW_COLUMNS = 4
"""Up to this many given functions are evolved directly, which is quicker than by the operator."""

SMALLEST_STEP = 0.99
"""μ/Q where Q itself is at the lowest scale, or below. It still gives the slope in ln μ."""


@dataclass(frozen=True)
class Scales:
    """μF/Q and μR/Q. A scale below Q stops at `lowest`, in GeV."""

    factorisation: float = 1.0
    renormalisation: float = 1.0
    lowest: float = 0.0

    def at(self, q2: Array) -> Array:
        """The μF/Q and μR/Q that are reached at each Q², shape (2, point)."""
        least = np.minimum(self.lowest / np.sqrt(q2), SMALLEST_STEP)
        return np.maximum([[self.factorisation], [self.renormalisation]], least)

    def reach(self, q2: Array) -> Array:
        """How much of its way in ln μ the variation goes at each Q², from above 0 to 1."""
        if (lower := min(self.factorisation, self.renormalisation)) >= 1:
            return np.ones(len(q2))
        return np.log(self.at(q2).min(axis=0)) / np.log(lower)


def log_shares(xi: Array | float) -> tuple[list[float], Array]:
    """A few ratios μ/Q, and their shares (ratio, row) in any quadratic in ln(μ/Q) at xi.

    Up to NNLO, the terms that compensate a change of scale are such quadratics.
    """
    xi = np.atleast_1d(xi)
    if np.all(xi == xi[0]):
        return [float(xi[0])], np.ones((1, len(xi)))
    ratios = [0.5, 1.0, 2.0]
    return ratios, lagrange(np.log(ratios), np.log(xi), 2).T


def evolution(kind: str, theory: TheoryConfig, q0: float, grid: Grid | None = None) -> Evolution:
    masses, exact = (theory.mc, theory.mb), theory.solution == "exact"
    coupling = Coupling(theory.loops, theory.alphas, masses, exact)
    # At a threshold, sets give the values above it. Fragmentation always starts with five flavours.
    nf0 = 5 if KINDS[kind].is_timelike else 3 + sum(mass <= q0 for mass in masses)
    kernels = load_kernels(KINDS[kind].kernels, theory.errata)
    return Evolution(kernels, coupling, grid or KINDS[kind].grid, q0, nf0)


@dataclass(frozen=True, eq=False)
class Beam:
    """One kind of distribution at any scale, with a last axis of columns.

    Given x f at the starting scale, shape (..., parton, node), the columns are its evolved values.
    Without, there is a column for each parton and node there: the response to it.

    Attributes:
        nucleus: Which of the nuclei it is, of those in x f or in a fit. Copies that differ in
            this alone share their work.
    """

    evolution: Evolution
    xf: Array | None = None
    nucleus: int | None = None
    _values: dict[tuple[int, int, float, int], Array] = field(default_factory=dict)

    def at(self, q2: Array, nf: int, xi: Array | float, order: int) -> tuple[Array, Array]:
        """Shares (row, k) of values (k, parton, node, column), with μF = xi Q.

        The variation is compensated to the order of the matrix element, so not at Born level.
        """
        shares = lagrange(LOG_COUPLINGS, np.log(self.evolution.coupling(xi**2 * q2, nf)), 5)
        used = np.flatnonzero(shares.any(axis=0))
        ratios, in_log = log_shares(xi if order else 1.0)
        keys = [(k, nf, ratio, order * (ratio != 1)) for k in used.tolist() for ratio in ratios]
        own = slice(None) if self.xf is None or self.nucleus is None else [self.nucleus]
        values = np.array([self._node(key)[..., own] for key in keys])
        return (shares[:, used, None] * in_log.T[:, None]).reshape(len(q2), -1), values

    def values(self, q2: float) -> Array:
        """At one scale, with the flavours that are active there: shape (parton, node, column)."""
        coupling = self.evolution.coupling
        nf = int(coupling.active(q2))
        return self._evolved(float(coupling(q2, nf)), nf, 1.0, 0)

    def _node(self, key: tuple[int, int, float, int]) -> Array:
        if key not in self._values:
            self._values[key] = self._evolved(np.exp(LOG_COUPLINGS[key[0]]), *key[1:])
        return self._values[key]

    def _evolved(self, a: float, nf: int, xi: float, order: int) -> Array:
        if self.xf is not None and len(self._columns) <= FEW_COLUMNS:
            values = convolve(self.evolution.moments_at(a, nf, xi, order), self._inversion)
            return np.pad(values, [(0, len(PARTONS) - len(values)), (0, 0), (0, 0)])
        operator = self.evolution.operator_at(a, nf, xi, order)
        response = operator.reshape(*operator.shape[:2], -1)
        if self.xf is None:
            return response
        return response @ self._columns.reshape(len(self._columns), -1).T

    @property
    def _columns(self) -> Array:
        """x f of shape (column, active parton, node)."""
        assert self.xf is not None
        return self.xf.reshape(-1, *self.xf.shape[-2:])[:, : 2 * self.evolution.nf0 + 1]

    @cached_property
    def _inversion(self) -> Array:
        return inversion_of(self._columns, self.evolution.grid, self.evolution.kernels.start)
