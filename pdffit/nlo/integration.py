"""One batch of quasi-random events, which fills the grids of all points of a process."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import qmc

from pdffit.nlo import scattering
from pdffit.nlo.lattice import Lattice
from pdffit.nlo.observables import FinalState, Observable, dijets, single_jets, w_lepton
from pdffit.nlo.phase_space import DIMENSIONS, PhaseSpace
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
class Generator(ABC):
    born: BornAsymmetry
    scattering: scattering.Scattering
    observable: Observable

    @abstractmethod
    def channels(self, points: pd.DataFrame) -> Array:
        """The pairs of partons in a grid's channels, shape (point, channel, parton, parton)."""

    def folded(self, weights: Array) -> Array:
        """From the scattering's channels to those of a grid."""
        return weights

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
            terms = Subtraction(self.scattering, PhaseSpace.from_cube(u[:DIMENSIONS]), cuts)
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
        names, unknown = np.array(labels(self.born, points)), np.full(len(points), np.nan)
        return Grids(names, self.folded(weights), self.channels(points), unknown)

    def _families(self, points: pd.DataFrame) -> list[Array]:
        """The rows of points that differ only in their pT or mass."""
        shared = [column for column in points if column not in ("pT", "m_jj")]
        return list(points.groupby(labels(self.born, points[shared])).indices.values())


class WGenerator(Generator):
    def channels(self, points: pd.DataFrame) -> Array:
        """A gluon can become any partner of the other beam's quark or antiquark."""
        born = np.array([self.born.channels(point) for point in points.itertuples()])
        first, second = born.sum(axis=3, keepdims=True), born.sum(axis=2, keepdims=True)
        return np.hstack([born, first * GLUON, second[:, ::-1] * GLUON[:, None]])


class JetGenerator(Generator):
    """The two beams are alike, so half of the weights can stand for all, and qg for gq."""

    QG, GQ = (scattering.JETS.channels.index(pair) for pair in [(1, 0), (0, 1)])

    def channels(self, points: pd.DataFrame) -> Array:
        flavours = np.where(GLUON, 0, PIDS).tolist()
        found = [[self.scattering.channel((a, b)) for b in flavours] for a in flavours]
        kept = np.delete(range(len(self.scattering.channels)), self.GQ)
        return np.array([np.equal.outer(kept, np.array(found))] * len(points), float)

    def folded(self, weights: Array) -> Array:
        folded = np.triu(weights) + np.triu(weights.mT, 1)
        folded[..., self.QG, :, :] = weights[..., self.QG, :, :] + weights[..., self.GQ, :, :].mT
        return np.delete(folded, self.GQ, axis=-3)


GENERATORS = {
    "w": WGenerator(W(), scattering.W, w_lepton),
    "jet": JetGenerator(Jet(), scattering.JETS, single_jets),
    "dijet": JetGenerator(Dijet(), scattering.JETS, dijets),
}
