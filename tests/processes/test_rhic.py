from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.processes import PROCESSES, own_process
from pdffit.processes.grids import Grids, at_best_order, labels
from pdffit.processes.jets import Jet
from pdffit.processes.partonic import CHANNELS, two_to_two
from pdffit.qcd.electroweak import CKM, MW, WIDTH_W
from pdffit.qcd.flavours import CONJUGATE, PARTONS
from pdffit.qcd.grid import GRID
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.fk import fk_tables
from pdffit.theory.mhou import RENORMALISATION
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from tests.toys import TOYS, helicity, unpolarised

THEORY = load_config().theory
W = {"sqrt_s": 510.0, "ET_min": 25, "ET_max": 50}


def toy(kind):
    return TOYS[kind](GRID.x)


def cross_section(terms, first, second):
    (term,) = terms
    return np.einsum(
        "cij,cpq,pi,qj", term.weights[0, 0], term.channels[0], first, second, optimize=True
    )


def asymmetry(process, polarised=None, **point):
    """With the toy distributions, not evolved."""
    ratio = PROCESSES[process].terms(pd.DataFrame([point]), THEORY)
    xf = {
        "helicity": helicity(GRID.x) if polarised is None else polarised,
        "unpolarised": unpolarised(GRID.x),
    }
    above, below = (
        cross_section(terms, *(xf[kind] for kind in terms[0].beams))
        for terms in (ratio.numerator, ratio.denominator)
    )
    return above / below


def test_matrix_elements_at_right_angles():
    """Table 7.1 of Ellis, Stirling and Webber, QCD and Collider Physics."""
    equal, opposite = (m[:, 0] for m in two_to_two(np.array([-0.5]), nf=4))
    gg, qg, qq, qqbar, other = equal + opposite
    assert gg == pytest.approx(30.4 + 2 * 4 * 0.15, abs=0.1)
    assert (qg, qq, other) == pytest.approx((2 * 6.11, 3.26, 2 * 2.22), abs=0.01)
    assert qqbar == pytest.approx(2 * 2.59 + 1.04 + 2 * 3 * 0.22, abs=0.03)
    assert ((equal - opposite) / (equal + opposite))[[1, 2, 4]] == pytest.approx(
        [3 / 5, 5 / 11, 3 / 5]
    )
    equal, opposite = two_to_two(np.array([-0.5]), nf=0)
    assert ((equal - opposite) / (equal + opposite))[0] == pytest.approx(7 / 9)


def test_every_pair_of_partons_is_in_one_channel():
    np.testing.assert_array_equal(CHANNELS.sum(axis=0), 1)


def test_jets_against_monte_carlo_in_x1_x2_and_angle():
    """Other variables and no grid."""
    n, sqrt_s = 2**16, 200.0

    def simulate(mass, rapidity, cos):
        x1, x2 = (mass / sqrt_s * np.exp(sign * rapidity) for sign in (1, -1))
        equal, opposite = two_to_two(-(1 - cos) / 2, 5)
        weights = [
            np.einsum(
                "cn,cpq,pn,qn->n",
                m,
                CHANNELS,
                f(np.minimum(x1, 1)),
                f(np.minimum(x2, 1)),
                optimize=True,
            )
            / mass**2
            for m, f in [(equal - opposite, helicity), (equal + opposite, unpolarised)]
        ]
        return np.array(weights), rapidity + np.arctanh(cos), rapidity - np.arctanh(cos)

    rapidity, cos = qmc.scale(qmc.Sobol(2, seed=0).random(n), [-2, -0.97], [2, 0.97]).T
    # At fixed pT the mass follows from the angle, and d ln m = d ln pT.
    weights, eta, _ = simulate(2 * 20 / np.sqrt(1 - cos**2), rapidity, cos)
    above, below = weights[:, (eta > 0.2) & (eta < 0.8)].sum(axis=1)
    assert asymmetry("jet", sqrt_s=sqrt_s, pT=20.0, eta_min=0.2, eta_max=0.8) == pytest.approx(
        above / below, rel=3e-3
    )

    weights, eta1, eta2 = simulate(np.full(n, 19.0), rapidity, cos)
    hard = 19 / 2 * np.sqrt(1 - cos**2) > 8
    dijet = {
        "sqrt_s": sqrt_s,
        "m_jj": 19.0,
        "pT_min": 8,
        "eta_1_min": 0,
        "eta_1_max": 0.8,
        "eta_2_min": 0.3,
        "eta_2_max": 1.8,
    }
    for sides, second in {"same": eta2, "opposite": -eta2, "both": abs(eta2)}.items():
        above, below = weights[
            :, hard & (eta1 > 0) & (eta1 < 0.8) & (second > 0.3) & (second < 1.8)
        ].sum(axis=1)
        assert asymmetry("dijet", sides=sides, **dijet) == pytest.approx(above / below, rel=4e-3)

    inside = hard & (eta1 > 0) & (eta1 < 0.8) & (eta2 < -0.3) & (eta2 > -1.8)
    above, below = weights[:, inside & (eta1 - eta2 < 0.8)].sum(axis=1)
    cut = asymmetry("dijet", sides="opposite", delta_eta_max=0.8, **dijet)
    assert cut == pytest.approx(above / below, rel=4e-3)
    assert cut != pytest.approx(asymmetry("dijet", sides="opposite", **dijet), rel=0.03)


