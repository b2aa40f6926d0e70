"""Tables as people save them, in CSV or as workbooks, and CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.formats import xfitter
from pdffit.formats.units import split_units
from pdffit.formats.workbook import sheets_as_text
from pdffit.qcd.grid import Array

WHERE = "where"
"""The column that says, for messages, which file and row each row came from."""
LARGEST = 1e50
"""Squares and their sums need room above it."""
_TOP = 100_000
"""The header is looked for in so many characters."""
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]$)")  # a spreadsheet's #N/A or #REF! is none
_DECIMAL_COMMA = re.compile(r"[-+−±]? ?(0,\d|\d,\d+[eEdD])")
_FORMULA = r"[=+\-@\t\r']"


@dataclass(frozen=True, eq=False)
class Table:
    """A user's table of any format, before anything in it is interpreted.

    Attributes:
        cells: Text: the column WHERE, then the others under their headers, units included.
        error_labels: Of a HEPData table, in which each has the columns "LABEL +" and "LABEL -".
            None for a plain table, where only its name tells that a column is an error.
        other_variables: The dependent variables of a HEPData table that are not among the cells.
        is_xfitter: Whether a plain table follows xFitter's namelist, which describes its errors.
        facts: The columns that come from that namelist. None of them is an error.
    """

    path: Path
    cells: pd.DataFrame
    error_labels: list[str] | None = None
    other_variables: tuple[str, ...] = ()
    is_xfitter: bool = False
    facts: tuple[str, ...] = ()

    @property
    def is_hepdata(self) -> bool:
        return self.error_labels is not None

    @property
    def headers(self) -> list[str]:
        return [header for header in self.cells.columns[1:] if header]

    def find(self, name: str) -> str | None:
        """The header with this name, which may leave out the units and differ in letter case."""
        found = (
            [h for h in self.headers if h == name]
            or [h for h in self.headers if name in names_of(h)]
            or [h for h in self.headers if is_named(h, name)]
        )
        if len(found) > 1:
            raise InputError(f"{self.path} has two columns '{name}'.")
        return found[0] if found else None


def names_of(header: str) -> set[str]:
    """A header with and without its units."""
    return {header, split_units(header)[0], re.sub(r"\s*\[[^]]*\]$", "", header)}


def is_named(header: str, name: str) -> bool:
    return name.strip().lower() in map(str.lower, names_of(header))


def read_sheet(path: Path, markers: Collection[str], sheet: str | None = None) -> Table:
    """The cells, as text, below the header: the row that has the most of the marker columns.

    That row sets the separator. Titles above it, empty rows and # comments are passed over.

    Args:
        sheet: Of a workbook. It is needed if several have such a header.
    """
    texts, facts = sheets_as_text(path), tuple[str, ...]()
    if is_xfitter := xfitter.is_xfitter(texts.get("", "")[:_TOP]):
        texts[""], facts = xfitter.as_plain_table(texts[""])
    if sheet is not None and sheet not in texts:
        has = ", ".join(filter(None, texts)) or "no sheets, since it is no workbook"
        raise InputError(f"{path} has no sheet '{sheet}'. It has {has}.")
    headers = {
        name: found
        for name, text in texts.items()
        if sheet in (None, name) and (found := _header(text[:_TOP], markers, path))
    }
    if not headers:
        raise InputError(
            f"{path} has no header row with a column '{next(iter(markers))}'. In a card, "
            "`value: NAME` names the column of the measured values; see docs/data.md."
        )
    (name, (separator, start)), *others = headers.items()
    if others:
        raise InputError(
            f"{path} has a table in each of the sheets {', '.join(headers)}. In a card, choose "
            f"one with `sheet: {name}`."
        )
    text = texts[name]
    (_, header), *rows = csv_rows(text, separator, path)[start:]
    names = [name.lstrip("# ") for name in header]
    body = [(n, c) for n, c in rows if any(c) and not COMMENT.match(c[0]) and c != header]
    if separator == " ":  # no cell can be empty
        names, body = list(filter(None, names)), [(n, list(filter(None, c))) for n, c in body]
    for line in (n for n, cells in body if any(names[len(cells) :])):  # which one is missing?
        raise InputError(f"{path}, row {line} has fewer cells than the header has names.")
    cells = with_decimal_points(cell_frame(path, names, body))
    return Table(path, cells, is_xfitter=is_xfitter, facts=facts)


def _header(text: str, markers: Collection[str], path: Path) -> tuple[str, int] | None:
    """Its separator and its place. A comment is the header only if no other row is as good."""
    merits = {
        (separator, k): (found, not cells[0].startswith("#"))
        for separator in ",;\t| "
        for k, (_, cells) in enumerate(_split(text, separator, path))
        if sum(map(bool, cells)) > 1 and (found := _marker_count(cells, markers))
    }
    return max(merits, key=merits.__getitem__, default=None)


def _marker_count(cells: list[str], markers: Collection[str]) -> int:
    names = [cell.lstrip("# ").lower() for cell in cells]
    return sum(any(m in name and is_named(name, m) for name in names) for m in markers)


def with_decimal_points(frame: pd.DataFrame) -> pd.DataFrame:
    """If any number has a comma that can only be a decimal one, all commas are.

    Beside those a point may group thousands, so it is kept from being read as a number.
    """

    def converted(cell: str) -> str:
        if not re.fullmatch(r"[-+−±\d.,eEdD% ]+", cell):
            return cell
        return f"{cell} (among decimal commas)" if "." in cell else cell.replace(",", ".")

    decimal = frame.map(lambda cell: bool(_DECIMAL_COMMA.match(cell))).any(axis=None)
    return frame.map(converted) if decimal else frame


def csv_rows(text: str, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    """Each row's line number, from 1, and its stripped cells."""
    *rows, (_, last) = _split(f"{text}\n\n", separator, path)
    if last:
        line = rows[-1][0] + 1 if rows else 1
        raise InputError(f"{path}, row {line} opens a quote that is never closed.")
    return rows


