"""Reading the files of a run folder, which may be damaged or come from a newer pdffit."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pdffit.errors import InputError
from pdffit.formats.files import FORMAT_VERSION
from pdffit.formats.sheet import read_written

EACH = "*"
"""In a layout, stands for every key of a mapping that is not empty."""


def read_summary(folder: Path, layout: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`layout` has the keys that must be there, each with its type or its own layout."""
    path = folder / "summary.json"
    if not path.is_file():
        raise InputError(f"{folder} is not a finished run: it has no summary.json.")
    try:
        summary = json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged, or is not pdffit's.") from None
    _expect(summary, {"format_version": int}, path, "")
    check_version(folder, summary["format_version"])
    _expect(summary, layout or {}, path, "")
    return summary


def check_version(folder: Path, version: float) -> None:
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer pdffit. Upgrade to open it.")


def _expect(value: Any, layout: Any, path: Path, key: str) -> None:
    nested = isinstance(layout, Mapping)
    if not isinstance(value, dict if nested else layout) or value == {}:
        where = key or "its first line"
        raise InputError(f"{path} is damaged, or is that of another kind of run: see {where}.")
    for name, inner in layout.items() if nested else ():
        for entry in value if name == EACH else [name]:
            _expect(value.get(entry), inner, path, f"{key}.{entry}".lstrip("."))


def read_table(path: Path, rows: int | None, text: str = "", numbers: str = "") -> pd.DataFrame:
    """A table that we wrote, with so many rows if that is known, and with these columns."""
    damaged = InputError(f"{path} is missing, damaged, or was changed after the run.")
    try:
        table = read_written(path, text.split())
        table[numbers.split()].astype(float)
        complete = table[text.split()].notna().all(axis=None) and path.read_bytes()[-1:] == b"\n"
    except (OSError, ValueError, KeyError):
        raise damaged from None
    if not complete or table.empty or rows not in (None, len(table)):
        raise damaged
    return table
