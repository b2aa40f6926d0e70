"""What DIS experiments report, as sums of structure functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pdffit.qcd.constants import PICOBARNS
from pdffit.qcd.electroweak import FERMI, MW
from pdffit.qcd.grid import Array

Sum = Mapping[str, Array | float]
"""The coefficient of each structure function."""

NUCLEON_MASS = 0.938
GEV_TO_CM2 = 100 * PICOBARNS
"""From GeV⁻² to 1e-38 cm²."""


@dataclass(frozen=True, eq=False)
class Scattering:
    """Attributes:
    gamma2: 4 M² x²/Q².
    lepton_number: 1 or -1, or 0 for the mean of a lepton and its antiparticle.
    charged: Whether a W is exchanged.
    """

    x: Array
    q2: Array
    y: Array
    gamma2: Array
    lepton_number: int = 0
    charged: bool = False


def lepton_asymmetry(s: Scattering) -> tuple[Sum, Sum]:
    """A_LL, the asymmetry of the cross section in the lepton's and the target's helicities."""
    x, y, gamma2 = s.x, s.y, s.gamma2
    polarised = {"g1": x * y * (2 - y - gamma2 * y**2 / 2), "g2": -x * y**2 * gamma2}
    return polarised, {"F1": x * y**2, "F2": 1 - y - gamma2 * y**2 / 4}


def reduced(s: Scattering) -> tuple[Sum, Sum]:
    """The reduced cross sections of HERA, arXiv:1506.06042, in yadism's normalisation."""
    return _cross_section(s, 1 / 4 if s.charged else 1 / (1 + (1 - s.y) ** 2), gamma2=0), {}


def neutrino(s: Scattering) -> tuple[Sum, Sum]:
    """(1/E) d²σ/dx dy in 1e-38 cm²/GeV, as CHORUS gives it."""
    norm = GEV_TO_CM2 * FERMI**2 * NUCLEON_MASS / (2 * np.pi * (1 + s.q2 / MW**2) ** 2)
    return _cross_section(s, norm, s.gamma2), {}


def dimuon(s: Scattering) -> tuple[Sum, Sum]:
    """100 π/(G_F² M E) d²σ/dx dy, as NuTeV gives it."""
    return _cross_section(s, 50 / (1 + s.q2 / MW**2) ** 2, s.gamma2), {}


def _cross_section(s: Scattering, norm: Array | float, gamma2: Array | float) -> Sum:
    """Y+ F2 - y² FL ± Y- xF3."""
    plus, minus = 1 + (1 - s.y) ** 2 - gamma2 * s.y**2 / 2, 1 - (1 - s.y) ** 2
    return {"F2": norm * plus, "FL": -norm * s.y**2, "xF3": norm * s.lepton_number * minus}


@dataclass(frozen=True)
class Observable:
    """Attributes:
    sums: The numerator and the denominator.
    currents: Those that it is defined for. The first is the default.
    tag: The heavy quark, 4 or 5, whose part alone it is.
    """

    sums: Callable[[Scattering], tuple[Sum, Sum]]
    currents: tuple[str, ...] = ("EM",)
    tag: int | None = None
    needs_y: bool = False


POLARISED = {
    "g1": Observable(lambda _: ({"g1": 1}, {})),
    "g1/F1": Observable(lambda _: ({"g1": 1}, {"F1": 1})),
    "A1": Observable(lambda s: ({"g1": 1, "g2": -s.gamma2}, {"F1": 1})),
    "A_LL": Observable(lepton_asymmetry, needs_y=True),
    "g1c/F1c": Observable(lambda _: ({"g1": 1}, {"F1": 1}), tag=4),
}
CURRENTS = ("EM", "NC", "CC")
_INCLUSIVE = {
    "F1": Observable(lambda _: ({"F1": 1}, {}), CURRENTS),
    "F2": Observable(lambda _: ({"F2": 1}, {}), CURRENTS),
    "FL": Observable(lambda _: ({"FL": 1}, {}), CURRENTS),
    "xF3": Observable(lambda _: ({"xF3": 1}, {}), ("NC", "CC")),
    "sigma_r": Observable(reduced, ("NC", "CC", "EM"), needs_y=True),
}
OBSERVABLES = {
    **POLARISED,
    **_INCLUSIVE,
    **{
        name + "_" * ("_" in name) + quark: replace(observable, tag=tag)
        for quark, tag in {"c": 4, "b": 5}.items()
        for name, observable in _INCLUSIVE.items()
    },
    "sigma_nu": Observable(neutrino, ("CC",), needs_y=True),
    "sigma_dimuon": Observable(dimuon, ("CC",), tag=4, needs_y=True),
}
