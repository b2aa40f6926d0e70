"""How the members of a set stand for its uncertainty."""

import re
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from pdffit.qcd.grid import Array


@dataclass(frozen=True)
class ErrorModel:
    """LHAPDF's ErrorType and ErrorConfLevel. Values have the members, from 0, on their first axis.

    The last members may vary parameters, and are left out. In the kind, each name after a "+" or
    a "*" stands for two of them, or for one if it begins with "#" or "$". The members of any kind
    but replicas, hessian and symmhessian stand for no uncertainty.

    >>> ErrorModel("symmhessian").error(np.array([1.0, 4.0, 5.0]))
    np.float64(5.0)
    """

    ONE_SIGMA: ClassVar[float] = 100 * (2 * NormalDist().cdf(1) - 1)

    kind: str = "replicas"
    confidence: float = ONE_SIGMA

    def central(self, values: Array) -> Array:
        others = self.others(values)
        return others.mean(axis=0) if self.is_replicas and len(others) else values[0]

    def error(self, values: Array) -> Array:
        """One standard deviation; zero where the set has too few members to tell."""
        return np.linalg.norm(self.shifts(values), axis=0)

    def shifts(self, values: Array) -> Array:
        """Independent shifts, whose squares add up to the variance."""
        others = self.others(values)
        if len(others) == 0:
            return others
        if self.is_replicas:
            return (others - others.mean(axis=0)) / np.sqrt(max(len(others) - 1, 1))
        shifts = (others[::2] - others[1::2]) / 2 if self._core == "hessian" else others - values[0]
        return shifts / NormalDist().inv_cdf(0.5 + self.confidence / 200)

    def draw(self, members: int, number: int, rng: np.random.Generator) -> Array:
        """Weights on the members that make replica `number`, from 1.

        Replicas are taken in turn. A Hessian set is sampled with Gaussian steps.
        """
        each = np.eye(members)
        if self.is_replicas and len(others := self.others(each)):
            return others[(number - 1) % len(others)]
        shifts = self.shifts(each)
        return each[0] + rng.standard_normal(len(shifts)) @ shifts

    def band(self, values: Array) -> tuple[Array, Array]:
        return self.central(values), self.error(values)

    @property
    def is_replicas(self) -> bool:
        return self._core == "replicas"

    @property
    def is_hessian(self) -> bool:
        return self._core in ("hessian", "symmhessian")

    @property
    def _core(self) -> str:
        return self.kind.partition("+")[0]

    @property
    def variations(self) -> int:
        """The number of members that vary parameters, such as αs."""
        return sum(1 if single else 2 for single in re.findall(r"[+*]([#$]?)", self.kind))

    def others(self, values: Array) -> Array:
        """The members that stand for the uncertainty."""
        count = max(len(values) - 1 - self.variations, 0) * (self.is_replicas or self.is_hessian)
        return values[1 : 1 + count - (count % 2 if self._core == "hessian" else 0)]


def with_mean(replicas: Array) -> Array:
    """The members of a set of replicas, from 0."""
    return np.concatenate([replicas.mean(axis=0, keepdims=True), replicas])
