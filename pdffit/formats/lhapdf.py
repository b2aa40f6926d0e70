"""The LHAPDF 6 format, lhagrid1 (arXiv:1412.7420)."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import yaml

from pdffit.errors import InputError
from pdffit.formats.files import atomic, read_yaml
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Array, lagrange
from pdffit.qcd.uncertainty import ErrorModel

log = logging.getLogger(__name__)

DEGREE = 4
_EACH_PARTON = np.eye(len(PIDS))
_FLOORS = {"0": -np.inf, "1": 0.0, "2": 1e-10}
"""The least x f, by the value of ForcePositive."""
_HEADER_LINE = re.compile(r"^(\w+):[ \t]*(.*?)\s*$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Subgrid:
    """x f between two quark thresholds, shape (member, x, Q, flavour), with Q in GeV."""

    x: Array
    q: Array
    xf: Array
    pids: tuple[int, ...] = tuple(PIDS.tolist())


@dataclass(frozen=True, eq=False)
class PdfSet:
    """All members of a set, with the header of each. Member 0 is the central one."""

    name: str
    info: dict[str, Any]
    subgrids: list[Subgrid]
    errors: ErrorModel
    headers: list[dict[str, Any]]

    @property
    def particle(self) -> int:
        """The PDG code, or 0 if the set gives something else."""
        code = str(self.info.get("Particle", 2212))
        return int(code) if re.fullmatch(r"-?\d+", code) else 0

    @property
    def is_timelike(self) -> bool:
        """Whether it holds fragmentation functions.

        Few sets say so, and some even name the proton. But a bottom quark fragments about as
        readily as an up quark, while at x = 0.2 a proton has hundreds of times less of it.
        """
        stated = str(self.info.get("SetType", "")).lower()
        if stated in ("spacelike", "timelike", "fragfn") or abs(self.particle) < 1000:
            return stated != "spacelike"
        xf = self.xf(np.array([0.2]), float(np.clip(10, *self.q_range)))[0, :, 0]
        return bool(xf[PIDS == 5] > 0.05 * abs(xf[PIDS == 2]))

    @property
    def replica_count(self) -> int:
        return len(self.errors.others(self.subgrids[0].xf))

    @property
    def x_min(self) -> float:
        return float(self.subgrids[0].x[0])

    @property
    def q_range(self) -> tuple[float, float]:
        return float(self.subgrids[0].q[0]), float(self.subgrids[-1].q[-1])

    def xf(self, x: Array, q: float, flavours: Array = _EACH_PARTON) -> Array:
        """Shape (member, parton, x), or (member, x) for one combination of partons.

        At a threshold, the values are those above it. Below the first x node
        the values stay at that node's. From the last one they fall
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
        shares = lagrange(np.log(grid.q), np.log(q), DEGREE)
        near = slice(np.flatnonzero(shares)[0], np.flatnonzero(shares)[-1] + 1)
        at_q = (shares[near] @ grid.xf[:, :, near]).transpose(0, 2, 1)
        combined = flavours @ np.equal.outer(PIDS, grid.pids)
        if np.isinf(self._floors).all():
            return combined @ at_q @ weights.T
        return combined @ np.maximum(at_q @ weights.T, self._floors[:, None, None])

    @cached_property
    def _floors(self) -> Array:
        """LHAPDF cuts each parton off after interpolating. A member can overrule its set."""
        default = self.info.get("ForcePositive", 0)
        modes = [str(h.get("ForcePositive", default)).split("#")[0].strip() for h in self.headers]
        for mode in sorted(set(modes) - set(_FLOORS)):
            raise InputError(f"The set {self.name} has ForcePositive: {mode}, not 0, 1 or 2.")
        return np.array([_FLOORS[mode] for mode in modes])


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
        if count > 10_000:
            raise ValueError("members are numbered with four digits")
    except KeyError as error:
        raise InputError(f"{path} lacks the key {error}.") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path} has a bad NumMembers, ErrorType or ErrorConfLevel: {error}."
        ) from None

    subgrids: list[Subgrid] = []
    headers = []
    for number in range(count):
        path = folder / f"{name}_{number:04d}.dat"
        header, member = _read_member(path)
        subgrids = subgrids or [replace(g, xf=np.empty((count, *g.xf.shape))) for g in member]
        if _nodes(member) != _nodes(subgrids):
            raise InputError(f"{path} has other x or Q nodes, or flavours, than member 0.")
        for grid, read in zip(subgrids, member, strict=True):
            grid.xf[number] = read.xf
        headers.append(header)
    if (extra := folder / f"{name}_{count:04d}.dat").exists():
        log.warning("%s and any later members are left out: NumMembers is %d.", extra, count)
    return PdfSet(name, info, subgrids, errors, headers)


