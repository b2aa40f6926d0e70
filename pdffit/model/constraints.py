"""Penalties on linear functions of x f, with multipliers that grow as training goes on."""

import torch
from torch import Tensor, nn

from pdffit.qcd.grid import Array


class Constraint(nn.Module):
    """From flattened x f to one penalty per replica, before its multiplier.

    Args:
        table: Shape (point, input).
    """

    strict = False
    """Whether only epochs without any penalty can be a replica's best."""

    def __init__(self, table: Array, initial: float, final: float) -> None:
        super().__init__()
        self.table = nn.Buffer(torch.tensor(table).T.contiguous())
        self.initial, self.final = initial, final

    def multiplier(self, progress: float) -> float:
        return self.initial * (self.final / self.initial) ** progress


class Bounded(Constraint):
    """Σ relu(|y| - bound), the positivity of Eqs. (3.22) and (3.23) of arXiv:2503.11814."""

    strict = True

    def __init__(self, table: Array, bound: Array, initial: float, final: float) -> None:
        super().__init__(table, initial, final)
        self.bound = nn.Buffer(torch.tensor(bound))

    def forward(self, xf: Tensor) -> Tensor:
        return ((xf @ self.table).abs() - self.bound).relu().sum(dim=1)


class Vanishing(Constraint):
    """Σ y², the integrability of Eqs. (3.19) and (3.20) of arXiv:2503.11814."""

    def forward(self, xf: Tensor) -> Tensor:
        y = xf @ self.table
        return (y * y).sum(dim=1)
