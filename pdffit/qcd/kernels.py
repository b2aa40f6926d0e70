"""Anomalous dimensions and matching conditions on the Mellin contour."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pdffit.qcd.flavours import CONJUGATE, GLUON, PIDS, light_quarks
from pdffit.qcd.grid import Array
from pdffit.shipped import load_table

STARTS = {"helicity": 1.5, "unpolarised": 1.5, "fragmentation": 3.0}
"""Where each contour begins. Time-like kernels have poles of high order at N = 1."""

_PLUS = (np.eye(len(PIDS)) + np.eye(len(PIDS))[CONJUGATE]) / 2
_MINUS = np.eye(len(PIDS)) - _PLUS


@dataclass(frozen=True, eq=False)
class Kernels:
    """One kind of evolution, df/d ln μ² = -Σ a^(k+1) γk f.

    Attributes:
        gamma: Shape (nf - 3, order, N, 5, 5), on the sectors (Σ, g, ns+, ns-, valence).
        matching: The terms in a and a² at μ = m, shape (lower nf - 3, 2, N, 3, 3), on
            (g, light quarks, h + hbar). Light non-singlets share the quark-quark entry.
        start: Of the contour.
        frozen: Whether a quark keeps its distribution below its threshold, as in fragmentation.
    """

    gamma: Array
    matching: Array
    start: float
    frozen: bool

    def match(self, nf: int, a: float, order: int) -> Array:
        """From nf to nf + 1 flavours, shape (N, parton, parton)."""
        terms = np.tensordot(a ** np.arange(1, order + 1), self.matching[nf - 3, :order], 1)
        light, heavy = light_quarks(nf), (abs(PIDS) == nf + 1) * 1.0
        sources = np.stack([GLUON, light, heavy])
        shares = sources / sources.sum(axis=1, keepdims=True)
        mixing = shares.T @ (terms * (1 - np.eye(3))) @ sources
        return mixing + np.eye(len(PIDS)) * (1 + np.einsum("nss,sp->np", terms, sources))[:, None]


@cache
def load_kernels(kind: str, errata: bool = True) -> Kernels:
    """The shipped table for "helicity", "unpolarised" or "fragmentation"."""
    table = load_table(f"kernels_{kind}", errata)
    return Kernels(table["gamma"], table["matching"], STARTS[kind], kind == "fragmentation")


def to_partons(sectors: Array, nf: int) -> Array:
    """Matrices on the five sectors as matrices on partons; inactive partons go to zero."""
    singlet = light_quarks(nf)
    valence = singlet * np.sign(PIDS)
    on = np.zeros((5, 5, len(PIDS), len(PIDS)))
    on[:2, :2] = np.einsum("ia,jb->ijab", [singlet / (2 * nf), GLUON], [singlet, GLUON])
    on[4, 4] = np.outer(valence, valence) / (2 * nf)
    on[2, 2] = _PLUS * singlet - on[0, 0]
    on[3, 3] = _MINUS * singlet - on[4, 4]
    return np.tensordot(sectors, on, 2)
