"""Low-rank FK tables for training.

Smooth functions reach only a few combinations of the data. The ranks kept are the least for
which the expected Δχ² between exact and compressed predictions, under a prior of smooth
functions, stays below a tolerance. Results always come from the exact tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from pdffit.config import Exponents
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.fk import FKTable


@dataclass(frozen=True, eq=False)
class LowRank:
    """Predictions = loadings @ FKLayer(linear, projection, forms)(x f)."""

    linear: Array
    projection: Array
    forms: Array
    loadings: Array


def smooth_prior(exponents: Sequence[Exponents]) -> Array:
    """P such that x f = P ξ, with unit normal ξ, is a generous stand-in for a trained network.

    Each function is a Gaussian process that varies over 1 in ln x and 0.5 in x, times the
    slowest-falling preprocessing of its range. The kernel's heavy tail allows for sharper features.
    """
    inputs = np.array([GRID.log_x, GRID.x / 0.5])
    kernel = 1 / (1 + np.sum((inputs[:, :, None] - inputs[:, None]) ** 2, axis=0) / 2)
    variances, modes = np.linalg.eigh(kernel)
    root = (modes * np.sqrt(abs(variances)))[:, variances > 1e-9]
    envelopes = [GRID.x ** (1 - np.mean(e.alpha)) * (1 - GRID.x) ** e.beta[0] for e in exponents]
    return block_diag(*(envelope[:, None] * root for envelope in envelopes))


def compress(
    tables: Sequence[FKTable], rotation: Array, prior: Array, root: Array, tolerance: float
) -> LowRank:
    """
    Args:
        rotation: From the model's flattened x f to the tables' inputs.
        prior: From `smooth_prior`.
        root: The Cholesky factor of the data's covariance.
        tolerance: The Δχ² that the three truncations share.
    """
    linear = np.zeros((len(root), len(prior)))
    for table in (t for t in tables if t.degree == 1):
        linear[table.rows] += table.weights @ rotation[table.inputs]
    linear = solve_triangular(root, linear, lower=True)
    outputs = _leading(linear @ prior, tolerance / 3)

    quadratic = [t for t in tables if t.degree == 2]
    projection, forms, loadings = _compress_forms(quadratic, rotation, prior, root, tolerance / 3)
    return LowRank(linear.T @ outputs, projection, forms, root @ np.hstack([outputs, loadings]))


def _compress_forms(
    tables: Sequence[FKTable], rotation: Array, prior: Array, root: Array, tolerance: float
) -> tuple[Array, Array, Array]:
    """Balanced truncation: keep the directions that are both likely and felt by the data."""
    if not tables:
        return np.zeros((len(prior), 0)), np.zeros((0, 0, 0)), np.zeros((len(root), 0))
    rows = np.concatenate([t.rows for t in tables])
    whitened = solve_triangular(root, np.equal.outer(np.arange(len(root)), rows), lower=True)
    loadings, mixing = np.linalg.qr(whitened)
    used = np.flatnonzero(np.any([rotation[t.inputs].any(axis=0) for t in tables], axis=0))
    rotation, modes = rotation[:, used], _leading(prior[used], 0)
    prior_used = modes * np.linalg.norm(modes.T @ prior[used], axis=1)

    # Q P for each whitened form Q, shape (form, input, mode). Its gradient is 2 Q P ξ.
    halves = [
        rotation[t.inputs].T @ (t.weights @ (rotation[t.inputs] @ prior_used)) for t in tables
    ]
    halves_white = np.tensordot(mixing, np.concatenate(halves), 1)
    felt = np.tensordot(halves_white, halves_white, ([0, 2], [0, 2]))
    weights, directions = np.linalg.eigh(prior_used.T @ felt @ prior_used)
    keep = _outside_tail(4 * weights, tolerance)
    basis = prior_used @ directions[:, keep]
    projection = np.zeros((len(prior), keep.sum()))
    projection[used] = felt @ basis / weights[keep]

    forms = basis.T @ halves_white @ directions[:, keep]
    outputs = _leading(
        forms.reshape(len(forms), -1), tolerance / 2
    )  # the variance of ξ·Mξ is 2|M|²
    return projection, np.tensordot(outputs.T, forms, 1), loadings @ outputs


def _leading(matrix: Array, tolerance: float) -> Array:
    """The left singular vectors, less those whose squared singular values sum to the tolerance."""
    vectors, values, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors[:, ::-1][:, _outside_tail(values[::-1] ** 2, tolerance)]


def _outside_tail(ascending: Array, tolerance: float) -> Array:
    return (np.cumsum(ascending) > tolerance) & (ascending > 1e-14 * ascending[-1])
