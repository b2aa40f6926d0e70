from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad, quad_vec

from pdffit.compose import load_config
from pdffit.processes import PROCESSES
from pdffit.processes.coefficients import coefficients
from pdffit.processes.fonll import BEAMS, StructureFunction
from pdffit.processes.observables import Scattering, lepton_asymmetry
from pdffit.processes.target_mass import target_mass
from pdffit.qcd.coupling import Coupling, reexpansion
from pdffit.qcd.grid import GRID, log_gauss
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.fk import fk_tables, predict
from tests.peers import STORED, toy_with_heavy_quarks
from tests.toys import TOYS

THEORY = load_config().theory
YADISM = pd.read_csv(STORED / "yadism.csv")
M = 0.938


def observable(name, x, q2, target="p", scales=Scales(), q0=1.3, **settings):  # noqa: B008
    theory = copy(THEORY)
    vars(theory).update(settings)  # unchecked, to reach a vanishing coupling
    x, q2 = np.broadcast_arrays(np.atleast_1d(x), q2)
    points = pd.DataFrame({"observable": name, "target": target, "x": x, "Q2": q2, "y": 0.6})
    beams = {kind: Beam(evolution(kind, theory, q0), toy(GRID.x)) for kind, toy in TOYS.items()}
    tables = fk_tables(PROCESSES["dis"].terms(points, theory), len(x), beams, scales)
    return predict(tables, np.zeros((1, 1)), len(x))[0]


@pytest.mark.parametrize(
    ("key", "rows"),
    list(YADISM.groupby(["observable", "piece", "nf"])),
    ids=lambda v: "-".join(map(str, v)) if isinstance(v, tuple) else "",
)
def test_pieces_against_yadism(key, rows):
    name, piece, nf = key
    function = StructureFunction({name: 1}, rows, replace(THEORY, errata=False, target_mass=0))
    every = np.arange(len(rows))
    weights = function.piece("massless", every, nf)
    if piece != "massless":
        weights += function.piece(piece, every, nf, nf + 1)
    xf = toy_with_heavy_quarks(BEAMS[name], GRID.x, nf)
    nucleons = np.array([Nucleus.parse(target).isospin @ xf for target in rows.target])
    series = np.einsum("krpi,rpi->kr", weights, nucleons[:, : 2 * nf + 1])
    powers = Coupling(2, 0.118, (1.51, 4.92))(rows.Q2.to_numpy(), nf) ** np.arange(3)[:, None]
    ours, theirs = (
        np.cumsum(powers * s, axis=0) for s in (series, rows[["a0", "a1", "a2"]].to_numpy().T)
    )
    # 0.3% or 3% of the point's error, at every order. Where orders cancel, it is of the largest.
    size = np.maximum.accumulate(abs(theirs))
    np.testing.assert_array_less(
        abs(ours - theirs), np.maximum(0.003, 0.03 * rows.error.to_numpy()) * size
    )
    # yadism's logarithm is ln(Q²/μR²).
    np.testing.assert_allclose(
        (reexpansion(0, 2, nf, -1.0) - np.eye(3))[1, 2] * series[1],
        rows.a2_log,
        rtol=2e-3,
        atol=1e-3 * abs(rows.a2_log).median(),
    )


def test_leading_order_is_the_parton_model():
    x = np.array([0.01, 0.4])
    for name, kind, factor in [
        ("g1", "helicity", 1 / (2 * x)),
        ("F2", "unpolarised", 1),
        ("F1", "unpolarised", 1 / (2 * x)),
    ]:
        _, d, dbar, u, ubar, s, sbar, *_ = TOYS[kind](x)
        for target, (up, down) in {"p": (u + ubar, d + dbar), "n": (d + dbar, u + ubar)}.items():
            ours = observable(name, x, 1.69, target, order="lo", target_mass=0)
            np.testing.assert_allclose(ours, factor * (4 * up + down + s + sbar) / 9, rtol=1e-4)


@pytest.mark.parametrize(("name", "d_state_factor"), [("g1", 0.925), ("F2", 1)])
def test_isospin_is_applied_once(name, d_state_factor):
    p, n, d = observable(name, [0.2] * 3, 8.0, target=["p", "n", "d"])
    assert d == pytest.approx(d_state_factor * (p + n) / 2, rel=1e-12)
    assert abs(p - n) > 0.2 * abs(p)


def test_ratio():
    ratio, g1, f1 = observable(["g1/F1", "g1", "F1"], [0.2] * 3, 4.0)
    assert ratio == pytest.approx(g1 / f1, rel=1e-12)


