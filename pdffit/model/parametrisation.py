"""What training needs of the functions at the starting scale, whatever their form."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.measurements.replicas import Stream, generator
from pdffit.model.batch import PerReplica
from pdffit.model.form import Form
from pdffit.qcd.grid import Array


class Parametrisation(PerReplica, ABC):
    """A form, such as a network, at its initial weights, and the shape given to its outputs.

    Args:
        numbers: Of the replicas.

    Attributes:
        inputs: Where the form is evaluated in training, shape (input, point).
    """

    per_replica: tuple[str, ...] = ("weights",)
    inputs: Tensor

    def __init__(self, form: Form, seed: int, numbers: Sequence[int]) -> None:
        super().__init__()
        self.form = form
        initial = [form.initial(generator(seed, number, Stream.WEIGHTS)) for number in numbers]
        self.weights = nn.Parameter(torch.tensor(np.array(initial)))

    def forward(self) -> Tensor:
        return self.shaped(self.form(self.weights, self.inputs))

    @abstractmethod
    def shaped(self, outputs: Tensor) -> Tensor:
        """x f on the FK tables' grid, shape (replica, nucleus, function, node)."""

    @abstractmethod
    def at(self, x: Array, a: float = 1.0) -> Array:
        """x f anywhere, in a nucleus of any mass number: shape (replica, function, x)."""

    @property
    def drawn(self) -> dict[str, Tensor]:
        """What each replica drew, beside its weights."""
        return {}
