"""One batch of quasi-random events, which fills the grids of all points of a process."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import qmc

from pdffit.nlo import scattering
from pdffit.nlo.lattice import Lattice
from pdffit.nlo.observables import FinalState, Observable, dijets, single_jets, w_lepton
from pdffit.nlo.phase_space import DIMENSIONS, Points
from pdffit.nlo.subtraction import DEFAULT_CUTS, Cuts, Subtraction
from pdffit.processes.born import BornAsymmetry
from pdffit.processes.grids import Grids, labels
from pdffit.processes.jets import Dijet, Jet
from pdffit.processes.w import W
from pdffit.qcd.constants import PICOBARNS
from pdffit.qcd.flavours import GLUON, PIDS
from pdffit.qcd.grid import GRID, Array

CHUNK = 2**12
"""Events at a time: enough to hide Python's overhead, and few enough to stay in the cache."""


@dataclass(frozen=True)
class Generator:
    born: BornAsymmetry
    scattering: scattering.Scattering
    observable: Observable

    def batch(
        self,
        points: pd.DataFrame,
        size: int,
        seed: int,
        cuts: Cuts = DEFAULT_CUTS,
        factor: float = 1.0,
    ) -> Grids:
        """From `size` events, a power of 2, at μR = μF = factor × the scale. Without errors."""
        points = points.reindex(columns=list(self.born.columns)).reset_index(drop=True)
        scales, count = self.born.scale(points), len(self.scattering.channels)
        lowest, families = self.born.least_momentum(points) / scales, []
        for rows in self._families(points):
            point, rows = next(points.iloc[rows].itertuples()), rows[np.argsort(scales[rows])]
            lattice = Lattice(scales[rows], point.sqrt_s, lowest[rows[0]], count, factor)
            families.append((point, rows, lattice))

        cube = qmc.Sobol(DIMENSIONS + 1, seed=seed).random(size)
        for u in np.array_split(cube.T.copy(), max(size // CHUNK, 1), axis=1):
            terms = Subtraction(self.scattering, Points.from_cube(u[:DIMENSIONS]), cuts)
            finals = [(events, FinalState(events.momenta, u[-1])) for events in terms.events()]
            for point, _, lattice in families:
                lattice.fill(
                    (events, hits)
                    for events, final in finals
                    for hits in self.observable(final, point)
                )

        weights = np.zeros((2, 2, len(points), count, GRID.size, GRID.size), np.float32)
        for _, rows, lattice in families:
            unit = PICOBARNS / size / lattice.scales[:, None, None, None] ** 2
            weights[:, :, rows] = unit * np.moveaxis(lattice.on_grid(), 0, 2)
        if self.scattering is scattering.W:
            channels = np.array([_w_channels(self.born.channels(p)) for p in points.itertuples()])
        else:
            weights, channels = _folded(weights), np.array([_jet_channels()] * len(points))
        unknown = np.full(len(points), np.nan)
        return Grids(np.array(labels(self.born, points)), weights, channels, unknown)

    def _families(self, points: pd.DataFrame) -> list[Array]:
        """The rows of points that differ only in their pT or mass."""
        shared = [column for column in points if column not in ("pT", "m_jj")]
        return list(points.groupby(labels(self.born, points[shared])).indices.values())


GENERATORS = {
    "w": Generator(W(), scattering.W, w_lepton),
    "jet": Generator(Jet(), scattering.JETS, single_jets),
    "dijet": Generator(Dijet(), scattering.JETS, dijets),
}


def _w_channels(born: Array) -> Array:
    """The channels of scattering.W. A gluon can become any partner of the other beam's quark."""
    first, second = born.sum(axis=2), born.sum(axis=1)[::-1]
    return np.array(
        [*born, *(np.outer(q, GLUON) for q in first), *(np.outer(GLUON, q) for q in second)]
    )


def _jet_channels() -> Array:
    """The channels of scattering.JETS but gq, which `_folded` adds to qg."""
    flavours, jets = np.where(GLUON, 0, PIDS).tolist(), scattering.JETS
    found = np.array([[jets.channel((a, b)) for b in flavours] for a in flavours])
    return np.array([found == c for c, pair in enumerate(jets.channels) if pair != (0, 1)], float)


def _folded(weights: Array) -> Array:
    """The two beams are alike, so half of the weights can stand for all."""
    qg, gq = (scattering.JETS.channels.index(pair) for pair in [(1, 0), (0, 1)])
    folded = np.triu(weights) + np.triu(weights.mT, 1)
    folded[..., qg, :, :] = weights[..., qg, :, :] + weights[..., gq, :, :].mT
    return np.delete(folded, gq, axis=-3)
