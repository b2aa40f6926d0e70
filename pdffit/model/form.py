"""Functions with parameters, for many replicas at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from pdffit.qcd.grid import Array


class Form(ABC):
    @abstractmethod
    def initial(self, rng: np.random.Generator) -> Array:
        """One replica's parameters, in one row."""

    @abstractmethod
    def __call__(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        """From (replica, parameter) and (input, point) to (replica, output, point)."""

    def linearised(
        self, parameters: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """The outputs, and backpropagation of many derivatives at once.

        That takes (replica, row, output, point) to (replica, row, parameter).
        """
        outputs = self(parameters := parameters.detach().requires_grad_(), inputs)
        return outputs.detach(), lambda rows: derivatives(outputs, parameters, rows)


def derivatives(y: Tensor, x: Tensor, rows: Tensor) -> Tensor:
    """Of each row's combination of y. Rows are on the axis after the replicas."""
    return torch.func.vmap(lambda row: torch.autograd.grad(y, x, row)[0], 1, 1)(rows)
