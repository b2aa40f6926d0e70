"""The LHAPDF 6 format, lhagrid1 (arXiv:1412.7420)."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import yaml

from pdffit.errors import InputError
from pdffit.formats.files import atomic
from pdffit.formats.members import Subgrid as Subgrid
from pdffit.formats.members import read_info, read_member
from pdffit.formats.sets import set_name
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Array, lagrange
from pdffit.qcd.uncertainty import ErrorModel

log = logging.getLogger(__name__)

DEGREE = 4
ROUNDING = 1e-4
"""Nodes this close, relatively, are the same node written with other digits."""
_EACH_PARTON = np.eye(len(PIDS))
_FLOORS = {"0": -np.inf, "1": 0.0, "2": 1e-10}
"""The least x f, by the value of ForcePositive."""


@dataclass(frozen=True, eq=False)
class PdfSet:
    """All members of a set, with the header of each."""

    name: str
    info: dict[str, Any]
    subgrids: list[Subgrid]
    errors: ErrorModel
    headers: list[dict[str, Any]]

    def metadata(self, member: int = 0) -> dict[str, Any]:
        """The set's .info, which the member's own header overrules, as in LHAPDF."""
        return self.info | self.headers[member]

    @property
    def starts_with_a_replica(self) -> bool:
        """Whether member 0 is one more replica, and not their mean."""
        is_central = str(self.metadata().get("PdfType")).lower() == "central"
        return self.errors.is_replicas and self.replica_count > 0 and not is_central

    @property
    def replica_count(self) -> int:
        return len(self.errors.others(self.subgrids[0].xf))

    @property
    def pids(self) -> tuple[int, ...]:
        return self.subgrids[0].pids

    @property
    def x_min(self) -> float:
        return float(self.subgrids[0].x[0])

    @property
    def x_max(self) -> float:
        return float(self.subgrids[0].x[-1])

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
        if not low * (1 - 1e-6) <= q <= high * (1 + 1e-6):
            raise InputError(f"q={q} is outside the set {self.name}: {low:g} to {high:g} GeV.")
        grid, at_q = _at_scale(self.subgrids, q)
        weights = _in_x(grid, x)
        at_q = at_q.transpose(0, 2, 1)
        combined = flavours @ np.equal.outer(PIDS, grid.pids)
        if np.isinf(self._floors).all():
            return combined @ at_q @ weights.T
        return combined @ np.maximum(at_q @ weights.T, self._floors[:, None, None])

    def central(self, x: Array, q: float) -> Array:
        """Shape (parton, x): member 0, or the replicas' mean where member 0 is not that."""
        xf = self.xf(x, q)
        return self.errors.central(xf) if self.starts_with_a_replica else xf[0]

    @cached_property
    def _floors(self) -> Array:
        """LHAPDF cuts each parton off after interpolating."""
        modes = [str(self.metadata(k).get("ForcePositive", 0)) for k in range(len(self.headers))]
        for mode in sorted(set(modes) - set(_FLOORS)):
            raise InputError(f"The set {self.name} has ForcePositive: {mode}, not 0, 1 or 2.")
        return np.array([_FLOORS[mode] for mode in modes])


def _at_scale(subgrids: Sequence[Subgrid], q: float) -> tuple[Subgrid, Array]:
    """The subgrid of a scale, and its values there, shape (..., x, flavour).

    As in LHAPDF, a gap between two subgrids is interpolated from the end of the lower one.
    """
    k = max(sum(grid.q[0] <= q for grid in subgrids) - 1, 0)
    grid = subgrids[k]
    if k + 1 < len(subgrids) and q > grid.q[-1] * (1 + ROUNDING):
        above = subgrids[k + 1]
        nodes = np.append(grid.q[-1], above.q[:3])
        xf = np.concatenate([grid.xf[..., -1:, :], _on_nodes_of(grid, above)[..., :3, :]], axis=-2)
        return grid, lagrange(np.log(nodes), np.log(q), 3) @ xf
    shares = lagrange(np.log(grid.q), np.log(q), DEGREE)
    near = slice(np.flatnonzero(shares)[0], np.flatnonzero(shares)[-1] + 1)
    return grid, shares[near] @ grid.xf[..., near, :]


def _in_x(grid: Subgrid, x: Array) -> Array:
    """Weights of shape (x, node)."""
    weights = lagrange(np.log(grid.x), np.log(np.clip(x, grid.x[0], grid.x[-1])), DEGREE)
    return weights if grid.x[-1] >= 1 else weights * np.interp(x, [grid.x[-1], 1], [1, 0])[:, None]


