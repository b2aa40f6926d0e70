"""The electroweak bosons: the running QED coupling, and how the Z and the W meet the quarks."""

from dataclasses import dataclass

import numpy as np

from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import CHARGES, PARTONS, PIDS, combination
from pdffit.qcd.grid import Array

# In GeV. Those of APFEL++ 4.8, with which MAPFF1.0 was fitted.
ALPHA_MZ, WIDTH_Z, TAU_MASS = 0.00776578395589, 2.4955, 1.777
# Those of NNPDF's theory cards, and the PDG's width.
MW, WIDTH_W, FERMI = 80.398, 2.085, 1.1663787e-5
CKM = {"u": {"d": 0.97428, "s": 0.2253, "b": 0.00347}, "c": {"d": 0.2252, "s": 0.97345, "b": 0.041}}


def alpha(q2: Array, mc: float, mb: float) -> Array:
    """At one loop. The light quarks, the electron and the muon are massless."""
    masses, colours_and_charges = np.array([0, mc, TAU_MASS, mb]), np.array([4, 4 / 3, 1, 1 / 3])
    logs = np.log(np.maximum(q2[..., None], masses**2) / MZ**2)
    return 1 / (1 / ALPHA_MZ - logs @ colours_and_charges / (3 * np.pi))


@dataclass(frozen=True)
class PhotonAndZ:
    """Their exchange between an unpolarised charged lepton and a quark.

    η is the Z's propagator over the photon's, with its couplings. It is 0 for a photon alone.
    """

    sin2_theta: float

    def eta(self, s: Array, width: float = 0.0) -> Array:
        """At the boson's squared momentum s, which is -Q² in DIS."""
        return s / (s - MZ**2 + 1j * MZ * width) / (4 * self.sin2_theta * (1 - self.sin2_theta))

    def charges(self, eta: Array) -> tuple[Array, Array]:
        """What takes the place of e² in F2 and in xF3, each of shape (*eta.shape, parton)."""
        e = CHARGES * np.sign(PIDS)
        (v, a), (v_e, a_e) = self._couplings(e), self._couplings(np.array(-1))
        mixed, pure = eta.real[..., None], abs(eta)[..., None] ** 2
        even = e**2 - 2 * mixed * v_e * e * v + pure * (v_e**2 + a_e**2) * (v**2 + a**2)
        return even, np.sign(PIDS) * (-2 * mixed * a_e * e * a + 4 * pure * v_e * a_e * v * a)

    def axial(self, eta: Array) -> Array:
        """The part of F2's charge that any quark owes to its axial coupling."""
        v_e, a_e = self._couplings(np.array(-1))
        return abs(eta) ** 2 * (v_e**2 + a_e**2) / 4

    def _couplings(self, charge: Array) -> tuple[Array, Array]:
        """Vector and axial, of a quark or a charged lepton to the Z."""
        axial = np.sign(charge) / 2
        return axial - 2 * charge * self.sin2_theta, axial


def w_pairs(charge: int) -> Array:
    """|V|² of the quark and the antiquark that make a W of this charge, shape (parton, parton)."""
    pairs = np.zeros((len(PARTONS), len(PARTONS)))
    for up, row in CKM.items():
        for down, element in row.items():
            quark, other = (up, down) if charge > 0 else (down, up)
            pairs += element**2 * np.outer(combination(quark), combination(f"{other}bar"))
    return pairs


def w_phase(mass: Array) -> Array:
    """The variable in which the resonance is flat: MΓ dm² / ((m² - M²)² + M²Γ²) = d phase."""
    return np.arctan((mass**2 - MW**2) / (MW * WIDTH_W))


def w_mass(phase: Array) -> Array:
    return np.sqrt(MW**2 + MW * WIDTH_W * np.tan(phase))
