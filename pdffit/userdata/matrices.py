"""A correlation or covariance matrix, as sources of error that are correlated between points."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from pdffit.errors import InputError
from pdffit.formats.hepdata import centre
from pdffit.formats.matrix import Matrix, read_matrix
from pdffit.formats.sheet import Table
from pdffit.formats.units import parse_unit
from pdffit.measurements.dataset import CORRELATED, DataSet
from pdffit.qcd.grid import Array
from pdffit.userdata.conversion import size_in_our_units
from pdffit.userdata.layout import Layout
from pdffit.userdata.uncertainties import Error, Values

ROUNDING = 2e-3
"""How far a printed correlation may be from its mirror image, or on the diagonal from 1."""
ERROR_ROUNDING = 0.1
"""The share by which a printed error may differ from the root of a covariance's diagonal."""


def with_matrix(
    dataset: DataSet, errors: list[Error], values: Values, table: Table, layout: Layout
) -> DataSet:
    """The matrix's Cholesky factor takes the place of the errors that the matrix is of.

    Args:
        table: With the rows that have no value, which the matrix may have too.
    """
    path = Path(layout.correlation or layout.covariance or "")
    matrix = read_matrix(path)
    entries = _of_points(matrix, table, dataset.kinematics.index.to_numpy(), path)
    diagonal = np.diag(entries)
    for row in np.flatnonzero(diagonal <= 0)[:1]:
        raise InputError(f"{path} is not positive definite: its diagonal has {diagonal[row]:g}.")
    root = _cholesky(entries / np.sqrt(np.outer(diagonal, diagonal)), dataset, path)
    if layout.correlation:
        if not any(np.allclose(diagonal, one, ROUNDING, 0) for one in (1, 100)):
            raise InputError(
                f"{path} is no correlation matrix, whose diagonal is 1 or 100%. If it is a "
                "covariance, name it with `covariance:`."
            )
        covered = _correlated(errors, layout, table.path)
        sizes = np.linalg.norm(dataset.errors[:, covered], axis=1)
    else:
        sizes = np.sqrt(diagonal * _squared_factor(matrix, values, dataset.kinematics, path))
        covered = _on_diagonal(sizes, errors, layout, path)
    rest = dataset.without_errors(covered)
    return replace(
        rest,
        errors=np.hstack([rest.errors, sizes[:, None] * root]),
        multiplicative=np.append(rest.multiplicative, np.zeros(len(root), bool)),
        correlations=np.append(rest.correlations, [CORRELATED] * len(root)),
        proportional=np.hstack([rest.proportional, np.zeros(root.shape, bool)]),
    )


def _of_points(matrix: Matrix, table: Table, rows: Array, path: Path) -> Array:
    """The entries for the rows that have a value, in the table's order."""
    size = len(matrix.entries)
    if size not in (len(table.cells), len(rows)):
        raise InputError(f"{path} is {size} × {size}, but {table.path} has {len(rows)} points.")
    has_all = size == len(table.cells)
    order = np.arange(size)
    if matrix.bins is not None:
        order = _order(matrix.bins, table.cells if has_all else table.cells.loc[rows], path)
    order = order[rows] if has_all else order
    return matrix.entries[np.ix_(order, order)]


def _order(bins: Array, cells: pd.DataFrame, path: Path) -> Array:
    """The matrix's bin for each row of the table. Bins are numbered, or have its kinematics."""
    columns = {
        header: pd.to_numeric(column.map(centre), errors="coerce").to_numpy(float)
        for header, column in cells.items()
    }
    lows = [(low, low.replace(" LOW", " HIGH")) for low in columns if " LOW" in low]
    middles = [(columns[low] + columns[high]) / 2 for low, high in lows if high in columns]
    matched = [
        next((c for c in (*columns.values(), *middles) if _same_numbers(c, labels)), None)
        for labels in bins.T
    ]
    found = [column for column in matched if column is not None]
    if len(found) == len(matched) and len(np.unique(bins, axis=0)) == len(bins):
        order = np.lexsort(bins.T)[np.argsort(np.lexsort(found))]
        if np.allclose(bins[order].T, found, 5 * ROUNDING, 0):
            return order
    if bins.shape[1] == 1 and (np.diff(np.sort(bins[:, 0])) == 1).all():
        return np.argsort(bins[:, 0])
    raise InputError(
        f"{path}: its bins, such as {' '.join(f'{label:g}' for label in bins[0])}, are neither "
        "consecutive numbers nor those of a column of the table. Give the matrix as a plain square "
        "without labels, in the order of the table's rows."
    )


