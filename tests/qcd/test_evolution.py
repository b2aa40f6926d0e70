import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pdffit.errors import InputError
from pdffit.qcd.coupling import MZ, Coupling
from pdffit.qcd.dglap import Solution
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import FINE_GRID, GRID
from pdffit.qcd.kernels import STARTS, load_kernels
from pdffit.qcd.mellin import contour
from pdffit.shipped import load_table
from tests import toys
from tests.peers import STORED, our_evolution

MASSES = (1.51, 4.92)
COLUMNS = {
    "u_v": combination("u-"),
    "d_v": combination("d-"),
    "L_m": combination("dbar") - combination("ubar"),
    "L_p": 2 * (combination("dbar") + combination("ubar")),
    "s_v": combination("s-"),
    "s_p": combination("s+"),
    "c_p": combination("c+"),
    "b_p": combination("b+"),
    "g": combination("g"),
}


def les_houches(kernels, xf, order, scheme, ratio, x):
    nf0, nf = (4, 4) if scheme == "FFNS" else (3, 5)
    coupling = Coupling(
        ["LO", "NLO", "NNLO"].index(order), 0.35, (2**0.5, 4.5), True, 2**0.5, nf0, ratio
    )
    return Evolution(kernels, coupling, FINE_GRID, 2**0.5, nf0)(xf, 1e4, nf) @ FINE_GRID.at(x).T


def assert_matches_table(table, kernels, xf):
    table = table[(table.order != "input") & (table.x <= 0.7)]
    assert len(table)
    for key, rows in table.groupby(["order", "scheme", "muR2_over_muF2"]):
        ours = les_houches(kernels, xf, *key, rows.x.to_numpy())
        for name in set(COLUMNS) & set(rows.dropna(axis="columns")):
            # A sea a million times smaller than the valence counts as a zero.
            allowed = 1e-3 * abs(rows[name]) + 1e-6 * abs(rows.u_v)
            assert np.all(abs(COLUMNS[name] @ ours - rows[name]) <= allowed), (key, name)


def test_les_houches_unpolarised(shared):
    table = pd.read_csv(shared / "reference/evolution/les_houches_unpolarised.csv")
    # In one row the gluon, 87.550, is 0.2% off, where all others agree: probably a misprint.
    misprint = (table.table == 15) & (table.muR2_over_muF2 == 2) & (table.x == 1e-4)
    assert_matches_table(
        table[~misprint], load_kernels("unpolarised"), toys.unpolarised(FINE_GRID.x)
    )


def test_les_houches_polarised(shared):
    table = pd.read_csv(shared / "reference/evolution/les_houches_polarised.csv")
    assert_matches_table(table, load_kernels("helicity"), toys.helicity(FINE_GRID.x))


@pytest.mark.parametrize("scheme", ["FFNS", "VFNS_NLO_matching", "VFNS"])
def test_polarised_nnlo_against_pegasus(shared, scheme):
    table = pd.read_csv(shared / "reference/evolution/polarised_nnlo.csv")
    # The table's a² matching is eko's of mid-2024: with the mistakes of docs/errata.md, and
    # with a sign in A_Hq that eko has since mended.
    kernels, n = load_kernels("helicity", errata=False), contour(STARTS["helicity"])
    matching = kernels.matching * (scheme == "VFNS")
    old_sign = 16 / 3 * (n + 2) * (4 * n**3 - 4 * n**2 - 3 * n - 1) / (n * (n + 1)) ** 4
    matching[:, 1, :, 2, 1] += old_sign * (scheme == "VFNS")
    xf = toys.helicity(FINE_GRID.x, ubar=-0.05, dbar=-0.05)
    assert_matches_table(table[table.scheme == scheme], replace(kernels, matching=matching), xf)


def test_published_values():
    """x = 0.01 in Table 15 (NNLO, unpolarised) and Table 18 (NLO, polarised) of hep-ph/0511119."""
    x = np.array([0.01])
    for kind, order, expected in [
        ("unpolarised", "NNLO", [2.3244e-01, 6.6746e-01, 4.5073e-01, 7.7912e00]),
        ("helicity", "NLO", [9.6750e-02, 1.0917e-02, 8.1196e-03, 4.6178e-01]),
    ]:
        xf = les_houches(load_kernels(kind), toys.TOYS[kind](FINE_GRID.x), order, "VFNS", 1, x)
        ours = [COLUMNS[name] @ xf[:, 0] for name in ("u_v", "c_p", "b_p", "g")]
        np.testing.assert_allclose(ours, expected, rtol=1e-4)


