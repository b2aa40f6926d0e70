"""Recognising a measurement that comes twice, by its kinematics and its value, not by its name.

Independent measurements at the same kinematics can round to the same value. So a data set is a
repeat only if most of the points that it could repeat are identical, or if more of them agree
than chance explains.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import gammainc

from pdffit.errors import InputError
from pdffit.measurements.catalogue import catalogue, repeated_rows
from pdffit.measurements.data import Data
from pdffit.processes import PROCESSES, own_process
from pdffit.qcd.grid import Array

CHANCE = 1e-4
"""Agreement that is less probable than this, for independent data, is taken as a repeat."""
VALUE_ROUNDING = 0.1
"""The most that rounding may have changed a value, in units of its error."""
KINEMATIC_ROUNDING = 5e-3
"""The same for kinematics and errors, as a share of them."""
FLOAT_ROUNDING = 1e-10
MOST_DIGITS = 8
"""A value with more was computed, and not published."""


def measurements(data: Data) -> pd.DataFrame:
    """The columns of predictions.csv that describe the data."""
    present = data.points.dropna(axis="columns", how="all")
    kinematics = dict.fromkeys(
        c for s in data.sets if (p := own_process(s)) for c in p.columns if c in present
    )
    errors = np.concatenate([np.linalg.norm(dataset.errors, axis=1) for dataset in data.sets])
    table = data.points[["dataset", "point", "process", *kinematics]]
    return table.assign(data=data.values, error=errors)


def refuse_repeats(new: pd.DataFrame, earlier: pd.DataFrame | None = None, owner: str = "") -> None:
    """Refuse measurements that repeat each other, or the earlier ones that the set `owner` holds.

    Both tables are as `measurements` makes them.
    """
    first_new = 0 if earlier is None else len(earlier)
    table = pd.concat([earlier, new], ignore_index=True)
    for name in _named_repeats(new, table[:first_new]):
        raise InputError(f"{name} would count twice: {owner} holds that measurement already.")
    for originals, repeats in _repeats(table, first_new):
        original, repeat = table.iloc[originals[0]], table.iloc[repeats[0]]
        count = f"{len(repeats)} points" if len(repeats) > 1 else "1 point"
        where = f", which {owner} holds already" if originals[0] < first_new else ""
        raise InputError(
            f"{count} of {repeat.dataset} would count twice: its point "
            f"{repeat.point} has the kinematics and the value of point {original.point} of "
            f"{original.dataset}{where}. Remove the repeated rows, or a set with data.exclude."
        )


def _named_repeats(new: pd.DataFrame, earlier: pd.DataFrame) -> Iterator[str]:
    """The named sets with rows that came before, or that the catalogue knows in another form."""
    named = {n: set(rows) for n, rows in earlier.groupby("dataset").point if n in catalogue()}
    for name, rows in new[new.dataset.isin(catalogue())].groupby("dataset").point:
        repeats = rows.isin([*named.get(name, ()), *repeated_rows(name, named)]).any()
        is_repeated = any(
            its.intersection(repeated_rows(other, [*named, name])) - {*repeated_rows(other, named)}
            for other, its in named.items()
        )
        if repeats or is_repeated:
            yield name


def _repeats(table: pd.DataFrame, first_new: int) -> Iterator[tuple[Array, Array]]:
    """For each data set with repeats, the rows that it repeats and its own."""
    is_new, is_named = table.index >= first_new, table.dataset.isin(catalogue()).to_numpy()
    sets = table.groupby([is_new, "dataset"]).ngroup().to_numpy()
    kinematics = _kinematics(table)
    known = kinematics.reindex(columns=["observable"]).observable.notna().to_numpy()
    values, errors = table.data.to_numpy(float), table.error.to_numpy(float)
    # Candidates share all their kinematics; or the required ones, to three digits; or, where a
    # set has a table from elsewhere in place of kinematics, their error.
    exact, close = _groups(kinematics), _groups(_required(kinematics))
    for cells in (exact, close, _groups(pd.DataFrame(_rounded(errors, 6)))):
        by_kinematics = cells is exact or cells is close
        a, b = _neighbours(cells, values, errors)
        equal = np.isclose(values[a], values[b], FLOAT_ROUNDING, 0)
        same_error = _agree(errors[a], errors[b], KINEMATIC_ROUNDING * errors[b])
        # Projections without noise share their computed values, and differ in their errors.
        is_published = (_last_digit(values[b]) > 0) & (values[b] != 0)
        agree = (
            is_new[b]
            & ~(is_named[a] & is_named[b] & is_new[a])  # data.keep_repeats decides on these
            & ((known[a] & known[b]) == by_kinematics)
            & ((sets[a] != sets[b]) | (cells is exact))
            & _agree(values[a], values[b], VALUE_ROUNDING * np.minimum(errors[a], errors[b]))
            & (same_error | is_published)
        )
        a, b, identical = a[agree], b[agree], (equal & same_error)[agree]
        agree = _same_kinematics(kinematics.iloc[a], kinematics.iloc[b]) | (not by_kinematics)
        chances = _chances(cells, values, errors)
        expected = np.bincount(sets, chances)
        possible = np.bincount(sets, (chances > 0) | (not by_kinematics))
        for number in np.unique(sets[b[agree]]):
            its = agree & (sets[b] == number)
            is_improbable = gammainc(its.sum(), expected[number]) < CHANCE  # Poisson's upper tail
            if is_improbable or 2 * identical[its].sum() >= possible[number]:
                order = np.argsort(b[its])
                yield a[its][order], b[its][order]


def _kinematics(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that say what is measured, as numbers where they can be."""
    columns = {c: None for process in PROCESSES.values() for c in process.columns if c in table}
    columns.pop("k_nnlo", None)
    kinematics = table[["process", *columns]].copy()
    for name in columns:
        numbers = pd.to_numeric(table[name], errors="coerce").astype(float)
        if numbers.count() == table[name].count():
            kinematics[name] = _rounded(numbers.to_numpy(), 12)
    return kinematics


