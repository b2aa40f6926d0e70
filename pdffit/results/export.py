"""Evolving replicas to every scale, for an LHAPDF set."""

import math
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.formats.lhapdf import Subgrid
from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.beams import evolution

Q_MAX = 1e5
LOWEST_TIMELIKE = 1.0
"""Fragmentation functions start above the thresholds, and are also evolved down to here."""


def q_nodes(low: float, high: float) -> Array:
    """Even in ln ln Q/Λ, as evolution is, and close enough for LHAPDF's cubic interpolation."""
    first, last = np.log(np.log(np.array([low, high]) / 0.25))
    step = 0.05 if high == Q_MAX else 0.03
    inner = np.linspace(first, last, max(math.ceil((last - first) / step), 3) + 1)[1:-1]
    return np.array([low, *0.25 * np.exp(np.exp(inner)), high])


class Exporter:
    """
    Args:
        reused: Whether to keep the evolution operators, for another set.
    """

    def __init__(self, kind: str, theory: TheoryConfig, reused: bool = False) -> None:
        self.theory, self.grid = theory, KINDS[kind].fine_grid
        self._evolution = evolution(kind, theory, theory.q0, self.grid)
        self._operator = cache(self._evolution.operator) if reused else self._evolution.operator
        lowest = LOWEST_TIMELIKE if KINDS[kind].is_timelike else theory.q0
        edges = [lowest, *(m for m in (theory.mc, theory.mb) if m > lowest), Q_MAX]
        self._scales = [
            (q_nodes(low, high), int(self._evolution.coupling.active(low * high)))
            for low, high in pairwise(edges)
        ]

    def subgrids(self, xf: Array) -> list[Subgrid]:
        """From x f at the starting scale, shape (replica, parton, node of the fine grid)."""
        subgrids, active = [], xf[:, : 2 * self._evolution.nf0 + 1]
        for q, nf in self._scales:
            values = np.empty((len(xf), self.grid.size, len(q), len(PARTONS)), np.float32)
            for k, scale in enumerate(q.tolist()):
                evolved = np.tensordot(active, self._operator(scale**2, nf), ([1, 2], [2, 3]))
                values[:, :, k] = evolved.swapaxes(1, 2)
            subgrids.append(Subgrid(self.grid.x, q, values))
        return subgrids

    @property
    def info(self) -> dict[str, Any]:
        """What a set says of its theory."""
        theory, coupling = self.theory, self._evolution.coupling
        alphas = [4 * np.pi * coupling(q**2, nf) for q, nf in self._scales]
        return {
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
            "AlphaS_Qs": np.concatenate([q for q, _ in self._scales]).tolist(),
            "AlphaS_Vals": np.concatenate(alphas).tolist(),
        }
