"""What sets one kind of fit apart from another."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from pdffit.config import Config, ModelConfig, require
from pdffit.model.constraints import Constraint
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.theory import Theory


@dataclass(frozen=True, eq=False)
class Product:
    """One LHAPDF set of a fit.

    Attributes:
        suffix: Of its name.
        a: The mass number at which the functions are taken.
        partons: From the fitted partons to those of the set.
    """

    suffix: str
    description: str
    info: dict[str, Any]
    partons: Array
    a: float = 1.0


@dataclass(frozen=True, eq=False)
class TruncatedMoment:
    """∫ x^(n-1) f dx from x_min to x_max, where f is a sum of flavours with these weights."""

    name: str
    flavours: Mapping[str, float]
    x_min: float
    x_max: float = 1.0
    n: int = 1

    @property
    def label(self) -> str:
        return f"{self.name}, {self.x_min:g} to {self.x_max:g}"


class Distribution(ABC):
    kind: ClassVar[str]
    """Its key in KINDS."""
    basis: ClassVar[tuple[str, ...]]
    """The functions that the network gives."""
    to_partons: ClassVar[Array]
    """The partons at the starting scale, shape (parton, function)."""
    smooth: ClassVar[tuple[str, ...]] = ()
    """The combinations whose arc lengths can veto a replica."""
    largest_alpha: ClassVar[dict[str, float]] = {}
    """How far an iteration may raise each function's small-x exponent."""
    moments: ClassVar[tuple[TruncatedMoment, ...]] = (
        TruncatedMoment("momentum of the quarks", {"Sigma": 1}, 0.03, n=2),
        TruncatedMoment("momentum of the gluon", {"g": 1}, 0.03, n=2),
    )
    """The truncated moments whose errors closure tests judge."""

    def __init__(self, config: Config) -> None:
        self.config = config
        rule = "empty, except in a fit with nuclei such as +experiment=nuclear_dis"
        in_lead = list(config.model.exponents_in_lead)
        for key, given in {"nuclei": config.nuclei, "model.exponents_in_lead": in_lead}.items():
            require(KINDS[self.kind].has_nuclei or not given, key, given, rule)

    @classmethod
    @abstractmethod
    def parametrisation(
        cls, model: ModelConfig, seed: int, numbers: Sequence[int], nuclei: Sequence[float]
    ) -> Parametrisation:
        """That of the replicas with these numbers."""

    @abstractmethod
    def envelopes(self) -> list[Array]:
        """For each function, a generous guess at its size on the grid."""

    @abstractmethod
    def products(self, theory: Theory) -> Iterator[Product]:
        """The sets to write. The first stands for the fit."""

    def partons(self, product: Product, model: Parametrisation, x: Array) -> Array:
        """x f of a product at the starting scale, shape (replica, parton, x)."""
        return product.partons @ self.to_partons @ model.at(x, product.a)

    def bounds(self, theory: Theory) -> dict[str, Any]:
        """Bounds "xf" on the moduli of "flavours" at "x" and "q", if there are any."""
        return {}

    def constraints(self, theory: Theory) -> dict[str, Constraint]:
        """By name, on the flattened (function, node)."""
        return {}
