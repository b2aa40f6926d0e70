"""The limits of the real terms, and partonic integrals whose values are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import qmc

from pdffit.nlo.phase_space import DIMENSIONS, PhaseSpace, dot, invariants
from pdffit.nlo.scattering import JETS, W
from pdffit.nlo.subtraction import EMITTER, Subtraction
from pdffit.processes.grids import NF
from pdffit.processes.partonic import two_to_two
from pdffit.qcd.constants import CF, TF

SOME = PhaseSpace.from_cube(np.random.default_rng(0).uniform(0.2, 0.8, (DIMENSIONS, 5)))
MANY = PhaseSpace.from_cube(qmc.Sobol(DIMENSIONS, seed=0).random(2**15).T)
REGIONS = [(W, 0), (W, 1), (JETS, 0), (JETS, 1), (JETS, EMITTER)]


def radiating(space, leg):
    return space.from_jet()[0] if leg == EMITTER else space.from_beams()


@pytest.mark.parametrize("leg", [0, EMITTER])
def test_phase_space_is_massless_and_has_its_volume(leg):
    p = radiating(MANY, leg)
    np.testing.assert_allclose(p[:2].sum(axis=0), p[2:].sum(axis=0), atol=1e-9)
    np.testing.assert_allclose([dot(k, k) for k in p], 0, atol=1e-9)
    weights = MANY.d_cos / (16 * np.pi) * MANY.xi * MANY.d_xi * MANY.d_angles / (4 * np.pi) ** 3
    weights *= MANY.from_jet()[1] if leg == EMITTER else 1
    assert weights.mean() == pytest.approx(1 / (256 * np.pi**3), rel=1e-3)


def test_born_level_is_that_of_the_fit():
    s = invariants(SOME.born())
    equal, opposite = two_to_two(s[0, 2], NF)
    expected = np.array([equal - opposite, equal + opposite])[:, [0, 1, 1, 2, 3, 4, 4]]
    tree = JETS.born(s).tree + JETS.born(invariants(SOME.born()[[0, 1, 3, 2]])).tree
    np.testing.assert_allclose(tree, expected)


@pytest.mark.parametrize("limit", ["soft", "collinear", "both"])
@pytest.mark.parametrize(("scattering", "leg"), REGIONS)
def test_real_terms_approach_their_counterterms(scattering, leg, limit):
    """In each channel, polarised and not. The gap shrinks with the distance from the limit."""

    def gap(distance):
        space, small = SOME, np.full(5, distance)
        if limit != "collinear":
            space = replace(space, xi=small)
        if limit != "soft":
            space = replace(space, theta=np.pi - small if leg == 1 else small)
        terms, p = Subtraction(scattering, space), radiating(space, leg)
        counter = {
            "soft": terms.soft(space.radiated(terms.p[leg if leg == EMITTER else 0])),
            "collinear": terms.collinear(leg),
            "both": terms.soft_collinear(leg),
        }[limit]
        # A channel without this singularity is held against the largest one.
        size = np.where(counter[1] > 0, counter[1], counter[1].max(axis=0))
        return (abs(terms.real(p) - counter) / size).max()

    assert gap(1e-4) < min(2e-3, gap(1e-2) / 50)


def test_the_regions_share_every_event():
    terms, p = Subtraction(JETS, SOME), SOME.from_beams()
    orders = [(2, 3, 4), (3, 4, 2), (4, 2, 3)]
    beams = sum(terms.share(p[[0, 1, *order]], None) for order in orders)
    orders += [order[::-1] for order in orders]
    jets = sum(terms.share(p[[0, 1, *order]], EMITTER) for order in orders)
    np.testing.assert_allclose(beams + jets, 1)


@pytest.mark.parametrize("n", [2, 5])
def test_w_has_the_coefficient_functions_of_drell_yan(n):
    """Moments in z = M²/ŝ at μ = M, over αs/2π, against the closed forms in MS-bar."""
    sigma = np.zeros((2, 2, len(W.channels)))
    for events in Subtraction(W, MANY).events():
        z = dot(pair := events.momenta[0] + events.momenta[1], pair)
        weights = events.weights + (0 if events.slope is None else events.slope * np.log(z))
        sigma[events.order] += (weights * z**n).mean(axis=-1)
    polarised, unpolarised = sigma[1] / sigma[0, 1, 0] / 2

    def moment(f):
        return quad(lambda z: z ** (n - 1) * f(z), 0, 1)[0]

    def log(z):
        return np.log((1 - z) ** 2 / z)

    plus = quad(lambda z: (z ** (n - 1) * (1 + z**2) - 2) * 4 * np.log(1 - z) / (1 - z), 0, 1)[0]
    regular = moment(lambda z: -2 * (1 + z**2) * np.log(z) / (1 - z))
    qq = CF * (plus + regular + 2 * np.pi**2 / 3 - 8)
    qg = TF * moment(lambda z: (z**2 + (1 - z) ** 2) * log(z) + 1 / 2 + 3 * z - 7 / 2 * z**2)
    spin_qg = TF * moment(lambda z: (2 * z - 1) * log(z) + 5 / 2 - z - 3 / 2 * z**2)
    np.testing.assert_allclose(unpolarised, [qq, qq, qg, qg, qg, qg], rtol=3e-3)
    # A polarised quark keeps its helicity. A polarised gluon makes the other quark's partner.
    np.testing.assert_allclose(polarised[:4], [-1, 1, -1, 1] * unpolarised[:4], rtol=1e-12)
    np.testing.assert_allclose(polarised[4:], [spin_qg, -spin_qg], rtol=3e-3)
