"""Excel workbooks, as the CSV text that their sheets would be saved as."""

import csv
import io
import re
import warnings
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pdffit.errors import InputError
from pdffit.formats.files import MAX_MEGABYTES, read_bytes, read_text

UNPACKED = 5
"""A workbook's XML may be this many times the size limit of a file."""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def sheets_as_text(path: Path, megabytes: float = MAX_MEGABYTES) -> dict[str, str]:
    """The sheets of a workbook by their names, or any other file's text under the name ""."""
    if not is_workbook(path):
        return {"": read_text(path, megabytes)}
    content = io.BytesIO(read_bytes(path))
    try:
        with ZipFile(content) as archive:
            if (
                sum(entry.file_size for entry in archive.infolist())
                > UNPACKED * MAX_MEGABYTES * 1e6
            ):
                raise InputError(f"{path} unpacks to more than {UNPACKED * MAX_MEGABYTES} MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            return _texts(content, path)
    except InputError:
        raise
    except Exception:  # zipfile, the XML parser and openpyxl meet damage with a dozen kinds
        raise InputError(f"{path} is damaged, or is no xlsx workbook.") from None


def _texts(content: io.BytesIO, path: Path) -> dict[str, str]:
    from openpyxl import load_workbook  # it takes 0.2 s, which other commands need not wait for

    results, formulas = (load_workbook(content, True, data_only=only) for only in (True, False))
    texts = {}
    for sheet, as_typed in zip(results.worksheets, formulas.worksheets, strict=True):
        sheet.reset_dimensions()  # some programs state them wrongly
        as_typed.reset_dimensions()
        rows = []
        for row, typed_row in zip(sheet.iter_rows(), as_typed.iter_rows(), strict=True):
            for cell, typed in zip(row, typed_row, strict=True):
                if typed.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise InputError(
                        f"{path}: the formula in cell {typed.coordinate} of {sheet.title} has no "
                        "stored result. Open the workbook in a spreadsheet, and save it."
                    )
            cells = list(map(_shown, row))
            rows.append(cells[: max((k + 1 for k, cell in enumerate(cells) if cell), default=0)])
        width = max(map(len, rows), default=0)
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows(row and row + [""] * (width - len(row)) for row in rows)
        texts[sheet.title] = text.getvalue()
    return texts


def _shown(cell: Any) -> str:
    """A cell that shows 5% holds 0.05."""
    if cell.value is None:
        return ""
    if cell.data_type == "n" and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
        return f"{100 * cell.value:.15g}%"
    return " ".join(str(cell.value).split())
