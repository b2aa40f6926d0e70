from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_set
from pdffit.measurements.catalogue import load_dataset
from pdffit.processes import PROCESSES, fonll
from pdffit.processes.coefficients import charged_coefficients
from pdffit.processes.currents import Charged
from pdffit.processes.target_mass import target_mass
from pdffit.qcd.coupling import Coupling
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.grid import GRID
from pdffit.qcd.kernels import load_kernels
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.fk import fk_tables, predict
from pdffit.theory.inputs import InputSet
from tests import toys
from tests.peers import STORED, toy_with_heavy_quarks

THEORY = load_config(settings={"theory": "nnpdf40"}).theory
DIS, M = PROCESSES["dis"], 0.938


def predicted(points, q0=1.0, xf=None, **settings):
    points, theory = pd.DataFrame(points), replace(THEORY, **settings)
    beam = Beam(
        evolution("unpolarised", theory, q0), toys.unpolarised(GRID.x) if xf is None else xf
    )
    tables = fk_tables(DIS.terms(points, theory), len(points), {"unpolarised": beam})
    return predict(tables, np.zeros((1, 1)), len(points))[0]


def powers(q2, nf):
    return Coupling(2, 0.118, (1.51, 4.92))(q2, nf) ** np.arange(3)[:, None]


def test_observables_against_yadism(monkeypatch):
    """At each order, with yadism's parts put together as NNPDF's pineko does."""
    monkeypatch.setattr(fonll, "target_mass", lambda name, x, q2, _: target_mass(name, x, q2, 0))
    stored = pd.read_csv(STORED / "yadism_observables.csv")
    points = stored[stored.part == "massless5"].reset_index()
    q2 = points.Q2.to_numpy()
    f = {
        part: rows[["a0", "a1", "a2"]].to_numpy().T * powers(q2, int(part[-1]))
        for part, rows in stored.groupby("part")
    }
    c, b = (np.maximum(1 - mass**2 / q2, 0) ** 2 for mass in (1.51, 4.92))
    # Beyond our tables charm is massless, where yadism's xF3 keeps a remainder (docs/errata.md).
    beyond = q2 > 1499 * 1.51**2
    c[beyond] = 1
    theirs = np.where(beyond, 0, f["massive3"] - c * f["asymptotic3"]) + (c - 1) * f["massless4"]
    theirs += f["massive4"] + c * b * (f["massless5"] - f["asymptotic4"])

    ours = np.zeros_like(theirs)
    for term in DIS.terms(points, replace(THEORY, errata=False)).numerator:
        xf = toy_with_heavy_quarks("unpolarised", GRID.x, term.nf)
        series = np.einsum("krci,rcp,pi->kr", term.weights, term.channels, xf)
        ours[:, term.rows] += series * powers(term.q2, term.nf)
    np.testing.assert_allclose(ours.cumsum(axis=0), theirs.cumsum(axis=0), rtol=3e-3, atol=1e-12)


def test_leading_order_is_the_parton_model():
    x, y = 0.2, 0.6
    _, d, dbar, u, ubar, s, sbar, *_ = toys.unpolarised(np.array([x]))[:, 0]
    ud, us, cd, cs = np.square([0.97428, 0.2253, 0.2252, 0.97345])
    points = {"observable": "sigma_r", "target": "p", "current": "CC", "x": x, "Q2": 1.0, "y": y}
    electron, positron = predicted(points | {"lepton": ["e-", "e+"]}, order="lo", target_mass=0)
    # To make charm, a parton needs the fraction x/λ.
    lam = 1 / (1 + 1.51**2)
    _, d_, dbar_, _, _, s_, sbar_, *_ = toys.unpolarised(np.array([x / lam]))[:, 0]
    right, wrong = 1 - y + lam * y, (1 - y) * (1 - lam * y)
    assert electron == pytest.approx(
        (ud + us) * u + (1 - y) ** 2 * (ud * dbar + us * sbar) + wrong * (cd * dbar_ + cs * sbar_),
        rel=1e-4,
    )
    assert positron == pytest.approx(
        (ud + us) * ubar + (1 - y) ** 2 * (ud * d + us * s) + wrong * (cd * d_ + cs * s_), rel=1e-4
    )
    dimuon = points | {"observable": "sigma_dimuon", "lepton": ["nu"]}
    assert predicted(dimuon, order="lo", target_mass=0) == pytest.approx(
        200 * right * (cd * d_ + cs * s_), rel=2e-3
    )


