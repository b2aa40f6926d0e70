"""Semi-inclusive DIS by photon exchange: multiplicities, and the spin asymmetry A1 = g1/F1."""

import numpy as np
import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import (
    D_STATES,
    LeptonScattering,
    Ratio,
    Term,
    depolarisation,
    is_deeply_inelastic,
    massless_share,
)
from pdffit.processes.coefficients import coefficients
from pdffit.processes.currents import PHOTON
from pdffit.processes.hadrons import HADRONS, fragmenting
from pdffit.processes.sidis_bins import REGION, Slices, has_q2_range, q2_range, z_bins
from pdffit.processes.sidis_coefficients import Side, longitudinal, on_nodes, threshold, transverse
from pdffit.qcd.convolution import Convolutions
from pdffit.qcd.flavours import CHARGES, GLUON, light_quarks
from pdffit.qcd.grid import GRID, Z_GRID, Array
from pdffit.qcd.nuclei import Nucleus


class Sidis(LeptonScattering):
    """A multiplicity is dσ/dz over the inclusive cross section, both integrated over the bin."""

    columns = ("observable", "target", "hadron", "z", "z_min", "z_max", *REGION, "d_state")
    optional = ("z", "z_min", "z_max", *(column for column in REGION if column != "Q2"), "d_state")
    choices = {  # noqa: RUF012
        "observable": ("multiplicity", "A1"),
        "target": ("p", "n", "d"),
        "hadron": tuple(HADRONS),
        "d_state": D_STATES,
    }

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        limits = {
            "x": (GRID.x_min, 0.95),
            "z": (Z_GRID.x_min, 0.95),
            "y": (0, 1),
            "Q2": (0.5, 1e10),
        }
        refuse(points, points.sqrt_s <= 0, "sqrt_s", "it must be above 0")
        refuse(points, points.W2_min < 0, "W2_min", "it cannot be negative")
        for name, (least, most) in limits.items():
            low, high = f"{name}_min", f"{name}_max"
            for column in (c for c in (name, low, high) if c in points):
                outside = (points[column] < least) | (points[column] > most)
                refuse(points, outside, column, f"it must be from {least:g} to {most:g}")
            given = points[low].notna() | points[high].notna()
            refuse(points, given & ~(points[low] < points[high]), high, f"it must be above {low}")
        for name in ("x", "z"):
            low, high = points[f"{name}_min"], points[f"{name}_max"]
            points[name] = points[name].fillna((low + high) / 2)
            refuse(points, points[name].isna(), name, f"give it, or {name}_min and {name}_max")
            refuse(
                points, (points[name] < low) | (points[name] > high), name, "it is not in its bin"
            )
        needs_s = (points.observable == "multiplicity") | points.y_min.notna()
        rule = "a multiplicity, and limits on y, need it"
        refuse(points, needs_s & points.sqrt_s.isna(), "sqrt_s", rule)
        lowest, highest = q2_range(points)
        lowest = np.where(has_q2_range(points), lowest, np.fmax(lowest, points.Q2))
        rule = "the limits on x, y, Q2 and W2 leave no phase space"
        refuse(points, lowest >= highest, "sqrt_s", rule)
        refuse(points, lowest < 0.5, "y_min", "the bin reaches below Q2 = 0.5 GeV², so give Q2_min")
        return points

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        z = points.reindex(columns=["z_min", "z_max", "z_above", "z_below"])
        outside = (z.z_min <= z.z_above) | (z.z_max >= z.z_below)
        return (is_deeply_inelastic(points, cuts) & ~outside).to_numpy()

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        ratio, unpolarised = Ratio([], []), theory.for_beam("unpolarised")
        for (observable, _), rows in points.groupby(["observable", "hadron"]).indices.items():
            part = points.iloc[rows]
            for slices, nf in self._by_flavours(part, unpolarised):
                term = _with_hadron(part, slices, nf, unpolarised, "unpolarised")
                if observable == "A1":
                    ratio.denominator.append(term.at(rows))
                else:
                    ratio.numerator.append(term.at(rows))
                    ratio.denominator.append(_inclusive(part, slices, nf, unpolarised).at(rows))
            for slices, nf in self._by_flavours(part, theory) if observable == "A1" else ():
                ratio.numerator.append(_with_hadron(part, slices, nf, theory, "helicity").at(rows))
        return ratio

    def _by_flavours(self, points: pd.DataFrame, theory: TheoryConfig) -> list[tuple[Slices, int]]:
        """The share of the slices that has each number of massless flavours."""
        slices = Slices.of(points, theory)
        massless = [massless_share(slices.q2, nf, theory, self.damping) for nf in (3, 4, 5, 6)]
        shares = enumerate(-np.diff(massless, axis=0), 3)
        return [(slices.times(share), nf) for nf, share in shares if share.any()]

    def against(self, points: pd.DataFrame) -> str:
        return "x" if (points.observable == "A1").all() else "z"

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return points.x.to_numpy(), points.Q2.to_numpy()

    def fragments(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return points.z.to_numpy(), points.Q2.to_numpy()

    def order(self, theory: TheoryConfig) -> str:
        return "annlo" if theory.order == "nnlo" else theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        return (
            "LO, massless quarks",
            "NLO, massless quarks",
            "NLO plus the threshold terms of NNLO, massless quarks, with fragmentation matched "
            "across their thresholds at NLO",
        )[theory.loops]

    def caveat(self, points: pd.DataFrame, theory: TheoryConfig) -> str:
        if not (theory.loops and (points.observable == "multiplicity").any()):
            return ""
        where = "also below" if theory.heavy_below_threshold else "only above"
        return f"; charm and bottom are produced {where} their thresholds"


def _with_hadron(
    points: pd.DataFrame, slices: Slices, nf: int, theory: TheoryConfig, nucleon: str
) -> Term:
    """For points with one observable and one hadron, with "helicity" or "unpolarised" PDFs."""
    (values, in_z), on_grid = z_bins(points), Convolutions(GRID)
    x, z = Side(slices.transverse, on_grid), Side(in_z[slices.rows], Convolutions(Z_GRID, values))
    beam, hadron = fragmenting(points.hadron.iloc[0])
    is_asymmetry, polarised = points.observable.iloc[0] == "A1", nucleon == "helicity"
    x_l = None if is_asymmetry else Side(slices.longitudinal, on_grid)
    produced = 5 if theory.heavy_below_threshold and not is_asymmetry else nf
    pairs = _targets(points, slices).mT[:, None] @ _pairs(nf, produced) @ hadron
    if polarised:
        pairs *= depolarisation(points, theory)[slices.rows, None, None, None]
    weights = _semi_inclusive(x, z, nf, theory.loops, polarised, x_l)
    return Term(slices.rows, (nucleon, beam), slices.q2, nf, 0, weights, pairs)


def _targets(points: pd.DataFrame, slices: Slices) -> Array:
    """The map from the proton to the average nucleon, shape (slice, parton, parton)."""
    isospin = {name: Nucleus.parse(name).isospin for name in set(points.target)}
    return np.array([isospin[name] for name in points.target])[slices.rows]


def _pairs(nf: int, produced: int) -> Array:
    """The squared charges of (channel, parton struck, parton that fragments).

    Args:
        produced: The number of quark flavours that a struck gluon can produce. MAPFF1.0's
            multiplicities have all five, also below their thresholds.
    """
    charges = CHARGES**2 * light_quarks(nf)
    made = CHARGES**2 * light_quarks(produced)
    return np.array([np.diag(charges), np.outer(charges, GLUON), np.outer(GLUON, made)])


def _semi_inclusive(
    x: Side, z: Side, nf: int, loops: int, polarised: bool, x_l: Side | None = None
) -> Array:
    """F_T or 2x g1, plus FL given its weights: shape (order, row, channel, x node, z node)."""
    weights = np.zeros((loops + 1, len(x.delta), 3, GRID.size, Z_GRID.size), np.float32)
    weights[0, :, 0] = on_nodes([(1, x.delta, z.delta)])
    if loops >= 1:
        extra = longitudinal(x_l, z) if x_l else [[], [], []]
        for channel, products in enumerate(transverse(x, z, polarised)):
            weights[1, :, channel] = on_nodes(products + extra[channel])
    if loops >= 2:
        weights[2, :, 0] = on_nodes(threshold(x, z, nf))
    return weights


def _inclusive(points: pd.DataFrame, slices: Slices, nf: int, theory: TheoryConfig) -> Term:
    """The massless F_T and FL, which divide a multiplicity."""
    f2, fl = (coefficients(name, theory.errata) for name in ("F2", "FL"))
    weights = f2.massless(slices.transverse, nf)
    weights += fl.massless(slices.longitudinal - slices.transverse, nf)
    channels = PHOTON.massless("F2", slices.q2, nf) @ _targets(points, slices)
    weights = weights[: theory.loops + 1]
    return Term(slices.rows, ("unpolarised",), slices.q2, nf, 0, weights, channels)