def _nodes(member: list[Subgrid]) -> list[list[float]]:
    return [list(nodes) for grid in member for nodes in (grid.x, grid.q, grid.pids)]


def _read_member(path: Path) -> tuple[dict[str, Any], list[Subgrid]]:
    try:
        text = path.read_text(encoding="latin-1")  # only the header's free text may not be ASCII
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        header, *blocks = re.split(r"\n[ \t]*---[ \t]*(?=\n)", f"\n{text}\n")
        if len(blocks) < 2 or _lines(blocks.pop()):
            raise ValueError("it does not end with '---', so it may be cut short")
        subgrids = [_read_subgrid(_lines(block)) for block in blocks]
        if not all(math.isclose(a.q[-1], b.q[0], rel_tol=1e-3) for a, b in pairwise(subgrids)):
            raise ValueError("a subgrid does not start at the Q where the one before ends")
    except ValueError as error:
        raise InputError(f"{path} is damaged: {str(error).split(';')[0].rstrip('.')}.") from None
    return {key: _Verbatim(value) for key, value in _HEADER_LINE.findall(header)}, subgrids


class _Verbatim(str):
    """A header's value, which is YAML already."""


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
    if not all(np.isfinite(numbers).all() for numbers in (x, q, pids, values)):
        raise ValueError("it holds values that are not finite")
    if not all(np.all(np.diff(nodes, prepend=0) > 0) for nodes in (x, q)):
        raise ValueError("its x or Q nodes do not increase")
    if x[-1] > 1 + 1e-6 or min(len(x), len(q)) < 2:
        raise ValueError("a subgrid needs two nodes or more in x and in Q, with x at most 1")
    codes = tuple(int(pid) or 21 for pid in pids)
    if len(set(codes)) < len(codes):
        raise ValueError("it lists a flavour twice")
    return Subgrid(x, q, values.reshape(len(x), len(q), -1), codes)


def write_set(
    folder: Path,
    info: dict[str, Any],
    subgrids: Sequence[Subgrid],
    headers: Sequence[dict[str, Any]],
    central: Sequence[Array] | None = None,
) -> None:
    """Write members 1 to N, each with its header. Member 0 is their mean, unless it is given."""
    order = np.argsort(subgrids[0].pids)
    layout = {
        "Format": "lhagrid1",
        "DataVersion": 1,
        "NumMembers": len(headers) + 1,
        "ErrorType": info.get("ErrorType", "replicas"),
        "Flavors": sorted(subgrids[0].pids),
        "XMin": float(subgrids[0].x[0]),
        "XMax": float(subgrids[0].x[-1]),
        "QMin": float(subgrids[0].q[0]),
        "QMax": float(subgrids[-1].q[-1]),
    }
    axes = [
        "".join(_text(np.array([axis])) for axis in (grid.x, grid.q, sorted(grid.pids)))
        for grid in subgrids
    ]

    def write(number: int, header: dict[str, Any], values: Sequence[Array]) -> None:
        kind = "central" if not number else "replica" if central is None else "error"
        largest = np.max([abs(xf).max() for xf in values])
        if not np.isfinite(largest):
            raise InputError(f"Cannot write {folder.name}: it has values that are not finite.")
        precision = np.float32 if largest < 1e38 else np.float64
        rows = (xf.reshape(-1, len(order))[:, order].astype(precision) for xf in values)
        body = "".join(f"{nodes}{_text(xf)}---\n" for nodes, xf in zip(axes, rows, strict=True))
        text = f"{_yaml(header | {'PdfType': kind, 'Format': 'lhagrid1'})}---\n{body}"
        (draft / f"{folder.name}_{number:04d}.dat").write_text(text, encoding="latin-1")

    with atomic(folder) as draft:
        draft.mkdir()
        (draft / f"{folder.name}.info").write_text(_yaml(info | layout))
        write(0, {}, central or [grid.xf.mean(0, float) for grid in subgrids])
        for k, header in enumerate(headers):
            write(k + 1, header, [grid.xf[k] for grid in subgrids])


def _text(table: Array) -> str:
    """A line for each row. orjson writes numbers ten times as fast as Python or NumPy do."""
    nested = orjson.dumps(np.ascontiguousarray(table), option=orjson.OPT_SERIALIZE_NUMPY)
    return nested[2:-2].replace(b"],[", b"\n").replace(b",", b" ").decode() + "\n"


def _yaml(entries: dict[str, Any]) -> str:
    """One line per key, as LHAPDF's own parser needs."""

    def line(key: str, value: Any) -> str:
        if isinstance(value, _Verbatim):
            return f"{key}: {value}\n"
        plain = " ".join(value.split()) if isinstance(value, str) else value
        return yaml.safe_dump(
            {key: plain}, default_flow_style=None if isinstance(value, list) else False, width=10**6
        )

    return "".join(map(line, entries, entries.values()))
