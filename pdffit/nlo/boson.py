"""Squared amplitudes of two quarks, a lepton pair and up to one gluon, through a W.

Leg 2 is the lepton or neutrino and leg 3 its antiparticle. The W has unit coupling, and the
propagator of a photon: the observable puts the resonance in its place.
"""

import numpy as np

from pdffit.nlo.colour import PAIRS
from pdffit.nlo.four_partons import log
from pdffit.nlo.partons import Flavours, Helicities
from pdffit.qcd.constants import CF, N
from pdffit.qcd.grid import Array

LEPTONS = (11, -11)


def born_w(flavours: Flavours, s: Array) -> Helicities:
    """With the rows of `four_partons`."""
    q, ls = flavours.index(1), log(s[0, 1])
    born = N * (s[q, 2] / s[2, 3]) ** 2
    links = [CF * born * (pair == (0, 1)) for pair in PAIRS]
    yield {q, 2}, np.array([born, CF * (3 * ls - ls**2 - 8).real * born, *links])


def real_w(flavours: Flavours, s: Array) -> Helicities:
    q, qbar, gluon = (flavours.index(flavour) for flavour in (1, -1, 0))
    common = 2 * CF * N / abs(s[q, gluon] * s[qbar, gluon] * s[2, 3])
    yield {q, 2}, common * s[q, 2] ** 2
    yield {q, 2, gluon}, common * s[qbar, 3] ** 2