def _on_nodes_of(model: Subgrid, grid: Subgrid) -> Array:
    """The values of a subgrid, with the x nodes and the flavours of another."""
    xf = grid.xf if model.pids == grid.pids else grid.xf @ np.equal.outer(grid.pids, model.pids)
    if _same(model.x, grid.x):
        return xf
    return np.einsum("ij,...jqf->...iqf", _in_x(grid, model.x), xf, optimize=True)


def _same(nodes: Array, others: Array) -> bool:
    return len(nodes) == len(others) and np.allclose(nodes, others, ROUNDING, 0)


def read_set(folder: Path, only_first: bool = False) -> PdfSet:
    """With `only_first`, member 0 stands for the set."""
    name = set_name(folder)
    info = read_info(path := folder / f"{name}.info")
    files = (folder / f"{name}_{number:04d}.dat" for number in count())
    present = len(list(takewhile(Path.exists, files)))
    stated = _member_count(info.get("NumMembers", max(present, 1)), path)
    if present > stated:
        extra = folder / f"{name}_{stated:04d}.dat"
        log.warning("%s and any later members are left out: NumMembers is %d.", extra, stated)

    subgrids: list[Subgrid] = []
    headers, size = [], 1 if only_first else stated
    for number in range(size):
        header, member = read_member(file := folder / f"{name}_{number:04d}.dat")
        subgrids = subgrids or [replace(g, xf=np.empty((size, *g.xf.shape))) for g in member]
        for grid, xf in zip(subgrids, _like(subgrids, member, file), strict=True):
            grid.xf[number] = xf
        headers.append(header)
    return PdfSet(name, info, subgrids, _error_model(info, headers, path), headers)


def _member_count(stated: Any, path: Path) -> int:
    if not (str(stated).isdecimal() and 1 <= int(stated) <= 10_000):
        raise InputError(f"{path} has NumMembers: {stated}, but it must be from 1 to 10000.")
    return int(stated)


def _error_model(info: dict[str, Any], headers: list[dict[str, Any]], path: Path) -> ErrorModel:
    """Without an ErrorType, the members are replicas unless their headers say otherwise."""
    are_replicas = all(h.get("PdfType", "replica") == "replica" for h in headers[1:])
    kind = str(info.get("ErrorType", "replicas" if are_replicas else "unknown")).lower()
    errors, level = ErrorModel(kind.replace(" ", "")), info.get("ErrorConfLevel")
    if len(headers) > 1 and not (errors.is_replicas or errors.is_hessian):
        log.warning(
            "%s gives no uncertainty: its ErrorType is '%s', not replicas, hessian or symmhessian.",
            *(path, kind),
        )
    if level is None or not (errors.is_hessian and len(headers) > 1):
        return errors
    try:
        if 0 < float(level) < 100:
            return replace(errors, confidence=float(level))
    except (TypeError, ValueError):
        pass
    raise InputError(f"{path} has ErrorConfLevel: {level}, but it must be a level in percent.")


def _like(first: list[Subgrid], member: list[Subgrid], path: Path) -> list[Array]:
    """The values of a member on the subgrids of member 0. In LHAPDF each may have its own."""
    if extra := set(PIDS.tolist()) & set(member[0].pids) - set(first[0].pids):
        raise InputError(f"{path} has the flavour {min(extra)}, which member 0 lacks.")
    if len(first) == len(member) and all(
        _same(a.q, b.q) and _same(a.x, b.x) for a, b in zip(first, member, strict=True)
    ):
        return list(map(_on_nodes_of, first, member))
    ends = [(g[0].x[0], g[0].q[0], 1 / g[-1].q[-1]) for g in (first, member)]
    if any(own > needed * 1.01 for needed, own in zip(*ends, strict=True)):
        raise InputError(f"{path} covers less of x or Q than member 0.")

    def column(grid: Subgrid, q: float) -> Array:
        # The last node of a subgrid holds the values below the threshold.
        own, xf = _at_scale(member, q * (1 - 1e-9 * math.isclose(q, grid.q[-1])))
        return _on_nodes_of(grid, replace(own, xf=xf[:, None]))

    return [np.concatenate([column(grid, q) for q in grid.q], axis=1) for grid in first]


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
        plain = " ".join(value.split()) if isinstance(value, str) else value
        return yaml.safe_dump(
            {key: plain}, default_flow_style=None if isinstance(value, list) else False, width=10**6
        )

    return "".join(map(line, entries, entries.values()))
