"""Cards: short YAML files that say which column of a table is what, or where its theory is."""

import logging
import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import ORDERS, one_of, words
from pdffit.errors import InputError, suggestion
from pdffit.formats.commondata import read_k_factors
from pdffit.formats.files import read_settings
from pdffit.formats.hepdata import centre, is_hepdata_csv, matches, read_hepdata
from pdffit.formats.sheet import LARGEST, WHERE, numbers, read_sheet
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.dataset import DataSet
from pdffit.paths import user_path
from pdffit.processes import PROCESSES
from pdffit.processes.external import External
from pdffit.processes.grids import as_gridded, with_grids
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.schema import typed
from pdffit.userdata.columns import ERROR, PERCENT, to_dataset
from pdffit.userdata.folders import read_observable

log = logging.getLogger(__name__)

OBVIOUS = {"stat": "stat", "sys": "sys", "error": "stat"}
"""HEPData's labels that count as uncorrelated, unless the card says otherwise."""


@dataclass
class Tables:
    numerator: list[str]
    denominator: list[str] = field(default_factory=list)
    k_factors: Any = 1.0
    order: str | None = None
    process: str = "other"
    targets: list[str] = field(default_factory=list)
    denominator_targets: list[str] | None = None

    def __post_init__(self) -> None:
        words("pineappl.numerator", self.numerator)
        words("pineappl.denominator", self.denominator)


@dataclass
class Card:
    """docs/data.md explains the keys. Paths are relative to the card."""

    table: str
    value: str = "value"
    columns: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    only: dict[str, str] = field(default_factory=dict)
    pineappl: Tables | None = None
    grids: str | None = None

    def __post_init__(self) -> None:
        for key in ("columns", "constants", "errors", "only"):
            words(key, list(getattr(self, key).values()))


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def needs_a_card(path: Path) -> InputError:
    return InputError(
        f"{path} is a HEPData table. Name a card that says which column is what; see docs/data.md."
    )


def read_card(path: Path) -> DataSet:
    content = read_settings(path)
    if "dependent_variables" in content:
        raise needs_a_card(path)
    card = typed(Card, content, f"{path}: ")
    table, process = (
        path.parent / user_path(card.table),
        card.pineappl.process if card.pineappl else None,
    )
    refuse = partial(_refuse_keys, content, path)
    if card.table in catalogue():
        refuse(("value", "columns", "constants", "errors", "only"), "a named set")
        dataset = load_dataset(card.table)
    elif table.is_dir():
        refuse(("columns", "errors", "only"), "a commondata folder")
        dataset = read_observable(table, card.value, card.constants, process)
    else:
        if is_yaml(table) or is_hepdata_csv(table):
            only = dict.fromkeys(card.columns.values(), "*") | card.only
            frame, size = from_hepdata(read_hepdata(table, card.value, only), card, path)
        else:
            refuse(("only",), "a plain CSV file")
            frame = _from_sheet(read_sheet(table, [card.value.lower()]), card, path)
            size = len(frame)
        dataset = to_dataset(path.stem, table, frame.assign(**card.constants), process=process)
        dataset = replace(dataset, size=size)
    if card.grids:
        if card.pineappl:
            raise InputError(f"{path} has both grids and pineappl. Keep one.")
        grids = path.parent / user_path(card.grids)
        born, points = PROCESSES.get(dataset.process), dataset.kinematics
        if card.table in catalogue():
            points = as_gridded(born, points, grids)
        return replace(dataset, kinematics=points, theory=with_grids(born, points, grids))
    return (
        replace(dataset, theory=_external(dataset, card.pineappl, path))
        if card.pineappl
        else dataset
    )


def _refuse_keys(content: dict[str, Any], path: Path, keys: tuple[str, ...], what: str) -> None:
    for key in filter(content.get, keys):
        raise InputError(f"{path}: '{key}' cannot change {what}. Remove it.")


