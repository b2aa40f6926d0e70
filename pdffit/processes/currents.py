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
from pdffit.qcd.electroweak import PhotonAndZ, w_pairs
from pdffit.qcd.flavours import CONJUGATE, PIDS, light_quarks, singlet_channels
from pdffit.qcd.grid import Array

BOSONS = PhotonAndZ(sin2_theta=0.23126)
"""As in NNPDF's theory cards."""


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
        return singlet_channels(struck, struck.sum(axis=1) / 2, nf)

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
        even, odd = BOSONS.charges(self._eta(q2))
        return (odd if function == "xF3" else even) * light_quarks(nf)

    def coefficients(self, function: str, errata: bool) -> Coefficients:
        """xF3 shares the non-singlet of g1, and its couplings cancel in the other channels."""
        if function == "xF3":
            return coefficients("g1", errata)
        return (axial_coefficients if self.with_z else coefficients)(function, errata)

    def massive(self, function: str, q2: Array, nf: int, heavy: int) -> Array:
        """A pair, which the boson meets or a light quark radiates."""
        pair = self._added(function, q2, heavy).sum(axis=1) / 2
        channels = singlet_channels(self._tagged(function, q2, nf), pair, nf)
        if function == "xF3" or not self.with_z:
            return channels
        axial = BOSONS.axial(self._eta(q2)) * (self.tag in (None, heavy))
        return np.hstack([channels, singlet_channels(channels[:, 0], axial, nf)[:, 1:]])

    def _eta(self, q2: Array) -> Array:
        return self.with_z * BOSONS.eta(-q2)


PHOTON = Neutral()


@dataclass(frozen=True)
class Charged(Current):
    """Exchange of a W, whose charge the hadron takes up: 1 from a neutrino or a positron."""

    charge: int

    def couplings(self, function: str, q2: Array, nf: int) -> Array:
        pairs = w_pairs(-self.charge) * np.outer(light_quarks(nf), light_quarks(nf))
        weights = 2 * (pairs + pairs.T).sum(axis=1)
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
        return singlet_channels(struck, struck.sum(axis=1), nf)
