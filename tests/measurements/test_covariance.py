import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pdffit.measurements.covariance import Covariance, chi2


@given(st.integers(0, 99), st.integers(1, 600), st.integers(0, 8))
def test_it_is_the_dense_matrix(seed, size, sources):
    rng = np.random.default_rng(seed)
    low, high = np.sort(rng.integers(-size, 2 * size, (2, sources)), axis=0)
    point = np.arange(size)[:, None]
    shifts, variance = (
        rng.normal(size=(size, sources)) * (low <= point) * (point < high),
        rng.random(size) + 0.01,
    )
    rows, added, x = (
        rng.permutation(size)[: size // 2 + 1],
        rng.normal(size=(size, 2)),
        rng.normal(size=size),
    )
    covariance = Covariance.of(variance, csr_array(shifts)) + Covariance([], added)
    dense = np.diag(variance) + shifts @ shifts.T + added @ added.T
    np.testing.assert_allclose(covariance.errors**2, np.diag(dense))
    np.testing.assert_allclose(covariance.times(x), dense @ x, atol=1e-9)
    np.testing.assert_allclose(size * chi2(x, covariance), x @ np.linalg.solve(dense, x))
    root = covariance[rows].colour(np.eye(len(rows)))
    np.testing.assert_allclose(root @ root.T, dense[np.ix_(rows, rows)], atol=1e-9)
    np.testing.assert_allclose(covariance[rows].whiten(root), np.eye(len(rows)), atol=1e-9)


def test_a_normalisation_of_many_points_makes_no_large_block():
    covariance = Covariance.of(np.ones(10_000), csr_array(np.ones((10_000, 1))))
    assert max(len(points) for points, _ in covariance.blocks) < 100
    np.testing.assert_allclose(chi2(np.ones(10_000), covariance), 1 / 10_001)


def test_pruning_drops_only_what_changes_no_chi2():
    rng = np.random.default_rng(0)
    smooth = np.linspace(-1, 1, 500)[:, None] ** np.arange(5) @ rng.normal(size=(5, 100))
    covariance, x = Covariance.of(np.ones(500), csr_array(smooth)), rng.normal(size=250)
    pruned = covariance.pruned()
    assert pruned.wide.shape == (500, 5)
    np.testing.assert_allclose(chi2(x, pruned[np.arange(250)]), chi2(x, covariance[np.arange(250)]))