def _from_sheet(source: pd.DataFrame, card: Card, path: Path) -> pd.DataFrame:
    """With our column names."""
    ours = {"value": card.value} | card.columns
    names: dict[str, str] = {_column(source, old, path): new for new, old in ours.items()}
    for number, (label, kind) in enumerate(card.errors.items()):
        column = _column(source, label, path)
        if kind != "skip" and not ERROR.fullmatch(kind):
            raise _unplaced(label, path)
        percent = "%" * bool(PERCENT.search(column) and "%" not in kind)
        numbered = re.sub("^[a-zA-Z]+", rf"\g<0>_{number}", kind)
        names[column] = "" if kind == "skip" else numbered + percent
    return source.rename(columns=names)


def _unplaced(label: str, path: Path) -> InputError:
    return InputError(
        f"{path}: under 'errors', say whether '{label}' is stat, sys, corr, norm or skip."
    )


def from_hepdata(source: pd.DataFrame, card: Card, path: Path) -> tuple[pd.DataFrame, int]:
    """The rows that have a value, with our column names, and the number of all rows."""
    value, size = _column(source, card.value, path), len(source)
    source = source[~source[value].isin(["-", "", "None"])]
    if len(source) < size:
        log.warning(
            "%s: %d of %d points have no value, and are left out.", path, size - len(source), size
        )
    values = numbers(source, value)
    table = {WHERE: source[WHERE], "value": values}
    table |= {
        ours: source[_column(source, theirs, path)].map(centre)
        for ours, theirs in card.columns.items()
    }

    labels = [name[:-2] for name in source if name.endswith(" +")]
    for pattern in card.errors:
        if not any(matches(label, pattern) for label in labels):
            raise InputError(
                f"{path}: the table has no error '{pattern}'. It has: {'; '.join(labels)}."
            )
    for number, label in enumerate(labels):
        kinds = (kind for pattern, kind in card.errors.items() if matches(label, pattern))
        kind = next(kinds, OBVIOUS.get(label.lower(), ""))
        if kind == "skip":
            continue
        if not (match := ERROR.fullmatch(kind)):
            raise _unplaced(label, path)
        up, down = (
            _absolute(source, _column(source, f"{label} {side}", path), values) for side in "+-"
        )
        # An asymmetric error moves the value, and widens: D'Agostini, physics/0403086.
        half, shift = (up - down) / 2, (up + down) / 2
        error = np.hypot(half, np.sqrt(2) * shift)
        table["value"] = table["value"] + shift
        signed = match["kind"].lower() in ("corr", "norm")
        shared = f":{match['shared']}" if match["shared"] else ""
        table[f"{match['kind']}{number}{shared}"] = np.copysign(error, half) if signed else error
    return pd.DataFrame(table), size


def _absolute(source: pd.DataFrame, column: str, values: Array) -> Array:
    percent = source[column].str.endswith("%").to_numpy(bool)
    return numbers(source, column, 0.0, suffix="%") * np.where(percent, abs(values) / 100, 1)


def _column(frame: pd.DataFrame, name: str, path: Path) -> str:
    found = [column for column in frame if column.lower() == name.lower()]
    if len(found) == 1 or found.count(name) == 1:
        return name if name in found else found[0]
    if found:
        raise InputError(f"{path}: the table has two columns '{name}'.")
    raise InputError(f"{path}: the table has no column '{name}'.{suggestion(name, frame.columns)}")


def _external(dataset: DataSet, tables: Tables, path: Path) -> External:
    if tables.order:
        one_of(f"{path}: pineappl.order", tables.order, ORDERS)
    factors = tables.k_factors
    if isinstance(factors, str):
        factors = read_k_factors(path.parent / user_path(factors))
    try:
        k_factors = np.broadcast_to(np.array(factors, float), dataset.size)
    except (TypeError, ValueError):
        raise InputError(
            f"{path}: pineappl.k_factors must be one number, or {dataset.size} of them."
        ) from None
    if not np.all(abs(k_factors) <= LARGEST):
        raise InputError(f"{path}: pineappl.k_factors must be finite numbers.")
    if not tables.numerator:
        raise InputError(f"{path}: pineappl.numerator names no file.")
    numerator, denominator = (
        tuple(path.parent / user_path(file) for file in files)
        for files in (tables.numerator, tables.denominator)
    )
    below = tables.targets if tables.denominator_targets is None else tables.denominator_targets
    try:
        targets = [list(map(Nucleus.parse, names)) for names in (tables.targets, below)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return External(dataset.name, numerator, denominator, k_factors, tables.order, targets)
