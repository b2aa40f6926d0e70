"""PyTorch's Adam and NAdam, with moments that can lose replicas and be saved like any buffer."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.nadam import nadam

from pdffit.config import TrainingConfig
from pdffit.model.batch import PerReplica
from pdffit.model.parametrisation import Parametrisation


class Gradient(PerReplica):
    """With Keras's ε and momentum schedule, for which the paper's settings were tuned."""

    per_replica = ("mean", "square")

    def __init__(self, weights: Tensor, settings: TrainingConfig, momentum: float) -> None:
        super().__init__()
        self.settings, self.momentum = settings, momentum
        self.mean, self.square = (nn.Buffer(torch.zeros_like(weights)) for _ in range(2))
        # Not buffers: PyTorch reads them at every step, so they stay on the CPU.
        self.counters = {"steps": torch.tensor(0.0), "momentum_product": torch.tensor(1.0)}

    @property
    def learnt(self) -> dict[str, Tensor]:
        return self.state_dict() | self.counters

    def step(self, pdf: Parametrisation, loss: Tensor, terms: object) -> None:
        """Clip the gradient of each replica's loss, and move the weights in place."""
        weights, (gradient,) = (
            pdf.weights.data,
            torch.autograd.grad(loss, pdf.weights, torch.ones_like(loss)),
        )
        norm = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
        gradient.div_(norm.div_(self.settings.clipnorm).clamp_(min=1))
        steps, product = self.counters.values()
        tensors: tuple[Any, Any, Any, Any] = [weights], [gradient], [self.mean], [self.square]
        common: dict[str, Any] = {
            "beta1": self.momentum,
            "beta2": 0.999,
            "lr": self.settings.learning_rate,
            "eps": 1e-7,
            "weight_decay": 0,
            "foreach": False,
        }
        if self.settings.optimiser == "nadam":
            nadam(*tensors, [product], [steps], momentum_decay=1, **common)
        else:
            adam(*tensors, [], [steps], amsgrad=False, maximize=False, **common)
