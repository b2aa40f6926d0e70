"""Whole calculations: their free parameters, their scales, MadGraph, and the shipped grids."""

import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pdffit.compose import load_config
from pdffit.measurements.catalogue import load_dataset
from pdffit.nlo.integration import GENERATORS
from pdffit.nlo.lattice import X_MAX
from pdffit.nlo.observables import FinalState, cluster, dijets
from pdffit.nlo.run import reference_beams
from pdffit.nlo.subtraction import Cuts
from pdffit.processes import own_process
from pdffit.processes.base import Ratio
from pdffit.qcd import electroweak
from pdffit.qcd.grid import gauss
from pdffit.theory.beams import Scales
from pdffit.theory.fk import fk_tables

STORED = Path(__file__).parents[1] / "stored"
SETS = {
    "w": ("STAR_WMWP_510GEV_WP-AL", [1, 4]),
    "jet": ("STAR-2006_1JET_200GEV_ALL", [2, 6]),
    "dijet": ("STAR-2013_2JET_510GEV_B-ALL", [3, 8]),
}
SIZE = 2**15
each_process = pytest.mark.parametrize("name", SETS)


def points_of(name):
    dataset, rows = SETS[name]
    return load_dataset(dataset).kinematics.iloc[rows]


@cache
def computed(name, **options):
    generator, points = GENERATORS[name], points_of(name)
    return generator.batch(points, SIZE, 100, **options).ratio(generator.born, points)


def sigma(ratio, orders=(1, 1), scale=1.0, varied=1.0, evolution="nlo"):
    """Shape (polarised or not, point), with each order times a factor.

    The weights are taken to be those at `scale` times Q. The fit then varies both scales.
    """
    found, beams = [], reference_beams(evolution)
    for (term,) in (ratio.numerator, ratio.denominator):
        weights = np.reshape(orders, (-1, 1, 1, 1, 1)) * term.weights[: len(orders)]
        term = replace(term, weights=weights, q2=scale**2 * term.q2)
        (table,) = fk_tables(Ratio([term], []), len(term.rows), beams, Scales(varied, varied))
        found.append(table.weights)
    return np.array(found)


@each_process
def test_no_dependence_on_the_cuts_of_the_subtraction(name):
    narrow, wide = (sigma(computed(name, cuts=cuts)) for cuts in (Cuts(0.1, 0.1), Cuts(1, 2)))
    np.testing.assert_allclose(narrow, wide, rtol=0.02)


@each_process
def test_the_scale_cancels_to_this_order(name):
    """The generator's logarithms, from x space, undo what LO evolution does to the Born term."""
    step, central, at_lo = 1.01, computed(name), partial(sigma, evolution="lo")
    born = at_lo(central, [1])
    drift = at_lo(central, [1], step) / born - 1
    logs = (at_lo(computed(name, factor=step), [0, 1]) - at_lo(central, [0, 1])) / born
    restored = at_lo(central, [1, 0], varied=step) / born - 1 - drift  # the fit's own logarithms
    np.testing.assert_allclose([logs, restored], [-drift] * 2, atol=0.02 * abs(drift).max())


@each_process
def test_the_shipped_grids_are_this_calculation(name):
    process = own_process(load_dataset(SETS[name][0]))
    shipped = process.terms(points_of(name), load_config().theory)
    np.testing.assert_allclose(sigma(shipped), sigma(computed(name)), rtol=0.015)


def test_the_shipped_grids_have_the_cut_on_the_gap_in_eta():
    dataset, generator = load_dataset("STAR-2013_2JET_510GEV_D-ALL"), GENERATORS["dijet"]
    cut = dataset.kinematics.iloc[[8]]
    both = pd.concat([cut, cut.drop(columns="delta_eta_max")])
    with_cut, without = np.divide(
        *sigma(generator.batch(both, SIZE, 100).ratio(generator.born, both))
    )
    (shipped,) = np.divide(*sigma(own_process(dataset).terms(cut, load_config().theory)))
    assert shipped == pytest.approx(with_cut, rel=0.005)
    assert shipped > 1.02 * without


def born_asymmetries(name, point):
    """By the fit's quadrature, and from the generator."""
    generator, points = GENERATORS[name], pd.DataFrame([point | {"sqrt_s": 510, "R_cone": 0.5}])
    sampled = generator.batch(points, 2 * SIZE, 0).ratio(generator.born, points)
    integrated = generator.born.terms(points, load_config().theory)
    return [np.divide(*sigma(ratio, [1])) for ratio in (integrated, sampled)]


