"""Helicity PDFs of the proton, as in Section 3 of NNPDFpol2.0 (arXiv:2503.11814)."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from pdffit.config import PositivityConfig
from pdffit.distributions.base import Product, TruncatedMoment
from pdffit.distributions.pdfs import Pdfs, positivity_points, to_partons
from pdffit.model.constraints import Bounded, Constraint
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array
from pdffit.theory.beams import evolution
from pdffit.theory.theory import Theory

BASIS = ("Sigma", "g", "T3", "T8", "V", "V3")
SPIN = {"Δg": {"g": 1.0}, "½ΔΣ": {"Sigma": 0.5}, "Δg + ½ΔΣ": {"g": 1.0, "Sigma": 0.5}}
SPIN_RANGES = ((0.001, 1.0), (0.02, 0.5), (0.05, 1.0))
"""The parts of the proton's spin and their ranges of x, in Table 5.1."""


class Helicity(Pdfs):
    kind = "helicity"
    basis: ClassVar[tuple[str, ...]] = BASIS
    to_partons = to_partons(BASIS, zero=("s-",))
    largest_alpha: ClassVar[dict[str, float]] = dict.fromkeys(BASIS, 0.99) | {
        "Sigma": 1.6,
        "g": 1.6,
    }
    smooth = ("Sigma", "g", "V", "V3")
    moments = tuple(
        TruncatedMoment(name, flavours, *limits)
        for name, flavours in SPIN.items()
        for limits in SPIN_RANGES
    )
    bounded: ClassVar[tuple[str, ...]] = ("g", "u", "ubar", "d", "dbar", "s+")
    integrable: ClassVar[dict[str, int]] = {"g": 0, "Sigma": 0, "V": 1, "V3": 1}

    def bounds(self, theory: Theory) -> dict[str, Any]:
        """|Δf| ≤ f + σ."""
        if not (config := self.config.model.positivity):
            return {}
        source = theory.references["unpolarised"]
        evolved = evolution("unpolarised", self.config.theory, source.q)(source.xf, config.q2)
        members = self.at_bounds(evolved, config)
        bound = np.maximum(members[0] + source.errors.error(members), config.floor)
        x = positivity_points(config)
        return {"flavours": self.bounded, "x": x, "q": np.sqrt(config.q2), "xf": bound}

    def positivity(self, table: Array, config: PositivityConfig, theory: Theory) -> Constraint:
        return Bounded(table, self.bounds(theory)["xf"].ravel(), config.initial, config.final)

    def products(self, theory: Theory) -> Iterator[Product]:
        info = {"Reference": "Method: arXiv:2503.11814", "Particle": 2212, "Polarized": True}
        yield Product("", "Helicity PDFs", info | {"SetType": "spacelike"}, np.eye(len(PARTONS)))


class HelicityWithStrange(Helicity):
    """Δs and Δsbar differ, as kaons in semi-inclusive DIS can tell."""

    basis = (*BASIS, "s-")
    to_partons = to_partons(basis)
    largest_alpha: ClassVar[dict[str, float]] = Helicity.largest_alpha | {"s-": 0.99}
    bounded = (*Helicity.bounded[:-1], "s", "sbar")
    integrable: ClassVar[dict[str, int]] = Helicity.integrable | {"s-": 1}
