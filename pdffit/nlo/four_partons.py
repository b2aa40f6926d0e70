"""Helicity amplitudes of four partons, at tree level and at one loop.

They are those of Kunszt, Signer and Trócsányi, hep-ph/9305239.

The loops are in the 't Hooft-Veltman scheme, renormalised in MS-bar at μ² = 1, in units of
a (4π)^ε / Γ(1 - ε), and without their poles. Each amplitude is given up to a phase, as a vector in
its colour basis.
"""

from collections.abc import Iterator

import numpy as np

from pdffit.nlo.colour import GLUON_ORDERS, GLUONS, PAIRS, QUARK_PAIR, TWO_PAIRS
from pdffit.nlo.partons import Flavours, Helicities, form_factor, in_order, log_minus
from pdffit.processes.grids import NF
from pdffit.qcd.constants import CA, CF
from pdffit.qcd.coupling import beta
from pdffit.qcd.grid import Array

BETA0 = beta(NF)[0]
Amplitudes = Iterator[tuple[set[int], Array, Array]]
"""The legs of negative helicity, the tree and the loop."""


def four_partons(flavours: Flavours, s: Array) -> Helicities:
    """Rows: the squared tree, its interference with the loop over 2a, and -Ti·Tj for PAIRS."""
    legs = in_order(flavours)
    s = s[np.ix_(legs, legs)]
    if flavours.count(0) == 4:
        basis, amplitudes = GLUONS, _gluons(s)
    elif flavours.count(0) == 2:
        basis, amplitudes = QUARK_PAIR, _quark_pair(s)
    else:
        basis, amplitudes = TWO_PAIRS, _two_pairs(s, flavours[legs[0]] == flavours[legs[2]])
    links = np.array([basis.links[legs.index(i), legs.index(j)] for i, j in PAIRS])
    for negative, tree, loop in amplitudes:
        bra = basis.metric @ tree
        rows = [(bra * tree).sum(0), (bra * loop.real).sum(0), *(links @ tree * tree).sum(1)]
        yield {legs[leg] for leg in negative}, np.array(rows)


def _box(log_ratio: Array) -> Array:
    """ln²(s/t) + π², the finite part of a box."""
    return log_ratio**2 + np.pi**2


def _gluons(s: Array) -> Amplitudes:
    """Double traces drop out of the interference, since the trees of all orders sum to zero."""
    for partner in (1, 2, 3):
        trees, loops = [], []
        for _, after, opposite, before in GLUON_ORDERS:
            near, far = (before, after) if partner == before else (after, before)
            trees.append(4 * s[0, partner] ** 2 / (s[0, near] * s[0, far]))
            loops.append(trees[-1] * _ring(s[0, near], s[0, far], partner == opposite))
        yield {0, partner}, np.array(trees), np.array(loops)


def _ring(s: Array, t: Array, alternating: bool) -> Array:
    """Loop over tree for --++ or -+-+, from an N = 4 multiplet, a chiral one and a scalar."""
    u, ls, lt = -s - t, log_minus(s), log_minus(t)
    chiral = 2 + (t * ls + s * lt) / u if alternating else 2 - lt
    scalar = chiral / 3 + 2 / 9
    if alternating:
        r, box = s * t / u**2, _box(ls - lt)
        chiral = chiral + r * box / 2
        scalar = scalar - r * (1 + (s - t) / u * (ls - lt) - r * box)
    return CA * (np.pi**2 - 2 * ls * lt - 1 / 3) + (NF - 4 * CA) * chiral + (CA - NF) * scalar


def _quark_pair(invariants: Array) -> Amplitudes:
    """The quark's helicity is negative, and so is one gluon's."""
    s, t, u = invariants[0, 1:]
    ls, lt, lu = log_minus(s), log_minus(t), log_minus(u)
    soft = -ls * lt / t - ls * lu / u - s * lt * lu / (t * u)
    for gluon, own, other in [(2, t, lu), (3, u, lt)]:
        common = 2 * own * np.sqrt(abs(t * u)) / s
        singlet = soft - 3 / 4 * s / own**2 * _box(ls - other)
        loops = [_line(s, t, gluon == 2) / t, _line(s, u, gluon == 3) / u, singlet]
        yield {0, gluon}, common * np.array([1 / t, 1 / u, 0 * s]), common * np.array(loops)


def _line(s: Array, t: Array, alike: bool) -> Array:
    """Loop over tree for q g g qbar. `alike` compares the helicities of the first two."""
    u, ls, lt = -s - t, log_minus(s), log_minus(t)
    ratio = ls - lt
    common = form_factor(s) - CA * lt**2
    if alike:
        return common + CA + (CA + (CA - CF) * s / u) * _box(ratio)

    def triangle(r: Array, log_ratio: Array) -> Array:
        return r * ((1 + r * log_ratio) ** 2 - log_ratio + (np.pi * r) ** 2)

    leading = 1 - 3 * ratio + _box(ratio) - triangle(t / u, -ratio)
    return common + CA / 2 * leading + (CA / 2 - CF) * triangle(s / u, ratio)


def _two_pairs(invariants: Array, identical: bool) -> Amplitudes:
    """The first quark's helicity is negative, and so is that of one other leg."""
    t, s, u = invariants[0, 1:]
    none = np.zeros((2, 2, len(s)))
    # Each configuration has the exchange between the lines, and that with the antiquarks swapped.
    parts = {2: (_exchange(s, t, u, True), _exchange(s, u, t, True) if identical else none)}
    parts[3] = (_exchange(s, t, u, False), none)
    if identical:
        parts[1] = (none, _exchange(s, u, t, False))
    for partner, both in parts.items():
        tree, loop = np.concatenate(both, axis=1)
        yield {0, partner}, tree.real, loop


def _exchange(s: Array, t: Array, u: Array, alike: bool) -> Array:
    """Tree and loop of qQ → qQ with like or unlike helicities, each as octet and singlet."""
    ls, lt, lu = log_minus(s), log_minus(t), log_minus(u)

    def remainder(s: Array, u: Array, log_ratio: Array) -> Array:
        return t / s * ((u - s) / s * _box(log_ratio) + 2 * log_ratio)

    ladder = 4 * lt * ls + (0 if alike else remainder(u, s, ls - lt))
    crossed = -4 * lt * lu - (remainder(s, u, lu - lt) if alike else 0)
    vertices = 2 * form_factor(t) + CA * (2 * lt**2 + 10 / 3 + np.pi**2)
    octet = vertices + BETA0 * (5 / 3 - lt) + (2 * CF - CA) * ladder + (2 * CF - CA / 2) * crossed
    singlet = CF / (2 * CA) * (ladder + crossed)
    return 2 * (s if alike else u) / t * np.array([[1 + 0 * s, 0 * s], [octet, singlet]])