def _same_numbers(one: Array, other: Array) -> bool:
    return np.allclose(np.sort(one), np.sort(other), 5 * ROUNDING, 0)


def _cholesky(correlation: Array, dataset: DataSet, path: Path) -> Array:
    points = dataset.kinematics.index + 1
    for row, column in np.argwhere(abs(correlation - correlation.T) > ROUNDING)[:1]:
        raise InputError(
            f"{path} is not symmetric: its two entries for the points {points[row]} and "
            f"{points[column]} differ."
        )
    root, failed = lapack.dpotrf((correlation + correlation.T) / 2, lower=True, clean=True)
    for row in [failed - 1] if failed else np.flatnonzero(np.diag(root) < 1e-6)[:1]:
        raise InputError(
            f"{path} is not positive definite, from point {points[row]} on. Its entries may be "
            "rounded too coarsely, or one point may follow from the others."
        )
    return root


def _named(errors: list[Error], layout: Layout, path: Path) -> Array:
    """Which errors the card's matrix_of names."""
    for pattern in layout.matrix_of:
        if not any(error.source.is_named(pattern) for error in errors):
            has = "; ".join(error.source.label for error in errors) or "none"
            raise InputError(f"{path}: matrix_of names '{pattern}', but the errors are: {has}.")
    return np.array([any(map(e.source.is_named, layout.matrix_of)) for e in errors], bool)


def _correlated(errors: list[Error], layout: Layout, path: Path) -> Array:
    """Which errors, added in quadrature, a correlation matrix applies to."""
    covered = np.array([error.source.kind == "stat" for error in errors], bool)
    if layout.matrix_of is not None:
        covered = _named(errors, layout, path)
    if not covered.any():
        raise InputError(
            f"{path} has no statistical error for the correlation to apply to. In the card, name "
            "the error with `matrix_of: LABEL`."
        )
    return covered


def _squared_factor(matrix: Matrix, values: Values, kinematics: pd.DataFrame, path: Path) -> float:
    """A covariance that states no units has the square of the values'."""
    if not matrix.units:
        return values.factor**2
    size = size_in_our_units(matrix.units, kinematics, power=2)
    if size is None or parse_unit(matrix.units) == parse_unit("%"):
        raise InputError(
            f"{path} is in {matrix.units}, which is not the square of the values' units. Give "
            "the matrix as a plain square, in the square of those."
        )
    return size * (values.factor / (size_in_our_units(values.units, kinematics) or 1)) ** 2


def _on_diagonal(sizes: Array, errors: list[Error], layout: Layout, path: Path) -> Array:
    """Which of the table's errors a covariance holds already, as its diagonal shows."""
    kinds = np.array([error.source.kind for error in errors], str)
    groups = [kinds == "stat", np.isin(kinds, ["stat", "sys"]), kinds != "norm", kinds != ""]
    groups += [kinds == "sys", kinds != "stat"]
    if layout.matrix_of is not None:
        groups = [_named(errors, layout, path)]
    if not errors or layout.matrix_of == []:
        return groups[0]
    squares = np.array([error.sizes for error in errors]) ** 2
    misses = [abs(np.sqrt(squares[group].sum(axis=0)) / sizes - 1).max() for group in groups]
    if min(misses) > ERROR_ROUNDING:
        named = "the errors that matrix_of names" if layout.matrix_of else "the table's errors"
        raise InputError(
            f"{path}: the root of its diagonal, first {sizes[0]:.3g}, is not the sum in quadrature "
            f"of {named}. In the card, `matrix_of: [LABEL, ...]` names the errors that it holds, "
            "and `matrix_of: []` adds it to them all."
        )
    return groups[np.argmin(misses)]
