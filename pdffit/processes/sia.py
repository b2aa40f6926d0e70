"""Single-inclusive annihilation, e⁺e⁻ → h X, with five massless quarks."""

import numpy as np
import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio, Term
from pdffit.processes.hadrons import HADRONS, fragmenting
from pdffit.processes.sia_coefficients import NF, TOTAL, sia_coefficients
from pdffit.qcd.constants import PICOBARNS
from pdffit.qcd.coupling import MZ
from pdffit.qcd.electroweak import WIDTH_Z, PhotonAndZ, alpha
from pdffit.qcd.flavours import PARTONS, singlet_channels
from pdffit.qcd.grid import Array

TAGS = ("udscb", "udsc", "uds", "c", "b")
"""The primary quarks that a measurement keeps."""
BOSONS = PhotonAndZ(sin2_theta=0.23121)
"""As in APFEL++ 4.8, with which MAPFF1.0 was fitted."""


class Sia(Process):
    """dN/dz is dσ/dz over the total cross section of the same tag, and dsigma/dz is in nb.

    Both are multiplied by `factor`: the Jacobian to the measured variable, and any change of unit.
    """

    columns = ("observable", "hadron", "sqrt_s", "z", "tag", "factor")
    optional = ("tag", "factor")
    choices = {"observable": ("dN/dz", "dsigma/dz"), "hadron": tuple(HADRONS), "tag": TAGS}  # noqa: RUF012
    abscissa = "z"

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        refuse(points, ~points.z.between(0, 1, "neither"), "z", "it must be between 0 and 1")
        refuse(points, ~points.sqrt_s.between(10, 1e5), "sqrt_s", "it must be from 10 to 1e5 GeV")
        refuse(points, points.factor <= 0, "factor", "it must be above 0")
        return points.assign(
            factor=points.factor.fillna(1.0), tag=points.tag.astype(object).fillna(TAGS[0])
        )

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        low = np.where(abs(points.sqrt_s - MZ) < 1, cuts.z_min_at_pole, cuts.z_min)
        low = np.maximum(low, points.get("z_above", 0))
        return (points.z.gt(low) & points.z.lt(cuts.z_max)).to_numpy()

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        z, s = points.z.to_numpy(float), points.sqrt_s.to_numpy(float) ** 2
        orders = theory.loops + 1
        tagged = np.array([[parton[0] in tag for parton in PARTONS] for tag in points.tag])
        charges = BOSONS.charges(BOSONS.eta(s, WIDTH_Z))[0] * tagged
        total = charges.sum(axis=1, keepdims=True) / 2
        channels = singlet_channels(charges, total, NF)
        normalised = (points.observable == "dN/dz").to_numpy()
        born = 4 * np.pi * alpha(s, theory.mc, theory.mb) ** 2 / s * PICOBARNS / 1000
        factor = points.factor.to_numpy(float) * np.where(normalised, 1, born) / z
        values, which = np.unique(z, return_inverse=True)
        weights = sia_coefficients(values)[:orders, which] * factor[:, None, None]
        ratio = Ratio([], [])
        for hadron, rows in points.groupby("hadron").indices.items():
            beam, partons = fragmenting(hadron)
            ratio.numerator.append(
                Term(rows, (beam,), s[rows], NF, 0, weights[:, rows], channels[rows] @ partons)
            )
        if len(rows := np.flatnonzero(normalised)):
            series = np.tile(TOTAL[:orders, None, None], (1, len(rows), 1))
            ratio.denominator.append(Term(rows, (), s[rows], NF, 0, series, total[rows]))
        return ratio

    def fragments(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return points.z.to_numpy(), points.sqrt_s.to_numpy() ** 2

    def order(self, theory: TheoryConfig) -> str:
        return theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        return f"{theory.order.upper()}, massless quarks, photon and Z exchange"
