"""The corrections of docs/errata.md, against libome, sum rules and exact limits."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import beta, expit, logit, spence

from pdffit.processes.coefficients import axial_coefficients, coefficients
from pdffit.qcd.grid import GRID, log_gauss
from pdffit.qcd.kernels import load_kernels
from pdffit.qcd.mellin import invert

NON_SINGLET, PURE_SINGLET, GLUON = range(3)
MATCHING = {"A_Hg": (2, 0), "A_Hq_M": (2, 1), "A_gg": (0, 0), "A_gq": (0, 1)}
BELOW_THE_GRID = 0.02
"""What a first moment of the matching loses below x = 4e-7, where it grows as ln³ x."""
G1 = coefficients("g1", True).table
Z, STEP = expit(G1["logit"]), np.diff(G1["logit"]).mean()
RATIOS = np.exp(G1["log_ratio"])
MASSIVE_Z = np.outer(RATIOS / (RATIOS + 4), Z)
"""The nodes of the massive functions, shape (Q²/m², z)."""
ETA = RATIOS[:, None] / 4 * (1 / MASSIVE_Z - 1) - 1
"""W²/4m² - 1 at those nodes."""


def matching_moments(n, nf=3, errata=True):
    """Mellin moments of the a² matching, from what it does to f = x (1 - x)⁶."""
    kernels = load_kernels("helicity", errata)
    matrices = invert(kernels.matching[nf - 3, 1], GRID, kernels.start)
    x, weights = log_gauss(GRID.x, GRID.x_min, 1)
    matched = matrices @ (GRID.x**2 * (1 - GRID.x) ** 6)
    moments = matched @ (weights * x ** (n - 1) @ GRID.at(x)) / beta(n + 1, 7)
    return {name: moments[entry] for name, entry in MATCHING.items()}


def regular_moment(values, n):
    """Of z C(z) on the nodes of the massless tables."""
    return STEP * values @ (Z ** (n - 1) * (1 - Z))


def massive_first_moments(table):
    """Shape (Q²/m², order, channel)."""
    return STEP * np.einsum("rocz,rz->roc", table["massive"], (1 - Z) / (1 - MASSIVE_Z))


def massive(table):
    """C(z) at order a², shape (Q²/m², channel, z)."""
    return table["massive"][:, 1] / (MASSIVE_Z * (1 - MASSIVE_Z))[:, None]


@pytest.mark.parametrize("nf", [3, 4])
def test_matching_against_libome(shared, nf):
    table = pd.read_csv(shared / "reference/errata/libome_moments.csv", comment="#", index_col="N")
    for n, libome in table[list(MATCHING)].iterrows():
        expected = pytest.approx(dict(libome), rel=1e-3, abs=BELOW_THE_GRID * (n == 1))
        assert matching_moments(n, nf) == expected


def test_massless_g1_against_the_asymptotic_limit_minus_libome(shared):
    table = pd.read_csv(shared / "reference/errata/massless_g1_moments.csv", comment="#")
    channels = table.channel.map({"pure_singlet": PURE_SINGLET, "gluon": GLUON})
    for column, errata in {"reference": True, "yadism": False}.items():
        regular = coefficients("g1", errata).table["massless"][0, 1, :, 0]
        ours = [regular_moment(regular[c], n) for c, n in zip(channels, table.N, strict=True)]
        # The tables begin at z = 1e-7, which only the first moment feels.
        np.testing.assert_array_less(abs(ours - table[column]), np.where(table.N == 1, 1e-3, 1e-4))


def test_third_moments_of_libome():
    """libome's A_Hq is changed from Larin's scheme by -8 CF TR (N + 2)(N² - N - 1)/(N (N + 1))³."""
    libome = {"A_Hg": 7.7532, "A_Hq_M": -0.5440 - 16 / 3 * 25 / 12**3}
    ours, eko = matching_moments(3), matching_moments(3, errata=False)
    for name, channel in {"A_Hg": GLUON, "A_Hq_M": PURE_SINGLET}.items():
        # At Q = m, the asymptotic coefficient function is the massless one plus the matching.
        difference = G1["asymptotic"][0, 1, channel, 0] - G1["massless"][0, 1, channel, 0]
        assert regular_moment(difference, 3) == pytest.approx(libome[name], abs=1e-4)
        assert ours[name] == pytest.approx(libome[name], rel=1e-3)
        assert eko[name] != pytest.approx(libome[name], rel=0.1)


def test_gluons_add_nothing_to_the_first_moment_of_g1():
    """No gauge-invariant gluon operator has spin 1, whatever the mass. yadism reaches -178."""
    assert matching_moments(1)["A_Hg"] == pytest.approx(0, abs=BELOW_THE_GRID)
    np.testing.assert_allclose(regular_moment(G1["asymptotic"][:, :, GLUON, 0], 1), 0, atol=0.01)
    moments = massive_first_moments(G1)[..., GLUON]
    sizes = massive_first_moments({"massive": abs(G1["massive"])})[..., GLUON]
    np.testing.assert_array_less(abs(moments), np.minimum([1e-4, 0.15], 0.02 * sizes))


def test_massive_first_moments_of_g1_tend_to_the_asymptotic_ones():
    """Through the matrices that a fit uses. What is left is of order m²/Q² ln²(Q²/m²)."""
    ratios, tables = np.array([150.0, 400, 900, 1499]), coefficients("g1", True)
    rows, xf = np.tile(GRID.integral(GRID.x_min), (4, 1)), GRID.x * (1 - GRID.x) ** 4
    exact, limit = (
        piece(rows, ratios)[2] @ xf / (rows[0] @ xf)
        for piece in (tables.massive, tables.asymptotic)
    )
    assert np.all(limit[:, :GLUON] < -8)
    np.testing.assert_array_less(abs(exact - limit).max(axis=1), 0.1 + 60 / ratios)


@pytest.mark.parametrize("function", ["g1", "F2", "FL"])
def test_massive_tends_to_asymptotic_at_small_z(function):
    table = coefficients(function, True).table
    used = (MASSIVE_Z[-1] > Z[0]) & (MASSIVE_Z[-1] < 0.01)
    parts = np.polynomial.polynomial.polyval(G1["log_ratio"][-1], table["asymptotic"][:, 1])
    spline = CubicSpline(G1["logit"], parts[:, 0] / Z + parts[:, 1] / (1 - Z), axis=1)
    limit = spline(logit(MASSIVE_Z[-1, used]))
    # FL has power corrections of 14% here. The next test checks them.
    rtol = 0.16 if function == "FL" else 0.005
    np.testing.assert_allclose(massive(table)[-1][:, used], limit, rtol=rtol, atol=2)


def test_massive_g1_grows_with_the_cube_of_the_logarithm():
    """At any mass, with the coefficients of the massless limit, and not as 1/z."""
    for z, eta, functions in zip(MASSIVE_Z, ETA, massive(G1), strict=True):
        small = (z < 1e-4) & (eta > 300)
        cubes = np.polyfit(np.log(z[small]), functions[PURE_SINGLET:, small].T, 3)[0]
        np.testing.assert_allclose(cubes, [32 / 9, 124 / 9], rtol=0.03)


@pytest.mark.parametrize("function", ["F2", "FL"])
def test_the_pole_of_massive_unpolarised_functions(function):
    """The limit of z C(z) of Catani, Ciafaloni and Hautmann, as LeProHQ's bfkl module has it."""
    table, xi = coefficients(function, True).table, RATIOS
    v = np.sqrt(xi / (xi + 4))
    log = np.log((1 + v) / (1 - v))
    j = 4 * v / xi * log
    i = np.log((1 - v) / 2) ** 2 + 2 * spence((1 + v) / 2) - np.pi**2 / 6 - log**2 / 2
    i *= 4 * v / xi
    at_the_mass = {
        "F2": 10 / 3 + (xi - 1) * i + (13 * xi / 6 - 5 / 3) * j,
        "FL": 4 - 16 / 3 * v**2 - (3 + v**2) * i + (xi - 2 - 2 / 3 * v**2) * j,
    }[function]
    # The gluon's evolution, with P = 4 CA/z, takes the scale from m to Q.
    gluon = 4 * at_the_mass - 12 * np.log(xi) * massive_first_moments(table)[:, 0, GLUON]
    expected = np.outer(gluon, [0, 4 / 9, 1])
    np.testing.assert_allclose(table["massive"][:, 1, :, 0], expected, rtol=0.01, atol=0.03)


@pytest.mark.parametrize("function", ["F2", "FL"])
def test_the_axial_poles_are_in_the_ratio_of_the_colour_factors(function):
    poles = axial_coefficients(function, True).table["massive"][:, 1, 3:, 0]
    size = abs(coefficients("F2", True).table["massive"][:, 1, GLUON, 0]) + abs(poles[:, 1])
    np.testing.assert_array_less(abs(poles @ [9 / 4, -1]), 0.015 * size + 0.1)


@pytest.mark.parametrize("function", ["g1", "F2"])
def test_the_massive_gluon_has_no_outliers_near_threshold(function):
    """At a fixed W²/4m², it changes smoothly with ln(Q²/m²). yadism's jumps by up to 160."""
    table, eta = coefficients(function, True).table, np.geomspace(0.11, 0.7, 20)
    values = [
        CubicSpline(-np.log(nodes[:140]), gluon[:140])(-np.log(eta))
        for nodes, gluon in zip(ETA[-8:], table["massive"][-8:, 1, GLUON], strict=True)
    ]
    np.testing.assert_array_less(abs(np.diff(values, 3, axis=0)), 0.1)
