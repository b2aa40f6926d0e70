"""Amplitudes against MadGraph's (scripts/run_madgraph.py); splittings against their vertices."""

import json
from collections import Counter
from functools import reduce
from math import factorial, prod
from pathlib import Path

import numpy as np
import pytest

from pdffit.nlo.boson import born_w, real_w
from pdffit.nlo.colour import PAIRS
from pdffit.nlo.five_partons import five_partons
from pdffit.nlo.four_partons import four_partons
from pdffit.nlo.phase_space import invariants
from pdffit.nlo.splitting import CASIMIR, GAMMA, kernels
from pdffit.qcd.constants import CA, CF, TF

MADGRAPH = json.loads((Path(__file__).parents[1] / "stored/madgraph_amplitudes.json").read_text())
FLAVOURS = {"g": 0, "u": 1, "u~": -1, "d": 2, "d~": -2, "ve": 11, "e+": -11}


def named(kind):
    return pytest.mark.parametrize("case", MADGRAPH[kind], ids=lambda case: case["process"])


def resonance(s):
    """The couplings and the propagator of the W in MadGraph's model, over a photon's."""
    mass, width, fermi = 80.419002, 2.0476, 1.16639e-5
    s = s * MADGRAPH["energy"] ** 2
    return 32 * (fermi * mass**2 * s) ** 2 / ((s - mass**2) ** 2 + (mass * width) ** 2)


def ours(case, of_partons, of_w):
    """The flavours, the invariants, and the values under MadGraph's names and conventions."""
    codes = FLAVOURS | ({"d": 1, "d~": -1} if (is_w := "e+" in case["process"]) else {})
    a, b, *final = (codes[name] for name in case["process"].split() if name != ">")
    flavours, s = (-a, -b, *final), invariants(np.array(case["momenta"])[..., None])
    factor = (4 * np.pi * MADGRAPH["alphas"]) ** (len(final) - 2 * is_w)
    factor *= resonance(s[2, 3, 0]) if is_w else 1
    factor /= prod(map(factorial, Counter(final).values())) * (3 if a else 8) * (3 if b else 8)
    values = {}
    for negative, value in (of_w if is_w else of_partons)(flavours, s):
        for signs in ["+-"] if is_w else ["+-", "-+"]:
            key = "".join(signs[(leg in negative) != (leg < 2)] for leg in range(len(flavours)))
            values[key] = factor * value.ravel()
    return flavours, s[..., 0], values


@named("trees")
def test_real_emission_helicity_by_helicity(case):
    values = ours(case, five_partons, real_w)[2]
    assert set(values) == set(case["values"])
    for helicities, expected in case["values"].items():
        assert values[helicities] == pytest.approx(expected, rel=1e-6, abs=0)


@named("loops")
def test_loops_helicity_by_helicity_and_their_poles_cancel(case):
    flavours, s, values = ours(case, four_partons, born_w)
    assert set(values) == set(case["values"])
    gluons = [int(flavour == 0) for flavour in flavours if abs(flavour) < 6]
    for helicities, (born, finite, single, double) in case["values"].items():
        tree, loop, *links = values[helicities]
        assert tree == pytest.approx(born, rel=1e-6, abs=0)
        assert loop / tree == pytest.approx(finite / born, abs=1e-7)
        # The poles of the integrated counterterms and of factorisation.
        soft = -2 * np.dot(links, [np.log(abs(s[pair])) for pair in PAIRS]) / tree
        assert single / born + GAMMA[gluons].sum() + soft == pytest.approx(0, abs=1e-7)
        assert double / born + CASIMIR[gluons].sum() == pytest.approx(0, abs=1e-7)


def from_vertices(z, n):
    """ΔP and P from the light-cone vertices, with n transverse dimensions.

    Helicity is the rotation of the first two, as with the γ5 of 't Hooft and Veltman.
    """
    x, y, w = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
    factors = [[w] * k + [m] + [w @ w] * (n // 2 - 1 - k) for k in range(n // 2) for m in (x, y)]
    gamma = np.array([reduce(np.kron, matrices) for matrices in factors])
    unit, one = np.eye(n), np.eye(len(gamma[0]))
    spin = {"q": -1j * gamma[0] @ gamma[1], "g": np.pad(y, (0, n - 2))}
    scalar, product = np.multiply.outer(unit, one), gamma @ gamma[:, None]

    def delta(indices):
        return np.einsum(f"{indices}->kcba", unit, unit)

    # By [kT, unseen parton, daughter, parent], with what multiplies the square.
    vertices = {
        "qq": (2 / (1 - z) * scalar - product, CF * (1 - z) / 2),
        "qg": ((2 / z * scalar - product).swapaxes(1, 2), CF * z / 2),
        "gq": ((product.swapaxes(0, 1) - 2 * z * scalar).swapaxes(1, 3), TF / len(one)),
        "gg": (
            delta("kc,ba") / (1 - z) + delta("kb,ca") / z - delta("ka,cb"),
            2 * CA * z * (1 - z),
        ),
    }
    found = []
    for (parent, daughter), (v, factor) in vertices.items():
        before, after = spin[parent], spin[daughter]
        signed = np.vdot(v, after @ v @ before) / np.trace(before @ before)
        found.append(factor / n * np.real([signed, np.vdot(v, v) / len(before)]))
    return np.transpose(found)


@pytest.mark.parametrize("z", [0.2, 0.65])
def test_splittings_and_their_epsilon_terms(z):
    """(1 - ε) P is quadratic in ε, so three whole numbers of dimensions fix it."""
    epsilons = np.array([0, -1, -2])
    values = [(1 - epsilon) * from_vertices(z, 2 - 2 * epsilon).ravel() for epsilon in epsilons]
    constant, linear, _ = np.polynomial.polynomial.polyfit(epsilons, values, 2).reshape(3, 2, 4)
    expected = np.stack([constant, constant + linear], axis=1)
    expected[0, 1, 0] -= 4 * CF * (1 - z)  # the finite renormalisation that conserves helicity
    ours = [kernels(np.array(z), polarised) for polarised in (True, False)]
    np.testing.assert_allclose(ours, expected, atol=1e-10)