@pytest.mark.parametrize(("charge", "eta"), [(-1, 1.2), (-1, -1.2), (1, 0.25), (1, -1.2)])
def test_w_against_a_sum_over_mass_and_angle(charge, eta):
    mass, cos = np.meshgrid(np.arange(50, 130, 0.2), np.linspace(-0.95, 0.95, 1201))
    transverse = mass / 2 * np.sqrt(1 - cos**2)
    mass, cos = (values[(transverse > 25) & (transverse < 50)] for values in (mass, cos))
    x1, x2 = (
        np.minimum(mass / 510 * np.exp(sign * (eta - np.arctanh(cos))), 1) for sign in (1, -1)
    )
    resonance = mass / ((mass**2 - MW**2) ** 2 + (MW * WIDTH_W) ** 2)
    pairs = [("u", "d"), ("u", "s")]

    def sigma(first, quark_sign):
        f1, f2, total = (
            dict(zip(PARTONS, first(x1), strict=True)),
            dict(zip(PARTONS, unpolarised(x2), strict=True)),
            0,
        )
        for up, down in pairs:
            quark, anti = (up, f"{down}bar") if charge > 0 else (down, f"{up}bar")
            # The W⁻'s electron goes along the quark, the W⁺'s positron against it.
            total += CKM[up][down] ** 2 * (
                quark_sign * f1[quark] * f2[anti] * (1 - charge * cos) ** 2
                + f1[anti] * f2[quark] * (1 + charge * cos) ** 2
            )
        return total @ resonance

    assert asymmetry("w", charge=charge, eta=eta, **W) == pytest.approx(
        sigma(helicity, -1) / sigma(unpolarised, 1), abs=1e-3
    )


@pytest.mark.parametrize(
    ("process", "kinematics"),
    [
        ("w", {"charge": 1, "eta": 9, "ET_min": 1e-3, "ET_max": 50}),
        ("jet", {"pT": 2, "eta_min": -1, "eta_max": 9}),
        ("pi0", {"pT": 2, "eta_min": -9, "eta_max": 1}),
        ("dijet", {"m_jj": 9, "pT_min": 2, "eta_1_min": 0, "eta_1_max": 9, "eta_2_min": 0}),
    ],
)
def test_no_collision_may_need_x_below_the_grid(process, kinematics):
    points = pd.DataFrame([kinematics | {"eta_2_max": 1, "sqrt_s": 3e4}])
    points = points.reindex(columns=PROCESSES[process].columns).assign(where="here")
    with pytest.raises(InputError, match="would need x below 4e-07"):
        PROCESSES[process].checked(points)


def checked_dijet(first, second, sides, **cuts):
    etas = dict(
        zip(["eta_1_min", "eta_1_max", "eta_2_min", "eta_2_max"], first + second, strict=True)
    )
    points = pd.DataFrame([{"sqrt_s": 200, "m_jj": 30, "pT_min": 8, "sides": sides} | etas | cuts])
    dijet = PROCESSES["dijet"]
    return dijet.checked(points.reindex(columns=dijet.columns).assign(where="here"))


@pytest.mark.parametrize(
    ("first", "sides", "clear", "overlapping"),
    [
        ((0, 1), "same", (0, 1), (0, 2)),
        ((0, 1), "same", (1, 2), (0.5, 2)),
        ((-1, 1), "opposite", (1, 2), (0.5, 2)),
        ((-2, -1), "opposite", (1, 2), (1, 3)),
        ((1, 2), "both", (-1, 1), (-0.5, 1)),
    ],
)
def test_no_part_of_a_dijet_bin_counts_twice(first, sides, clear, overlapping):
    assert len(checked_dijet(first, clear, sides)) == 1
    with pytest.raises(InputError, match=r"here: eta_2_min .* count twice"):
        checked_dijet(first, overlapping, sides)


@pytest.mark.parametrize(
    ("second", "sides", "least"),
    [((0.5, 1), "same", 0), ((0.5, 1), "opposite", 1), ((2, 3), "same", 1), ((2, 3), "both", 1)],
)
def test_a_cut_on_the_gap_in_eta_must_leave_some_dijets(second, sides, least):
    assert len(checked_dijet((0.5, 1), second, sides, delta_eta_max=least + 0.1)) == 1
    with pytest.raises(InputError, match=r"here: delta_eta_max .* no dijet passes"):
        checked_dijet((0.5, 1), second, sides, delta_eta_max=least)


@pytest.mark.parametrize("topology", "ABCD")
def test_stars_dijets_of_2013_are_less_than_1_6_apart_in_eta(topology):
    points = load_dataset(f"STAR-2013_2JET_510GEV_{topology}-ALL").kinematics
    point = points.iloc[-1].to_dict()
    expected = asymmetry("dijet", **point | {"delta_eta_max": 1.6})
    assert asymmetry("dijet", **point) == pytest.approx(expected, rel=1e-12)


