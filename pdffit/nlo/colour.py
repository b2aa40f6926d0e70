"""The colour algebra of four partons, from the matrices of SU(3) themselves."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pdffit.qcd.constants import TF, N
from pdffit.qcd.grid import Array

PAIRS = tuple(combinations(range(4), 2))


def _generators() -> Array:
    """Half of Gell-Mann's matrices, in another order."""
    unit = np.eye(N)
    steps = [np.outer(unit[i], unit[j]) for i, j in combinations(range(N), 2)]
    mixing = [phase * step + np.conj(phase) * step.T for step in steps for phase in (1, 1j)]
    return np.array([*mixing, np.diag([1, -1, 0]), np.diag([1, 1, -2]) / np.sqrt(3)]) / 2


T = _generators()
_TRACE = np.einsum("aij,bjk,cki->abc", T, T, T)
QUARK, ANTIQUARK, GLUON = T, -T.conj(), (_TRACE.swapaxes(1, 2) - _TRACE) / TF
"""The colour charges of outgoing partons."""


class Basis:
    """Colour tensors with an index for each parton, in which an amplitude is a real vector."""

    def __init__(self, charges: Sequence[Array], tensors: Sequence[Array]) -> None:
        c = np.array(tensors, complex)

        def emitted(leg: int) -> Array:
            return np.moveaxis(np.tensordot(charges[leg], c, (2, leg + 1)), (2, 1), (0, leg + 2))

        def overlaps(left: Array, right: Array) -> Array:
            return (left.reshape(len(c), -1).conj() @ right.reshape(len(c), -1).T).real

        self.metric = overlaps(c, c)
        self.links = np.zeros((4, 4, len(c), len(c)))
        """The matrices of -Ti·Tj."""
        for i, j in PAIRS:
            self.links[i, j] = self.links[j, i] = -overlaps(emitted(i), emitted(j))


_RING = np.einsum("aij,bjk,ckl,dli->abcd", T, T, T, T, optimize=True)
_RING = _RING + _RING.T
GLUON_ORDERS = ((0, 1, 2, 3), (0, 1, 3, 2), (0, 2, 1, 3))
GLUONS = Basis([GLUON] * 4, [_RING.transpose(np.argsort(order)) for order in GLUON_ORDERS])
"""g g g g: the trace of each of GLUON_ORDERS, plus that of its reverse."""

_LINE = np.einsum("aik,bkj->ijab", T, T)
QUARK_PAIR = Basis(
    [QUARK, ANTIQUARK, GLUON, GLUON],
    [_LINE, _LINE.swapaxes(2, 3), np.einsum("ij,ab->ijab", np.eye(N), np.eye(len(T)))],
)
"""q qbar g g: Ta Tb, Tb Ta and δab."""

_EXCHANGE = [np.einsum("aij,akl->ijkl", T, T), np.einsum("ij,kl->ijkl", np.eye(N), np.eye(N))]
TWO_PAIRS = Basis([QUARK, ANTIQUARK] * 2, [*_EXCHANGE, *(c.swapaxes(1, 3) for c in _EXCHANGE)])
"""q qbar Q Qbar: an octet and a singlet between the lines, then the same with qbar ↔ Qbar."""
