"""x f = η(A) x^(1-α) (1-x)^β NN(x, A) at the starting scale, Eq. (3.3) of arXiv:2503.11814."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import Exponents, Extrapolation, ModelConfig
from pdffit.measurements.replicas import Stream, generator
from pdffit.model.extrapolation import Extrapolated, shapes
from pdffit.model.form import Form
from pdffit.model.network import Network
from pdffit.model.parametrisation import Parametrisation
from pdffit.model.sum_rules import SumRules
from pdffit.qcd.grid import GRID, Array

LEAD = 208
"""The exponents go from their values in the proton to those in this nucleus, linearly in ln A."""


class Preprocessed(Parametrisation):
    """If the sum rules begin at x = 0, the form keeps its value below the grid. There x f is then
    a pure power, whose integral is known.

    Args:
        nuclei: The mass numbers that training needs. Without any, the network knows only x.
        form: A function of x, ln x and perhaps ln A, in place of the network and of the shapes
            that are added to it.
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
        if form is None:
            form = Network(config.network, variables, len(basis))
            if widths := config.extrapolation:
                form = Extrapolated(form, [widths.get(f, Extrapolation(0, 0)) for f in basis])
        super().__init__(form, seed, numbers)
        self.variables, self.lowest_input = variables, GRID.x_min * config.from_zero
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
        corrected = self.sum_rules(xf, self.envelope)(xf, self.envelope)
        on_grid = corrected if xf.shape[3] == GRID.size else corrected[..., -GRID.size :]
        return on_grid.transpose(1, 2)

    @torch.no_grad()
    def at(self, x: Array, a: float = 1.0) -> Array:
        def uncorrected(x: Array) -> tuple[Tensor, Tensor]:
            inputs, envelope = self._prepare(x, [a])
            return envelope * self.form(self.weights, inputs).view_as(envelope), envelope

        correct = self.sum_rules(*uncorrected(self.sum_rules.x))
        chunks = (correct(*uncorrected(x[k : k + 64])) for k in range(0, len(x), 64))
        return np.concatenate([xf[:, :, 0].numpy(force=True) for xf in chunks], axis=2)

    @property
    def drawn(self) -> dict[str, Tensor]:
        exponents = {"alpha": self.alpha[..., 0], "beta": self.beta[..., 0]}
        return exponents | {"sum_rules": self.sum_rules.moments}

    def _prepare(self, points: Array, nuclei: Sequence[float]) -> tuple[Tensor, Tensor]:
        """The inputs x, ln x and ln A, and the envelope (replica, function, nucleus, x).

        At x = 0, the envelope's place is taken by its ∫ d ln x below the grid.
        """
        x, log_a = self.alpha.new_tensor(points), self.alpha.new_tensor(nuclei).log().unsqueeze(1)
        alpha, beta = (
            ends[..., :1, None].lerp(ends[..., 1:, None], log_a / np.log(LEAD))
            for ends in (self.alpha, self.beta)
        )
        held = x.clamp(min=self.lowest_input)
        inputs = torch.stack(torch.broadcast_tensors(held, held.log(), log_a)).flatten(1)
        inputs = inputs[: self.variables]
        if isinstance(self.form, Extrapolated):
            inputs = torch.cat([inputs, shapes(inputs[0])])
        below_grid = GRID.x_min ** (1 - alpha) / (1 - alpha).clamp(min=1e-6)
        return inputs, torch.where(x > 0, x ** (1 - alpha) * (1 - x) ** beta, below_grid)
