"""A feed-forward network for many replicas at once, with each one's parameters in one row."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from scipy.special import ndtr, ndtri
from torch import Tensor

from pdffit.config import NetworkConfig
from pdffit.model.form import Form
from pdffit.qcd.grid import Array


def _truncated_normal(rng: np.random.Generator, size: int) -> Array:
    """Cut at two standard deviations and scaled back to unit variance, as in Keras."""
    return ndtri(rng.uniform(ndtr(-2), ndtr(2), size)) / 0.879625661


ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"tanh": torch.tanh, "sigmoid": torch.sigmoid}
SLOPES: dict[str, Callable[[Tensor], Tensor]] = {
    "tanh": lambda y: 1 - y * y,
    "sigmoid": lambda y: y * (1 - y),
}
"""The derivative of each activation, from its value."""

UNIT_VARIANCE: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "glorot_uniform": lambda rng, size: np.sqrt(3) * rng.uniform(-1, 1, size),
    "glorot_normal": _truncated_normal,
}


class Network(Form):
    """Dense layers; the last is linear."""

    def __init__(self, config: NetworkConfig, inputs: int, outputs: int) -> None:
        self.config = config
        self.layers = list(pairwise([inputs, *config.hidden, outputs]))
        self.sizes = [size for n_in, n_out in self.layers for size in (n_in * n_out, n_out)]

    def initial(self, rng: np.random.Generator) -> Array:
        """One replica's parameters: Glorot kernels and zero biases, or all within ±1."""
        if self.config.initialiser == "uniform":
            return rng.uniform(-1, 1, sum(self.sizes))
        draw, parts = UNIT_VARIANCE[self.config.initialiser], []
        for n_in, n_out in self.layers:
            parts += [np.sqrt(2 / (n_in + n_out)) * draw(rng, n_in * n_out), np.zeros(n_out)]
        return np.concatenate(parts)

    def __call__(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        return self._forward(parameters, inputs)[0]

    def linearised(
        self, parameters: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """In a few large products, where autograd would make a small one for each row."""
        outputs, layers = self._forward(parameters, inputs)

        def pull_back(rows: Tensor) -> Tensor:
            parts, rows = list[Tensor](), rows.transpose(1, 2).contiguous()
            for k, (kernel, h) in reversed(list(enumerate(layers))):
                with_bias = torch.nn.functional.pad(h.mT, (0, 1), value=1).contiguous()
                products = (rows.flatten(1, 2) @ with_bias).unflatten(1, rows.shape[1:3])
                products = products.transpose(1, 2)
                parts[:0] = products[..., :-1].flatten(2), products[..., -1]
                if k:
                    rows = (kernel.mT @ rows.flatten(2)).unflatten(2, rows.shape[2:])
                    rows *= SLOPES[self.config.activation](h).unsqueeze(2)
            return torch.cat(parts, dim=2)

        return outputs, pull_back

    def _forward(
        self, parameters: Tensor, inputs: Tensor
    ) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        """The outputs, and each layer's kernel and inputs."""
        parts, layers = parameters.split_with_sizes(self.sizes, dim=1), []
        h = inputs.expand(len(parameters), -1, -1)
        for k, (n_in, n_out) in enumerate(self.layers):
            if k:
                h = ACTIVATIONS[self.config.activation](h)
            layers.append((parts[2 * k].view(-1, n_out, n_in), h))
            h = torch.bmm(*layers[-1]).add_(parts[2 * k + 1].unsqueeze(2))
        return h, layers
