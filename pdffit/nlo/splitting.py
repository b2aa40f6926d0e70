"""Altarelli and Parisi's splitting functions of one emission, in 4 - 2ε dimensions.

The polarised ε terms are those of the 't Hooft-Veltman γ5, but for q → q, where the MS-bar scheme
of the polarised kernels restores the conservation of helicity (Vogelsang, hep-ph/9603366).
"""

from functools import cache

import numpy as np

from pdffit.nlo.scattering import Scattering
from pdffit.processes.grids import NF
from pdffit.qcd.constants import CA, CF, TF
from pdffit.qcd.grid import Array

CASIMIR = np.array([CF, CA])
GAMMA = np.array([3 / 2 * CF, 11 / 6 * CA - 2 / 3 * TF * NF])
"""The coefficients of δ(1 - z). Like CASIMIR, for a quark and for a gluon."""
GAMMA_PRIME = np.array([13 / 2 * CF, 67 / 9 * CA - 23 / 9 * TF * NF]) - 2 / 3 * np.pi**2 * CASIMIR
"""The finite part of the integral over a collinear splitting of an outgoing parton."""


def kernels(z: Array, polarised: bool) -> Array:
    """P, then its coefficient of ε, for q → q, q → g, g → q and g → g. The daughter takes z."""
    y = 1 - z
    quark = [CF * (1 + z**2) / y, -CF * y]
    if polarised:
        others = [
            [CF * (1 + y), 2 * CF * y],
            [TF * (z - y), -2 * TF * y],
            [2 * CA * (1 / y + y - z), 4 * CA * y],
        ]
    else:
        others = [
            [CF * (1 + y**2) / z, -CF * z],
            [TF * (z**2 + y**2), -2 * TF * z * y],
            [2 * CA * (z / y + y / z + z * y), 0 * z],
        ]
    return np.array([quark, *others]).swapaxes(0, 1)


def incoming(scattering: Scattering, beam: int, z: Array, tree: Array) -> Array:
    """The tree after one beam's parton has split, for P and for its coefficient of ε."""
    by_spin = np.array([kernels(z, scattering.polarised[beam]), kernels(z, False)])
    return np.einsum("sekn,kscn->escn", by_spin, _daughters(scattering, beam)[:, None] @ tree)


def outgoing(z: Array) -> Array:
    """The sum of P over the daughters of a quark, and of a gluon."""
    qq, qg, gq, gg = kernels(z, False)[0]
    return np.array([qq + qg, gg + 2 * NF * gq])


@cache
def _daughters(scattering: Scattering, beam: int) -> Array:
    """In how many ways each splitting turns one channel into another."""
    counts = np.zeros((4, *[len(scattering.channels)] * 2))
    for before, pair in enumerate(scattering.channels):
        parent = pair[beam]
        for daughter in (parent, 0) if parent else scattering.flavours:
            after = scattering.channel((pair[0], daughter) if beam else (daughter, pair[1]))
            if after is not None:
                counts[2 * (parent == 0) + (daughter == 0), before, after] += 1
    return counts