def first_moments(weights):
    """Of a coefficient function, from what it does to x f = x (1 - x)^4, by order and channel."""
    xf = GRID.x * (1 - GRID.x) ** 4
    return weights[:, 0] @ xf / (GRID.integral(GRID.x_min) @ xf)


@pytest.mark.parametrize("nf", [3, 5])
def test_bjorken_and_ellis_jaffe_sum_rules(nf):
    """Larin, Phys. Lett. B 334 (1994) 192. yadism's own pure singlet gives -116 for 13.3."""
    moments = first_moments(coefficients("g1", True).massless(GRID.integral(GRID.x_min)[None], nf))
    bjorken = [1, -4, 16 * (-55 / 12 + nf / 3)]
    np.testing.assert_allclose(moments[:, 0], bjorken, rtol=2e-3)
    np.testing.assert_allclose(
        moments[:, 1:], [[0, 0], [0, 0], [16 * (1.16248 - 1 / 3), 0]], atol=0.1
    )


@pytest.mark.parametrize("function", ["g1", "F2", "FL"])
def test_massive_tends_to_asymptotic(function):
    tables, ratio = coefficients(function, True), np.full(3, 1400.0)
    rows, xf = GRID.at([0.03, 0.1, 0.4]), GRID.x**0.5 * (1 - GRID.x) ** 3
    massive, limit = (piece(rows, ratio) @ xf for piece in (tables.massive, tables.asymptotic))
    size = abs(limit).max(axis=1, keepdims=True)
    # Power corrections, and LeProHQ's interpolation, leave a few percent in two channels.
    assert np.all(abs(massive - limit) <= [0.01, 0.07, 0.07] * size)


@pytest.mark.parametrize("name", ["g1", "F2", "F1"])
@pytest.mark.parametrize("mass", [1.51, 4.92])
def test_step_at_a_threshold_is_beyond_nnlo(name, mass):
    """This ties together matching, massless and asymptotic coefficients.

    Each has a² terms of 10 to 1000, which must cancel. Without the errata, g1 is left with 465.
    """
    scales = mass**2 * (1 + np.array([-1e-14, 1e-14]))
    below, above = (observable(name, [0.01, 0.2], q2, alphas=0.005) for q2 in scales)
    assert np.all(abs(above / below - 1) < Coupling(2, 0.005, (1.51, 4.92))(mass**2, 4) ** 2)


@pytest.mark.parametrize("order", ["nlo", "nnlo"])
def test_renormalisation_scale_dependence_is_of_higher_order(order):
    def shift(alphas):
        varied, central = (
            observable("g1", 0.3, 10.0, scales=Scales(1, xi), alphas=alphas, order=order)
            for xi in (2, 1)
        )
        return (varied - central)[0]

    assert np.log2(shift(0.004) / shift(0.002)) == pytest.approx(
        {"nlo": 2, "nnlo": 3}[order], abs=0.05
    )


def shape(x):
    return x**0.7 * (1 - x) ** 3


@pytest.mark.parametrize("x", [0.05, 0.5, 0.75])
def test_target_mass_corrections_against_derivatives(x):
    """The forms of Blümlein and Tkabladze (hep-ph/9812478) and of Georgi and Politzer."""
    q2, h = 2.0, 1e-3

    def gamma_xi(x):
        r = np.sqrt(1 + 4 * x**2 * M**2 / q2)
        return r, 2 * x / (1 + r)

    def second_derivative(f, t):
        return (f(t + h) - 2 * f(t) + f(t - h)) / h**2

    def g1_generator(log_x):
        r, xi = gamma_xi(np.exp(log_x))
        return (
            np.exp(log_x)
            / (r * xi)
            * quad(lambda v: np.log(v / xi) * shape(v) / (2 * v**2), xi, 1, epsabs=1e-13)[0]
        )

    def f2_generator(x):
        r, xi = gamma_xi(x)
        return (
            x**2 / (r * xi**2) * quad(lambda v: (v - xi) * shape(v) / v**2, xi, 1, epsabs=1e-13)[0]
        )

    def ours(name):
        return {
            f: (w @ shape(GRID.x))[0]
            for f, w in target_mass(name, np.array([x]), np.array([q2]), M).items()
        }

    assert ours("g1")["g1"] == pytest.approx(second_derivative(g1_generator, np.log(x)), rel=1e-3)
    f2 = x**2 * second_derivative(f2_generator, x)
    assert ours("F2")["F2"] == pytest.approx(f2, rel=1e-3)
    # With FL = 0 before corrections, F1 follows from r² F2 - 2x F1 = the corrected FL.
    (r, xi), mu = gamma_xi(x), M**2 / q2
    fl = quad(
        lambda v: (4 * mu * x**3 / r**2 + 8 * mu**2 * x**4 / r**3 * (v - xi)) * shape(v) / v**2,
        xi,
        1,
    )[0]
    assert ours("F1")["F2"] == pytest.approx((r**2 * f2 - fl) / (2 * x), rel=1e-3)


