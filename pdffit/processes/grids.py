"""Spin asymmetries in proton collisions at NLO, from the grids of `python -m pdffit.nlo`."""

import logging
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.files import atomic, read_arrays
from pdffit.paths import DATA
from pdffit.processes.base import Process, Ratio
from pdffit.processes.born import BornAsymmetry
from pdffit.qcd.grid import GRID, Array

log = logging.getLogger(__name__)

NF = 5
"""The massless flavours of the grids, and so of their coupling and distributions."""


@dataclass(frozen=True, eq=False)
class Grids:
    """Cross sections in pb, per unit of η or of the scale's logarithm, at μR = μF = that scale.

    Attributes:
        labels: The kinematics of each point.
        weights: Shape (polarised or not, order, point, channel, node, node), as a Term has them.
        channels: Shape (point, channel, parton, parton).
        errors: The Monte Carlo error of each asymmetry, with the default reference sets at NLO.
    """

    labels: Array
    weights: Array
    channels: Array
    errors: Array

    def ratio(self, born: BornAsymmetry, points: pd.DataFrame) -> Ratio:
        known = {label: row for row, label in enumerate(self.labels)}
        own = [known[label] for label in labels(born, points)]
        weights, channels = self.weights[:, :, own], self.channels[own]
        return Ratio.of([born.cross_sections(points, np.arange(len(own)), NF, weights, channels)])

    def write(self, path: Path) -> None:
        """Each matrix keeps three digits, in units of its largest entry."""
        units = abs(self.weights).max(axis=(-2, -1), keepdims=True).astype(np.float32)
        weights = (self.weights / np.where(units, units, 1)).astype(np.float16)
        arrays = vars(self) | {"weights": weights, "units": units, "x": GRID.x}
        with atomic(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def read(cls, path: Path) -> "Grids":
        found = read_arrays(path)
        if set(found) != {*cls.__annotations__, "units", "x"} or not _is_our_grid(found["x"]):
            raise InputError(f"{path} is not a file that this version of pdffit.nlo has written.")
        weights = found["weights"] * found["units"]
        return cls(found["labels"], weights, found["channels"], found["errors"])


def _is_our_grid(x: Array) -> bool:
    return x.shape == GRID.x.shape and np.allclose(x, GRID.x, atol=0)


def labels(born: BornAsymmetry, points: pd.DataFrame) -> list[str]:
    """Each point's kinematics, to six digits."""
    return [
        ", ".join(
            f"{name}={value}" if isinstance(value, str) else f"{name}={value + 0:.6g}"
            for name, value in point.items()
            if not pd.isna(value)
        )
        for point in points.reindex(columns=list(born.columns)).to_dict("records")
    ]


class Gridded(Process):
    """A process for the points that a file has grids for. An LO fit keeps the Born level."""

    has_scales = True

    def __init__(self, born: BornAsymmetry, path: Path) -> None:
        self.born, self.path, self.columns = born, path, born.columns

    @cached_property
    def _known(self) -> set[str]:
        with np.load(self.path) as stored:
            return set(stored["labels"])

    def lacking(self, points: pd.DataFrame) -> list[str]:
        """The labels of the points that have no grid."""
        return [label for label in labels(self.born, points) if label not in self._known]

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        if not theory.loops:
            return self.born.terms(points, theory)
        return Grids.read(self.path).ratio(self.born, points)

    def order(self, theory: TheoryConfig) -> str:
        return "nlo" if theory.loops else "lo"

    def accuracy(self, theory: TheoryConfig) -> str:
        if not theory.loops:
            return self.born.accuracy(theory)
        line = f"NLO matrix elements with {theory.order.upper()} evolution"
        lacks_k_factor = theory.order == "nnlo" and self.born.paper_has_k_factor
        return f"{line}; NNPDFpol2.0 adds an NNLO K-factor" if lacks_k_factor else line

    def content(self) -> list[str | bytes]:
        return [*self.born.content(), self.path.read_bytes()]


def at_best_order(process: Process, points: pd.DataFrame) -> Process:
    """The process with our own grids, if there is one for each of the points."""
    if not isinstance(process, BornAsymmetry):
        return process
    gridded = _shipped(process)
    return gridded if gridded.path.exists() and not gridded.lacking(points) else process


def with_grids(process: Process | None, points: pd.DataFrame, path: Path) -> Gridded:
    """The process with a user's grids."""
    if not isinstance(process, BornAsymmetry):
        raise InputError(f"{path}: only W, jet and dijet asymmetries take grids.")
    Grids.read(path)
    gridded = Gridded(process, path)
    for label in gridded.lacking(points)[:1]:
        raise InputError(f"{path} has no grid for {label}. Run pdffit.nlo on these points.")
    return gridded


def as_gridded(process: Process | None, points: pd.DataFrame, path: Path) -> pd.DataFrame:
    """A named set's points, without their cut on |Δη| if a user's grids were made without it."""
    if isinstance(process, BornAsymmetry) and "delta_eta_max" in points:
        uncut, known = points.drop(columns="delta_eta_max"), set(Grids.read(path).labels)
        if not known >= set(labels(process, points)) and known >= set(labels(process, uncut)):
            log.warning(
                "%s was made without the set's cut on |Δη|. Make it again to have it.", path
            )
            return uncut
    return points


@cache
def _shipped(born: BornAsymmetry) -> Gridded:
    return Gridded(born, DATA / f"nlo_{type(born).__name__.lower()}.npz")
