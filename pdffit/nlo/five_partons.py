"""Squared tree amplitudes of five partons, as reviewed by Mangano and Parke, hep-th/0509223.

Each is maximally helicity violating: a power of the invariants of its two negative-helicity legs,
times a sum over colour orders that all helicities share.
"""

from itertools import combinations, pairwise, permutations, product
from math import prod

import numpy as np

from pdffit.nlo.partons import Flavours, Helicities, in_order
from pdffit.qcd.constants import N
from pdffit.qcd.grid import Array


def five_partons(flavours: Flavours, s: Array) -> Helicities:
    legs = in_order(flavours)
    if flavours.count(0) == 5:
        return _gluons(s)
    if flavours.count(0) == 3:
        return _quark_pair(s, legs[0], legs[1], legs[2:])
    return _two_pairs(s, legs, identical=flavours[legs[0]] == flavours[legs[2]])


def _chain(s: Array, *legs: int) -> Array:
    """1 / (s12 s23 ...), for legs in a colour order."""
    return 1 / prod((s[pair] for pair in pairwise(legs[1:])), start=s[legs[:2]])


def _eikonal(s: Array, i: int, j: int, gluon: int) -> Array:
    """sij / (sig sgj)."""
    return s[i, j] * _chain(s, i, gluon, j)


def _gluons(s: Array) -> Helicities:
    """Parke and Taylor's |M|² = N³ (N² - 1) sij⁴ Σ 1 / (s12 s23 s34 s45 s51)."""
    orders = np.sum([_chain(s, 0, *order, 0) for order in permutations(range(1, 5))], axis=0)
    for i, j in combinations(range(5), 2):
        yield {i, j}, N**3 * (N**2 - 1) * abs(orders) * (s[i, j] ** 2) ** 2


def _quark_pair(s: Array, q: int, qbar: int, gluons: list[int]) -> Helicities:
    """The three terms have no, one and three gluons that couple as photons do."""
    photon = {g: _eikonal(s, q, qbar, g) for g in gluons}
    orders = (N**2 + 1) / N**2 * np.prod(list(photon.values()), axis=0) / s[q, qbar]
    for a, b, c in permutations(gluons):
        orders += N**2 * _chain(s, q, a, b, c, qbar) - _chain(s, q, a, b, qbar) * photon[c]
    for g in gluons:
        common = (N**2 - 1) * abs(orders * s[q, g] * s[qbar, g] / s[q, qbar])
        for quark in (q, qbar):
            yield {quark, g}, common * s[quark, g] ** 2


def _two_pairs(s: Array, legs: list[int], identical: bool) -> Helicities:
    """Each exchange between the lines has its two propagators, times a sum of eikonals."""
    a, b, c, d, gluon = legs
    # The three ways to pair the quarks: along their lines, with the antiquarks exchanged, and
    # quark with quark.
    ways = (((a, b), (c, d)), ((a, d), (c, b)), ((a, c), (b, d)))
    t, u, like = (s[one] * s[two] for one, two in ways)
    e_t, e_u, e_like = (sum(_eikonal(s, *pair, gluon) for pair in way) for way in ways)

    direct = ((N - 2 / N) * e_u + 2 / N * e_like - e_t / N) / t
    orders = dict.fromkeys(product((a, b), (c, d)), direct)
    if identical:
        exchanged = ((N - 2 / N) * e_t + 2 / N * e_like - e_u / N) / u
        interference = ((N + 1 / N) * e_like - (e_t + e_u) / N) * (t + u - like) / (N * t * u)
        orders |= dict.fromkeys(ways[0], exchanged)
        orders |= dict.fromkeys(ways[2], direct + exchanged + interference)
    for pair, value in orders.items():
        yield set(pair), (N**2 - 1) * abs(value) * s[pair] ** 2
