"""Time-like evolution, SIA and SIDIS against APFEL++ 4.8, and against what QCD demands of them."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import expit, spence
from scipy.stats import qmc

from pdffit.compose import load_config
from pdffit.processes import PROCESSES
from pdffit.processes.partonic import identified, identified_channels
from pdffit.processes.sia import BOSONS
from pdffit.processes.sia_coefficients import NF, SOFT, TOTAL, VIRTUAL, regular_at_nnlo
from pdffit.processes.sidis_bins import z_bins
from pdffit.qcd.electroweak import WIDTH_Z, alpha
from pdffit.qcd.flavours import PARTONS, combination
from pdffit.qcd.grid import GRID, Z_GRID, gauss
from pdffit.qcd.polylogarithms import hpl
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.fk import fk_tables, predict
from tests import toys

ORDERS = {"LO": "lo", "NLO": "nlo", "NNLO": "nnlo", "aNNLO": "nnlo"}
TOY = toys.fragmentation(Z_GRID.x)
PDFS = {"unpolarised": toys.unpolarised(GRID.x), "helicity": toys.helicity(GRID.x, -0.05, -0.05)}


class Unevolved(Beam):
    def at(self, q2, nf, xi, order):
        return np.ones((len(q2), 1)), self.xf[None, :, :, None]


def theory(order, **settings):
    keys = {f"theory.{key}": value for key, value in settings.items()}
    return load_config("pion_nlo", {"theory.order": ORDERS[order]} | keys).theory


def predicted(process, settings, scales=Scales(), zd=TOY, pdfs=PDFS, beam=Unevolved, **columns):  # noqa: B008
    points = pd.DataFrame(columns).reindex(columns=PROCESSES[process].columns)
    beams = {kind: beam(evolution(kind, settings, 1.4), xf) for kind, xf in pdfs.items()}
    beams["pion"] = Beam(evolution("pion", settings, 5.0), zd)
    ratio, size = PROCESSES[process].terms(points, settings), len(points)
    return predict(fk_tables(ratio, size, beams, scales), np.zeros((1, 1)), size)[0]


@pytest.fixture
def reference(shared):
    return lambda name: pd.read_csv(shared / "reference/fragmentation" / f"{name}.csv")


def test_evolution(reference):
    """The reference freezes bottom without matching, and gives the matching term apart."""
    matching = reference("bottom").groupby("order").gluon_term
    for (order, q), rows in reference("evolution").groupby(["order", "Q"]):
        expected = rows[list(PARTONS)].to_numpy(copy=True)
        expected[:, -2:] -= (q < 4.92) * matching.get_group(order).to_numpy()[:, None]
        ours = Z_GRID.at(rows.z.to_numpy()) @ evolution("pion", theory(order), 5.0)(TOY, q**2).T
        np.testing.assert_allclose(ours, expected, rtol=1e-3)


def test_evolution_down_and_up_again():
    settings = theory("NNLO")
    low = evolution("pion", settings, 5.0)(TOY, 1.0)
    frozen = evolution("pion", settings, 5.0)(TOY, 1.5**2)
    np.testing.assert_allclose(low[7:], frozen[7:], atol=1e-7)
    high = evolution("pion", settings, 5.0)(TOY, 91.2**2)
    np.testing.assert_allclose(
        evolution("pion", settings, 91.2)(high, 25.0)[:, :30], TOY[:, :30], rtol=1e-3
    )


def test_valence_evolves_nearly_as_any_difference_of_quark_and_antiquark():
    """They part only by a small colour factor at NNLO. With ekore's sign they part by far more."""
    zd = np.outer(combination("u-"), TOY[3])

    def leak(errata):
        evolved = evolution("pion", theory("NNLO", errata=errata), 5.0)(zd, 91.2**2) @ Z_GRID.at(
            0.8
        )
        return abs(combination("s-") @ evolved / (combination("u-") @ evolved))

    assert leak(True) < 1e-5 < 1e-3 < leak(False)


