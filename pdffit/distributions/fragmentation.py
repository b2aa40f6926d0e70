"""Fragmentation functions of pions and kaons, as in Section 2 of MAPFF1.0 (arXiv:2204.10331)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from pdffit.config import Config, ModelConfig, require
from pdffit.distributions.base import Distribution, Product
from pdffit.model.parametrisation import Parametrisation
from pdffit.model.squared import Squared
from pdffit.processes.hadrons import fragmenting
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import Z_GRID, Array
from pdffit.theory.theory import Theory


def _shared_equally(basis: tuple[str, ...]) -> Array:
    """A function that is the sum of two partons gives half to each."""
    sums = np.array([combination(name) for name in basis])
    return sums.T / sums.sum(axis=1)


class Fragmentation(Distribution):
    """Of the positive hadron. Those of the negative one follow by charge conjugation."""

    hadron: ClassVar[str]
    particle: ClassVar[int]

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        theory = config.theory
        rule = f"at least theory.mb={theory.mb}, since charm and bottom are fitted"
        require(theory.q0 >= theory.mb, "theory.q0", theory.q0, rule)
        for key in ("exponents", "extrapolation", "sum_rules", "positivity", "integrability"):
            value = getattr(config.model, key)
            require(
                not value,
                f"model.{key}",
                value,
                "left out, since z D is a square: it is positive, and has no preprocessing",
            )

    @classmethod
    def parametrisation(
        cls, model: ModelConfig, seed: int, numbers: Sequence[int], nuclei: Sequence[float]
    ) -> Parametrisation:
        return Squared(model.network, len(cls.basis), seed, numbers)

    def envelopes(self) -> list[Array]:
        return [(1 - Z_GRID.x) ** 2] * len(self.basis)

    def products(self, theory: Theory) -> Iterator[Product]:
        for suffix, charge in [("_plus", "+"), ("_minus", "-"), ("_sum", "+-")]:
            particle = -self.particle if charge == "-" else self.particle
            info = {"Reference": "Method: arXiv:2204.10331", "Particle": particle}
            whose = " and ".join(self.hadron + sign for sign in charge)
            partons = fragmenting(self.hadron + charge)[1]
            description = f"Fragmentation functions of {whose}"
            yield Product(suffix, description, info | {"SetType": "timelike"}, partons)


class Pion(Fragmentation):
    kind, hadron, particle = "pion", "pi", 211
    basis = ("u", "dbar", "d+ubar", "s+", "c+", "b+", "g")
    to_partons = _shared_equally(basis)


class Kaon(Fragmentation):
    kind, hadron, particle = "kaon", "K", 321
    basis = ("u", "sbar", "s+ubar", "d+", "c+", "b+", "g")
    to_partons = _shared_equally(basis)
