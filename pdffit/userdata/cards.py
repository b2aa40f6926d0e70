"""Cards: short YAML files that say which column of a table is what, or where its theory is."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import MISSING

from pdffit.config import ORDERS, one_of, words
from pdffit.errors import InputError
from pdffit.formats.commondata import read_k_factors
from pdffit.formats.files import read_settings
from pdffit.formats.hepdata import read_hepdata
from pdffit.formats.hepdata_blocks import is_hepdata
from pdffit.formats.sheet import LARGEST, read_sheet
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.dataset import DataSet
from pdffit.paths import user_path
from pdffit.processes import PROCESSES
from pdffit.processes.external import External
from pdffit.processes.grids import as_gridded, with_grids
from pdffit.qcd.nuclei import Nucleus
from pdffit.schema import typed
from pdffit.userdata.columns import to_dataset
from pdffit.userdata.folders import read_observable
from pdffit.userdata.kinematics import AMBIGUOUS_TARGETS
from pdffit.userdata.layout import Layout

_OF_TABLES = {key.name for key in fields(Layout)}
KEYS = {
    "a named set": set(),
    "a commondata folder": {"value", "constants", "variant", "scale", "units"},
    "a HEPData table": _OF_TABLES,
    "a plain table": _OF_TABLES - {"only"} | {"sheet"},
}
"""The keys that apply to each kind of table, beside those that give it a theory."""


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
class Card(Layout):
    """docs/data.md explains the keys. Paths are relative to the card."""

    table: str = MISSING
    sheet: str | None = None
    variant: str | None = None
    pineappl: Tables | None = None
    grids: str | None = None


def needs_a_card(path: Path) -> InputError:
    return InputError(
        f"{path} is a HEPData table. Name a card that says which column is what; see docs/data.md."
    )


def read_card(path: Path, template: bool = False) -> DataSet:
    """Args:
    template: Whether values may be left out.
    """
    content = read_settings(path)
    if "dependent_variables" in content:
        raise needs_a_card(path)
    card = typed(Card, content, f"{path}: ")
    dataset = _measurements(card, content, path, template)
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


def _measurements(card: Card, content: dict[str, Any], path: Path, template: bool) -> DataSet:
    def refuse_other_keys(what: str) -> None:
        for key in filter(content.get, sorted(set().union(*KEYS.values()) - KEYS[what])):
            raise InputError(f"{path}: '{key}' cannot change {what}. Remove it.")

    def beside(name: str) -> Path:
        return path.parent / user_path(name)

    file, process = beside(card.table), card.pineappl.process if card.pineappl else None
    if card.table in catalogue():
        refuse_other_keys("a named set")
        return load_dataset(card.table)
    if file.is_dir():
        refuse_other_keys("a commondata folder")
        return read_observable(file, card, card.variant, process)
    if is_hepdata(file):
        refuse_other_keys("a HEPData table")
        table = read_hepdata(file, card.value, card.only, card.columns.values())
    else:
        refuse_other_keys("a plain table")
        markers = [card.value, *card.columns.values(), *card.errors, "observable"]
        table = read_sheet(file, [marker.lower() for marker in markers], card.sheet)
    correlation, covariance = (m and str(beside(m)) for m in (card.correlation, card.covariance))
    layout = replace(card, correlation=correlation, covariance=covariance)
    return to_dataset(path.stem, table, layout, template, process)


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
    for word in AMBIGUOUS_TARGETS.keys() & {*tables.targets, *below}:
        raise InputError(f"{path}: a target is '{word}', but {AMBIGUOUS_TARGETS[word]}.")
    try:
        targets = [list(map(Nucleus.parse, names)) for names in (tables.targets, below)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return External(dataset.name, numerator, denominator, k_factors, tables.order, targets)
