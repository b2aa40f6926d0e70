"""Squared 2 → 2 matrix elements of QCD, by the helicities of the incoming partons.

They are averaged over colours, in units of g⁴, for ŝ = 1. Their sum is the unpolarised matrix
element, and their difference the polarised one.
"""

import numpy as np

from pdffit.qcd.flavours import CONJUGATE, GLUON, PIDS, light_quarks
from pdffit.qcd.grid import Array


def _channels() -> Array:
    quark = 1 - GLUON
    same = np.diag(quark)
    conjugate = same[CONJUGATE]
    mixed = np.outer(quark, GLUON) + np.outer(GLUON, quark)
    other = np.outer(quark, quark) - same - conjugate
    return np.array([np.outer(GLUON, GLUON), mixed, same, conjugate, other])


CHANNELS = _channels()
"""gg, qg, qq, q qbar and qq', as matrices on the partons of the two beams."""


def two_to_two(t: Array, nf: int) -> Array:
    """Shape (equal or opposite helicities, channel, event).

    They are summed over final states, and over which outgoing parton has this t.
    """
    pairs = CHANNELS / CHANNELS.sum(axis=(1, 2), keepdims=True)
    return np.einsum("cpq,spqr->cs", pairs, identified_channels(nf)) @ identified(t)


def identified(t: Array) -> Array:
    """By the outgoing parton that has this t, shape (equal or opposite, subprocess, event)."""
    u, zero = -1 - t, np.zeros_like(t)
    tu = t**2 + u**2
    gg = 9 / 8 * (1 + tu) / (t * u) ** 2
    gg_to_quarks = tu * (1 / (6 * t * u) - 3 / 8)

    def goes_on(t: Array, u: Array) -> list[tuple[Array, Array]]:
        exchange, qg = 4 / (9 * t**2), 1 / t**2 - 4 / (9 * u)
        return [(exchange, exchange * u**2), (qg, qg * u**2), (zero, -8 / 27 * u**2 / t)]

    subprocesses = [
        *goes_on(t, u),  # the first beam's parton: off a quark, in qg, and q qbar's interference
        *goes_on(u, t),  # the second's
        (-8 / (27 * t * u), zero),  # the interference of like quarks
        (zero, 4 / 9 * tu),  # q qbar to any quark
        (zero, 64 / 9 * gg_to_quarks),  # q qbar to a gluon
        (gg, gg * (t**4 + u**4)),
        (zero, gg_to_quarks),
    ]
    return np.swapaxes(subprocesses, 0, 1)


def identified_channels(nf: int) -> Array:
    """The two incoming partons and the outgoing one, shape (subprocess, parton, parton, parton)."""
    gg, qg, same, conjugate, other = CHANNELS[..., None]
    first, second = np.eye(len(PIDS))[:, None], np.eye(len(PIDS))[None]
    quarks = light_quarks(nf)
    going_on = [same + conjugate + other, qg, conjugate]
    return np.array(
        [
            *(pairs * beam for beam in (first, second) for pairs in going_on),
            same * first,
            *(conjugate * made for made in (quarks, GLUON)),
            *(gg * made for made in (GLUON, quarks)),
        ]
    )
