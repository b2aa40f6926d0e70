import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import load_dataset
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.measurements.replicas import pseudodata, split
from pdffit.theory.selection import select_data


def dataset(name, values, errors, correlations, multiplicative=False):
    errors = np.array(errors, float)
    kinematics = pd.DataFrame({"x": np.ones(len(errors))})
    flags = np.broadcast_to(multiplicative, len(correlations))
    return DataSet(
        name,
        "dis",
        kinematics,
        np.array(values, float),
        errors,
        flags,
        np.array(correlations),
        len(errors),
        errors != errors,
    )


@pytest.mark.parametrize(
    ("experiment", "expected"),
    [
        ("nnlo_mhou", {"dis": 704, "w": 12, "jet": 97, "dijet": 138}),
        ("no_jets", {"dis": 704, "w": 12, "dijet": 138}),
        ("no_dijets", {"dis": 704, "w": 12, "jet": 97}),
        ("no_jlab", {"dis": 242, "w": 12, "jet": 97, "dijet": 138}),
    ],
)
def test_points_after_cuts(experiment, expected):
    data = select_data(load_config(experiment))
    assert {name: len(rows) for name, rows in data.rows("process").items()} == expected
    assert data.covariance().singular_point() is None


def test_points_keep_their_row_in_the_source():
    data = select_data(load_config(settings={"data.sets": ["SMCSX_NC_17GEV_MUP_G1F1RATIO"]}))
    assert data.points.point.tolist() == list(range(7, 15))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("E155_NC_9GEV_EP_G1F1RATIO", "E155_NC_9GEV_EN_G1F1RATIO", -1.176e-4),
        ("STAR-2012_1JET_510GEV_ALL", "STAR-2012_2JET_510GEV_A-ALL", 2.6714e-7),
    ],
)
def test_systematics_are_shared_across_sets(first, second, expected):
    sets = [load_dataset(first), load_dataset(second)]
    assert np.array(Data(sets).covariance())[0, len(sets[0])] == pytest.approx(expected, rel=1e-4)


def test_a_plain_correlation_stays_within_its_set():
    sets = [
        dataset(name, [1, 1], [[1, 2, 3, 1]] * 2, ["CORR", "CORR", "BEAM", "UNCORR"])
        for name in "AB"
    ]
    np.testing.assert_array_equal(np.array(Data(sets).covariance())[0], [15, 14, 9, 9])


def test_t0_rescales_only_multiplicative_errors():
    data = Data([dataset("A", [2, 0], [[0.1, 0.2], [0.1, 0]], ["UNCORR", "CORR"], [False, True])])
    np.testing.assert_allclose(np.diag(data.covariance()), [0.05, 0.01])
    np.testing.assert_allclose(np.diag(data.covariance(np.array([4.0, 3.0]))), [0.17, 0.01])


def test_singular_covariance_names_the_set():
    data = Data(
        [dataset("fine", [1], [[1]], ["UNCORR"]), dataset("flat", [1, 2], [[0.1], [0.3]], ["CORR"])]
    )
    with pytest.raises(InputError, match="flat is singular"):
        data.covariance()


def test_lengths_must_agree():
    with pytest.raises(InputError, match=r"16 values, but 17 rows"):
        dataset("A", np.ones(16), np.ones((17, 1)), ["UNCORR"])
    with pytest.raises(InputError, match=r"16 points, but the theory has 17"):
        Data([dataset("A", np.ones(16), np.ones((16, 1)), ["UNCORR"])]).covariance(np.ones(17))


def test_pseudodata_are_gaussian_and_independent_across_sets():
    data = Data(
        [dataset(name, [0.01, 0.01], [[0.06, 0.08]] * 2, ["UNCORR", "CORR"]) for name in "AB"]
    )
    root = data.covariance()
    draws = np.array([pseudodata(data.values, root, 0, k) for k in range(10_000)])
    assert np.mean(draws[:, 0] < 0) == pytest.approx(0.46, abs=0.02)
    assert draws[:, 0].mean() == pytest.approx(0.01, abs=0.004)
    assert abs(np.corrcoef(draws.T)[:2, 2:]).max() < 0.05
    np.testing.assert_allclose(np.cov(draws.T), data.covariance(), atol=5e-4)


def test_one_point_sets_train_as_often_as_others():
    assert np.mean([split([1, 8], 0.75, 0, k)[0] for k in range(1000)]) == pytest.approx(
        0.75, abs=0.05
    )
    assert all(split([1, 1], 0.1, 0, k).any() for k in range(50))


@given(st.lists(st.integers(2, 40), min_size=1, max_size=5), st.integers(5, 10), st.integers(0, 99))
def test_split_takes_its_share_of_each_set(sizes, tenths, replica):
    parts = np.split(split(sizes, tenths / 10, 0, replica), np.cumsum(sizes)[:-1])
    assert [part.sum() for part in parts] == [size * tenths // 10 for size in sizes]


def test_sets_load_without_validphys():
    code = (
        "import sys; sys.modules['validphys'] = None\n"
        "from pdffit.measurements.catalogue import catalogue, load_dataset\n"
        "packaged = [name for name, entry in catalogue().items() if 'source' not in entry]\n"
        "assert len([load_dataset(name) for name in packaged]) >= 68"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("method", "observable"), [("faithful", "A1"), ("published", "g1")])
def test_e142_measured_an_asymmetry(method, observable):
    config = load_config("nnlo", {"method": method, "data.sets": ["E142_NC_NOTFIXED_EN_G1"]})
    data = select_data(config)
    assert data.values[0] == -0.092 and set(data.points.observable) == {observable}
