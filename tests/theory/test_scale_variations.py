"""Theory errors near Q = 1 GeV and across the thresholds of the heavy quarks."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pdffit.compose import load_config
from pdffit.formats.sheet import WHERE, Table
from pdffit.measurements.data import Data
from pdffit.processes import PROCESSES
from pdffit.qcd.grid import GRID
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.fk import fk_tables, predict
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.userdata.columns import to_dataset
from pdffit.userdata.layout import Layout
from tests import toys

X = np.geomspace(3e-4, 0.4, 19)
EDGES = np.array([1.0, 1.51, 2.0, 4.92]) ** 2
"""The lowest scale, the charm mass, where half of Q is the lowest scale, and the bottom mass."""
Q2 = np.concatenate([EDGES * 0.999, EDGES * 1.001, np.geomspace(1.1, 6, 11)])
OBSERVABLES = {
    "g1": {"observable": "g1"},
    "g1/F1": {"observable": "g1/F1"},
    "A1 of K-": {"observable": "A1", "hadron": "K-", "z": 0.4},
}


@cache
def errors(observable, order, method="faithful"):
    """Shape (x, Q²). Those of g1 are multiplied by x."""
    x, q2 = (values.ravel() for values in np.meshgrid(X, Q2, indexing="ij"))
    columns = {"target": "p", "x": x, "Q2": q2, "value": 1, "stat": 1} | OBSERVABLES[observable]
    table = pd.DataFrame({WHERE: "grid"} | columns).astype(str)
    data = Data([to_dataset("grid", Table(Path("grid.csv"), table), Layout())])
    config = load_config("nnlo_mhou", {"theory.order": order, "method": method})
    found = Theory(config, data, "helicity").covariance.errors
    return (found * x if observable == "g1" else found).reshape(len(X), -1)


CASES = [
    ("g1", "nnlo"),
    *(("g1/F1", order) for order in ("lo", "nlo", "nnlo")),
    ("A1 of K-", "nlo"),
]


@pytest.mark.parametrize(("observable", "order"), CASES)
def test_errors_have_no_steps(observable, order):
    below, above = np.split(errors(observable, order)[:, : 2 * len(EDGES)], 2, axis=1)
    np.testing.assert_allclose(above, below, rtol=0.02)


@pytest.mark.parametrize(("observable", "order"), CASES)
def test_errors_have_no_poles(observable, order):
    found = errors(observable, order)[:, 2 * len(EDGES) :]
    # A K- has no valence quark of the proton, so at large x its Born term is small.
    assert found.max() < (0.15 if observable == "A1 of K-" else 0.06)
    for lines in (found, found.T):
        assert (lines[1:-1] < lines[:-2] + lines[2:]).all()  # no point is twice its neighbours


def test_the_published_variations_have_both():
    found = errors("g1/F1", "nlo", "published")
    assert found.max() > 0.5 and (found[:, len(EDGES) + 1] > 2 * found[:, 1]).any()


def test_nlo_errors_cover_the_nnlo_shift_at_low_q2():
    data = select_data(load_config("nnlo_mhou", {"data.processes": ["dis"]}))
    nlo, nnlo = (Theory(load_config(f"{o}_mhou"), data, "helicity") for o in ("nlo", "nnlo"))
    covered = abs(nnlo.t0 - nlo.t0) < nlo.covariance.errors
    for observable in ("g1", "g1/F1"):
        assert covered[(data.points.Q2 < 2) & (data.points.observable == observable)].mean() > 0.68
    assert nnlo.covariance.errors[data.points.observable == "g1/F1"].max() < 0.05


def test_a_lowered_scale_stops_at_the_lowest():
    scales, q2 = Scales(0.5, 1, lowest=1.0), np.array([1.0, 2.0, 4.0, 100.0])
    np.testing.assert_allclose(scales.at(q2) * np.sqrt(q2), [[0.99, 1, 1, 5], np.sqrt(q2)])
    np.testing.assert_allclose(scales.reach(q2)[1:], [0.5, 1, 1])


def test_each_point_has_the_variation_that_it_would_have_alone():
    """Ratios μ/Q that differ between points are interpolated, which must be exact."""
    theory, dis = load_config().theory, PROCESSES["dis"]
    beams = {"helicity": Beam(evolution("helicity", theory, 1.0), toys.helicity(GRID.x))}

    def g1(q2, scales):
        points = pd.DataFrame({"observable": "g1", "target": "p", "x": 0.1, "Q2": q2})
        tables = fk_tables(dis.terms(points, theory), len(q2), beams, scales)
        return predict(tables, np.zeros((1, 1)), len(q2))[0]

    q2 = [1.3, 2.0, 3.0]
    alone = [g1([one], Scales(one**-0.5, one**-0.5))[0] for one in q2]
    np.testing.assert_allclose(g1(q2, Scales(0.5, 0.5, lowest=1.0)), alone, rtol=1e-8)


def test_few_and_many_functions_evolve_alike():
    start, xf = evolution("helicity", load_config().theory, 1.0), toys.helicity(GRID.x)
    one, many = (Beam(start, np.tile(xf, (n, 1, 1))).at(np.array([9.0]), 4, 2, 2) for n in (1, 9))
    np.testing.assert_allclose(one[1][..., 0], many[1][..., 8], atol=1e-8)