def _required(kinematics: pd.DataFrame) -> pd.DataFrame:
    """To three digits, and without the columns that one copy of a measurement may leave out."""
    required = kinematics.copy()
    for name, column in kinematics.drop(columns="process").items():
        needing = [n for n, p in PROCESSES.items() if name in p.columns and name not in p.optional]
        column = column.where(kinematics.process.isin(needing))
        required[name] = _rounded(column.to_numpy(), 3) if column.dtype == float else column
    return required


def _same_kinematics(one: pd.DataFrame, other: pd.DataFrame) -> Array:
    """Row by row, in the columns that both fill."""
    same = np.ones(len(one), bool)
    for name in one:
        given = one[name].notna().to_numpy() & other[name].notna().to_numpy()
        a, b = one[name].to_numpy()[given], other[name].to_numpy()[given]
        same[given] &= _agree(a, b, KINEMATIC_ROUNDING * abs(b)) if a.dtype == float else a == b
    return same


def _groups(table: pd.DataFrame) -> Array:
    """A number from 0 for each distinct row."""
    return table.groupby(list(table), dropna=False, sort=False).ngroup().to_numpy()


def _first_of(groups: Array) -> Array:
    """For each row, the first row of its group."""
    return np.unique(groups, return_index=True)[1][groups]


def _neighbours(cells: Array, values: Array, errors: Array) -> tuple[Array, Array]:
    """The earlier and the later row of the pairs that are next in value within a cell."""
    order = np.lexsort((errors, values, cells))
    twin = _first_of(_groups(pd.DataFrame({"cell": cells, "value": values, "error": errors})))
    rows = order[1:]
    partners = np.where(twin[rows] != rows, twin[rows], twin[order[:-1]])
    earlier, later = np.sort([partners, rows], axis=0)[:, cells[partners] == cells[rows]]
    return earlier, later


def _chances(cells: Array, values: Array, errors: Array) -> Array:
    """How probable it is that an independent value agrees with an earlier one in its cell."""
    window = np.clip(_last_digit(values), 2 * FLOAT_ROUNDING * abs(values), errors)
    by_cell = pd.Series(window).groupby(cells)
    density = 1 / (2 * np.sqrt(np.pi) * np.maximum(errors, 1e-300))  # of a difference, at zero
    return np.minimum(by_cell.cumcount() * by_cell.transform("max") * density, 1).to_numpy()


def _agree(a: Array, b: Array, most: Array) -> Array:
    """Whether one number is the other one rounded, by no more than `most`.

    >>> _agree(np.array([0.43, 0.43, 0.4]), np.array([0.4312, 0.437, 0.43]), np.full(3, 0.01))
    array([ True, False, False])
    """
    rounding = np.minimum(np.maximum(_last_digit(a), _last_digit(b)) / 2, most)
    return abs(a - b) <= rounding + FLOAT_ROUNDING * abs(b)


def _last_digit(values: Array) -> Array:
    """The unit of the last digit that is not zero, or 0 for more than MOST_DIGITS digits.

    >>> _last_digit(np.array([0.25, 300, np.pi]))
    array([1.e-02, 1.e+02, 0.e+00])
    """
    unit = np.zeros(len(values))
    for digits in range(MOST_DIGITS, 0, -1):
        is_rounded = np.isclose(_rounded(values, digits), values, 1e-13, 0)
        unit = np.where(is_rounded, _unit(values, digits), unit)
    return unit


def _rounded(values: Array, digits: int) -> Array:
    unit = _unit(values, digits)
    return np.round(values / unit) * unit


def _unit(values: Array, digits: int) -> Array:
    """That of the last of so many significant digits."""
    size = np.where(abs(values) > 1e-200, abs(values), 1)
    return 10 ** (np.floor(np.log10(size) + 1e-12) + 1 - digits)
