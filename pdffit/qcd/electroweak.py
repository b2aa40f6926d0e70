"""The running QED coupling, and the charges of quarks in e⁺e⁻ annihilation."""

import numpy as np

from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import CHARGES, PIDS
from pdffit.qcd.grid import Array

# The values of APFEL++ 4.8, with which MAPFF1.0 was fitted. Masses are in GeV.
ALPHA_MZ = 0.00776578395589
WIDTH_Z = 2.4955
SIN2_THETA_W = 0.23121
TAU_MASS = 1.777
NANOBARNS = 0.3893793721e6
"""In 1/GeV²."""


def alpha(q2: Array, mc: float, mb: float) -> Array:
    """At one loop. The light quarks, the electron and the muon are massless."""
    masses, colours_and_charges = np.array([0, mc, TAU_MASS, mb]), np.array([4, 4 / 3, 1, 1 / 3])
    logs = np.log(np.maximum(q2[..., None], masses**2) / MZ**2)
    return 1 / (1 / ALPHA_MZ - logs @ colours_and_charges / (3 * np.pi))


def annihilation_charges(s: Array) -> Array:
    """B_q, the squared charge with the photon and the Z, shape (*s.shape, parton)."""
    s, quark = s[..., None], PIDS != 21
    charge = CHARGES * np.sign(PIDS)
    vector, electron = np.sign(charge) / 2 - 2 * charge * SIN2_THETA_W, 2 * SIN2_THETA_W - 1 / 2
    kappa, pole = 4 * SIN2_THETA_W * (1 - SIN2_THETA_W), (s - MZ**2) ** 2 + (MZ * WIDTH_Z) ** 2
    interference = -2 * charge * vector * electron * s * (s - MZ**2) / (kappa * pole)
    resonance = (electron**2 + 1 / 4) * (vector**2 + 1 / 4) * s**2 / (kappa**2 * pole)
    return quark * (charge**2 + interference + resonance)
