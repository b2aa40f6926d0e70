"""The FK tables as a frozen layer."""

from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pdffit.model.compression import LowRank


class SymmetricForms(torch.autograd.Function):
    """z·M z, given M z of shape (replica, form, n). For a symmetric M that is half the gradient."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, products: Tensor) -> Tensor:
        ctx.save_for_backward(products)
        return torch.bmm(z.unsqueeze(1), products.mT).squeeze(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _Combination.apply(gradient + gradient, *ctx.saved_tensors), None


class _Combination(torch.autograd.Function):
    """Each replica's vector times its matrix. For many vectors, vmap would copy the matrix."""

    @staticmethod
    def forward(vectors: Tensor, matrices: Tensor) -> Tensor:
        return torch.bmm(vectors.unsqueeze(1), matrices).squeeze(1)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """Nothing: second derivatives are never taken."""

    @staticmethod
    def vmap(info: Any, axes: Any, vectors: Tensor, matrices: Tensor) -> tuple[Tensor, int]:
        return torch.bmm(vectors.movedim(axes[0], 1), matrices), 1


class FKLayer(nn.Module):
    """From x f, shape (replica, [nucleus,] input), to features that predictions are linear in."""

    def __init__(self, tables: LowRank) -> None:
        super().__init__()
        self.count, self.rank = tables.forms.shape[:2]
        self.sizes = [[linear.shape[1], self.rank] for linear in tables.linear]
        projections = np.split(tables.projection, len(tables.linear))
        for k, pair in enumerate(zip(tables.linear, projections, strict=True)):
            self.register_buffer(f"maps_{k}", torch.tensor(np.hstack(pair)).contiguous())
        self.forms = nn.Buffer(torch.tensor(tables.forms).flatten(0, 1).T.contiguous())
        self.parts = None if tables.parts is None else FKLayer(tables.parts)
        if tables.parts is not None:
            self.loadings = nn.Buffer(torch.tensor(tables.parts.loadings).T.contiguous())

    def forward(self, xf: Tensor) -> Tensor:
        nuclei = xf.unbind(1) if len(self.sizes) > 1 else [xf.flatten(1)]
        pairs = [
            (own @ getattr(self, f"maps_{k}")).split_with_sizes(sizes, dim=1)
            for k, (own, sizes) in enumerate(zip(nuclei, self.sizes, strict=True))
        ]
        features = [linear for linear, _ in pairs]
        if self.count:
            z = reduce(torch.add, (projected for _, projected in pairs))
            products = (z.detach() @ self.forms).view(len(z), self.count, self.rank)
            features.append(SymmetricForms.apply(z, products))
        if self.parts:
            numerators, denominators = (self.parts(xf) @ self.loadings).chunk(2, dim=1)
            features.append(numerators / denominators)
        return torch.cat(features, dim=1)
