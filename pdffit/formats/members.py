"""The files of an LHAPDF set: its .info, and each member's header and subgrids."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.files import parse_yaml
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Array

_SEPARATOR = re.compile(r"\n[ \t]*---[ \t]*(?=\n)")
_GLUED = re.compile(r"(?<=[\d.])(?=[-+]\d*\.\d)")
"""Between two numbers that a fixed-width Fortran format has left without a space."""


@dataclass(frozen=True, eq=False)
class Subgrid:
    """x f between two quark thresholds, shape (member, x, Q, flavour), with Q in GeV."""

    x: Array
    q: Array
    xf: Array
    pids: tuple[int, ...] = tuple(PIDS.tolist())


def read_info(path: Path) -> dict[str, Any]:
    """As in LHAPDF, it ends at a line '---'."""
    if not (info := _header(next(filter(_lines, _blocks(path)), ""), path)):
        raise InputError(f"{path} is empty.")
    return info


def read_member(path: Path) -> tuple[dict[str, Any], list[Subgrid]]:
    """Its header, and its subgrids without the axis of members."""
    header, *blocks = _blocks(path)
    try:
        if len(blocks) < 2 or _lines(blocks.pop()):
            raise ValueError("it does not end with '---', so it may be cut short")
        subgrids = [grid for block in blocks for grid in _subgrids(_lines(block))]
        if any(b.q[0] < a.q[-1] * (1 - 1e-3) for a, b in pairwise(subgrids)):
            raise ValueError("a subgrid starts below the Q where the one before ends")
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    return _header(header, path), subgrids


def _blocks(path: Path) -> list[str]:
    try:
        # Only free text, such as the authors' names, may not be ASCII.
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return _SEPARATOR.split(f"\n{text}\n")


def _header(block: str, path: Path) -> dict[str, Any]:
    return parse_yaml(block[1:].replace("\t", " "), path) if _lines(block) else {}


def _lines(block: str) -> list[str]:
    return [line for line in map(str.strip, block.splitlines()) if line and line[0] != "#"]


def _subgrids(lines: list[str]) -> list[Subgrid]:
    """Those of one block. Within it, a repeated Q marks a threshold."""
    if len(lines) < 4:
        raise ValueError("a subgrid has no values")
    x, q, pids = (_numbers([line])[0] for line in lines[:3])
    values = _numbers(lines[3:])
    if values.shape != (len(x) * len(q), len(pids)):
        raise ValueError(
            f"{len(x)} x nodes, {len(q)} Q nodes and {len(pids)} flavours come with "
            f"{values.shape[0]} rows of {values.shape[1]} values"
        )
    values[:, ~np.isin(pids, [0, *PIDS]) & ~np.isfinite(values).all(axis=0)] = 0  # such as the top
    if not all(np.isfinite(numbers).all() for numbers in (x, q, pids, values)):
        raise ValueError("it holds values that are not finite")
    if np.any(np.diff(x, prepend=0) <= 0) or q[0] <= 0 or np.any(np.diff(q) < 0):
        raise ValueError("its x or Q nodes do not increase")
    codes = tuple(int(pid) or 21 for pid in pids)
    if len(set(codes)) < len(codes):
        raise ValueError("it lists a flavour twice")
    values = values.reshape(len(x), len(q), -1)
    edges = [k for k in range(1, len(q)) if math.isclose(q[k - 1], q[k], rel_tol=1e-9)]
    pieces = [slice(*ends) for ends in pairwise([0, *edges, len(q)]) if ends[1] - ends[0] > 1]
    if x[-1] > 1 + 1e-6 or len(x) < 2 or not pieces:
        raise ValueError("a subgrid needs two nodes or more in x and in Q, with x at most 1")
    return [Subgrid(x, q[piece], values[:, piece], codes) for piece in pieces]


def _numbers(lines: list[str]) -> Array:
    try:
        return np.loadtxt(lines, ndmin=2)
    except ValueError:
        rows = [_GLUED.sub(" ", line.partition("#")[0]).split() for line in lines]
    for word in (word for row in rows for word in row):
        try:
            float(word)
        except ValueError:
            raise ValueError(f"'{word[:40]}' is not a number") from None
    for row in (row for row in rows if len(row) != len(rows[0])):
        raise ValueError(f"its rows have {len(rows[0])} values, but one has {len(row)}")
    return np.array(rows, float)
