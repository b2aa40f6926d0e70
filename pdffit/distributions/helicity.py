"""Helicity PDFs of the proton, as in Section 3 of NNPDFpol2.0 (arXiv:2503.11814)."""

from typing import Any, ClassVar

import numpy as np

from pdffit.config import Config, IntegrabilityConfig, PositivityConfig, require
from pdffit.distributions.base import Distribution
from pdffit.model.constraints import Bounded, Constraint, Vanishing
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.beams import evolution
from pdffit.theory.theory import Theory

BASIS = ("Sigma", "g", "T3", "T8", "V", "V3")
ZERO = ("s-", "c", "cbar", "b", "bbar")
BOUNDED = ("g", "u", "ubar", "d", "dbar", "s+")
INTEGRABLE = {"g": 0, "Sigma": 0, "V": 1, "V3": 1}
"""The power of x that multiplies x Δf."""


class Helicity(Distribution):
    kind = "helicity"
    basis = BASIS
    to_partons = np.linalg.inv([combination(name) for name in BASIS + ZERO])[:, : len(BASIS)]
    largest_alpha: ClassVar[dict[str, float]] = dict.fromkeys(BASIS, 0.99) | {
        "Sigma": 1.6,
        "g": 1.6,
    }
    smooth = ("Sigma", "g", "V", "V3")
    lhapdf_info: ClassVar[dict[str, Any]] = {
        "Particle": 2212,
        "Polarized": True,
        "SetType": "spacelike",
    }

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        theory = config.theory
        rule = f"below theory.mc={theory.mc}, since charm arises from evolution alone"
        require(theory.q0 < theory.mc - 1e-3, "theory.q0", theory.q0, rule)

    def constraints(self, theory: Theory) -> dict[str, Constraint]:
        model, found = self.config.model, {}
        if model.positivity:
            found["positivity"] = self._positivity(model.positivity, theory)
        if model.integrability:
            found["integrability"] = self._integrability(model.integrability)
        return found

    def bounds(self, theory: Theory) -> dict[str, Any]:
        """|Δf| ≤ f + σ at 20 points, half of them logarithmic below x = 0.1."""
        if not (config := self.config.model.positivity):
            return {}
        x = np.concatenate(
            [np.geomspace(config.x_min, 0.1, 10, endpoint=False), np.linspace(0.1, 0.9, 10)]
        )
        source = theory.unpolarised
        members = _bounded(
            evolution("unpolarised", self.config.theory, source.q)(source.xf, config.q2), x
        )
        bound = np.maximum(members[0] + source.errors.error(members), config.floor)
        return {"flavours": BOUNDED, "x": x, "q": np.sqrt(config.q2), "xf": bound}

    def _positivity(self, config: PositivityConfig, theory: Theory) -> Constraint:
        bounds, settings = self.bounds(theory), self.config.theory
        units = self.to_partons @ np.eye(len(BASIS) * GRID.size).reshape(-1, len(BASIS), GRID.size)
        table = _bounded(evolution(self.kind, settings, settings.q0)(units, config.q2), bounds["x"])
        return Bounded(
            table.reshape(len(units), -1).T, bounds["xf"].ravel(), config.initial, config.final
        )

    def _integrability(self, config: IntegrabilityConfig) -> Constraint:
        functions = [config.x**power * np.equal(BASIS, name) for name, power in INTEGRABLE.items()]
        return Vanishing(np.kron(functions, GRID.at(config.x)), config.initial, config.final)


def _bounded(xf: Array, x: Array) -> Array:
    """From (..., parton, node) to (..., bounded flavour, x)."""
    return np.array([combination(name) for name in BOUNDED]) @ xf @ GRID.at(x).T
