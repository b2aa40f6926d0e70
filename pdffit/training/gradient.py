"""Adam (arXiv:1412.6980) and Nadam (Dozat, 2016), on each replica's clipped gradient."""

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import TrainingConfig
from pdffit.model.batch import PerReplica
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import Array

BETA2, EPSILON = 0.999, 1e-7


class Gradient(PerReplica):
    """With Keras's ε and momentum schedule, for which the paper's settings were tuned.

    torch.optim's steps take their schedules from Python, so they could not be replayed.
    """

    per_replica = ("mean", "square")

    def __init__(self, weights: Tensor, settings: TrainingConfig, momentum: float) -> None:
        super().__init__()
        self.clipnorm, self.momentum = settings.clipnorm, momentum
        self.mean, self.square = (nn.Buffer(torch.zeros_like(weights)) for _ in range(2))
        self.side = nn.Buffer(weights.new_tensor([1, 0]), persistent=False)
        self.schedule = nn.Buffer(torch.tensor(_schedule(settings, momentum)), persistent=False)

    def step(self, pdf: Parametrisation, losses: Tensor, terms: object, epoch: Tensor) -> None:
        """Move the weights in place, given the training and validation losses."""
        (g,) = torch.autograd.grad(losses, pdf.weights, self.side.expand_as(losses))
        g /= (torch.linalg.vector_norm(g, dim=1, keepdim=True) / self.clipnorm).clamp(min=1)
        m = self.mean.lerp_(g, 1 - self.momentum)
        v = self.square.lerp_(g * g, 1 - BETA2)
        of_g, of_m, epsilon = self.schedule.index_select(0, epoch)[0]
        pdf.weights.data.addcdiv_(g.mul_(of_g).addcmul_(m, of_m), v.sqrt().add_(epsilon))


def _schedule(settings: TrainingConfig, beta1: float) -> Array:
    """For each step, the a, b and c of Δw = (a g + b m) / (√v + c)."""
    t = np.arange(1, settings.epochs + 2)
    if settings.optimiser == "nadam":
        mu = beta1 * (1 - 0.96**t / 2)
        a, b = ((1 - mu) / (1 - mu.cumprod()))[:-1], (mu / (1 - mu.cumprod()))[1:]
    else:
        a, b = 0 * t[:-1], 1 / (1 - beta1 ** t[:-1])
    unbiased, rate = np.sqrt(1 - BETA2 ** t[:-1]), settings.learning_rate
    return np.column_stack([-rate * a * unbiased, -rate * b * unbiased, EPSILON * unbiased])