def test_couplings(reference):
    couplings, charges = reference("couplings"), reference("sia_charges")
    np.testing.assert_allclose(
        alpha(couplings.Q.to_numpy() ** 2, 1.51, 4.92), couplings.alpha_em, rtol=1e-7
    )
    ours = BOSONS.charges(BOSONS.eta(charges.Q.to_numpy() ** 2, WIDTH_Z))[0][:, 1::2]
    np.testing.assert_allclose(ours, charges.filter(like="B_"), rtol=1e-7)


def test_sia(reference):
    born = reference("sia_charges").set_index("Q").sigma0_nb.groupby("Q").first()
    for order, rows in reference("sia").groupby("order"):
        cases = [
            rows.assign(observable="dN/dz", hadron="pi+-", tag=tag, value=rows[f"mult_{column}"])
            for tag, column in {"udscb": "all", "udsc": "udsc", "uds": "uds", "b": "b"}.items()
        ]
        sigma = rows.F2 * rows.Q.map(born)
        cases.append(rows.assign(observable="dsigma/dz", hadron="pi+", tag="udscb", value=sigma))
        points = pd.concat(cases, ignore_index=True)
        ours = predicted("sia", theory(order), sqrt_s=points.Q, factor=1.0, **points)
        np.testing.assert_allclose(ours, points.value, rtol=1e-3)


def test_hadrons_carry_all_the_energy_at_nnlo():
    """∫ z (C_ns + nf C_ps + C_g / 2) dz is the total cross section."""
    t, dt = gauss(np.linspace(-17, 20, 38), 8)
    z = expit(t)
    channels = sum(w * regular_at_nnlo(c, z) for c, w in {"ns": 1, "ps": NF, "g": 1 / 2}.items())
    soft = -np.polynomial.polynomial.polyval(np.log1p(-z), SOFT)
    assert (z * channels + soft) * z * (1 - z) @ dt + VIRTUAL == pytest.approx(TOTAL[2], abs=0.1)


def test_polylogarithms():
    z = np.array([0.01, 0.3, 0.999])
    np.testing.assert_allclose(hpl((0, -1), z), -spence(1 + z), atol=1e-9)
    np.testing.assert_allclose(hpl((1, 1, 1), z), -(np.log1p(-z) ** 3) / 6, atol=1e-7)
    expected = quad(lambda t: np.log(t) ** 2 / 2 / (1 + t), 0, 0.3)[0]
    assert hpl((-1, 0, 0), z)[1] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("below", [True, False])
def test_multiplicities(reference, below):
    for order, rows in reference("sidis_multiplicity").groupby("order"):
        bins = {
            f"{v}_{ours}": rows[f"{v}_{theirs}"]
            for v in "xyz"
            for ours, theirs in [("min", "lo"), ("max", "hi")]
        }
        bins |= {"Q2_min": rows.Q_lo**2, "Q2_max": rows.Q_hi**2, "W2_min": rows.W_min**2}
        bins |= {"target": rows.proton_fraction.map({1: "p", 0.5: "d"}), "sqrt_s": rows.sqrt_s}
        for hadron, column in {"pi+": "M_plus", "pi-": "M_minus"}.items():
            settings = theory(order, heavy_below_threshold=below)
            ours = predicted("sidis", settings, observable="multiplicity", hadron=hadron, **bins)
            expected = rows[column] + below * rows[f"{column}_frozen_b"]
            np.testing.assert_allclose(ours, expected, rtol=1e-3)


