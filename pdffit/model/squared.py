"""z D = (N(z) - N(1))² at the starting scale: Section 2 of arXiv:2204.10331."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.config import NetworkConfig
from pdffit.model.network import Network
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import Z_GRID, Array


class Squared(Parametrisation):
    def __init__(
        self, config: NetworkConfig, functions: int, seed: int, numbers: Sequence[int]
    ) -> None:
        super().__init__(Network(config, 1, functions), seed, numbers)
        self.inputs = nn.Buffer(torch.tensor(Z_GRID.x[None]))

    def shaped(self, outputs: Tensor) -> Tensor:
        """The last point is z = 1."""
        return (outputs - outputs[..., -1:]).square().unsqueeze(1)

    @torch.no_grad()
    def at(self, x: Array, a: float = 1.0) -> Array:
        outputs = self.form(self.weights, self.weights.new_tensor(np.append(x, 1)[None]))
        return self.shaped(outputs)[:, 0, :, :-1].numpy(force=True)
