"""Penalties on linear functions of x f, with multipliers that grow as training goes on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from pdffit.qcd.grid import Array

Progress = TypeVar("Progress", float, Tensor)

WORST = 40
LAST_FORCE = 1e4
"""In least squares: how many points of a bound count, and the slope in χ² that it ends with."""


class Constraint(nn.Module, ABC):
    """From x f, shape (replica, [nucleus,] input), to each one's penalty, before its multiplier.

    Args:
        table: Shape (point, input).
    """

    strict = False
    """Whether only epochs without any penalty can be a replica's best."""

    def __init__(self, table: Array, initial: float, final: float) -> None:
        super().__init__()
        self.table = nn.Buffer(torch.tensor(table).T.contiguous())
        self.initial, self.final = initial, final

    def multiplier(self, progress: Progress) -> Progress:
        return self.initial * (self.final / self.initial) ** progress

    @abstractmethod
    def residuals(self, xf: Tensor, progress: Tensor) -> Tensor:
        """Numbers whose squares take the penalty's place in least squares, shape (replica, n)."""


class Vanishing(Constraint):
    """Σ y², the integrability of Eqs. (3.19) and (3.20) of arXiv:2503.11814."""

    def forward(self, xf: Tensor) -> Tensor:
        y = xf @ self.table
        return (y * y).flatten(1).sum(dim=1)

    def residuals(self, xf: Tensor, progress: Tensor) -> Tensor:
        return self.multiplier(progress) ** 0.5 * (xf @ self.table).flatten(1)


class Bounded(Constraint):
    """Σ relu(|y| - bound), the positivity of Eqs. (3.22) and (3.23) of arXiv:2503.11814.

    Args:
        labels: For messages: what each point is, such as "g at x = 0.1".
    """

    strict = True

    def __init__(
        self, table: Array, bound: Array, labels: Sequence[str], initial: float, final: float
    ) -> None:
        super().__init__(table, initial, final)
        self.bound = nn.Buffer(torch.tensor(bound))
        self.labels = labels

    def excess(self, xf: Tensor) -> Tensor:
        return (xf @ self.table).abs() - self.bound

    def forward(self, xf: Tensor) -> Tensor:
        return self.excess(xf).relu().flatten(1).sum(dim=1)

    def residuals(self, xf: Tensor, progress: Tensor) -> Tensor:
        """A square never quite holds a bound, so its wall begins a margin inside.

        The wall starts soft, since steps stall against a stiff one. The worst points stand for all.
        """
        margin, force = 0.02 * self.bound + 2e-4, LAST_FORCE * 1e-6 ** (1 - progress)
        depths = (self.excess(xf) + margin).relu() * (force / 2 / margin).sqrt()
        return depths.flatten(1).topk(WORST).values


class Positive(Bounded):
    """Σ relu(-y - bound): distributions that stay above zero, but for a tolerance."""

    def excess(self, xf: Tensor) -> Tensor:
        return -(xf @ self.table) - self.bound
