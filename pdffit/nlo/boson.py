"""Squared amplitudes of two quarks, a lepton pair and up to one gluon, through a W.

Leg 2 is the lepton or neutrino and leg 3 its antiparticle. The W has unit coupling, and the
propagator of a photon: the observable puts the resonance in its place.
"""

import numpy as np

from pdffit.nlo.colour import PAIRS
from pdffit.nlo.partons import Flavours, Helicities, form_factor
from pdffit.qcd.constants import CF, N
from pdffit.qcd.grid import Array

LEPTONS = (11, -11)


def born_w(flavours: Flavours, s: Array) -> Helicities:
    """|M|² = N s(q, l)² / s(l, lbar)², with the rows of `four_partons`."""
    q = flavours.index(1)
    born = N * (s[q, 2] / s[2, 3]) ** 2
    links = [CF * born * (pair == (0, 1)) for pair in PAIRS]
    yield {q, 2}, np.array([born, form_factor(s[0, 1]).real * born, *links])


def real_w(flavours: Flavours, s: Array) -> Helicities:
    """|M|² = 2 CF N [s(q, l)² + s(qbar, lbar)²] / |s(q, g) s(qbar, g) s(l, lbar)|.

    Each of the two terms is one helicity of the gluon.
    """
    q, qbar, gluon = (flavours.index(flavour) for flavour in (1, -1, 0))
    common = 2 * CF * N / abs(s[q, gluon] * s[qbar, gluon] * s[2, 3])
    yield {q, 2}, common * s[q, 2] ** 2
    yield {q, 2, gluon}, common * s[qbar, 3] ** 2
