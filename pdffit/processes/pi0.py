"""The double-spin asymmetry A_LL of a hadron in proton collisions, at Born level."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Ratio, active_flavours
from pdffit.processes.born import Collision
from pdffit.processes.hadrons import HADRONS, fragmenting
from pdffit.processes.partonic import identified, identified_channels
from pdffit.processes.two_body import back_to_back, one_seen
from pdffit.qcd.grid import GRID, Z_GRID, Array, gauss


class Pi0(Collision):
    """Each point is computed at its quoted pT, which is also the scale."""

    columns = ("observable", "hadron", "sqrt_s", "pT", "eta_min", "eta_max")
    choices = {"observable": ("A_LL",), "hadron": tuple(HADRONS)}  # noqa: RUF012
    beams = ("helicity", "helicity")
    power = 2
    abscissa = energy = "pT"
    excuse = "; NNPDFpol2.0 has NLO matrix elements"

    def scale(self, points: pd.DataFrame) -> Array:
        return points.pT.to_numpy(float)

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        points = super().checked(points)
        refuse(points, _least_z(points) > 0.95, "sqrt_s", "it is too low for pT and eta")
        return points

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        pairs, active = [], active_flavours(self.scale(points) ** 2, theory)
        for (hadron, nf), rows in points.groupby(["hadron", active]).indices.items():
            beam, partons = fragmenting(hadron)
            found = map(_on_grids, points.iloc[rows].itertuples())
            weights, outgoing = map(np.array, zip(*found, strict=True))
            channels = identified_channels(nf) @ partons
            channels = np.repeat(channels, outgoing.shape[1] // len(channels), axis=0)
            channels = np.broadcast_to(channels, (len(rows), *channels.shape))
            above, below = (
                replace(term, beams=(*term.beams, beam), outgoing=outgoing)
                for term in self.cross_sections(
                    points, rows, nf, weights.swapaxes(0, 1)[:, None], channels
                )
            )
            pairs.append((above, below))
        return Ratio.of(pairs)

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        """For a hadron that takes half of its parton's momentum."""
        eta = (points.eta_min + points.eta_max).to_numpy() / 2
        return self.both_partons(points, eta, 4 * self.scale(points))


def _least_z(point: Any) -> Any:
    return 2 * point.pT / point.sqrt_s * np.cosh(np.clip(0, point.eta_min, point.eta_max))


def _on_grids(point: Any) -> tuple[Array, Array]:
    """dσ/dpT ∝ ∫ dz D(z)/z² dη1 dη2 x1 f x2 f |M|²/ŝ², for a parton with pT/z at η1.

    Returns:
        The weights (polarised or not, channel, node, node) and those on z D (channel, node).
        Each partonic channel comes once for each z.
    """
    z, dz = gauss(np.linspace(max(_least_z(point), Z_GRID.x_min), 1, 4), 4)
    eta = (point.eta_min, point.eta_max)
    weights = [
        back_to_back(identified, xt, *one_seen(xt, eta, (6, 6))).on_grid()
        for xt in 2 * point.pT / point.sqrt_s / z
    ]
    by_channel = np.stack(weights, axis=2, dtype=np.float32)
    outgoing = np.tile(Z_GRID.at(z) * (dz / z**3)[:, None], (by_channel.shape[1], 1))
    return by_channel.reshape(2, -1, GRID.size, GRID.size), outgoing
