"""Evolving replicas to every scale, and writing them as an LHAPDF set."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.config import Config
from pdffit.formats.lhapdf import Subgrid, write_set
from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import FINE_GRID, Array
from pdffit.theory.beams import evolution

Q_MAX = 1e5


def q_nodes(low: float, high: float) -> Array:
    """Even in ln ln Q/Λ, as evolution is, and close enough for LHAPDF's cubic interpolation."""
    first, last = np.log(np.log(np.array([low, high]) / 0.25))
    step = 0.05 if high == Q_MAX else 0.03
    inner = np.linspace(first, last, max(math.ceil((last - first) / step), 3) + 1)[1:-1]
    return np.array([low, *0.25 * np.exp(np.exp(inner)), high])


def export_set(
    folder: Path,
    xf: Array,
    kind: str,
    config: Config,
    info: dict[str, Any],
    headers: Sequence[dict[str, Any]],
) -> None:
    """Write x f, given at the starting scale with shape (replica, parton, FINE_GRID node)."""
    theory = config.theory
    evolve = evolution(kind, theory, theory.q0, FINE_GRID)
    edges = [theory.q0, *(m for m in (theory.mc, theory.mb) if m > theory.q0), Q_MAX]
    subgrids, alphas = [], []
    for low, high in pairwise(edges):
        q, nf = q_nodes(low, high), int(evolve.coupling.active(low * high))
        values = np.empty((len(xf), FINE_GRID.size, len(q), len(PARTONS)), np.float32)
        for k, scale in enumerate(q):
            values[:, :, k] = evolve(xf, scale**2, nf).swapaxes(1, 2)
        subgrids.append(Subgrid(FINE_GRID.x, q, values))
        alphas += (4 * np.pi * evolve.coupling(q**2, nf)).tolist()
    physics = {
        "OrderQCD": theory.loops,
        "FlavorScheme": "variable",
        "NumFlavors": 5,
        "MZ": MZ,
        "MUp": 0.0,
        "MDown": 0.0,
        "MStrange": 0.0,
        "MCharm": theory.mc,
        "MBottom": theory.mb,
        "MTop": 172.5,
        "AlphaS_MZ": theory.alphas,
        "AlphaS_OrderQCD": theory.loops,
        "AlphaS_Type": "ipol",
        "AlphaS_Qs": np.concatenate([grid.q for grid in subgrids]).tolist(),
        "AlphaS_Vals": alphas,
    }
    write_set(folder, info | physics, subgrids, headers)