ANY_ETA = {"eta_1_min": -4, "eta_1_max": 4, "eta_2_min": -4, "eta_2_max": 4, "sides": "same"}
CENTRAL = {"eta_1_min": -1, "eta_1_max": 1, "eta_2_min": -1, "eta_2_max": 1, "sides": "same"}


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("w", {"charge": 1, "eta": 1, "ET_min": 25, "ET_max": 35}),
        ("jet", {"pT": 5, "eta_min": -5, "eta_max": 5}),
        ("dijet", {"m_jj": 150, "pT_min": 12, "pT_2_min": 10, **ANY_ETA}),
        ("dijet", {"m_jj": 60, "pT_min": 12, "pT_2_min": 10, "delta_eta_max": 1, **CENTRAL}),
    ],
)
def test_the_fits_born_level_in_bins_unlike_the_shipped_ones(name, point):
    np.testing.assert_allclose(*born_asymmetries(name, point), rtol=3e-3)


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("w", {"charge": 1, "eta": np.log(X_MAX * 510 / 25), "ET_min": 25, "ET_max": 50}),
        ("jet", {"pT": X_MAX * 255, "eta_min": -1, "eta_max": 1}),
        ("dijet", {"m_jj": X_MAX * 510, "pT_min": 12, "pT_2_min": 10, **CENTRAL}),
    ],
)
def test_the_lattice_holds_up_to_the_largest_x_that_is_accepted(name, point):
    np.testing.assert_allclose(*born_asymmetries(name, point), rtol=0.01)


def in_bins(name, column, bins, scale, **point):
    """Unpolarised cross sections at a fixed scale, by two Gauss points in each bin."""
    generator = GENERATORS[name]
    values, weights = gauss(bins, 2)
    found = []
    for value in values.ravel():
        points = pd.DataFrame([point | {column: value}])
        factor = scale / generator.born.scale(points)[0]
        ratio = generator.batch(points, SIZE // 2, 0, factor=factor).ratio(generator.born, points)
        found.append(sigma(ratio, scale=factor)[1, 0] / (1 if name == "w" else value))
    return (np.reshape(found, values.shape) * weights).sum(axis=1)


def test_w_against_madgraph(monkeypatch):
    monkeypatch.setattr(electroweak, "CKM", {"u": {"d": 1}, "c": {"s": 1}})
    peer = json.loads((STORED / "madgraph_w.json").read_text())
    table, lepton = np.array(peer["eta"]), {"charge": 1, "ET_min": 25, "ET_max": 50}
    ours = in_bins("w", "eta", table[:, :2], peer["scale"], sqrt_s=peer["sqrt_s"], **lepton)
    np.testing.assert_allclose(2 * ours, table[:, 2], rtol=0.03)  # its bins are in |η|


def test_jets_against_madgraph():
    peer = json.loads((STORED / "madgraph_jets.json").read_text())
    common = {"scale": peer["scale"], "sqrt_s": peer["sqrt_s"], "R_antikt": 0.6}
    table = np.array(peer["pT"])
    ours = in_bins("jet", "pT", table[:, :2], eta_min=-1, eta_max=1, **common)
    np.testing.assert_allclose(ours, table[:, 2], rtol=0.03)

    table, cuts = np.array(peer["m_jj"]), {"pT_min": 20, "pT_2_min": 15, "sides": "same"}
    cuts |= {"eta_1_min": -0.8, "eta_1_max": 0.8, "eta_2_min": -0.8, "eta_2_max": 0.8}
    ours = in_bins("dijet", "m_jj", table[:, :2], **cuts, **common)
    np.testing.assert_allclose(ours / 2, table[:, 2], rtol=0.03)  # we count both orders of a pair


@pytest.mark.parametrize(
    ("softer", "gap", "cone", "jets"),
    [
        (1, 0.49, False, 2),
        (1, 0.51, False, 3),
        (1, 0.99, True, 2),
        (1, 1.01, True, 3),
        (0.25, 0.6, True, 2),
        (0.25, 0.65, True, 3),
    ],
)
def test_jet_algorithms_with_a_radius_of_one_half(softer, gap, cone, jets):
    """A cone about the sum reaches to a gap of R (1 + pT2/pT1)."""
    pair = np.array([[1, 1, 0, 0], softer * np.array([1, np.cos(gap), np.sin(gap), 0])])
    recoil = -pair.sum(axis=0)
    recoil[0] = np.linalg.norm(recoil[1:])
    found = cluster(np.array([*pair, recoil])[..., None], 0.5, cone)
    assert np.count_nonzero(found.pt) == jets
    np.testing.assert_allclose(found.p[:, 1:].sum(axis=0), 0, atol=1e-12)


def test_the_gap_in_eta_is_that_of_massive_jets_in_the_laboratory():
    """Two partons merge, so the jet's pseudorapidity and its rapidity boost differently."""
    pair = np.array([[1, 1, 0, 0], [1, np.cos(0.7), np.sin(0.7), 0]])
    recoil = np.array([0, *-pair.sum(axis=0)[1:3], 1.5])
    recoil[0] = np.linalg.norm(recoil)
    u = np.linspace(0, 1, 200)
    final = FinalState(np.array([*pair, recoil])[..., None] * np.ones_like(u), u)
    cuts = {"pT_min": 8, "pT_2_min": 6, "R_cone": 1, "delta_eta_max": 0.7}
    for hits in dijets(final, pd.Series(ANY_ETA | cuts)):
        etas = [
            np.arcsinh((pz * np.cosh(hits.boost) + e * np.sinh(hits.boost)) / np.hypot(px, py))
            for e, px, py, pz in (pair.sum(axis=0), recoil)
        ]
        passes = abs(etas[0] - etas[1]) < 0.7
        assert 0.2 < passes.mean() < 0.8
        np.testing.assert_array_equal(hits.factor > 0, passes)
