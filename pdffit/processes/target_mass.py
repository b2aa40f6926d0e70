"""Target-mass corrections, as linear maps on the massless-target structure functions.

g1 follows Appendix B of arXiv:2401.10127, and the others Schienbein et al., arXiv:0709.1775.
"""

from functools import cache

import numpy as np

from pdffit.qcd.convolution import convolution
from pdffit.qcd.grid import GRID, Array


def target_mass(name: str, x: Array, q2: Array, mass: float) -> dict[str, Array]:
    """A structure function, as weights (row, node) on the uncorrected 2x g1, F2, FL and xF3."""
    x, mu = x[:, None], mass**2 / q2[:, None]
    r = np.sqrt(1 + 4 * x**2 * mu)
    xi = 2 * x / (1 + r)
    at = GRID.at(xi[:, 0])
    # Integrals over v from ξ to 1 of F(v)/v² times ξ, (v - ξ) and ξ ln(v/ξ).
    plain, linear, logarithmic = at @ _integrals()
    h2 = plain / xi
    if name == "g1":
        integral = (x + xi) / xi * plain + (r**2 - 3) / (2 * r) * logarithmic
        return {"g1": (x / (xi * r**3) * at + (r**2 - 1) / r**4 * integral) / (2 * xi)}
    if name == "g2":  # at twist two: Wandzura and Wilczek's relation to the corrected g1
        integral = (x / xi - r**2 + 1) * plain + 3 * (r**2 - 1) / (2 * r) * logarithmic
        return {"g1": (-x / (xi * r**3) * at + integral / r**4) / (2 * xi)}
    if name == "F2":
        leading = x**2 / (xi**2 * r**3) * at
        return {"F2": leading + 6 * mu * x**3 / r**4 * h2 + 12 * mu**2 * x**4 / r**5 * linear}
    if name == "xF3":
        return {"xF3": x**2 / (xi**2 * r**2) * at + 2 * mu * x**3 / r**3 * h2}
    if name == "FL":
        from_f2 = 4 * mu * x**3 / r**2 * h2 + 8 * mu**2 * x**4 / r**3 * linear
        return {"F2": from_f2, "FL": x**2 / (xi**2 * r) * at}
    leading = x / (2 * xi**2 * r) * at
    return {
        "F2": leading + mu * x**2 / r**2 * h2 + 2 * mu**2 * x**3 / r**3 * linear,
        "FL": -leading,
    }


@cache
def _integrals() -> Array:
    return convolution(GRID, lambda z: np.stack([np.ones_like(z), 1 / z - 1, -np.log(z)], -1))
