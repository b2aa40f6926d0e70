"""Tabulate yadism's coefficient functions for photon, Z and W exchange.

Writes data/coefficients_*.npz, laid out as pdffit/processes/coefficients.py describes, in a few
minutes. `make tables` runs it beside yadism.
"""

import os

os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling takes far longer than the whole job

from importlib import import_module
from itertools import product
from types import SimpleNamespace

import LeProHQ
import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval
from scipy.interpolate import CubicSpline, RectBivariateSpline
from scipy.special import expit, logit, spence

from pdffit.paths import DATA

LOGIT = np.linspace(-16, 22, 191)
Z = expit(LOGIT)
LOG_RATIO = np.linspace(np.log(0.01), np.log(1499), 49)  # LeProHQ's g1 ends at Q²/m² = 1500
CHANNELS = ("NonSinglet", "Singlet", "Gluon")
W_CHANNELS = ("NonSingletEven", "Singlet", "Gluon", "NonSingletOdd")
CF_TR = 2 / 3
FITTED_ETA = (2e3, 1e4)
"""The range of η = W²/4m² - 1 from which the massive a² terms are continued to higher energy.

LeProHQ interpolates them on grids that are noisy above it, and holds them constant beyond 1e5.
"""


def channel(piece: str, function: str, name: str, ratio: float = 1.0, nf: int = 3, current="nc"):
    """One of yadism's partonic channels, for m = 1."""
    module = import_module(f"yadism.coefficient_functions.{piece}.{function.lower()}_{current}")
    mass = {} if piece == "light" else {"m2hq": 1.0}
    return getattr(module, name)(SimpleNamespace(Q2=ratio, x=1e-9), nf, **mass)


def sample(coefficient) -> np.ndarray:
    """The regular, plus and local parts at orders a and a², shape (order, part, z)."""
    values = np.zeros((2, 3, len(Z)))
    for order, (k, part) in product((1, 2), enumerate(("reg", "sing", "loc"))):
        parts = coefficient[order]()
        if function := getattr(parts, part, None):
            values[order - 1, k] = np.real([function(z, parts.args[part]) for z in Z])
    return values * [Z, 1 - Z, np.ones_like(Z)]


def massless(function: str, nf: int, current: str = "nc") -> np.ndarray:
    names = CHANNELS if current == "nc" else W_CHANNELS
    values = np.stack([sample(channel("light", function, n, 1.0, nf, current)) for n in names], 1)
    values[:, 1:3] /= nf
    return values


def asymptotic(function: str) -> np.ndarray:
    """The terms in L⁰, L¹ and L², from the values at three L = ln(Q²/m²)."""

    def total(name: str, log: float) -> np.ndarray:
        towers = (f"Asy{tower}{name}" for tower in ("LL", "NLL", "NNLL"))
        return sum(sample(channel("asy", function, tower, np.exp(log))) for tower in towers)

    logs = [-1.0, 0.0, 1.0]
    values = [np.stack([total(name, log) for name in CHANNELS], 1) for log in logs]
    return np.tensordot(np.linalg.inv(np.vander(logs, increasing=True)), values, 1)


def massive_nodes(ratio: float) -> tuple[np.ndarray, np.ndarray]:
    """z and η = W²/4m² - 1 at the nodes of a massive function, where W is the partonic energy."""
    z = Z * ratio / (ratio + 4)
    return z, ratio / 4 * (1 / z - 1) - 1


def massive(function: str, ratio: float, coupling: str = "VV") -> np.ndarray:
    values = np.zeros((2, 3, len(Z)))
    z, eta = massive_nodes(ratio)
    names = ("NonSinglet", f"Singlet{coupling}", f"Gluon{coupling}")
    for order, (k, name) in product((1, 2), enumerate(names)):
        if parts := channel("heavy", function, name, ratio)[order]():
            # Far above threshold the non-singlet is lost in rounding. The erratum supplies it.
            usable = (eta < 1e6) | (k > 0)
            values[order - 1, k, usable] = [parts.reg(point, []) for point in z[usable]]
    return values * z * (1 - z)


