"""HEPData's tables, in YAML and in CSV, as frames of text."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.files import read_text, read_yaml
from pdffit.formats.sheet import WHERE, cell_frame, csv_rows, with_decimal_points

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


class Block(NamedTuple):
    """One dependent variable, at one value of each qualifier."""

    name: str
    qualifiers: dict[str, str]
    frame: pd.DataFrame


def is_hepdata_csv(path: Path) -> bool:
    return re.search(r'(?m)^"?#: ', read_text(path)) is not None


def read_hepdata(path: Path, value: str, only: Mapping[str, str]) -> pd.DataFrame:
    """The rows of one dependent variable, from every block that has it.

    The columns are the independent variables (with NAME LOW and NAME HIGH), the qualifiers, the
    variable itself, and "LABEL +" and "LABEL -" for each error. Names lose their units.

    Args:
        only: The pattern that a block's qualifier must match. In all others the blocks must agree.
    """
    try:
        blocks = list(_csv_blocks(path) if is_hepdata_csv(path) else _yaml_blocks(path))
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{path} is not a HEPData table ({type(error).__name__}: {error})."
        ) from None
    named = [block for block in blocks if block.name.lower() == value.lower()]
    if not named:
        names = dict.fromkeys(block.name for block in blocks)
        raise InputError(
            f"{path} has no variable '{value}'. It has "
            f"{', '.join(names)}.{suggestion(value, names)}"
        )
    frames = [
        frame.assign(**{name: cell for name, cell in qualifiers.items() if name not in frame})
        for _, qualifiers, frame in _chosen(named, only, path)
    ]
    first = {name.lower(): name for frame in reversed(frames) for name in frame}
    for frame in frames:  # blocks may differ in letter case
        frame.columns = [n if first[n.lower()] in frame else first[n.lower()] for n in frame]
    return with_decimal_points(pd.concat(frames, ignore_index=True).fillna(""))


def _chosen(blocks: list[Block], only: Mapping[str, str], path: Path) -> list[Block]:
    """Blocks of one name may be of other targets or hadrons, so none are joined unasked."""
    table = pd.DataFrame([{k.upper(): v for k, v in b.qualifiers.items()} for b in blocks])
    for name, pattern in only.items():
        cells = table.reindex(columns=[name.upper()])[name.upper()].astype(object).fillna("")
        table = table[[matches(cell, pattern) for cell in cells]]
        if not len(table):
            has = "; ".join(cells.unique()) or "no such qualifier"
            raise InputError(f"{path}: no block has {name} = '{pattern}'. It has: {has}.")
    for name in table.columns.difference([name.upper() for name in only]):
        if len(found := table[name].dropna().unique()) > 1:
            raise InputError(
                f"{path}: the blocks of {blocks[0].name} differ in {name}: {'; '.join(found)}. "
                f"In the card, choose with only: {{'{name}': PATTERN}}, where '*' takes them all."
            )
    return [blocks[k] for k in table.index]


def matches(label: str, pattern: str) -> bool:
    return fnmatchcase(label.lower(), pattern.lower())


def centre(cell: str) -> str:
    """The middle of a range, and any other cell as it is.

    >>> centre("1 TO 2"), centre("-1.0-2.5"), centre("1e-3")
    ('1.5', '0.75', '1e-3')
    """
    ends = re.fullmatch(rf"({_NUMBER})\s*(?:TO|to|-)\s*({_NUMBER})", cell)
    return str((float(ends[1]) + float(ends[2])) / 2) if ends else cell


def _yaml_blocks(path: Path) -> Iterator[Block]:
    table = read_yaml(path)
    for dependent in table["dependent_variables"]:
        name = str(dependent["header"]["name"]).strip()
        rows = [{WHERE: f"{path}, point {k + 1}"} for k in range(len(dependent["values"]))]
        for row, entry in zip(rows, dependent["values"], strict=True):
            row |= {name: str(entry["value"]), **_yaml_errors(entry.get("errors") or [])}
        for variable in table["independent_variables"]:
            label = str(variable["header"]["name"]).strip()
            for row, entry in zip(rows, variable["values"], strict=True):
                low, high = str(entry.get("low", "")), str(entry.get("high", ""))
                row |= {
                    label: str(entry.get("value", f"{low} TO {high}")),
                    f"{label} LOW": low,
                    f"{label} HIGH": high,
                }
        stated = dependent.get("qualifiers") or ()
        qualifiers = {str(q["name"]).strip(): str(q["value"]) for q in stated}
        yield Block(name, qualifiers, pd.DataFrame(rows, dtype=object))


def _yaml_errors(errors: list[dict[str, Any]]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for label, error in zip(
        _distinct([str(e.get("label", "error")) for e in errors]), errors, strict=True
    ):
        if "asymerror" in error:
            plus, minus = (str(error["asymerror"][side]) for side in ("plus", "minus"))
        else:
            plus = str(error["symerror"]).lstrip("+")
            minus = f"-{plus}".removeprefix("--") if plus else ""
        cells |= {f"{label} +": plus, f"{label} -": minus}
    return cells


def _csv_blocks(path: Path) -> Iterator[Block]:
    """Each block is its qualifiers, as "#:" rows, then a header and the points."""
    text = read_text(path)
    # Error columns come in pairs, "LABEL +" then "LABEL -", with the separator between them.
    between = re.search(r'\S \+"?([,;\t])', text)
    separator = between[1] if between else ","
    rows = [row for row in csv_rows(text, separator, path) if any(row[1])]
    qualifiers: dict[str, str] | None = None
    for is_comment, group in groupby(rows, lambda row: row[1][0].startswith("#:")):
        if is_comment:
            # Some programs change the separator of the table, and leave that of the comments.
            split = (cells if any(cells[1:]) else cells[0].split(",") for _, cells in group)
            filled = ([cell for cell in cells if cell] for cells in split)
            stated = (cells for cells in filled if cells[1:] and ": " not in cells[0][2:])
            qualifiers = {_no_units(cells[0][2:]): cells[-1] for cells in stated}
        elif qualifiers is not None:
            (line, header), *points = dropwhile(lambda row: sum(map(bool, row[1])) < 2, group)
            names = _column_names(header, f"{path}, row {line}")
            frame = cell_frame(path, names, points)
            for name in names:
                if not re.search(" (\\+|-|LOW|HIGH)$", name):
                    yield Block(name, qualifiers, frame)


def _column_names(header: list[str], where: str) -> list[str]:
    names = [_no_units(name) for name in header]
    for side in (" +", " -"):
        places = [k for k, name in enumerate(names) if name.endswith(side)]
        for k, label in zip(places, _distinct([names[k][:-2] for k in places]), strict=True):
            names[k] = label + side
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"{where} has two columns '{name}'.")
        if name.endswith((" +", " -")) and not {f"{name[:-1]}{s}" for s in "+-"} <= set(names):
            raise InputError(f"{where} has the error '{name}' without its other side.")
    return names


def _no_units(name: str) -> str:
    return re.sub(r"\s*\[[^]]*\](?=( LOW| HIGH)?$)", "", name).strip()


def _distinct(labels: list[str]) -> list[str]:
    """A label's second use gets _2, and so on."""
    uses = [labels[: k + 1].count(label) for k, label in enumerate(labels)]
    return [label if n == 1 else f"{label}_{n}" for label, n in zip(labels, uses, strict=True)]
