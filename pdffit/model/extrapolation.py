"""Freedom where the data end: a form plus fixed shapes at small and large x, with trained heights.

A network goes on beyond the data much as it ended, so its spread there would be little more than
that at the last data points. The heights start as Gaussian draws, and keep their spread wherever
no data fix them.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from pdffit.config import Extrapolation
from pdffit.model.form import Form
from pdffit.qcd.grid import Array

STEPS_X = (5e-3, 5e-4, 5e-5)
SHAPES = len(STEPS_X) + 1


def shapes(x: Tensor) -> Tensor:
    """Steps that rise to 1 as x falls through each of STEPS_X, and a bump of 1 at x = 0.7."""
    steps = 1 / (1 + (x / x.new_tensor(STEPS_X).unsqueeze(1)) ** 2)
    bump = (x / 0.7) ** 7 * ((1 - x) / 0.3) ** 3
    return torch.cat([steps, bump.unsqueeze(0)])


class Extrapolated(Form):
    """form(x) + Σ c_k shape_k(x). The last rows of its inputs are the `shapes` at each point.

    Args:
        widths: For each output of the form, the standard deviations of the initial heights c_k.
    """

    def __init__(self, form: Form, widths: Sequence[Extrapolation]) -> None:
        self.form = form
        self.widths = np.ravel([[*[w.small_x] * len(STEPS_X), w.large_x] for w in widths])

    def initial(self, rng: np.random.Generator) -> Array:
        return np.concatenate([self.form.initial(rng), rng.normal(0, self.widths)])

    def __call__(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        own, added = self._split(parameters, inputs)
        return self.form(own, inputs[:-SHAPES]) + added

    def linearised(
        self, parameters: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        own, added = self._split(parameters, inputs)
        outputs, by_own = self.form.linearised(own, inputs[:-SHAPES])

        def pull_back(rows: Tensor) -> Tensor:
            return torch.cat([by_own(rows), (rows @ inputs[-SHAPES:].T).flatten(2)], dim=2)

        return outputs + added, pull_back

    def _split(self, parameters: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The form's own parameters, and the sum of the shapes for each of its outputs."""
        count = len(self.widths)
        own, heights = parameters.split_with_sizes([parameters.shape[1] - count, count], dim=1)
        added = heights.reshape(-1, SHAPES) @ inputs[-SHAPES:]
        return own.contiguous(), added.view(len(parameters), -1, inputs.shape[1])