@pytest.mark.parametrize("nf", [3, 5])
def test_adler_and_gross_llewellyn_smith_sum_rules(nf):
    """The first has no corrections, and the second those of Bjorken's through a²."""
    xf, integral = GRID.x * (1 - GRID.x) ** 4, GRID.integral(GRID.x_min)
    adler, gls = (
        charged_coefficients(name, True).massless(integral[None], nf)[:, 0, 3]
        @ xf
        / (integral @ xf)
        for name in ("F2", "xF3")
    )
    np.testing.assert_allclose(adler, [1, 0, 0], atol=0.1)
    np.testing.assert_allclose(gls, [1, -4, 16 * (-55 / 12 + nf / 3)], rtol=2e-3)


@pytest.mark.parametrize("function", ["F2", "FL", "xF3"])
def test_single_heavy_quark_tends_to_asymptotic(function):
    """The difference is a power correction: 100 times smaller at 100 times Q², but for logs."""
    tables = charged_coefficients(function, True)
    rows, xf = GRID.at([0.03, 0.1, 0.4]), GRID.x**0.5 * (1 - GRID.x) ** 3
    near, far = (
        abs((tables.massive(rows, ratio) - tables.asymptotic(rows, ratio)) @ xf).max()
        for ratio in np.outer([14, 1400], np.ones(3))
    )
    assert far / near < np.log(1400) ** 2 / np.log(14) ** 2 / 100


@pytest.mark.parametrize("mass", [1.51, 4.92])
@pytest.mark.parametrize("charge", [1, -1])
def test_the_logarithm_in_xf3_is_the_heavy_quark_from_the_gluon(mass, charge):
    """So it has the sign with which that quark enters, which yadism lacks for bottom."""
    heavy, q2 = 4 + (mass > 2), np.ones(1)
    gluon = Charged(charge).massive("xF3", q2, heavy - 1, heavy)[0, 2, 0]
    quark = Charged(charge).couplings("xF3", q2, heavy)[0, 2 * heavy - 1 :].sum()
    rows, xf = GRID.at([0.1]), (1 - GRID.x) ** 5
    at_0, at_1 = (
        (charged_coefficients("xF3", True).asymptotic(rows, np.array([r])) @ xf)[1, 0, 2]
        for r in (1, np.e)
    )
    splitting = quad(lambda z: (z**2 + (1 - z) ** 2) * (1 - 0.1 / z) ** 5, 0.1, 1)[0]
    assert gluon * (at_1 - at_0) == pytest.approx(quark * splitting, rel=1e-3)


@pytest.mark.parametrize("x", [0.1, 0.6])
def test_target_mass_corrections_of_xf3_and_fl(x):
    """xF3 against its form as a derivative, and FL against r² F2 - 2x F1."""
    q2, h = 2.0, 1e-4

    def shape(x):
        return x**0.7 * (1 - x) ** 3

    def generator(x):
        r = np.sqrt(1 + 4 * x**2 * M**2 / q2)
        xi = 2 * x / (1 + r)
        return x / (r * xi) * quad(lambda v: shape(v) / v**2, xi, 1, epsabs=1e-13)[0]

    f1, f2, fl, xf3 = (
        target_mass(name, np.array([x]), np.array([q2]), M) for name in ("F1", "F2", "FL", "xF3")
    )
    expected = -(x**2) * (generator(x + h) - generator(x - h)) / (2 * h)
    assert xf3["xF3"] @ shape(GRID.x) == pytest.approx(expected, rel=1e-3)
    r2 = 1 + 4 * x**2 * M**2 / q2
    np.testing.assert_allclose(fl["F2"], r2 * f2["F2"] - 2 * x * f1["F2"], atol=1e-12)
    np.testing.assert_allclose(fl["FL"], -2 * x * f1["FL"], atol=1e-12)


@pytest.mark.parametrize("lepton", ["e-", "nu"])
def test_isospin_is_applied_once_for_any_nucleus(lepton):
    points = {"observable": "sigma_r", "lepton": lepton, "x": 0.3, "Q2": 30.0, "y": 0.5}
    p, n, lead, mixed = predicted(points | {"target": ["p", "n", "Pb208", "A27Z13.5"]})
    assert (lead, mixed) == pytest.approx(((82 * p + 126 * n) / 208, (p + n) / 2), rel=1e-12)
    assert abs(p - n) > 0.2 * p


def test_ratios_between_targets_and_their_beams():
    points = {
        "observable": "F2",
        "target": ["Fe56", "Fe56", "n", "d"],
        "denominator": ["n", None, None, "p"],
        "x": 0.3,
        "Q2": 10.0,
    }
    ratio, iron, neutron, _ = predicted(points)
    assert ratio == pytest.approx(iron / neutron, rel=1e-12)
    terms = DIS.terms(pd.DataFrame(points), THEORY)
    above, below = (
        {(row, *term.beams) for term in side for row in term.rows.tolist()}
        for side in (terms.numerator, terms.denominator)
    )
    iron, free = "unpolarised:56", "unpolarised"
    assert above == {(0, iron), (1, iron), (2, free), (3, "unpolarised:2")}
    assert below == {(0, free), (3, free)}


