"""The running coupling a = αs/4π in the MS-bar scheme, with pole masses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pdffit.errors import InputError
from pdffit.qcd.grid import Array

MZ = 91.1876
LARGEST = 0.25
"""An a beyond this means that the Landau pole is at hand."""


def beta(nf: int) -> Array:
    """β0, β1 and β2 of da/d ln μ² = -Σ βk a^(k+2)."""
    return np.array(
        [11 - 2 / 3 * nf, 102 - 38 / 3 * nf, 2857 / 2 - 5033 / 18 * nf + 325 / 54 * nf**2]
    )


def reexpansion(power: int, order: int, nf: int, log: float) -> Array:
    """T with a(μ)^(power + k) = Σ_m T[k, m] a(μ')^(power + m), for log = ln(μ'²/μ²).

    >>> reexpansion(power=1, order=1, nf=3, log=2.0)
    array([[ 1., 18.],
           [ 0.,  1.]])
    """
    b0, b1, _ = beta(nf)
    ratio = np.polynomial.Polynomial([1, b0 * log, b1 * log + (b0 * log) ** 2])
    rows = [np.pad((ratio ** (power + k)).coef, (k, order)) for k in range(order + 1)]
    return np.array([row[: order + 1] for row in rows])


@dataclass(frozen=True)
class Coupling:
    """a(μ²) with any number of active flavours, from αs at a reference scale.

    Attributes:
        order: 0, 1 or 2 for LO, NLO or NNLO.
        masses: Of charm and bottom, in GeV.
        exact: Solve the running exactly, or expand it about the LO solution.
        ratio: μR²/μF² in the evolution. Flavours join where μF is their mass.
    """

    order: int
    alphas: float
    masses: tuple[float, float]
    exact: bool = False
    q_ref: float = MZ
    nf_ref: int = 5
    ratio: float = 1.0

    def threshold(self, nf: int) -> float:
        """The squared mass of quark number nf."""
        return self.masses[nf - 4] ** 2

    def active(self, q2: ArrayLike) -> Array:
        """The number of quarks lighter than the scale."""
        return 3 + np.searchsorted(np.square(self.masses), q2)

    def __call__(self, mu2: ArrayLike, nf: int) -> Array:
        a, start = np.array(self.alphas / (4 * np.pi)), self.q_ref**2
        step = 1 if nf > self.nf_ref else -1
        for now in range(self.nf_ref, nf, step):
            end = self.ratio * self.threshold(max(now, now + step))
            a, start = self._match(self._run(a, start, end, now), step), end
        return self._run(a, start, mu2, nf)

    def _match(self, a: Array, step: int) -> Array:
        """Add (step = 1) or remove (-1) a flavour: Eqs. (2.41)-(2.43) of hep-ph/0408244."""
        log = np.log(self.ratio)
        c1, c2 = 2 / 3 * log, 14 / 3 + 38 / 3 * log + 4 / 9 * log**2
        series = [1, c1, c2] if step > 0 else [1, -c1, 2 * c1**2 - c2]
        return a * np.polynomial.polynomial.polyval(a, series[: self.order + 1])

    def _run(self, a0: Array, start: float, mu2: ArrayLike, nf: int) -> Array:
        solve = _exact if self.exact else _expanded
        with np.errstate(all="ignore"):
            a = solve(a0, np.log(np.divide(mu2, start)), beta(nf)[: self.order + 1])
        if not np.all((a > 0) & (a < LARGEST)):
            raise InputError(
                f"theory.alphas={self.alphas} makes the coupling diverge above "
                f"{np.sqrt(np.min(mu2)):.3g} GeV, a scale that this run needs. Lower it, or raise "
                "theory.q0 and data.q2_min (scale variations reach half the lowest scale)."
            )
        return a


def _expanded(a0: Array, log: Array, betas: Array) -> Array:
    """The solution by iteration about LO, in the form that eko and APFEL use."""
    b = betas / betas[0]
    lo = a0 / (1 + betas[0] * a0 * log)
    if len(b) == 1:
        return lo
    nlo = lo * (1 + b[1] * lo * np.log(lo / a0))
    if len(b) == 2:
        return nlo
    return lo * (1 + lo * (lo - a0) * (b[2] - b[1] ** 2) + nlo * b[1] * np.log(nlo / a0))


def _exact(a0: Array, log: Array, betas: Array, steps: int = 64) -> Array:
    """Runge-Kutta steps for 1/a, which is nearly linear in ln μ². A pole gives NaN, not a stall."""

    def rise(inverse: Array) -> Array:
        a = np.where(inverse > 0, 1 / inverse, np.nan)
        return np.polynomial.polynomial.polyval(a, betas) * log / steps

    inverse = 1 / a0
    for _ in range(steps):
        k1 = rise(inverse)
        k2 = rise(inverse + k1 / 2)
        k3 = rise(inverse + k2 / 2)
        inverse = inverse + (k1 + 2 * k2 + 2 * k3 + rise(inverse + k3)) / 6
    return 1 / inverse
