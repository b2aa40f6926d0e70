"""What the amplitudes share: how they name their legs, and two functions of their loops.

All legs are outgoing. A flavour is 0 for a gluon, positive for a quark and negative for an
antiquark. The invariants s[i, j] = 2 pi·pj have a last axis of events, and the coupling is 1.
"""

from collections.abc import Iterator

import numpy as np

from pdffit.qcd.constants import CF
from pdffit.qcd.grid import Array

Flavours = tuple[int, ...]
Helicities = Iterator[tuple[set[int], Array]]
"""The legs whose helicity is negative, and values that are summed over colours.

QCD's amplitudes give one of each two configurations that parity makes equal.
"""


def in_order(flavours: Flavours) -> list[int]:
    """The legs as quark, its antiquark, any second such pair, and then the gluons.

    >>> in_order((-1, 0, 2, -2, 1))
    [4, 0, 2, 3, 1]
    """
    legs = sorted(range(len(flavours)), key=lambda leg: abs(flavours[leg]))
    quarks, antiquarks = ([leg for leg in legs if sign * flavours[leg] > 0] for sign in (1, -1))
    pairs = [leg for pair in zip(quarks, antiquarks, strict=True) for leg in pair]
    return pairs + [leg for leg in legs if not flavours[leg]]


def log_minus(s: Array) -> Array:
    """ln(-s - i0)."""
    return np.log(abs(s)) - 1j * np.pi * (s > 0)


def form_factor(s: Array) -> Array:
    """Loop over tree where a quark line meets a colourless current: CF (3 L - L² - 8)."""
    log = log_minus(s)
    return CF * (3 * log - log**2 - 8)
