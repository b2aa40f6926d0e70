"""The boson that is exchanged in DIS: how strongly it meets each parton, and in which channels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pdffit.processes.coefficients import (
    Coefficients,
    axial_coefficients,
    charged_coefficients,
    coefficients,
)
from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import CHARGES, CONJUGATE, PARTONS, PIDS, light_quarks
from pdffit.qcd.grid import Array

# Those of NNPDF's theory cards, in GeV and GeV⁻².
MW, FERMI, SIN2_THETA = 80.398, 1.1663787e-5, 0.23126
CKM = {"u": {"d": 0.97428, "s": 0.2253, "b": 0.00347}, "c": {"d": 0.2252, "s": 0.97345, "b": 0.041}}
V_E, A_E = -1 / 2 + 2 * SIN2_THETA, -1 / 2
"""The vector and axial couplings of a charged lepton to the Z."""

_GLUON = (PIDS == 21) * 1.0


@dataclass(frozen=True, kw_only=True)
class Current(ABC):
    """Channels have shape (row, channel, parton), in the order of the coefficient functions.

    Attributes:
        tag: 4 or 5 keeps only the vertices whose heaviest quark is charm or bottom.
    """

    tag: int | None = None

    @abstractmethod
    def couplings(self, function: str, q2: Array, nf: int) -> Array:
        """The weight (row, parton) of each x f in the parton model with nf flavours."""

    @abstractmethod
    def coefficients(self, function: str, errata: bool) -> Coefficients: ...

    @abstractmethod
    def massive(self, function: str, q2: Array, nf: int, heavy: int) -> Array:
        """The channels of what a heavy quark adds to nf light ones."""

    def massless(self, function: str, q2: Array, nf: int) -> Array:
        struck = self._tagged(function, q2, nf)
        return _channels(struck, struck.sum(axis=1) / 2, nf)

    def _tagged(self, function: str, q2: Array, nf: int) -> Array:
        if self.tag is None:
            return self.couplings(function, q2, nf)
        return self._added(function, q2, self.tag) * (self.tag <= nf)

    def _added(self, function: str, q2: Array, heavy: int) -> Array:
        """The couplings that come with a quark."""
        new = self.couplings(function, q2, heavy) - self.couplings(function, q2, heavy - 1)
        return new * (self.tag in (None, heavy))


@dataclass(frozen=True)
class Neutral(Current):
    """Photon exchange, and perhaps Z exchange, with an unpolarised charged lepton."""

    with_z: bool = False

    def couplings(self, function: str, q2: Array, nf: int) -> Array:
        eta, e = self._eta(q2)[:, None], CHARGES * np.sign(PIDS)
        a = np.sign(e) / 2
        v = a - 2 * e * SIN2_THETA
        if function == "xF3":
            weights = np.sign(PIDS) * (-2 * eta * A_E * e * a + 4 * eta**2 * V_E * A_E * v * a)
        else:
            weights = e**2 - 2 * eta * V_E * e * v + eta**2 * (V_E**2 + A_E**2) * (v**2 + a**2)
        return weights * light_quarks(nf)

    def coefficients(self, function: str, errata: bool) -> Coefficients:
        """xF3 shares the non-singlet of g1, and its couplings cancel in the other channels."""
        if function == "xF3":
            return coefficients("g1", errata)
        return (axial_coefficients if self.with_z else coefficients)(function, errata)

    def massive(self, function: str, q2: Array, nf: int, heavy: int) -> Array:
        """A pair, which the boson meets or a light quark radiates."""
        pair = self._added(function, q2, heavy).sum(axis=1) / 2
        channels = _channels(self._tagged(function, q2, nf), pair, nf)
        if function == "xF3" or not self.with_z:
            return channels
        axial = self._eta(q2) ** 2 * (V_E**2 + A_E**2) / 4 * (self.tag in (None, heavy))
        return np.hstack([channels, _channels(channels[:, 0], axial, nf)[:, 1:]])

    def _eta(self, q2: Array) -> Array:
        """The Z's propagator and couplings, relative to the photon's."""
        return self.with_z * q2 / (q2 + MZ**2) / (4 * SIN2_THETA * (1 - SIN2_THETA))


@dataclass(frozen=True)
class Charged(Current):
    """Exchange of a W, whose charge the hadron takes up: 1 from a neutrino or a positron."""

    charge: int

    def couplings(self, function: str, q2: Array, nf: int) -> Array:
        weights = np.zeros(len(PIDS))
        for up, row in CKM.items():
            for down, element in row.items():
                pair = [PARTONS.index(down), PARTONS.index(f"{up}bar")]
                weights[pair] += 2 * element**2 * light_quarks(nf)[pair].all()
        if self.charge < 0:
            weights = weights[CONJUGATE]
        return np.tile(weights * np.sign(PIDS) if function == "xF3" else weights, (len(q2), 1))

    def coefficients(self, function: str, errata: bool) -> Coefficients:
        return charged_coefficients(function, errata)

    def massless(self, function: str, q2: Array, nf: int) -> Array:
        struck, singlet, gluon = super().massless(function, q2, nf).swapaxes(0, 1)
        even = (struck + struck[:, CONJUGATE]) / 2
        return np.stack([even, singlet, gluon, struck - even], axis=1)

    def massive(self, function: str, q2: Array, nf: int, heavy: int) -> Array:
        """A light quark turns into the heavy one."""
        struck = self._added(function, q2, heavy) * light_quarks(nf)
        return _channels(struck, struck.sum(axis=1), nf)


def _channels(struck: Array, per_flavour: Array, nf: int) -> Array:
    """Non-singlet, pure singlet and gluon."""
    singlet, gluon = (np.outer(per_flavour, partons) for partons in (light_quarks(nf), _GLUON))
    return np.stack([struck, singlet, gluon], axis=1)
