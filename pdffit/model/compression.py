"""Low-rank FK tables for training.

Smooth functions reach only a few combinations of the data. The ranks kept are the least for
which the expected Δχ² between exact and compressed predictions, under a prior of smooth
functions, stays below a tolerance. Results always come from the exact tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, qr
from scipy.sparse import csr_array

from pdffit.measurements.covariance import Covariance
from pdffit.qcd.grid import Array, Grid
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.fk import FKTable, predict
from pdffit.theory.theory import Drawn


@dataclass(frozen=True, eq=False)
class LowRank:
    """Predictions = loadings @ features, which are linear forms, quadratic forms and ratios.

    Attributes:
        linear: For each nucleus, shape (input, feature).
        projection: From the inputs of all nuclei to the space of the forms.
        forms: Symmetric, shape (feature, n, n).
        parts: The same for the numerators of the ratios, followed by their denominators.
        drawn: For each reference that replicas draw from: its errors, the points that it moves,
            and each member's loadings for them on the first features.
    """

    linear: list[Array]
    projection: Array
    forms: Array
    loadings: Array
    parts: "LowRank | None" = None
    drawn: Sequence[tuple[ErrorModel, Array, Array]] = ()

    def loadings_of(self, number: int, rng: np.random.Generator) -> Array:
        """With the members of the references that a replica draws."""
        loadings = self.loadings.copy() if self.drawn else self.loadings
        shares: dict[int, Array] = {}
        for errors, rows, members in self.drawn:
            own = shares.setdefault(id(errors), errors.draw(len(members), number, rng))
            loadings[rows, : members.shape[2]] = np.tensordot(own, members, 1)
        return loadings


def smooth_prior(grid: Grid, envelopes: Sequence[Array]) -> Array:
    """P such that x f = P ξ, with unit normal ξ, is a generous stand-in for a trained network.

    Each function is a Gaussian process that varies over 1 in ln x and 0.5 in x, times its
    envelope. The kernel's heavy tail allows for sharper features.
    """
    inputs = np.array([grid.log_x, grid.x / 0.5])
    kernel = 1 / (1 + np.sum((inputs[:, :, None] - inputs[:, None]) ** 2, axis=0) / 2)
    variances, modes = np.linalg.eigh(kernel)
    root = (modes * np.sqrt(abs(variances)))[:, variances > 1e-9]
    return block_diag(*(envelope[:, None] * root for envelope in envelopes))


@dataclass(frozen=True, eq=False)
class Compressor:
    """
    Attributes:
        rotation: From the model's flattened x f of one nucleus to the tables' inputs.
        prior: From `smooth_prior`. Each nucleus varies on its own.
        tolerance: The Δχ² that the truncations share.
    """

    rotation: Array
    prior: Array
    nuclei: int
    tolerance: float

    def __call__(
        self,
        tables: Sequence[FKTable],
        covariance: Covariance,
        drawn: Sequence[Drawn] = (),
        typical: Array | None = None,
    ) -> LowRank:
        """
        Args:
            typical: Inputs of the tables that say how large the denominators are.
        """
        divided = np.unique([row for t in tables if t.divides for row in t.rows]).astype(int)
        plain = self._polynomials([_without(t, divided) for t in tables], covariance, drawn)
        if not len(divided):
            return plain
        assert typical is not None
        # A ratio's error is what remains of its own once all other points are known.
        columns = np.equal.outer(np.arange(len(covariance)), divided) * 1.0
        errors = 1 / np.linalg.norm(covariance.whiten(columns), axis=0)
        parts = [_stacked(t, divided) for t in tables if np.isin(t.rows, divided).any()]
        top, bottom = np.split(abs(predict(parts, typical, 2 * len(divided))[0]), 2)
        scales = np.concatenate(
            [errors * bottom, errors * bottom**2 / np.fmax(top, errors * bottom)]
        )
        both = self._polynomials(parts, Covariance.of(scales**2, csr_array((len(scales), 0))))
        both.loadings[: len(divided)] /= errors[:, None]
        return replace(plain, loadings=np.hstack([plain.loadings, columns * errors]), parts=both)

    def _polynomials(
        self, tables: Sequence[FKTable], covariance: Covariance, drawn: Sequence[Drawn] = ()
    ) -> LowRank:
        linear, loadings, members = [], [], []
        for nucleus in range(self.nuclei):
            dense = np.zeros((len(covariance), len(self.prior)))
            for table in tables:
                if table.degree == 1 and table.inputs[0] // len(self.rotation) == nucleus:
                    dense[table.rows] += self._rotated(table.weights, table.inputs)
            maps = self._maps(dense, covariance, drawn if nucleus == 0 else ())
            regression = self.prior @ np.linalg.pinv(maps.T @ self.prior, rtol=1e-12)
            linear.append(maps)
            loadings.append(dense @ regression)
            for source in drawn if nucleus == 0 else ():
                for t in source.tables:
                    members.append(
                        (source.errors, t.rows, self._rotated(t.weights, t.inputs) @ regression)
                    )
        quadratic = [t for t in tables if t.degree == 2 and len(t.rows)]
        if not quadratic:
            nothing = np.zeros((self.nuclei * len(self.prior), 0)), np.zeros((0, 0, 0))
            return LowRank(linear, *nothing, np.hstack(loadings), drawn=members)
        rotation, prior = (np.kron(np.eye(self.nuclei), m) for m in (self.rotation, self.prior))
        projection, forms, outputs = _compress_forms(
            quadratic, rotation, prior, covariance, self.tolerance / 3
        )
        return LowRank(
            linear,
            projection,
            forms,
            np.hstack([*loadings, covariance.colour(outputs)]),
            drawn=members,
        )

    def _maps(self, dense: Array, covariance: Covariance, drawn: Sequence[Drawn]) -> Array:
        """The linear features that the data feel, also as the references vary."""
        whitened = covariance.whiten(dense)
        stack = [whitened[abs(whitened).max(axis=1) > 1e-12]]
        for source in drawn:
            for table in source.tables:
                columns = np.equal.outer(np.arange(len(covariance)), table.rows) * 1.0
                mixing = np.linalg.qr(covariance.whiten(columns), mode="r")
                shifts = mixing @ source.errors.shifts(table.weights)
                gram = np.tensordot(shifts, shifts, ([0, 1], [0, 1]))
                sizes, directions = np.linalg.eigh(gram)
                reduced = np.sqrt(abs(sizes))[:, None] * directions.T
                stack.append(self._rotated(reduced, table.inputs))
        felt = np.vstack(stack)
        felt = qr(felt, mode="r")[0][: felt.shape[1]] if len(felt) > felt.shape[1] else felt
        return felt.T @ _leading(felt @ self.prior, self.tolerance / 3 / self.nuclei)

    def _rotated(self, weights: Array, inputs: Array) -> Array:
        return weights @ self.rotation[inputs % len(self.rotation)]


def _without(table: FKTable, rows: Array) -> FKTable:
    keep = ~np.isin(table.rows, rows)
    return table if keep.all() else FKTable(table.rows[keep], table.inputs, table.weights[keep])


def _stacked(table: FKTable, divided: Array) -> FKTable:
    """Its part on these rows, numbered anew with the denominators after the numerators."""
    keep = np.isin(table.rows, divided)
    rows = np.searchsorted(divided, table.rows[keep]) + table.divides * len(divided)
    return FKTable(rows, table.inputs, table.weights[keep])


def _compress_forms(
    tables: Sequence[FKTable],
    rotation: Array,
    prior: Array,
    covariance: Covariance,
    tolerance: float,
) -> tuple[Array, Array, Array]:
    """Balanced truncation: keep the directions that are both likely and felt by the data."""
    rows = np.concatenate([t.rows for t in tables])
    whitened = covariance.whiten(np.equal.outer(np.arange(len(covariance)), rows))
    loadings, mixing = np.linalg.qr(whitened)
    used = np.flatnonzero(np.any([rotation[t.inputs].any(axis=0) for t in tables], axis=0))
    rotation, modes = rotation[:, used], _leading(prior[used], 0)
    prior_used = modes * np.linalg.norm(modes.T @ prior[used], axis=1)

    # Q P for each whitened form Q, shape (form, input, mode). Its gradient is 2 Q P ξ.
    halves = (
        rotation[t.inputs].T @ (t.weights @ (rotation[t.inputs] @ prior_used)) for t in tables
    )
    halves_white = np.tensordot(mixing, np.concatenate(list(halves)), 1)
    felt = sum(half @ half.T for half in halves_white)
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
    return (np.cumsum(ascending) > tolerance) & (ascending > 1e-14 * ascending.max(initial=0))
