"""x f = A x^(1-α) (1-x)^β NN(x, ln x) at the starting scale, Eq. (3.3) of arXiv:2503.11814."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import ModelConfig, SumRulesConfig
from pdffit.measurements.replicas import Stream, generator
from pdffit.model.batch import PerReplica
from pdffit.model.network import Network
from pdffit.qcd.grid import GRID, Array


class SumRules(PerReplica):
    """The factors A that fix first moments, Eq. (3.4); 1 for the functions without a rule."""

    per_replica = ("moments",)

    def __init__(
        self, config: SumRulesConfig, basis: Sequence[str], rngs: Sequence[np.random.Generator]
    ) -> None:
        super().__init__()
        rules = [config.moments.get(name) for name in basis]
        ruled = np.array([rule is not None for rule in rules])
        moments = [[rng.normal(r.value, r.error) if r else 1.0 for r in rules] for rng in rngs]
        self.moments = nn.Buffer(torch.tensor(moments, dtype=torch.float64))
        self.integrals = nn.Buffer(torch.tensor(np.outer(ruled, GRID.integral(config.x_min))))
        self.free = nn.Buffer(torch.tensor(1.0 - ruled))

    def forward(self, xf: Tensor) -> Tensor:
        """From (replica, function, node) to (replica, function, 1)."""
        return (self.moments / ((xf * self.integrals).sum(dim=2) + self.free)).unsqueeze(2)


class Parametrisation(PerReplica):
    """The functions of a basis, for the replicas with these numbers, at their initial weights."""

    per_replica = ("weights", "alpha", "beta", "envelope")

    def __init__(
        self, config: ModelConfig, basis: Sequence[str], seed: int, numbers: Sequence[int]
    ) -> None:
        super().__init__()

        def rngs(stream: Stream) -> list[np.random.Generator]:
            return [generator(seed, number, stream) for number in numbers]

        self.network = Network(config.network, inputs=2, outputs=len(basis))
        initial = np.array([self.network.initial(rng) for rng in rngs(Stream.WEIGHTS)])
        self.weights = nn.Parameter(torch.tensor(initial))
        low, high = np.transpose(
            [[config.exponents[f].alpha, config.exponents[f].beta] for f in basis]
        )
        exponents = torch.tensor(
            np.array([rng.uniform(low, high) for rng in rngs(Stream.EXPONENTS)])
        )
        self.alpha, self.beta = (nn.Buffer(exponents[:, k].clone()) for k in range(2))
        self.sum_rules = SumRules(config.sum_rules, basis, rngs(Stream.SUM_RULES))
        self.inputs, self.envelope = map(nn.Buffer, self._prepare(torch.tensor(GRID.x)))

    def forward(self) -> Tensor:
        """x f on the FK tables' grid, shape (replica, function, node)."""
        xf = self._unnormalised(self.inputs, self.envelope)
        return self.sum_rules(xf) * xf

    @torch.no_grad()
    def at(self, x: Array) -> Array:
        """x f anywhere, shape (replica, function, x)."""
        norms = self.sum_rules(self._unnormalised(self.inputs, self.envelope))
        chunks = self.weights.new_tensor(x).split(64)
        return np.concatenate(
            [(norms * self._unnormalised(*self._prepare(c))).numpy(force=True) for c in chunks],
            axis=2,
        )

    def _prepare(self, x: Tensor) -> tuple[Tensor, Tensor]:
        envelope = x ** (1 - self.alpha[..., None]) * (1 - x) ** self.beta[..., None]
        return torch.stack([x, x.log()]), envelope

    def _unnormalised(self, inputs: Tensor, envelope: Tensor) -> Tensor:
        return envelope * self.network(self.weights, inputs)
