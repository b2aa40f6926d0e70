"""Sum rules that hold by construction, as in Eq. (3.4) of arXiv:2503.11814."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import SumRulesConfig
from pdffit.model.batch import PerReplica
from pdffit.qcd.grid import GRID, Array, gauss

Correction = Callable[[Tensor, Tensor], Tensor]
"""From x f and its envelope at any x, to the x f that obeys the sum rules."""


class SumRules(PerReplica):
    """Fixes first moments, and lets the gluon complete the momentum.

    A function is multiplied by a factor η or, if the rules are additive, gains a multiple of its
    envelope. A factor has a pole where the integral of a function that changes sign passes zero.

    Attributes:
        x: The points that the integrals need: the grid, after any below it. At x = 0, the
            function's value must be its whole integral below the grid.
    """

    per_replica = ("moments",)

    def __init__(
        self, config: SumRulesConfig, basis: Sequence[str], rngs: Sequence[np.random.Generator]
    ) -> None:
        super().__init__()
        rules = [config.moments.get(name) for name in basis]
        ruled = np.array([rule is not None for rule in rules])
        moments = [[rng.normal(r.value, r.error) if r else 1.0 for r in rules] for rng in rngs]
        self.moments = nn.Buffer(torch.tensor(moments, dtype=torch.float64))
        self.additive = config.additive

        below, weights = _below_grid(config.x_min)
        self.x = np.concatenate([below, GRID.x])
        number, momentum = (
            np.concatenate([weights * below ** (n - 1), GRID.integral(config.x_min, n=n)])
            for n in (1, 2)
        )
        quarks, gluon = (np.equal(basis, name) & config.momentum for name in ("Sigma", "g"))
        integrals = np.outer(ruled, number) + np.outer(gluon, momentum)
        self.integrals = nn.Buffer(torch.tensor(integrals[:, None]))
        self.free = nn.Buffer(torch.tensor(1.0 - ruled - gluon).view(-1, 1, 1))
        self.singlet = int(quarks.argmax()) if config.momentum else None
        self.gluon = nn.Buffer(torch.tensor(gluon * 1.0).view(-1, 1, 1))
        self.momentum = nn.Buffer(torch.tensor(momentum[:, None]))

    def forward(self, xf: Tensor, envelope: Tensor) -> Correction:
        """Both have shape (replica, function, nucleus, x)."""
        wanted = self.moments[..., None, None]
        if self.singlet is not None:
            wanted = wanted - self.gluon * (xf[:, self.singlet, None] @ self.momentum)
        if self.additive:
            shift = (wanted - self._integral(xf)) / self._integral(envelope)
            return lambda xf, envelope: torch.addcmul(xf, shift, envelope)
        factor = wanted / self._integral(xf)
        return lambda xf, envelope: factor * xf

    def _integral(self, xf: Tensor) -> Tensor:
        """A function without a sum rule has 1 here, and as its wanted moment."""
        return (xf * self.integrals).sum(dim=3, keepdim=True) + self.free


def _below_grid(x_min: float) -> tuple[Array, Array]:
    """Points and weights for ∫ d ln x from x_min to where the grid begins."""
    if x_min == 0:
        return np.zeros(1), np.ones(1)
    if x_min >= GRID.x_min:
        return np.zeros(0), np.zeros(0)
    log_x, weights = gauss(np.log([x_min, GRID.x_min]), 3)
    return np.exp(log_x), weights
