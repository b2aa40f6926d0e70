"""A feed-forward network for many replicas at once, with each one's parameters in one row."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy.special import ndtr, ndtri
from torch import Tensor

from pdffit.config import NetworkConfig
from pdffit.qcd.grid import Array


class Tanh(torch.autograd.Function):
    """tanh x = 2 σ(2x) - 1, which on some CPUs is five times faster than torch.tanh."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        y = (x + x).sigmoid_().sub_(0.5).mul_(2)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(gradient, *ctx.saved_tensors)


def _truncated_normal(rng: np.random.Generator, size: int) -> Array:
    """Cut at two standard deviations and scaled back to unit variance, as in Keras."""
    return ndtri(rng.uniform(ndtr(-2), ndtr(2), size)) / 0.879625661


ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"tanh": Tanh.apply, "sigmoid": torch.sigmoid}
UNIT_VARIANCE: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "glorot_uniform": lambda rng, size: np.sqrt(3) * rng.uniform(-1, 1, size),
    "glorot_normal": _truncated_normal,
}


class Network:
    """Dense layers; the last is linear."""

    def __init__(self, config: NetworkConfig, inputs: int, outputs: int) -> None:
        self.config = config
        self.layers = list(pairwise([inputs, *config.hidden, outputs]))
        self.sizes = [size for n_in, n_out in self.layers for size in (n_in * n_out, n_out)]

    def initial(self, rng: np.random.Generator) -> Array:
        """One replica's parameters: Glorot kernels and zero biases."""
        draw, parts = UNIT_VARIANCE[self.config.initialiser], []
        for n_in, n_out in self.layers:
            parts += [np.sqrt(2 / (n_in + n_out)) * draw(rng, n_in * n_out), np.zeros(n_out)]
        return np.concatenate(parts)

    def __call__(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        """From (replica, parameter) and (input, point) to (replica, output, point)."""
        parts = parameters.split_with_sizes(self.sizes, dim=1)
        h = inputs.expand(len(parameters), -1, -1)
        for k, (n_in, n_out) in enumerate(self.layers):
            if k:
                h = ACTIVATIONS[self.config.activation](h)
            h = torch.baddbmm(parts[2 * k + 1].unsqueeze(2), parts[2 * k].view(-1, n_out, n_in), h)
        return h
