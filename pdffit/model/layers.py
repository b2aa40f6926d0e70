"""Frozen layers: FK tables, and the χ² of each replica."""

from typing import Any

import torch
from torch import Tensor, nn

from pdffit.model.batch import PerReplica
from pdffit.qcd.grid import Array


class _SymmetricForms(torch.autograd.Function):
    """z·M z, given M z of shape (replica, form, n). For a symmetric M that is half the gradient."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, products: Tensor) -> Tensor:
        ctx.save_for_backward(products)
        return torch.bmm(z.unsqueeze(1), products.mT).squeeze(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.bmm((gradient + gradient).unsqueeze(1), *ctx.saved_tensors).squeeze(1), None


class FKLayer(nn.Module):
    """From flattened x f to the features that predictions are linear in.

    Args:
        linear: Shape (input, linear feature).
        projection: Shape (input, n), onto the space of the quadratic forms.
        forms: Symmetric, shape (quadratic feature, n, n).
    """

    def __init__(self, linear: Array, projection: Array, forms: Array) -> None:
        super().__init__()
        self.sizes, self.count = [linear.shape[1], projection.shape[1]], len(forms)
        self.maps = nn.Buffer(torch.cat([torch.tensor(linear), torch.tensor(projection)], dim=1))
        self.forms = nn.Buffer(torch.tensor(forms).flatten(0, 1).T.contiguous())

    def forward(self, xf: Tensor) -> Tensor:
        linear, z = (xf @ self.maps).split_with_sizes(self.sizes, dim=1)
        products = (z.detach() @ self.forms).view(len(z), self.count, self.sizes[1])
        return torch.cat([linear, _SymmetricForms.apply(z, products)], dim=1)


class Chi2(PerReplica):
    """Each replica's χ² on its training and on its validation points, shape (replica, 2).

    With predictions A y, χ² is a quadratic form in (y - centre, 1), so its cost does not grow with
    the number of points. Each side inverts its own block of the covariance.

    Args:
        loadings: A, shape (point, feature).
        centres: Features near each replica's best fit, which keep single precision accurate.
        targets: The data of each replica and side, shape (replica, 2, point).
        sides: For each replica, masks of its training and its validation points.
    """

    per_replica = ("forms", "origin", "points")

    def __init__(
        self, loadings: Tensor, centres: Tensor, covariance: Tensor, targets: Tensor, sides: Tensor
    ) -> None:
        super().__init__()
        size = centres.shape[1] + 1
        forms = loadings.new_empty(len(targets), size, 2, size)
        for replica, offsets in enumerate((centres @ loadings.T).unsqueeze(1) - targets):
            for side, mask in enumerate(sides[replica]):
                residuals = torch.column_stack([loadings, offsets[side]])
                root = torch.linalg.cholesky(covariance[mask][:, mask])
                whitened = torch.linalg.solve_triangular(root, residuals[mask], upper=False)
                forms[replica, :, side] = whitened.T @ whitened
        self.forms = nn.Buffer(forms.flatten(2))
        self.origin = nn.Buffer(nn.functional.pad(centres, (0, 1), value=-1))
        self.points = nn.Buffer(sides.sum(dim=2))

    def forward(self, features: Tensor) -> Tensor:
        z = nn.functional.pad(features, (0, 1)) - self.origin
        products = torch.bmm(z.detach().unsqueeze(1), self.forms)
        return _SymmetricForms.apply(z, products.view(len(z), 2, -1))