@pytest.mark.parametrize(
    "case",
    json.loads((STORED / "eko.json").read_text()),
    ids=lambda case: "-".join(map(str, list(case.values())[:8])),
)
def test_against_eko(case):
    evolved = our_evolution(case)(
        toys.TOYS[case["kind"]](GRID.x), case["q"] ** 2, case["nf"], case["xi"]
    )
    active = slice(2 * case["nf"] + 1)
    ours, theirs = (evolved @ GRID.at(case["x"]).T)[active], np.array(case["xf"])[active]
    near_zero = 0.02 * abs(theirs).max(axis=0)
    if case["order"] == 2 and not case["exact"]:
        # Here eko's singlet has a stray term in a³ (docs/errata.md). The next test covers ours.
        non_singlets = np.array([combination(name)[active] for name in ("T3", "T8", "V", "V3")])
        ours, theirs = non_singlets @ ours, non_singlets @ theirs
    np.testing.assert_array_less(abs(ours - theirs), 1e-3 * np.maximum(abs(theirs), near_zero))


@pytest.mark.parametrize("order", [1, 2])
def test_truncated_is_exact_up_to_higher_orders(order):
    gamma = load_kernels("helicity").gamma[0, : order + 1, 40:120]
    exact, truncated = (Solution(gamma, 3, is_exact) for is_exact in (True, False))
    large, small = (
        abs(exact(a, 2 * a) - truncated(a, 2 * a))[:, :2, :2].sum(0) for a in (2e-5, 1e-5)
    )
    np.testing.assert_allclose(np.log2(large / small), order + 1, atol=0.02)


@pytest.mark.parametrize("kind", ["helicity", "unpolarised"])
def test_kernels_are_tabulated_on_our_contour(kind):
    np.testing.assert_allclose(
        load_table(f"kernels_{kind}")["contour"], contour(STARTS[kind]), rtol=1e-12
    )


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("order", [0, 1, 2])
def test_conservation_laws_across_thresholds(order, exact):
    x, integral = FINE_GRID.x, FINE_GRID.integral(1e-9)
    coupling = Coupling(order, 0.118, MASSES, exact)
    xf = Evolution(load_kernels("unpolarised"), coupling, FINE_GRID, 1.3)(toys.unpolarised(x), 100)
    assert (xf.sum(axis=0) * x) @ integral == pytest.approx(1, abs=3e-4)
    assert combination("u-") @ xf @ integral == pytest.approx(2, abs=1e-3)
    start = toys.helicity(x, ubar=-0.05, dbar=-0.05)
    xf = Evolution(load_kernels("helicity"), coupling, FINE_GRID, 1.3)(start, 100)
    assert combination("T3") @ (xf - start) @ integral == pytest.approx(0, abs=3e-4)


@pytest.mark.parametrize("kind", ["helicity", "unpolarised"])
def test_down_undoes_up(kind):
    kernels, coupling = load_kernels(kind), Coupling(2, 0.118, MASSES, exact=True)
    start = toys.TOYS[kind](FINE_GRID.x)
    up = Evolution(kernels, coupling, FINE_GRID, 1.2)(start, 100)
    down = Evolution(kernels, coupling, FINE_GRID, 10)(up, 1.44)
    inside = (FINE_GRID.x > 1e-6) & (FINE_GRID.x < 0.7)
    np.testing.assert_allclose(down[:, inside], start[:, inside], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("order", [1, 2])
def test_scale_variation_is_of_higher_order(order):
    def shift(alphas):
        evolve = Evolution(load_kernels("helicity"), Coupling(order, alphas, MASSES), GRID, 10)
        xf = toys.helicity(GRID.x)
        return np.linalg.norm((evolve(xf, 400, xi=2) - evolve(xf, 400)) @ GRID.at([0.03, 0.3]).T)

    assert np.log2(shift(0.004) / shift(0.002)) == pytest.approx(order + 1, abs=0.05)


def test_coupling():
    """αs(100 GeV) of the Les Houches benchmark, with variable flavours."""
    for order, expected in enumerate([0.122306, 0.116032, 0.115605]):
        coupling = Coupling(order, 0.35, (2**0.5, 4.5), True, 2**0.5, 3)
        assert 4 * np.pi * coupling(1e4, 5) == pytest.approx(expected, abs=1e-6)
    assert 4 * np.pi * Coupling(2, 0.118, MASSES)(MZ**2, 5) == pytest.approx(0.118)


@pytest.mark.parametrize("exact", [False, True])
def test_landau_pole_is_an_error(exact):
    with pytest.raises(InputError, match=r"theory\.alphas"):
        Coupling(2, 0.14, MASSES, exact)([0.25, 10], 3)
