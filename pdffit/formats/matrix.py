"""Matrices over the points of a table: plain squares, and HEPData's lists of entries."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.formats.files import is_yaml
from pdffit.formats.hepdata import centre
from pdffit.formats.hepdata_blocks import Block, csv_blocks, is_hepdata_csv, read_blocks
from pdffit.formats.sheet import LARGEST, WHERE, as_python_number, csv_rows, numbers
from pdffit.formats.units import split_units
from pdffit.formats.workbook import sheets_as_text
from pdffit.qcd.grid import Array

MATRIX_MEGABYTES = 120
"""Room for 2,000 points with all the digits that NumPy writes."""
MOST_POINTS = 5000


class Matrix(NamedTuple):
    """Attributes:
    entries: Shape (bin, bin).
    bins: The numbers that label each, shape (bin, variable). None if the order alone tells.
    """

    entries: Array
    bins: Array | None = None
    units: str = ""


def read_matrix(path: Path) -> Matrix:
    if is_yaml(path):
        return _listed(read_blocks(path), path)
    text, *others = [t for t in sheets_as_text(path, MATRIX_MEGABYTES).values() if t.strip()] or [
        ""
    ]
    if others:
        raise InputError(f"{path} has several sheets, but a matrix needs a workbook of its own.")
    if is_hepdata_csv(text):
        return _listed(list(csv_blocks(text, path)), path)
    return _square(text, path)


def _square(text: str, path: Path) -> Matrix:
    """Perhaps below a title and a header, and perhaps with a label before each row."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(" \t,;")[:1] not in ("", "#")
    ]
    if not lines:
        raise InputError(f"{path} holds no matrix.")
    separator = next((mark for mark in ";\t," if mark in lines[-1][1]), " ")
    size = len(_cells(lines[-1][1], separator, path))
    heading, rows, labels = None, list[Array](), list[float]()
    for number, line in lines:
        cells = _cells(line, separator, path)
        try:
            row = np.array(cells[1:], float)
        except ValueError:
            row = np.array(list(map(_number, cells[1:])))
        first_cell, is_full = _number(cells[0]), len(cells) == size
        if is_full and cells[0] and (abs(row) <= LARGEST).all():
            rows.append(row)
            labels.append(first_cell)
        elif rows or number == lines[-1][0] or (is_full and np.isfinite(first_cell)):
            raise InputError(f"{path}, row {number} must hold {size} finite numbers, as a square.")
        else:
            heading = row
    entries, first = np.array(rows), np.array(labels)
    if len(rows) == size and np.isnan(first[0]) and np.array_equal(entries[0], first[1:]):
        heading, entries, first = entries[0], entries[1:], first[1:]  # a name in the corner
    if len(entries) == size - 1 and np.isnan(first).all():
        return Matrix(entries)
    if len(entries) == size - 1 and heading is not None:
        if np.isnan(heading).all() or np.array_equal(heading, first[len(first) - len(heading) :]):
            return Matrix(entries, first[:, None])
        raise InputError(f"{path}: its header is not the labels of its rows, nor a row of numbers.")
    entries = np.column_stack([first, entries])
    if len(entries) not in (size, size + 1):
        raise InputError(f"{path} has {len(entries)} rows of {size} cells, so it is no square.")
    if not (abs(first) <= LARGEST).all():
        raise InputError(f"{path}: its first column must hold finite numbers, or only labels.")
    return Matrix(entries) if len(entries) == size else Matrix(entries[1:], entries[0][:, None])


def _cells(line: str, separator: str, path: Path) -> list[str]:
    line = line.rstrip(f" {separator}")
    if '"' in line:
        return csv_rows(line, separator, path)[0][1]
    return line.split(None if separator == " " else separator)


def _number(cell: str) -> float:
    """NaN for text. Within one cell of a matrix, a comma can only be a decimal one."""
    try:
        return float(as_python_number(cell).replace(",", "."))
    except ValueError:
        return np.nan


def _listed(blocks: list[Block], path: Path) -> Matrix:
    """The first half of the independent variables labels the row, and the second the column."""
    if len(blocks) != 1:
        raise InputError(f"{path} has {len(blocks)} dependent variables, but a matrix is one.")
    (block,) = blocks
    axes = [cells for name, cells in block.independent if not re.search(r" (LOW|HIGH)\b", name)]
    if not axes or len(axes) % 2 or not block.values:
        raise InputError(
            f"{path} is no matrix: it needs one variable for rows and one for columns."
        )
    frame = pd.DataFrame({WHERE: block.places, "the entry": block.values})
    half = len(axes) // 2
    labels = [*zip(*axes[:half], strict=True), *zip(*axes[half:], strict=True)]
    keys = {label: tuple(map(_key, label)) for label in dict.fromkeys(labels)}
    place = {key: k for k, key in enumerate(dict.fromkeys(keys.values()))}
    if len(place) > MOST_POINTS:
        raise InputError(f"{path} has {len(place)} bins; the limit of a matrix is {MOST_POINTS}.")
    rows, columns = np.reshape([place[keys[label]] for label in labels], (2, -1))
    for k in np.flatnonzero(pd.Series(rows * len(place) + columns).duplicated())[:1]:
        raise InputError(f"{block.places[k]} repeats an entry of the matrix.")
    entries = np.full((len(place),) * 2, np.nan)
    entries[rows, columns] = numbers(frame, "the entry")
    entries = np.where(np.isnan(entries), entries.T, entries)  # one triangle is enough
    for row, column in np.argwhere(np.isnan(entries))[:1]:
        one, other = (" ".join(map(str, list(place)[k])) for k in (row, column))
        raise InputError(f"{path} has no entry for the bins {one} and {other}.")
    is_numeric = all(isinstance(part, float) for key in place for part in key)
    bins = np.array(list(place)) if is_numeric else None
    return Matrix(entries, bins, split_units(block.header)[1])


def _key(cell: str) -> float | str:
    number = _number(centre(cell))
    return float(f"{number:.12g}") if np.isfinite(number) else cell