def test_any_scale():
    q2 = np.array([0.5, 3417, 3419, 1e8])
    values = observable("g1", 0.1, q2)
    assert np.all(values > 0.1)
    assert values[1] == pytest.approx(values[2], rel=1e-3)  # where the charm tables end


def test_g2_obeys_wandzura_and_wilczek():
    """g2(x) = -g1(x) + ∫ g1 d ln y from x upwards, with target-mass corrections too."""
    y, weights = log_gauss(np.linspace(0.3, 1, 30), 0.3, 1)

    def function(name, x):
        return target_mass(name, x, np.full(len(x), 5.0), M)["g1"] @ shape(GRID.x) ** 2

    expected = function("g1", y) @ weights - function("g1", np.array([0.3]))
    assert function("g2", np.array([0.3])) == pytest.approx(expected, rel=1e-3)


def test_lepton_asymmetry_is_the_depolarised_photon_asymmetries():
    """A_LL = D (A1 + η A2), in the form that the experiments use."""
    x, y, gamma2 = 0.3, 0.7, 0.2
    f = {"g1": 0.2, "g2": -0.07, "F1": 0.5, "F2": 0.33}
    sides = lepton_asymmetry(Scattering(x, 4 * M**2 * x**2 / gamma2, y, gamma2))
    above, below = (sum(c * f[name] for name, c in side.items()) for side in sides)
    epsilon = (1 - y - gamma2 * y**2 / 4) / (1 - y + y**2 / 2 + gamma2 * y**2 / 4)
    r = (1 + gamma2) * f["F2"] / (2 * x * f["F1"]) - 1
    d, eta = (
        (1 - (1 - y) * epsilon) / (1 + epsilon * r),
        epsilon * gamma2**0.5 * y / (1 - (1 - y) * epsilon),
    )
    a1, a2 = (f["g1"] - gamma2 * f["g2"]) / f["F1"], gamma2**0.5 * (f["g1"] + f["g2"]) / f["F1"]
    assert above / below == pytest.approx(d * (a1 + eta * a2))


def test_asymmetries_agree_in_the_parton_model():
    ratio, a1, a_ll = observable(["g1/F1", "A1", "A_LL"], [0.2] * 3, 4.0, order="lo", target_mass=0)
    assert (a1, a_ll) == pytest.approx((ratio, ratio * (1 - 0.4**2) / (1 + 0.4**2)))


def test_charm_is_photon_gluon_fusion_below_its_mass():
    """At order a, against the closed form of Glück, Reya and Vogelsang, integrated directly."""
    x, q2, m2 = 0.01, 1.69, 1.51**2

    def fusion(z):
        v, e = np.sqrt(1 - 4 * m2 * z / (q2 * (1 - z))), m2 / q2
        log = np.log((1 + v) / (1 - v))
        f2 = (z**2 + (1 - z) ** 2 + 4 * e * z * (1 - 3 * z) - 8 * e**2 * z**2) * log + v * (
            8 * z * (1 - z) - 1 - 4 * e * z * (1 - z)
        )
        fl = 4 * v * z * (1 - z) - 8 * e * z**2 * log
        g1 = (2 * z - 1) * log + v * (3 - 4 * z)
        gluons = (
            TOYS[kind](np.array([x / z]))[0, 0]
            for kind in ("helicity", "unpolarised", "unpolarised")
        )
        return np.array([g1, f2, f2 - fl]) * list(gluons)

    g1, f2, f1 = quad_vec(fusion, x, q2 / (q2 + 4 * m2))[0]
    ours = observable(["g1c/F1c", "F2c"], [x, x], q2, order="nlo", target_mass=0)
    a = Coupling(1, 0.118, (1.51, 4.92))(q2, 3)
    assert ours == pytest.approx([g1 / f1, 2 * a * 4 / 9 * f2], rel=3e-3)