def high_energy_erratum(function: str, tabulated: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """What gives the massive a² terms their true behaviour at small z. See docs/errata.md.

    Args:
        tabulated: The massive functions, shape (ln(Q²/m²), order, channel, z).
        limits: The asymptotic ones, shape (power of ln(Q²/m²), order, channel, part, z).
    """
    erratum = np.zeros_like(tabulated)
    for (k, log), (c, name) in product(enumerate(LOG_RATIO), enumerate(CHANNELS)):
        regular, plus, _ = polyval(log, limits[:, 1, c])
        z, eta = massive_nodes(np.exp(log))
        fitted, beyond = (eta > FITTED_ETA[0]) & (eta <= FITTED_ETA[1]), eta > FITTED_ETA[1]
        # The difference from the limit is a + b ln z in g1, and (a + b z)/z in F2 and FL.
        has_pole = function != "g1" and name != "NonSinglet"
        variable = z if has_pole else np.log(z)
        unit = (1 - z) * (1 if has_pole else z)
        limit = CubicSpline(LOGIT, (regular / Z + plus / (1 - Z)) * Z**has_pole)(logit(z))
        if has_pole and log < 0:  # the limit is far larger than the function, and no guide to it
            limit[:] = 0
        difference = tabulated[k, 1, c] / unit - limit
        line = polyval(variable, polyfit(variable[fitted], difference[fitted], 1))
        true = 0 if name == "NonSinglet" else line  # the non-singlet's difference falls as 1/η
        erratum[k, 1, c, beyond] = ((true - difference) * unit)[beyond]
    return erratum


def threshold_erratum(projection: str, coupling: str = "VV") -> np.ndarray:
    """What removes the outliers of LeProHQ's a² gluon grid, at η < 0.7 and Q²/m² > 500."""
    grid = np.loadtxt(LeProHQ.utils.datadir / f"cg1/cg1-{projection}_{coupling}-bulk.dat")
    log_eta, log_ratio = grid[1:, 0], grid[0, 1:]
    values = grid[1:, 1:] * np.exp(log_ratio)  # close to a polynomial in ln(Q²/m²)
    sound = np.flatnonzero(log_ratio < np.log(500))[-5:]
    smooth = polyval(log_ratio, polyfit(log_ratio[sound], values[:, sound].T, 3))
    suspect = np.outer(log_eta < np.log(0.7), log_ratio > np.log(500))
    outliers = suspect & ~np.isclose(values, smooth, rtol=0.05, atol=0.05)
    change = RectBivariateSpline(
        log_eta, log_ratio, outliers * (smooth - values) / np.exp(log_ratio)
    )
    erratum = np.zeros((len(LOG_RATIO), 2, 3, len(Z)), np.float32)
    for k, log in enumerate(LOG_RATIO):
        z, eta = massive_nodes(np.exp(log))
        # Below η = 0.1, LeProHQ passes from the grid to the threshold limit.
        share = np.interp(np.log(eta), [log_eta[0], np.log(0.1)], [0, 1])
        erratum[k, 1, 2] = 16 * np.pi * np.exp(log) * (1 - z) * share * change.ev(np.log(eta), log)
    return np.where(abs(erratum) > 1e-3, erratum, 0)  # without the spline's faint ripples


def virtual(projection: str) -> np.ndarray:
    return -np.array([LeProHQ.Adler(projection, "VV", ratio) for ratio in np.exp(LOG_RATIO)])


def g1_errata(table: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """What yadism's g1 lacks at order a². See docs/errata.md."""
    l0, l1 = np.log(Z), np.log1p(-Z)
    light = np.zeros_like(table["massless"])
    # Pure singlet: a sum of two terms was typed as their product.
    first, second = -16 * l0**2 * l1, 20 / 3 * l0**3
    light[:, 1, 1, 0] = Z * CF_TR * (1 + Z) * (first + second - first * second)
    # Gluon: an erratum to Zijlstra and van Neerven is added to a formula that already has one.
    twice = 16 * (1 + 2 * Z) * (2 * spence(Z) + 2 * l0 * l1 - l0**2)
    twice += 96 * (1 - Z) * l1 - (144 + 64 * Z) * l0 - 304 * (1 - Z)
    light[:, 1, 2, 0] = -Z * CF_TR * twice

    limit = np.zeros_like(table["asymptotic"])
    # The non-singlet's single logarithm has the wrong sign.
    limit[1, 1, 0] = -2 * table["asymptotic"][1, 1, 0]
    # The series is in the coupling with the heavy quark, a (1 + 2/3 a L), not the one without.
    limit[1, 1, 0] += 2 / 3 * table["massless"][0, 0, 0]
    limit[1:, 1] += 2 / 3 * table["asymptotic"][:-1, 0]
    return {"massless_erratum": light, "asymptotic_erratum": limit}


def single_quark(piece: str, function: str, names: tuple[str, str], ratio: float) -> np.ndarray:
    """W exchange that makes one heavy quark, at order a alone, where there is no pure singlet."""
    quark, gluon = (sample(channel(piece, function, n, ratio, current="cc"))[:1] for n in names)
    return np.stack([quark, np.zeros_like(quark), gluon], 1)


def w_table(function: str) -> dict[str, np.ndarray]:
    at_0, at_1 = (single_quark("asy", function, ("AsyQuark", "AsyGluon"), r) for r in (1, np.e))
    heavy = [single_quark("heavy", function, ("NonSinglet", "Gluon"), r) for r in np.exp(LOG_RATIO)]
    return {
        "massless": np.array([massless(function, nf, "cc") for nf in (3, 4, 5)]),
        "asymptotic": np.array([at_0, at_1 - at_0]),
        "massive": np.array(heavy, np.float32),
    }


def z_table(function: str) -> dict[str, np.ndarray]:
    excess = [massive(function, r, "AA") - massive(function, r) for r in np.exp(LOG_RATIO)]
    axial = np.array(excess, np.float32)
    erratum = high_energy_erratum(function, axial, np.zeros((1, 2, 3, 3, len(Z))))
    erratum += threshold_erratum(function, "AA") - threshold_erratum(function)
    return {"axial": axial[:, :, 1:], "axial_erratum": erratum[:, :, 1:]}


def save(name: str, table: dict[str, np.ndarray]) -> None:
    assert all(np.isfinite(values).all() for values in table.values())
    np.savez_compressed(
        DATA / f"coefficients_{name}.npz", logit=LOGIT, log_ratio=LOG_RATIO, **table
    )


def main() -> None:
    for name, function in {"W_F2": "F2", "W_FL": "FL", "W_xF3": "F3"}.items():
        save(name, w_table(function))
    for function in ("F2", "FL"):
        save(f"Z_{function}", z_table(function))
    for function, projection in {"g1": "x2g1", "F2": "F2", "FL": "FL"}.items():
        table = {
            "massless": np.array([massless(function, nf) for nf in (3, 4, 5)]),
            "asymptotic": asymptotic(function),
            "massive": np.array([massive(function, r) for r in np.exp(LOG_RATIO)], np.float32),
            "virtual": virtual(projection),
            # The vertex correction multiplies the Born term: F2's holds for g1, and FL has none.
            "virtual_erratum": virtual("F2") * (function != "FL") - virtual(projection),
        }
        if function == "g1":
            table |= g1_errata(table)
        limits = table["asymptotic"] + table.get("asymptotic_erratum", 0)
        table["massive_erratum"] = high_energy_erratum(function, table["massive"], limits)
        table["massive_erratum"] += threshold_erratum(projection)
        save(function, table)


if __name__ == "__main__":
    main()
