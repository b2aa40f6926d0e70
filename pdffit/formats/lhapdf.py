"""The LHAPDF 6 format, lhagrid1 (arXiv:1412.7420)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from pdffit.errors import InputError
from pdffit.formats.files import atomic, read_yaml
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Array, lagrange
from pdffit.qcd.uncertainty import ErrorModel

DEGREE = 4
_FILE_ORDER = np.argsort(PIDS)


@dataclass(frozen=True, eq=False)
class Subgrid:
    """x f between two quark thresholds, shape (member, x, Q, parton), with Q in GeV."""

    x: Array
    q: Array
    xf: Array


@dataclass(frozen=True, eq=False)
class PdfSet:
    """All members of a set. Member 0 is the central one."""

    name: str
    info: dict[str, Any]
    subgrids: list[Subgrid]
    errors: ErrorModel

    @property
    def x_min(self) -> float:
        return float(self.subgrids[0].x[0])

    @property
    def q_range(self) -> tuple[float, float]:
        return float(self.subgrids[0].q[0]), float(self.subgrids[-1].q[-1])

    def xf(self, x: Array, q: float) -> Array:
        """Shape (member, parton, x). At a threshold, the values are those above it.

        Below the first x node the values stay at that node's. From the last one they fall
        linearly, to zero at x = 1.
        """
        low, high = self.q_range
        if not low <= q <= high:
            raise InputError(f"q={q} is outside the set {self.name}: {low:g} to {high:g} GeV.")
        grid = [grid for grid in self.subgrids if grid.q[0] <= q][-1]
        inside = np.clip(x, grid.x[0], grid.x[-1])
        weights = lagrange(np.log(grid.x), np.log(inside), DEGREE)
        if grid.x[-1] < 1:
            weights = weights * np.interp(x, [grid.x[-1], 1], [1, 0])[:, None]
        at_q = lagrange(np.log(grid.q), np.log(q), DEGREE) @ grid.xf
        return at_q.transpose(0, 2, 1) @ weights.T


def read_set(folder: Path) -> PdfSet:
    name = folder.resolve().name
    path = folder / f"{name}.info"
    info = read_yaml(path)
    try:
        count = int(info["NumMembers"])
        errors = ErrorModel(
            str(info.get("ErrorType", "replicas")).lower(),
            float(info.get("ErrorConfLevel", ErrorModel.ONE_SIGMA)),
        )
        errors.check(count)
    except KeyError as error:
        raise InputError(f"{path} lacks the key {error}.") from None
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{path} has a bad NumMembers, ErrorType or ErrorConfLevel: {error}."
        ) from None

    members: list[list[Subgrid]] = []
    for number in range(count):
        path = folder / f"{name}_{number:04d}.dat"
        members.append(_read_member(path))
        if _nodes(members[-1]) != _nodes(members[0]):
            raise InputError(f"{path} has other x or Q nodes than member 0.")
    subgrids = [
        Subgrid(grids[0].x, grids[0].q, np.concatenate([grid.xf for grid in grids]))
        for grids in zip(*members, strict=True)
    ]
    return PdfSet(name, info, subgrids, errors)


def _nodes(member: list[Subgrid]) -> list[list[float]]:
    return [nodes.tolist() for grid in member for nodes in (grid.x, grid.q)]


def _read_member(path: Path) -> list[Subgrid]:
    try:
        text = path.read_text(encoding="latin-1")  # only the header's free text may not be ASCII
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        _header, *blocks = re.split(r"\n[ \t]*---[ \t]*(?=\n)", f"\n{text}\n")
        if len(blocks) < 2 or _lines(blocks.pop()):
            raise ValueError("it does not end with '---', so it may be cut short")
        return [_read_subgrid(_lines(block)) for block in blocks]
    except ValueError as error:
        raise InputError(f"{path} is damaged: {str(error).split(';')[0].rstrip('.')}.") from None


def _lines(block: str) -> list[str]:
    return [line for line in map(str.strip, block.splitlines()) if line and line[0] != "#"]


def _read_subgrid(lines: list[str]) -> Subgrid:
    if len(lines) < 4:
        raise ValueError("a subgrid has no values")
    x, q, pids = (np.array(line.split(), float) for line in lines[:3])
    values = np.loadtxt(lines[3:], ndmin=2)
    if values.shape != (len(x) * len(q), len(pids)):
        raise ValueError(
            f"{len(x)} x nodes, {len(q)} Q nodes and {len(pids)} flavours come with "
            f"{values.shape[0]} rows of {values.shape[1]} values"
        )
    if not all(np.isfinite(numbers).all() for numbers in (x, q, values)):
        raise ValueError("it holds values that are not finite")
    if not all(np.all(np.diff(nodes, prepend=0) > 0) for nodes in (x, q)):
        raise ValueError("its x or Q nodes do not increase")
    columns = np.where(pids == 0, 21, pids)[:, None] == PIDS
    if columns.sum(axis=0).max() > 1:
        raise ValueError("it lists a flavour twice")
    return Subgrid(x, q, (values @ columns).reshape(1, len(x), len(q), len(PIDS)))


def write_set(
    folder: Path,
    info: dict[str, Any],
    subgrids: Sequence[Subgrid],
    headers: Sequence[dict[str, Any]],
) -> None:
    """Write replicas as members 1 to N, each with its header, and their mean as member 0."""
    layout = {
        "Format": "lhagrid1",
        "DataVersion": 1,
        "NumMembers": len(headers) + 1,
        "ErrorType": "replicas",
        "Flavors": PIDS[_FILE_ORDER].tolist(),
        "XMin": float(subgrids[0].x[0]),
        "XMax": float(subgrids[0].x[-1]),
        "QMin": float(subgrids[0].q[0]),
        "QMax": float(subgrids[-1].q[-1]),
    }
    templates = [_template(grid) for grid in subgrids]

    def member(header: dict[str, Any], values: list[Array]) -> str:
        numbers = (tuple(xf[..., _FILE_ORDER].ravel().tolist()) for xf in values)
        body = "".join(map(str.__mod__, templates, numbers))
        return f"{_yaml(header | {'Format': 'lhagrid1'})}---\n{body}"

    with atomic(folder) as draft:
        draft.mkdir()
        (draft / f"{folder.name}.info").write_text(_yaml(info | layout))
        mean = member({"PdfType": "central"}, [grid.xf.mean(0, float) for grid in subgrids])
        (draft / f"{folder.name}_0000.dat").write_text(mean)
        for k, header in enumerate(headers):
            text = member({"PdfType": "replica"} | header, [grid.xf[k] for grid in subgrids])
            (draft / f"{folder.name}_{k + 1:04d}.dat").write_text(text)


def _template(grid: Subgrid) -> str:
    """A subgrid's text with a placeholder per value, so that one call formats them all."""
    axes = (" ".join(map(repr, axis.tolist())) for axis in (grid.x, grid.q, PIDS[_FILE_ORDER]))
    row = " ".join(["%.6e"] * len(PIDS))
    return "\n".join([*axes, *[row] * (len(grid.x) * len(grid.q)), "---\n"])


def _yaml(entries: dict[str, Any]) -> str:
    """One line per key, as LHAPDF's own parser needs."""
    return "".join(
        yaml.safe_dump(
            {key: value}, default_flow_style=None if isinstance(value, list) else False, width=10**6
        )
        for key, value in entries.items()
    )
