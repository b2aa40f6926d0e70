"""Helicity PDFs of the proton, as in Section 3 of NNPDFpol2.0 (arXiv:2503.11814)."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from pdffit.config import PositivityConfig
from pdffit.distributions.base import Product, TruncatedMoment
from pdffit.distributions.pdfs import Pdfs, Points, to_partons
from pdffit.model.constraints import Bounded, Constraint
from pdffit.qcd.flavours import CHARGES, ISOSPIN_PARTNER, PARTONS, combination
from pdffit.qcd.grid import Array
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.theory import Theory

BASIS = ("Sigma", "g", "T3", "T8", "V", "V3")
SPIN = {"Δg": {"g": 1.0}, "½ΔΣ": {"Sigma": 0.5}, "Δg + ½ΔΣ": {"g": 1.0, "Sigma": 0.5}}
SPIN_RANGES = ((0.001, 1.0), (0.02, 0.5), (0.05, 1.0))
"""The parts of the proton's spin and their ranges of x, in Table 5.1."""

LARGE_X = Points(
    {
        "u+": combination("u+"),
        "d+": combination("d+"),
        "the proton's g1": CHARGES**2,
        "the neutron's g1": CHARGES[ISOSPIN_PARTNER] ** 2,
    },
    np.array([0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975]),
)
"""Where |Δf| ≤ f holds for the f in the asymmetries' denominators, without its error or a floor.

With the sums over squared charges, the floor of the strange quark cannot lift g1/F1 above 1.
"""


def _with_error(points: Points, xf: Array, errors: ErrorModel, floor: float) -> Array:
    """x (f + σ) at the points, from the members of an unpolarised set, and at least the floor."""
    members = points(xf)
    return np.maximum(members[0] + errors.error(members), floor)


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
        points = self.bounded_points(config)
        bound = _with_error(points, *self._unpolarised(config, theory), config.floor)
        bound = bound.reshape(len(self.bounded), -1)
        return {"flavours": self.bounded, "x": points.x, "q": np.sqrt(config.q2), "xf": bound}

    def positivity(self, response: Array, config: PositivityConfig, theory: Theory) -> Constraint:
        points, (xf, errors) = self.bounded_points(config), self._unpolarised(config, theory)
        bound = _with_error(points, xf, errors, config.floor)
        table, labels = points(response), points.labels
        if config.large_x:
            # Some references fall to zero or below near x = 1, which no smooth network can follow.
            least = np.tile(0.02 * (1 - LARGE_X.x) ** 3, len(LARGE_X.flavours))
            own = np.maximum(LARGE_X(xf[0]), least)
            # These bounds fall to 1e-5, so violations count relative to them.
            weights = np.maximum(0.1 / own, 1)
            table = np.hstack([table, weights * LARGE_X(response)])
            bound, labels = np.append(bound, weights * own), labels + LARGE_X.labels
        return Bounded(table.T, bound, labels, config.initial, config.final)

    def _unpolarised(self, config: PositivityConfig, theory: Theory) -> tuple[Array, ErrorModel]:
        """x f of the unpolarised reference's members at config.q2, and the set's error model."""
        source = theory.references["unpolarised"]
        return theory.evolution_of(source)(source.xf, config.q2), source.errors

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
