"""What helicity and unpolarised PDFs share: preprocessing, and constraints of the same build."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pdffit.config import Config, ModelConfig, PositivityConfig, require
from pdffit.distributions.base import Distribution
from pdffit.model.constraints import Constraint, Vanishing
from pdffit.model.parametrisation import Parametrisation
from pdffit.model.preprocessed import Preprocessed
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.beams import evolution
from pdffit.theory.theory import Theory

HEAVY = ("c", "cbar", "b", "bbar")


def to_partons(basis: tuple[str, ...], zero: tuple[str, ...] = ()) -> Array:
    """For a basis that, with the combinations that vanish, spans the light partons."""
    return np.linalg.inv([combination(name) for name in basis + zero + HEAVY])[:, : len(basis)]


@dataclass(frozen=True, eq=False)
class Points:
    """Where a bound is imposed: each named sum of partons, at each value of x."""

    flavours: dict[str, Array]
    x: Array

    def __call__(self, xf: Array) -> Array:
        """From (..., parton, node) to (..., point)."""
        values = np.array(list(self.flavours.values())) @ xf @ GRID.at(self.x).T
        return values.reshape(*xf.shape[:-2], -1)

    @property
    def labels(self) -> list[str]:
        return [f"{name} at x = {x:.3g}" for name in self.flavours for x in self.x]


class Pdfs(Distribution):
    bounded: ClassVar[tuple[str, ...]]
    """The flavours that positivity holds for."""
    integrable: ClassVar[dict[str, int]]
    """The functions that must vanish at small x, once x f is multiplied by this power of x."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        given, theory = list(config.model.exponents), config.theory
        rule = f"for {', '.join(self.basis)}"
        require(set(given) == set(self.basis), "model.exponents", given, rule)
        rule = "a section, in which each moment can be null"
        require(config.model.sum_rules is not None, "model.sum_rules", "null", rule)
        rule = f"below theory.mc={theory.mc}, since charm arises from evolution alone"
        require(theory.q0 < theory.mc - 1e-3, "theory.q0", theory.q0, rule)

    @classmethod
    def parametrisation(
        cls, model: ModelConfig, seed: int, numbers: Sequence[int], nuclei: Sequence[float]
    ) -> Parametrisation:
        return Preprocessed(model, cls.basis, seed, numbers)

    def envelopes(self) -> list[Array]:
        """The slowest-falling preprocessing of each range."""
        ranges = [self.config.model.exponents[name] for name in self.basis]
        return [GRID.x ** (1 - np.mean(e.alpha)) * (1 - GRID.x) ** e.beta[0] for e in ranges]

    def constraints(self, theory: Theory) -> dict[str, Constraint]:
        model, settings, found = self.config.model, self.config.theory, {}
        if positivity := model.positivity:
            shape = (-1, len(self.basis), GRID.size)
            units = self.to_partons @ np.eye(len(self.basis) * GRID.size).reshape(shape)
            evolved = evolution(self.kind, settings, settings.q0)(units, positivity.q2)
            found["positivity"] = self.positivity(evolved, positivity, theory)
        if (small := model.integrability) and small.final:
            functions = [small.x**k * np.equal(self.basis, f) for f, k in self.integrable.items()]
            table = np.kron(functions, GRID.at(small.x))
            found["integrability"] = Vanishing(table, small.initial, small.final)
        return found

    @abstractmethod
    def positivity(self, response: Array, config: PositivityConfig, theory: Theory) -> Constraint:
        """Given the partons at config.q2 for each input alone, shape (input, parton, node)."""

    def bounded_points(self, config: PositivityConfig) -> Points:
        return Points({name: combination(name) for name in self.bounded}, positivity_points(config))


def positivity_points(config: PositivityConfig) -> Array:
    """20 of them, half logarithmic below x = 0.1."""
    small = np.geomspace(config.x_min, 0.1, 10, endpoint=False)
    return np.concatenate([small, np.linspace(0.1, 0.9, 10)])
