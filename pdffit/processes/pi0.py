"""The double-spin asymmetry A_LL of a hadron in proton collisions, at Born level."""

from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio, Term, active_flavours
from pdffit.processes.hadrons import HADRONS, fragmenting
from pdffit.processes.partonic import identified, identified_channels
from pdffit.qcd.grid import GRID, Z_GRID, Array, gauss


class Pi0(Process):
    """Each point is computed at its quoted pT, which is also the scale."""

    columns = ("observable", "hadron", "sqrt_s", "pT", "eta_min", "eta_max")
    choices = {"observable": ("A_LL",), "hadron": tuple(HADRONS)}  # noqa: RUF012
    abscissa = "pT"

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        refuse(points, points.pT < 1, "pT", "it must be at least 1 GeV")
        refuse(points, points.eta_max <= points.eta_min, "eta_max", "it must be above eta_min")
        for column in ("eta_min", "eta_max"):
            refuse(points, points[column].abs() > 20, column, "it must be from -20 to 20")
        refuse(points, ~_least_z(points).between(0, 0.95), "sqrt_s", "it is too low for pT and eta")
        share, eta = points.pT / points.sqrt_s, np.maximum(-points.eta_min, points.eta_max)
        least_x = share * np.maximum(np.exp(-eta), share)
        refuse(points, least_x < GRID.x_min, "sqrt_s", f"it would need x below {GRID.x_min:g}")
        return points

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        ratio, q2 = Ratio([], []), points.pT.to_numpy(float) ** 2
        groups = points.groupby(["hadron", active_flavours(q2, theory)]).indices
        for (hadron, nf), rows in groups.items():
            beam, partons = fragmenting(hadron)
            found = map(_on_grids, points.iloc[rows].itertuples())
            weights, outgoing = map(np.array, zip(*found, strict=True))
            channels = identified_channels(nf) @ partons
            channels = np.repeat(channels, outgoing.shape[1] // len(channels), axis=0)
            channels = np.broadcast_to(channels, (len(rows), *channels.shape))
            for k, (side, kind) in enumerate(
                [(ratio.numerator, "helicity"), (ratio.denominator, "unpolarised")]
            ):
                beams = (kind, kind, beam)
                side.append(
                    Term(rows, beams, q2[rows], nf, 2, weights[None, :, k], channels, outgoing)
                )
        return ratio

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        """For a hadron that takes half of its parton's momentum."""
        eta, pt = (points.eta_min + points.eta_max).to_numpy() / 2, points.pT.to_numpy()
        x = np.exp(np.outer([1, -1], eta)) * 4 * pt / points.sqrt_s.to_numpy()
        return np.minimum(x.ravel(), 1), np.tile(pt**2, 2)

    def order(self, theory: TheoryConfig) -> str:
        return "lo"

    def accuracy(self, theory: TheoryConfig) -> str:
        line = f"Born matrix elements with {theory.order.upper()} evolution"
        return f"{line}; NNPDFpol2.0 has NLO matrix elements" if theory.loops else line


def _least_z(point: Any) -> Any:
    return 2 * point.pT / point.sqrt_s * np.cosh(np.clip(0, point.eta_min, point.eta_max))


def _on_grids(point: Any) -> tuple[Array, Array]:
    """dσ/dpT ∝ ∫ dz D(z)/z² dη1 dη2 x1 f x2 f |M|²/ŝ², for a parton with pT/z at η1.

    Returns:
        The weights (polarised or not, channel, node, node) and those on z D (channel, node).
        Each partonic channel comes once for each z.
    """
    z, dz = gauss(np.linspace(max(_least_z(point), Z_GRID.x_min), 1, 4), 4)
    weights = []
    for xt in 2 * point.pT / point.sqrt_s / z:
        reach = np.arccosh(1 / xt)
        eta1, d1 = gauss(np.clip([point.eta_min, point.eta_max], -reach, reach), 6)
        # The other parton goes anywhere that leaves x1 and x2 below 1.
        low, high = -np.log(2 / xt - np.exp(-eta1)), np.log(2 / xt - np.exp(eta1))
        eta2, d2 = gauss(np.linspace(low, high, 7, axis=-1), 6)
        eta1, measure = np.repeat(eta1, eta2.shape[1]), (d1[:, None] * d2).ravel()
        x1, x2 = (xt / 2 * (np.exp(s * eta1) + np.exp(s * eta2.ravel())) for s in (1, -1))
        equal, opposite = identified(-1 / (1 + np.exp(eta1 - eta2.ravel())))
        events = np.array([equal - opposite, equal + opposite]) * measure / (x1 * x2) ** 2
        weights.append((events[..., None, :] * GRID.at(x1).T) @ GRID.at(x2))
    by_channel = np.stack(weights, axis=2, dtype=np.float32)
    outgoing = np.tile(Z_GRID.at(z) * (dz / z**3)[:, None], (by_channel.shape[1], 1))
    return by_channel.reshape(2, -1, GRID.size, GRID.size), outgoing