def test_without_a_lepton_the_charges_are_averaged():
    points = {"observable": "sigma_r", "target": "p", "x": 0.2, "Q2": 1e4, "y": 0.5}
    electron, positron, mean = predicted(points | {"lepton": ["e-", "e+", None]})
    assert electron > 1.3 * positron
    assert mean == pytest.approx((electron + positron) / 2, rel=1e-12)


@pytest.mark.parametrize(("order", "factor"), [("nlo", 1), ("nnlo", 0.9)])
def test_k_factors_are_for_nnlo(order, factor):
    points = {"observable": "sigma_dimuon", "target": "Fe56", "lepton": "nu", "x": 0.1, "y": 0.5}
    with_k, without = predicted(points | {"Q2": 8.0, "k_nnlo": [0.9, None]}, order=order)
    assert with_k == pytest.approx(factor * without, rel=1e-12)


def test_damping_removes_the_step_at_a_threshold():
    points = {
        "observable": "F2c",
        "target": "p",
        "x": 0.01,
        "Q2": 1.51**2 * np.array([1, 1 + 1e-6]),
    }
    damped, undamped = (predicted(points, damping=power) for power in (2, 0))
    assert damped[1] == pytest.approx(undamped[0], rel=1e-4)
    assert undamped[1] != pytest.approx(undamped[0], rel=1e-2)


def test_massless_functions_against_hoppet(shared):
    table = pd.read_csv(shared / "reference/unpolarised/hoppet_photon_f1_f2.csv")
    coupling = Coupling(2, 0.35, (2**0.5, 4.5), True, 2**0.5, 3)
    start = toys.unpolarised(GRID.x)
    xf = Evolution(load_kernels("unpolarised"), coupling, GRID, 2**0.5, 3)(start, 1e4, 5)
    for name, rows in table.assign(Q2=table.Q**2, target="p").groupby("function"):
        function = fonll.StructureFunction({name: 1}, rows, replace(THEORY, target_mass=0))
        series = np.einsum("krpi,pi->kr", function.piece("massless", np.arange(len(rows)), 5), xf)
        ours = np.cumsum(series * coupling(1e4, 5) ** np.arange(3)[:, None], axis=0)
        theirs = rows[["LO", "NLO_term", "NNLO_term"]].cumsum(axis="columns").T
        np.testing.assert_allclose(ours, theirs, rtol=1e-3)


def with_set(name, points, **settings):
    pdf = InputSet.of(read_set(locate_set(name)), 1.65)
    return predicted(points, pdf.q, pdf.xf[0], **settings)


def test_hera_against_nnpdf40(shared, mirror):
    """Its fitted charm matters at low Q², and yadism's mistake in xF3 at the highest."""
    table = pd.read_csv(shared / "reference/unpolarised/nnpdf40_hera_nc_ep_920.csv")
    table = table[table.Q2.between(30, 1000)]
    points = load_dataset("HERA_NC_318GEV_EP-SIGMARED").kinematics.iloc[table["index"]]
    ours = with_set("NNPDF40_nnlo_as_01180", points, damping=0)
    np.testing.assert_allclose(ours, table.theory, rtol=3e-3)


@pytest.mark.parametrize(
    ("name", "file", "order"),
    [
        ("SLAC_NC_NOTFIXED_P_EM-F2", "FK_SLAC_NC_EM_P_F2", "nnlo"),
        ("HERA_CC_318GEV_EM-SIGMARED", "FK_HERA_CC_318GEV_EM_SIGMARED", "nlo"),
    ],
)
def test_against_nnpdf_fk_tables(shared, mirror, name, file, order):
    table = pd.read_csv(shared / "reference/fktables/convolved_with_CT18NNLO.csv")
    points = load_dataset(name).kinematics
    kept = DIS.passes(points, load_config(settings={"data": "proton_dis"}).data)
    ours = with_set("CT18NNLO", points[kept], order=order, damping=0)
    np.testing.assert_allclose(ours, table[table.file.str.startswith(file)].value[kept], rtol=3e-3)


def test_structure_function_of_a_nucleus(toy_set):
    toy = toy_set("unpolarised")
    p, n, iron = (pdffit.structure_function("FL", toy, 0.3, 10, t)[0] for t in ("p", "n", "Fe56"))
    assert p > n > 0
    assert iron == pytest.approx((26 * p + 30 * n) / 56)
    with pytest.raises(InputError, match="target=Fe56"):
        pdffit.structure_function("g1", toy, 0.3, 10, "Fe56")
