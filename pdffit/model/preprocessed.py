"""x f = η(A) x^(1-α) (1-x)^β NN(x, A) at the starting scale, Eq. (3.3) of arXiv:2503.11814."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import Exponents, ModelConfig, SumRulesConfig
from pdffit.measurements.replicas import Stream, generator
from pdffit.model.batch import PerReplica
from pdffit.model.form import Form
from pdffit.model.network import Network
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import GRID, Array, gauss

LEAD = 208
"""The exponents go from their values in the proton to those in this nucleus, linearly in ln A."""


class SumRules(PerReplica):
    """The factors η that fix first moments, Eq. (3.4), and the gluon's that completes the momentum.

    Attributes:
        x: The points that the integrals need: the grid, after any below it.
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

        below = config.x_min < GRID.x_min
        log_x, tail = gauss(np.log([config.x_min, GRID.x_min]), 3) if below else np.zeros((2, 0))
        self.x = np.concatenate([np.exp(log_x), GRID.x])
        number, momentum = (
            np.concatenate([tail * np.exp(log_x) ** (n - 1), GRID.integral(config.x_min, n=n)])
            for n in (1, 2)
        )
        quarks, gluon = (np.equal(basis, name) & config.momentum for name in ("Sigma", "g"))
        integrals = np.outer(ruled, number) + np.outer(gluon, momentum)
        self.integrals = nn.Buffer(torch.tensor(integrals[:, None]))
        self.free = nn.Buffer(torch.tensor(1.0 - ruled - gluon).view(-1, 1, 1))
        self.singlet = int(quarks.argmax()) if config.momentum else None
        self.gluon = nn.Buffer(torch.tensor(gluon * 1.0).view(-1, 1, 1))
        self.momentum = nn.Buffer(torch.tensor(momentum[:, None]))

    def forward(self, xf: Tensor) -> Tensor:
        """From (replica, function, nucleus, x) to (replica, function, nucleus, 1)."""
        wanted = self.moments[..., None, None]
        if self.singlet is not None:
            wanted = wanted - self.gluon * (xf[:, self.singlet, None] @ self.momentum)
        return wanted / ((xf * self.integrals).sum(dim=3, keepdim=True) + self.free)


class Preprocessed(Parametrisation):
    """
    Args:
        nuclei: The mass numbers that training needs. Without any, the network knows only x.
        form: A function of x, ln x and perhaps ln A, in the network's place.
    """

    per_replica = ("weights", "alpha", "beta", "envelope")

    def __init__(
        self,
        config: ModelConfig,
        basis: Sequence[str],
        seed: int,
        numbers: Sequence[int],
        nuclei: Sequence[float] = (),
        form: Form | None = None,
    ) -> None:
        variables = 2 + bool(nuclei)
        super().__init__(form or Network(config.network, variables, len(basis)), seed, numbers)
        self.variables = variables
        assert config.sum_rules

        def rngs(stream: Stream) -> list[np.random.Generator]:
            return [generator(seed, number, stream) for number in numbers]

        def ranges(exponents: dict[str, Exponents]) -> Array:
            return np.transpose([[exponents[f].alpha, exponents[f].beta] for f in basis])

        ends = [config.exponents, config.exponents | config.exponents_in_lead]
        low, high = np.stack(list(map(ranges, ends)), axis=-1)
        shares = np.array([rng.random((2, len(basis), 1)) for rng in rngs(Stream.EXPONENTS)])
        exponents = torch.tensor(low + shares * (high - low))
        self.alpha, self.beta = (nn.Buffer(exponents[:, k].clone()) for k in range(2))
        self.sum_rules = SumRules(config.sum_rules, basis, rngs(Stream.SUM_RULES))
        prepared = self._prepare(self.sum_rules.x, nuclei or [1.0])
        self.inputs, self.envelope = map(nn.Buffer, prepared)

    def shaped(self, outputs: Tensor) -> Tensor:
        xf = self.envelope * outputs.view_as(self.envelope)
        on_grid = xf if xf.shape[3] == GRID.size else xf[..., -GRID.size :]
        return (self.sum_rules(xf) * on_grid).transpose(1, 2)

    @torch.no_grad()
    def at(self, x: Array, a: float = 1.0) -> Array:
        def unnormalised(x: Array) -> Tensor:
            inputs, envelope = self._prepare(x, [a])
            return envelope * self.form(self.weights, inputs).view_as(envelope)

        norms = self.sum_rules(unnormalised(self.sum_rules.x))
        chunks = (unnormalised(x[k : k + 64]) for k in range(0, len(x), 64))
        return np.concatenate([(norms * xf)[:, :, 0].numpy(force=True) for xf in chunks], axis=2)

    @property
    def drawn(self) -> dict[str, Tensor]:
        exponents = {"alpha": self.alpha[..., 0], "beta": self.beta[..., 0]}
        return exponents | {"sum_rules": self.sum_rules.moments}

    def _prepare(self, points: Array, nuclei: Sequence[float]) -> tuple[Tensor, Tensor]:
        """The inputs x, ln x and ln A, and the envelope (replica, function, nucleus, x)."""
        x, log_a = self.alpha.new_tensor(points), self.alpha.new_tensor(nuclei).log().unsqueeze(1)
        alpha, beta = (
            ends[..., :1, None].lerp(ends[..., 1:, None], log_a / np.log(LEAD))
            for ends in (self.alpha, self.beta)
        )
        inputs = torch.stack(torch.broadcast_tensors(x, x.log(), log_a)).flatten(1)
        return inputs[: self.variables], x ** (1 - alpha) * (1 - x) ** beta
