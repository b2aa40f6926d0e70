"""The hadrons that a process can observe, in terms of the positive one's fragmentation."""

import numpy as np

from pdffit.qcd.flavours import CONJUGATE, PARTONS
from pdffit.qcd.grid import Array

HADRONS = {
    "pi+": ("pion", 1.0, 0.0),
    "pi-": ("pion", 0.0, 1.0),
    "pi+-": ("pion", 1.0, 1.0),
    "pi0": ("pion", 0.5, 0.5),
    "K+": ("kaon", 1.0, 0.0),
    "K-": ("kaon", 0.0, 1.0),
    "K+-": ("kaon", 1.0, 1.0),
}
"""The beam, and the shares of its positive and its negative hadron."""


def fragmenting(hadron: str) -> tuple[str, Array]:
    """The beam, and the matrix from its partons to those of this hadron."""
    beam, plus, minus = HADRONS[hadron]
    identity = np.eye(len(PARTONS))
    return beam, plus * identity + minus * identity[CONJUGATE]