def test_w_limits():
    """Far forward, A_L of the W⁻ is -Δd/d, and far backward it is Δū/ū."""
    share = np.zeros((11, 1))
    share[PARTONS.index("d")], share[PARTONS.index("ubar")] = -0.5, 0.2
    forward, backward = (
        asymmetry("w", share * unpolarised(GRID.x), charge=-1, eta=eta, **W) for eta in (2.2, -2.2)
    )
    assert (forward, backward) == pytest.approx((0.5, 0.2), abs=0.03)


def test_beams_are_not_confused():
    doubled = 2 * helicity(GRID.x)
    single, double = (
        {"charge": 1, "eta": 0.5, **W},
        {"sqrt_s": 200, "pT": 15.0, "eta_min": 0.0, "eta_max": 1.0},
    )
    assert asymmetry("w", doubled, **single) == pytest.approx(2 * asymmetry("w", **single))
    assert asymmetry("jet", doubled, **double) == pytest.approx(4 * asymmetry("jet", **double))
    symmetric = pd.DataFrame([double | {"eta_min": -1.0}])
    terms, proton = PROCESSES["jet"].terms(symmetric, THEORY).denominator, unpolarised(GRID.x)
    assert cross_section(terms, proton, proton[CONJUGATE]) == pytest.approx(
        cross_section(terms, proton[CONJUGATE], proton)
    )


def test_born_level_is_declared():
    for name in ("w", "jet", "dijet"):
        assert PROCESSES[name].order(THEORY) == "lo"
        assert "Born" in PROCESSES[name].accuracy(THEORY)
        assert "no NLO grid" in PROCESSES[name].accuracy(THEORY)
        assert "NLO" not in PROCESSES[name].accuracy(replace(THEORY, order="lo"))


@pytest.mark.parametrize("name", ["w", "jet", "dijet"])
def test_every_catalogued_point_has_a_precise_grid(name):
    sets = [load_dataset(s) for s, facts in catalogue().items() if facts["process"] == name]
    (process,) = {own_process(dataset) for dataset in sets}
    assert (process.order(THEORY), process.order(replace(THEORY, order="lo"))) == ("nlo", "lo")
    assert ("K-factor" in process.accuracy(THEORY)) == (name == "w")

    points, grids = pd.concat([s.kinematics for s in sets]), Grids.read(process.path)
    measured = np.concatenate([np.linalg.norm(s.errors, axis=1) for s in sets])
    assert grids.labels.tolist() == labels(process.born, points)
    assert np.all((grids.errors > 0) & (grids.errors < measured / 5))

    # The grids' own Born term is from Monte Carlo and the generator's amplitudes.
    ratio, five_flavours = process.terms(points, THEORY), replace(THEORY, mb=3.5)
    ours = [
        np.einsum("rcij,rcpq,pi,qj->r", t.weights[0], t.channels, *map(toy, t.beams), optimize=True)
        for side in (ratio, process.born.terms(points, five_flavours))
        for (t,) in (side.numerator, side.denominator)
    ]
    np.testing.assert_allclose(ours[0] / ours[1], ours[2] / ours[3], rtol=2e-3, atol=2e-5)


def test_a_set_is_at_nlo_only_if_all_its_points_have_grids():
    dataset = load_dataset("STAR-2009_1JET_200GEV_CC-ALL")
    points = dataset.kinematics
    for changed, order in [
        (points[::-2], "nlo"),
        (points.assign(R_antikt=0.7), "lo"),
        (points.drop(columns="R_antikt"), "lo"),
        (points.replace({"pT": {5.5: 5.6}}), "lo"),
    ]:
        assert at_best_order(PROCESSES["jet"], changed).order(THEORY) == order


def test_a_users_own_collision_stays_at_born_level():
    class Mine(Jet): ...

    points = load_dataset("STAR-2009_1JET_200GEV_CC-ALL").kinematics
    assert at_best_order(Mine(), points).order(THEORY) == "lo"


def test_three_point_varies_the_renormalisation_scale_at_nlo():
    config = load_config("nnlo", {"data.sets": ["STAR-2006_1JET_200GEV_ALL"]})
    config.theory.own_evolution = False  # as the beams below
    theory = Theory(config, select_data(config), "helicity")
    (dataset,) = theory.data.sets
    ratio = own_process(dataset).terms(dataset.kinematics, config.theory)
    sources = {"helicity": theory.t0_set, "unpolarised": theory.references["unpolarised"]}
    beams = {kind: Beam(evolution(kind, THEORY, s.q), s.xf[0]) for kind, s in sources.items()}
    shifts = [fk_tables(ratio, len(dataset), beams, s)[0].weights for s in RENORMALISATION]
    error = np.sqrt(np.mean((shifts - theory.t0) ** 2, axis=0))
    np.testing.assert_allclose(np.sqrt(np.diag(theory.covariance)), error, rtol=1e-4)
    assert np.all((error > 0.005 * theory.t0) & (error < 0.2 * theory.t0))
