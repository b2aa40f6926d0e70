"""The single-spin asymmetry A_L of the lepton from W production."""

from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.sheet import refuse
from pdffit.processes.born import BornAsymmetry, Events
from pdffit.qcd.electroweak import MW, w_mass, w_pairs, w_phase
from pdffit.qcd.grid import Array, gauss


class W(BornAsymmetry):
    """The polarised beam is the first, and moves towards positive η."""

    columns = ("observable", "sqrt_s", "charge", "eta", "ET_min", "ET_max")
    beams = ("helicity", "unpolarised")
    choices = {"observable": ("A_L",)}  # noqa: RUF012
    abscissa = "eta"
    energy = "ET_min"
    power = 0
    paper_has_k_factor = True

    def scale(self, points: pd.DataFrame) -> Array:
        return np.full(len(points), MW)

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        refuse(points, points.charge.abs() != 1, "charge", "it must be 1 or -1")
        return super().checked(points)

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return self.both_partons(points, points.eta.to_numpy(), MW)

    def events(self, point: Any, nf: int) -> Events:
        """dσ/dη ∝ ∫ dŝ dcosθ (1 ± cosθ)² / ((ŝ - M²)² + M²Γ²), with cosθ = tanh y."""
        # y is the lepton's rapidity in the W's frame, where E_T = √ŝ / (2 cosh y). Panels end
        # at and around the places where a cut meets the resonance.
        lower, upper = np.arccosh(np.maximum(MW / 2 / np.array([point.ET_min, point.ET_max]), 1))
        lower = max(lower, 0.45)  # even a cut above the resonance leaves a range of y
        edges = np.append(np.outer([lower, upper], [0, 0.4, 0.8, 1, 1.2]), 2.5 * lower)
        y, dy = gauss(np.union1d(-edges, edges), 8)
        low, high = w_phase(2 * np.outer([point.ET_min, point.ET_max], np.cosh(y)))
        phase, dphase = gauss(low[:, None] + np.outer(high - low, [0, 0.1, 0.9, 1]), 8)
        tau = w_mass(phase) / point.sqrt_s
        rapidity, cos = (point.eta - y)[:, None], np.tanh(y)[:, None]

        # The electron follows the quark, the positron the antiquark.
        measure = dphase * dy[:, None] * (1 - cos**2)
        weights = np.array(
            [(measure * (1 - sign * point.charge * cos) ** 2).ravel() for sign in (1, -1)]
        )
        helicity = np.array([[-1], [1]])  # quarks are left-handed, antiquarks right-handed
        return Events(
            (tau * np.exp(rapidity)).ravel(),
            (tau * np.exp(-rapidity)).ravel(),
            helicity * weights,
            weights,
        )

    def channels(self, point: Any) -> Array:
        """The quark comes from the first beam, then from the second."""
        pairs = w_pairs(point.charge)
        return np.array([pairs, pairs.T])
