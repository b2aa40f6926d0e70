"""Squared 2 → 2 matrix elements of QCD, by the helicities of the incoming partons.

They are averaged over colours, in units of g⁴, for ŝ = 1. Their sum is the unpolarised matrix
element, and their difference the polarised one.
"""

import numpy as np

from pdffit.qcd.flavours import CONJUGATE, PIDS
from pdffit.qcd.grid import Array


def _channels() -> Array:
    gluon, quark = (PIDS == 21) * 1.0, (PIDS != 21) * 1.0
    same = np.diag(quark)
    conjugate = same[CONJUGATE]
    mixed = np.outer(quark, gluon) + np.outer(gluon, quark)
    other = np.outer(quark, quark) - same - conjugate
    return np.array([np.outer(gluon, gluon), mixed, same, conjugate, other])


CHANNELS = _channels()
"""gg, qg, qq, q qbar and qq', as matrices on the partons of the two beams."""


def two_to_two(t: Array, nf: int) -> tuple[Array, Array]:
    """For equal and for opposite helicities, shape (channel, event).

    They are summed over final states, and over which outgoing parton has this t.
    """
    forward, backward = _one_way(t, -1 - t, nf), _one_way(-1 - t, t, nf)
    equal, opposite = forward + backward
    return equal, opposite


def _one_way(t: Array, u: Array, nf: int) -> Array:
    """Final states of two like partons count half."""
    tu = t**2 + u**2
    gg = 9 / 8 * (1 + tu) / (t * u) ** 2
    qg = 1 / t**2 - 4 / (9 * u)
    exchange = 4 / (9 * t**2)
    gg_to_quarks = tu * (1 / (6 * t * u) - 3 / 8)
    to_gluons = 64 / 9 * gg_to_quarks
    annihilation = 4 / 9 * tu
    equal = [gg / 2, qg, exchange - 4 / (27 * t * u), exchange, exchange]
    opposite = [
        gg * (t**4 + u**4) / 2 + nf * gg_to_quarks,
        qg * u**2,
        exchange * u**2,
        exchange * u**2 - 8 / 27 * u**2 / t + nf * annihilation + to_gluons / 2,
        exchange * u**2,
    ]
    return np.array([equal, opposite])
