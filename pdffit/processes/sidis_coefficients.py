"""The coefficient functions of semi-inclusive DIS, as sums of products of a part in x and one in z.

NLO is from de Florian, Stratmann and Vogelsang, hep-ph/9711387, and the threshold approximation
of NNLO from Abele, de Florian and Vogelsang, arXiv:2109.00847. F_T = F2 - FL.
"""

from functools import cached_property
from typing import Any

import numpy as np

from pdffit.qcd.constants import CA, CF, ZETA3
from pdffit.qcd.convolution import Convolutions, Kernel
from pdffit.qcd.grid import Array

PI2 = np.pi**2

Products = list[tuple[Any, Array, Array]]
"""A sum of terms: a number, times weights on the nodes in x, times weights on those in z."""


class Side:
    """Distributions in one variable, as weights (row, node) on x f or on z D.

    Args:
        rows: What each row takes of the points of the convolutions.
    """

    def __init__(self, rows: Array, convolutions: Convolutions) -> None:
        self._rows, self._convolutions = rows, convolutions
        self.delta = rows @ convolutions.delta
        self.one, self.itself = self(np.ones_like), self(lambda t: t)

    def __call__(self, regular: Kernel) -> Array:
        return self._rows @ self._convolutions.regular(regular)

    @cached_property
    def plus(self) -> list[Array]:
        """[lnⁿ(1 - t)/(1 - t)]₊"""
        return [self._rows @ self._convolutions.plus(n) for n in range(4)]

    def log(self, n: int) -> Array:
        return self(lambda t: np.log1p(-t) ** n)

    def collinear(self, sign: int) -> Array:
        return self(
            lambda t: 1 - t - (1 + t) * np.log1p(-t) + sign * (1 + t**2) * np.log(t) / (1 - t)
        )


def transverse(x: Side, z: Side, polarised: bool) -> list[Products]:
    """The terms in a of F_T or of 2x g1: quark to quark, quark to gluon, and gluon to quark."""

    def to_gluon(t: Array) -> Array:
        return (1 + (1 - t) ** 2) / t

    def from_gluon(t: Array) -> Array:
        return 2 * t - 1 if polarised else t**2 + (1 - t) ** 2

    def initial(t: Array) -> Array:
        return from_gluon(t) * np.log((1 - t) / t) + 2 * (1 - t) * (1 if polarised else t)

    qq = [
        *_times(2, _soft(x, z)),
        (-8, x.delta, z.delta),
        (1, x.delta, z.collinear(1)),
        (1, x.collinear(-1), z.delta),
        (-1, x.plus[0], z.one + z.itself),
        (-1, x.one + x.itself, z.plus[0]),
        (2, x.one, z.one),
        (2, x.itself, z.itself),
        (-2 * polarised, x.one - x.itself, z.one - z.itself),
    ]
    gq = [
        (1, x.delta, z(lambda t: to_gluon(t) * np.log(t * (1 - t)) + t)),
        (1, x.plus[0], z(to_gluon)),
        (1, x.one + x.itself, z(lambda t: 2 - 1 / t)),
        (-2, x.itself, z.itself),
        (-2 * polarised, x.one - x.itself, z.itself),
    ]
    qg = [(1.0, x(initial), z.delta), (1.0, x(from_gluon), z.plus[0] + z(lambda t: 1 / t - 2))]
    return [_times(2 * CF, qq), _times(2 * CF, gq), qg]


def longitudinal(x: Side, z: Side) -> list[Products]:
    """The terms in a of FL."""
    return [
        [(8 * CF, x.itself, z.itself)],
        [(8 * CF, x.itself, z.one - z.itself)],
        [(8, x(lambda t: t * (1 - t)), z.one)],
    ]


def threshold(x: Side, z: Side, nf: int) -> Products:
    """The term in a² from quark to quark, the same in F_T and in 2x g1."""

    def both(first: str, second: str) -> Products:
        return [(1, of_x[first], of_z[second]), (1, of_x[second], of_z[first])]

    of_x, of_z = (
        {"δ": s.delta, "1": s.one}
        | {f"D{n}": plus for n, plus in enumerate(s.plus)}
        | {f"L{n}": s.log(n) for n in (1, 2, 3)}
        for s in (x, z)
    )
    virtual = (
        CF * (511 / 64 - 15 * ZETA3 / 4 + 29 * PI2 / 48 - 7 * PI2**2 / 360)
        + CA * (43 * ZETA3 / 12 + 17 * PI2**2 / 720 - 1535 / 192 - 269 * PI2 / 432)
        + nf * (ZETA3 / 6 + 19 * PI2 / 216 + 127 / 96)
    )
    single = (
        CF * 2 * ZETA3 + CA * (7 * ZETA3 / 4 + 11 * PI2 / 72 - 101 / 54) + nf * (7 / 27 - PI2 / 36)
    )
    double = -CF * (4 + PI2 / 3) + CA * (67 / 36 - PI2 / 12) - nf * 5 / 18
    triple = nf / 12 - 11 / 24 * CA
    terms = [
        (virtual, x.delta, z.delta),
        *_times(single, both("δ", "D0")),
        *_times(double, _soft(x, z)),
        *_times(triple, both("δ", "D2") + _times(2, both("D0", "D1"))),
        *_times(CF / 2, both("δ", "D3") + _times(3, both("D0", "D2") + both("D1", "D1"))),
        *_times(-3 / 2 * CF, both("D2", "1") + _times(2, both("D1", "L1")) + both("D0", "L2")),
        *_times(-CF / 2, both("δ", "L3")),
    ]
    return _times(16 * CF, terms)


def on_nodes(products: Products) -> Array:
    """Shape (row, node in x, node in z)."""
    numbers, in_x, in_z = zip(*products, strict=True)
    return (np.stack(in_x, axis=2) * numbers) @ np.stack(in_z, axis=1)


def _soft(x: Side, z: Side) -> Products:
    return [(1, x.delta, z.plus[1]), (1, x.plus[1], z.delta), (1, x.plus[0], z.plus[0])]


def _times(factor: float, products: Products) -> Products:
    return [(factor * number, in_x, in_z) for number, in_x, in_z in products]
