"""Correlation and covariance matrices of a user's data."""

import shutil

import numpy as np
import pandas as pd
import pytest

from pdffit.errors import InputError
from pdffit.measurements.data import Data
from pdffit.userdata import read_extra
from pdffit.userdata.copies import copy_into, unlike_copy
from tests.userdata.test_files import card
from tests.userdata.test_hepdata import G1, measured, variable, write_hepdata

X, STAT, SYS = [0.3, 0.1, 0.2], np.array([0.03, 0.02, 0.05]), np.array([0.04, 0.01, 0.02])
RHO = np.array([[1, -0.4, 0.1], [-0.4, 1, 0.25], [0.1, 0.25, 1]])
OF_STAT = RHO * np.outer(STAT, STAT)
WHOLE = OF_STAT + np.diag(SYS**2)
SQUARE = "1 -0.4 0.1\n-0.4 1 0.25\n0.1 0.25 1\n"


@pytest.fixture
def read(tmp_path):
    pd.DataFrame({"X": X, "G1": 0.2, "stat": STAT, "sys": SYS}).to_csv(
        tmp_path / "t.csv", index=False
    )

    def read(matrix, key="correlation", **keys):
        if isinstance(matrix, np.ndarray):
            np.savetxt(tmp_path / "m.txt", matrix)
        elif "\n" in matrix:
            (tmp_path / "m.txt").write_text(matrix)
        else:
            return card(tmp_path, **G1 | {"table": "t.csv", key: matrix} | keys)
        return read("m.txt", key, **keys)

    return read


def assert_covariance(dataset, expected):
    np.testing.assert_allclose(Data([dataset]).covariance(), expected, atol=1e-16)


def labelled(labels, order=(0, 1, 2)):
    return pd.DataFrame(RHO, labels, labels).iloc[list(order), list(order)]


@pytest.mark.parametrize(
    "matrix",
    [
        SQUARE,
        100 * RHO,
        "# a comment\nThe matrix\n\n" + SQUARE.replace("0.25", "2.5D-1"),
        SQUARE.replace(" ", ";").replace(".", ","),
        labelled(list("abc")).to_csv(),
        labelled(list("abc")).to_csv(index=False, sep="\t"),
        labelled(list("abc")).to_csv(header=False),
        labelled([1, 2, 3]).to_csv(),
        labelled([1, 2, 3]).to_csv(index=False),
        labelled([1, 2, 3]).to_csv(index_label="bin"),
        labelled([1, 2, 3]).to_string(),
        labelled(X, (1, 2, 0)).to_csv(),
    ],
    ids=range(12),
)
def test_plain_squares(read, matrix):
    assert_covariance(read(matrix), WHOLE)


def test_a_square_in_a_workbook(read, tmp_path):
    labelled([0, 1, 2]).to_excel(tmp_path / "m.xlsx")
    assert_covariance(read("m.xlsx"), WHOLE)


@pytest.mark.parametrize("labels", [[1, 2, 3], X])
@pytest.mark.parametrize("is_triangle", [False, True])
def test_hepdata_entries_in_any_order(read, tmp_path, labels, is_triangle):
    pairs = [(i, j) for i in (2, 0, 1) for j in (1, 2, 0) if i <= j or not is_triangle]
    axes = [variable("BIN", [labels[pair[k]] for pair in pairs]) for k in (0, 1)]
    entries = variable("COV", [float(1e4 * OF_STAT[pair]) for pair in pairs], "10**-4")
    for name in write_hepdata(tmp_path, axes, [entries]):
        assert_covariance(read(name, "covariance"), WHOLE)


def test_the_errors_that_a_matrix_is_of(read):
    total = np.hypot(STAT, SYS)
    assert_covariance(read(RHO, matrix_of="sys"), RHO * np.outer(SYS, SYS) + np.diag(STAT**2))
    assert_covariance(read(RHO, matrix_of=["stat", "sys"]), RHO * np.outer(total, total))
    assert_covariance(read(WHOLE, "covariance"), WHOLE)
    assert_covariance(read(WHOLE, "covariance", errors={"s*": "skip"}), WHOLE)
    assert_covariance(read(OF_STAT, "covariance", scale=-3), 9 * WHOLE)
    assert_covariance(read(RHO, "covariance", matrix_of=[]), RHO + np.diag(total**2))


def test_points_without_a_value_and_points_that_are_cut(read, tmp_path):
    points = [measured(0.2, stat=0.03), "-", measured(0.2, stat=0.05)]
    name, _ = write_hepdata(tmp_path, [variable("X", X)], [variable("G1", points)])
    kept = np.ix_([0, 2], [0, 2])
    for matrix in (RHO, RHO[kept]):
        assert_covariance(read(matrix, table=name), OF_STAT[kept])
    assert_covariance(read(RHO).select(np.array([False, True, True])), WHOLE[1:, 1:])


@pytest.mark.parametrize(
    ("matrix", "keys", "message"),
    [
        (np.eye(4), {}, r"m\.txt is 4 × 4, but .*t\.csv has 3 points"),
        (RHO[:2], {}, r"m\.txt has 2 rows of 3 cells"),
        (np.where(np.eye(3), 1, -0.6), {}, r"m\.txt is not positive definite, from point 3"),
        (np.ones((3, 3)), {}, "not positive definite, from point 2"),
        (np.triu(RHO), {}, "not symmetric.* points 1 and 2"),
        (SQUARE.replace("1 0.25", "1 nan"), {}, r"m\.txt, row 2 must hold 3 finite numbers"),
        (OF_STAT, {}, "no correlation matrix"),
        (RHO, {"key": "covariance"}, "root of its diagonal.*matrix_of"),
        (RHO, {"errors": {"stat": "sys"}}, "no statistical error"),
        (RHO, {"matrix_of": "lumi"}, "matrix_of names 'lumi'"),
        (labelled([0.5, 0.6, 0.7]).to_csv(), {}, "neither consecutive numbers nor"),
        ("absent.txt", {}, r"Cannot read .*absent\.txt"),
    ],
    ids=range(12),
)
def test_a_faulty_matrix_is_named(read, matrix, keys, message):
    with pytest.raises(InputError, match=message):
        read(matrix, **keys)


@pytest.mark.parametrize(("key", "matrix"), [("correlation", RHO), ("covariance", OF_STAT)])
def test_a_run_copies_the_matrix_and_the_workbook(read, tmp_path, tmp_path_factory, key, matrix):
    pd.read_csv(tmp_path / "t.csv").to_excel(tmp_path / "t.xlsx", index=False)
    read(matrix, key, table="t.xlsx")
    copy = copy_into(tmp_path_factory.mktemp("run"), tmp_path / "card.yaml")
    np.savetxt(tmp_path / "m.txt", np.eye(3))
    assert [file.name for file in unlike_copy(tmp_path / "card.yaml", copy)] == ["m.txt"]
    shutil.rmtree(tmp_path)
    assert_covariance(read_extra(str(copy))[0], WHOLE)