@pytest.mark.parametrize(("method", "below"), [("faithful", False), ("published", True)])
def test_heavy_quarks_fragment_into_multiplicities_only_above_threshold(method, below):
    settings = load_config("pion_nlo", {"method": method}).theory
    points = pd.DataFrame(
        {"observable": "multiplicity", "hadron": "pi+", "target": "p", "Q2": [2.0, 10.0, 30.0]}
    ).assign(x=0.1, z=0.4, sqrt_s=30.0)
    sidis = PROCESSES["sidis"]
    terms = sidis.terms(points.reindex(columns=sidis.columns), settings).numerator
    produced = [term.channels.any(axis=(0, 1, 2)).sum() // 2 for term in terms]
    assert produced == ([5, 5, 5] if below else [3, 4, 5])
    assert ("also below" if below else "only above") in sidis.caveat(points, settings)


def test_semi_inclusive_a1(reference):
    table = reference("sidis_g1").merge(reference("sidis"), on=["order", "Q", "x", "z"])
    for order, rows in table.groupby("order"):
        ours = predicted(
            "sidis",
            theory(order),
            observable="A1",
            hadron="pi+",
            target="p",
            x=rows.x,
            z=rows.z,
            Q2=rows.Q**2,
        )
        np.testing.assert_allclose(ours, 2 * rows.x * rows.g1 / (rows.F2 - rows.FL), rtol=1e-3)


def test_a_leading_order_multiplicity_is_the_mean_fragmentation_function():
    x, z = np.array([0.1]), np.array([0.4])
    quarks = toys.unpolarised(x)[1:7, 0] * np.array([1, 1, 4, 4, 1, 1])
    expected = quarks @ toys.fragmentation(z)[1:7] / quarks.sum() / z
    ours = predicted(
        "sidis",
        theory("LO"),
        observable="multiplicity",
        hadron="pi+",
        target="p",
        x=x,
        z=z,
        Q2=25.0,
        sqrt_s=30.0,
    )
    np.testing.assert_allclose(ours, expected, rtol=1e-4)


def test_each_order_of_sia_tames_the_scale_dependence():
    def spread(order):
        point = {
            "observable": "dN/dz",
            "hadron": "pi+-",
            "tag": "udscb",
            "factor": 1.0,
            "sqrt_s": 91.2,
            "z": [0.3],
        }
        low, high = (predicted("sia", theory(order), Scales(xi, xi), **point) for xi in (0.5, 2))
        return abs(high / low - 1).item()

    assert spread("NNLO") < spread("NLO") / 2 < spread("LO") / 4


def test_pi0_is_a_direct_integral():
    """By Monte Carlo over the other parton and z, at a fixed η, from the toys themselves."""
    pt, root_s, eta = 5.0, 200.0, 1.0
    z, eta2 = qmc.scale(qmc.Sobol(2, seed=0).random(2**14), [0.05, -4], [1, 4]).T
    x1, x2 = (pt / z / root_s * (np.exp(s * eta) + np.exp(s * eta2)) for s in (1, -1))
    z, eta2, x1, x2 = (a[(x1 < 1) & (x2 < 1)] for a in (z, eta2, x1, x2))
    equal, opposite = identified(-1 / (1 + np.exp(eta - eta2)))
    zd = toys.fragmentation(z)
    zd = (zd + zd[[0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9]]) / 2 / z**3 / (x1 * x2) ** 2

    def sigma(matrix, f):
        pairs = np.einsum("spqr,pe,qe->sre", identified_channels(5), f(x1), f(x2), optimize=True)
        return np.einsum("sre,se,re->", pairs, matrix, zd)

    expected = sigma(equal - opposite, lambda x: toys.helicity(x, -0.05, -0.05)) / sigma(
        equal + opposite, toys.unpolarised
    )
    ours = predicted(
        "pi0",
        theory("LO"),
        observable="A_LL",
        hadron="pi0",
        sqrt_s=root_s,
        pT=[pt],
        eta_min=eta - 0.01,
        eta_max=eta + 0.01,
    )
    assert ours.item() == pytest.approx(expected, rel=0.01)


def test_a_quark_and_a_gluon_scatter_forwards_as_themselves():
    """Where t → 0, the parton that is seen is that of the first beam."""
    seen = np.einsum(
        "s,sr->r", identified(np.array([-1e-3])).sum(0)[:, 0], identified_channels(5)[:, 3, 0]
    )
    assert seen[3] > 1e3 * seen[0] > 0 and not np.delete(seen, [0, 3]).any()


def test_wide_bins_in_z():
    lows = np.array([0.01, 0.05, 0.2])
    z, weights = z_bins(pd.DataFrame({"z": 0.5, "z_min": lows, "z_max": 0.9}))
    means = [quad(lambda z: z**-1.3 * (1 - z) ** 2, low, 0.9)[0] / (0.9 - low) for low in lows]
    np.testing.assert_allclose(weights @ (z**-0.3 * (1 - z) ** 2), means, rtol=3e-4)