def _split(text: str, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    text = text.replace("\t", " ") if separator == " " else text
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, row {reader.line_num}: {error}.") from None


def cell_frame(path: Path, names: list[str], rows: list[tuple[int, list[str]]]) -> pd.DataFrame:
    width = max(k + 1 for k, name in enumerate(names) if name)
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"{path}, row {line} has more cells than the header has names.")
    cells_by_row = [(cells + [""] * width)[:width] for _, cells in rows]
    frame = pd.DataFrame(cells_by_row, columns=names[:width], dtype=object)
    frame.insert(0, WHERE, [f"{path}, row {line}" for line, _ in rows], allow_duplicates=True)
    return frame


def refuse(frame: pd.DataFrame, bad: Array | pd.Series, column: str, problem: str) -> None:
    """Raise for the first bad row, quoting its cell."""
    for row in np.flatnonzero(bad)[:1]:
        cell = frame[column].iloc[row]
        shown = "empty" if pd.isna(cell) or cell == "" else f"'{cell}'"
        raise InputError(f"{frame[WHERE].iloc[row]}: {column} is {shown}, but {problem}.")


def numbers(
    frame: pd.DataFrame, column: str, blank: float | None = None, is_error: bool = False
) -> Array:
    """A column as finite numbers. Empty cells are refused, unless `blank` stands for them.

    Args:
        is_error: Whether a cell may begin with ±, and end with %.
    """
    text = frame[column].astype(object).fillna("").astype(str).str.strip()
    if is_error:
        text = text.str.replace(r"^(±|\+/?[-−])\s*(?=[\d.])|(?<=[\d.])\s*%$", "", regex=True)
    values = pd.to_numeric(text.map(as_python_number), errors="coerce").to_numpy(float)
    allowed = (text == "").to_numpy() & (blank is not None)
    refuse(frame, ~np.isfinite(values) & ~allowed, column, "it must be a finite number")
    refuse(frame, abs(values) > LARGEST, column, f"its size must be at most {LARGEST:g}")
    return np.where(allowed, blank or 0.0, values)


def as_python_number(text: str) -> str:
    """With a typesetter's minus sign and Fortran's exponents as Python writes them.

    >>> as_python_number("−1.0D-3")
    '-1.0e-3'
    """
    return text.replace("−", "-").replace("D", "e").replace("d", "e")


def write_sheet(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table.replace(f"^({_FORMULA})", r"'\1", regex=True).to_csv(path, index=False)


def read_written(path: Path, text_columns: Collection[str] = ()) -> pd.DataFrame:
    """What `write_sheet` was given."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(text_columns, str), keep_default_na=False, na_values=[""]
    )
    return table.replace("^'", "", regex=True)
