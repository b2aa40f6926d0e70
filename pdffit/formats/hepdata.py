"""HEPData's tables, in YAML and in CSV: from the blocks of either to one table of text."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.hepdata_blocks import Block, read_blocks
from pdffit.formats.sheet import WHERE, Table, is_named, with_decimal_points
from pdffit.formats.units import split_units

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def read_hepdata(
    path: Path, value: str, only: Mapping[str, str], columns: Collection[str] = ()
) -> Table:
    """The rows of one dependent variable, from every block that has it.

    The columns are the independent variables (with NAME LOW and NAME HIGH), the qualifiers, the
    variable itself, and "LABEL +" and "LABEL -" for each error.

    Args:
        only: The pattern that a block's qualifier must match.
        columns: The names that the card uses. Blocks may differ in these qualifiers, and other
            dependent variables of these names, such as the mean of a bin, become columns too.
    """
    blocks = read_blocks(path)
    named = [block for block in blocks if is_named(block.header, value)]
    if not named:
        names = dict.fromkeys(split_units(block.header)[0] for block in blocks)
        raise InputError(
            f"{path} has no variable '{value}'. It has "
            f"{', '.join(names) or 'none'}.{suggestion(value, names)}"
        )
    chosen = _chosen(named, dict.fromkeys(columns, "*") | dict(only), path)
    spelling: dict[str, str] = {}  # blocks may differ in letter case
    frames, labels = [], dict[str, None]()
    for block in chosen:
        cells = _cells(block, blocks, columns, path)
        ours = {name: spelling.setdefault(name.lower(), name) for name in cells}
        ours = {name: name if first in cells else first for name, first in ours.items()}
        frames.append(pd.DataFrame({ours[name]: cells[name] for name in cells}, dtype=object))
        labels |= dict.fromkeys(ours[name][:-2] for name in block.errors)
    frame = pd.concat(frames, ignore_index=True).fillna("")
    # A spreadsheet may change the points of the table to commas, and leave those of the comments.
    with_points = {n for block in chosen for n, cell in block.qualifiers.items() if "." in cell}
    rest = [name for name in frame if name not in with_points]
    frame[rest] = with_decimal_points(frame[rest])
    others = dict.fromkeys(b.header for b in blocks if b.header.lower() not in spelling)
    return Table(path, frame, list(labels), tuple(others))


def _cells(
    block: Block, blocks: list[Block], columns: Collection[str], path: Path
) -> dict[str, list[str]]:
    cells = {WHERE: block.places, **dict(block.independent), block.header: block.values}
    for name, cell in block.qualifiers.items():
        if not any(is_named(header, split_units(name)[0]) for header in cells):
            cells[name] = [cell] * len(block.values)
    for name in columns:
        if not any(is_named(header, name) for header in cells):
            cells |= _beside(block, [b for b in blocks if is_named(b.header, name)], path)
    return cells | block.errors


def _beside(block: Block, candidates: list[Block], path: Path) -> dict[str, list[str]]:
    """The dependent variable of the same bins. Of several, the one whose qualifiers agree."""
    same_bins = [other for other in candidates if other.independent == block.independent]
    agreeing = [
        other
        for other in same_bins
        if all(block.qualifiers.get(name, cell) == cell for name, cell in other.qualifiers.items())
    ]
    if not candidates:
        return {}
    if len(candidates) == 1:
        agreeing = same_bins
    if len({tuple(other.values) for other in agreeing}) != 1:
        raise InputError(
            f"{path}: {len(agreeing)} blocks of {candidates[0].header} have the bins and the "
            f"qualifiers of {block.header}, but exactly one must. Put the two in a CSV file."
        )
    return {agreeing[0].header: agreeing[0].values}


def _chosen(blocks: list[Block], only: Mapping[str, str], path: Path) -> list[Block]:
    """Blocks of one name may be of other targets or hadrons, so none are joined unasked."""

    def qualifier(block: Block, name: str) -> str:
        return next((cell for key, cell in block.qualifiers.items() if is_named(key, name)), "")

    for name, pattern in only.items():
        has = "; ".join(dict.fromkeys(qualifier(block, name) for block in blocks))
        if not (blocks := [block for block in blocks if matches(qualifier(block, name), pattern)]):
            raise InputError(
                f"{path}: no block has {name} = '{pattern}'. It has: {has or 'no such qualifier'}."
            )
    headers = dict.fromkeys(header for block in blocks for header in block.qualifiers)
    for header in sorted(headers, key=lambda header: (header.upper() != "RE", not header)):
        name = split_units(header)[0]
        found = dict.fromkeys(qualifier(block, name) or "none" for block in blocks)
        if len(found) > 1 and not any(is_named(header, chosen) for chosen in only):
            raise InputError(
                f"{path}: the blocks of {blocks[0].header} differ in "
                f"{name or 'a qualifier without a name'}: {'; '.join(found)}. In the card, choose "
                f"with `only: {{'{name}': PATTERN}}`, where '*' takes them all."
            )
    if len(units := {split_units(block.header)[1].lower() for block in blocks}) > 1:
        raise InputError(
            f"{path}: the blocks of {blocks[0].header} differ in their units: "
            f"{'; '.join(sorted(units))}. Write a card for each, with `value: 'NAME [UNITS]'`."
        )
    return blocks


def matches(label: str, pattern: str) -> bool:
    """Brackets in a label need no escaping."""
    return label.lower() == pattern.lower() or fnmatchcase(label.lower(), pattern.lower())


def ends(cell: str) -> tuple[float, float] | None:
    """Those of a range, or twice a single number."""
    match = re.fullmatch(rf"({_NUMBER})(?:\s*(?:TO|to|-)\s*({_NUMBER}))?", cell)
    return (float(match[1]), float(match[2] or match[1])) if match else None


def centre(cell: str) -> str:
    """The middle of a range, and any other cell as it is.

    >>> centre("1 TO 2"), centre("-1.0-2.5"), centre("1e-3")
    ('1.5', '0.75', '1e-3')
    """
    span = ends(cell)
    return str(sum(span) / 2) if span and not re.fullmatch(_NUMBER, cell) else cell
