"""Each replica's χ² on its training and on its validation points."""

from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor, nn

from pdffit.measurements.covariance import Covariance, groups
from pdffit.model.batch import PerReplica
from pdffit.model.layers import SymmetricForms
from pdffit.qcd.grid import Array

LEAST_BLOCK = 150
"""Smaller blocks cost more to handle than they save."""


class Chi2(PerReplica):
    """From features to shape (replica, 2).

    With predictions A y, χ² is a quadratic form in (y - centre, 1), so its cost does not grow with
    the number of points. Each side inverts its own block of the covariance. Features that no
    points and no errors tie together have separate forms.

    Args:
        loadings: A of each replica, shape (point, feature).
        centres: Features near each replica's best fit, which keep single precision accurate.
        targets: The data of each replica and side, shape (replica, 2, point).
        sides: For each replica, masks of its training and its validation points.
    """

    per_replica = ("origin", "points")

    def __init__(
        self,
        loadings: Iterable[Array],
        centres: Array,
        covariance: Covariance,
        targets: Array,
        sides: Array,
    ) -> None:
        super().__init__()
        self.origin = nn.Buffer(torch.tensor(np.pad(centres, [(0, 0), (0, 1)], constant_values=-1)))
        self.points = nn.Buffer(torch.tensor(sides.sum(axis=2)))
        self.blocks, parts = nn.ModuleList(), list[tuple[Array, Array, Covariance]]()
        for replica, own in enumerate(loadings):
            if not parts:
                parts = list(_independent_parts(own, covariance))
                self.blocks.extend(_Block(columns, len(targets)) for _, columns, _ in parts)
            offsets = own @ centres[replica] - targets[replica]
            for block, (points, columns, errors) in zip(self._blocks, parts, strict=True):
                forms = block.forms[replica].chunk(2, dim=1)
                for form, offset, side in zip(forms, offsets, sides[replica], strict=True):
                    used = points[side[points]]
                    residuals = np.column_stack([own[used][:, columns[:-1]], offset[used]])
                    whitened = errors[side[points]].whiten(residuals)
                    form.copy_(torch.from_numpy(whitened.T @ whitened))

    def forward(self, features: Tensor) -> Tensor:
        z = self.centred(features)
        if len(self.blocks) == 1:
            return self.blocks[0](z)
        parts = [block(z.index_select(1, block.columns)) for block in self._blocks]
        return torch.stack(parts).sum(0)

    def centred(self, features: Tensor) -> Tensor:
        return nn.functional.pad(features, (0, 1)) - self.origin

    def root(self) -> Tensor:
        """R with the training χ² = |R centred(y)|², shape (replica, residual, feature + 1)."""
        roots = []
        for block in self._blocks:
            values, vectors = torch.linalg.eigh(block.forms[..., : len(block.columns)])
            roots.append(values.new_zeros(*values.shape, self.origin.shape[1]))
            roots[-1][..., block.columns] = values.relu().sqrt().unsqueeze(2) * vectors.mT
        return torch.cat(roots, dim=1)

    @property
    def _blocks(self) -> Iterable["_Block"]:
        return cast(Iterable[_Block], self.blocks)


class _Block(PerReplica):
    """The forms of some features, and of the constant after them, for the points that they feed."""

    per_replica = ("forms",)

    def __init__(self, columns: Array, replicas: int) -> None:
        super().__init__()
        self.columns = nn.Buffer(torch.tensor(columns))
        self.forms = nn.Buffer(
            torch.zeros(replicas, len(columns), 2 * len(columns), dtype=torch.float64)
        )

    def forward(self, z: Tensor) -> Tensor:
        products = torch.bmm(z.detach().unsqueeze(1), self.forms)
        return SymmetricForms.apply(z, products.view(len(z), 2, -1))


def _independent_parts(
    loadings: Array, covariance: Covariance
) -> Iterator[tuple[Array, Array, Covariance]]:
    """The points of each, its features followed by the constant, and its covariance."""
    size, count = loadings.shape
    ties = hstack([covariance.ties, csr_array(loadings != 0)])
    first = sum(ties.shape) - count
    for group in groups(ties, np.arange(first + count) >= first, LEAST_BLOCK):
        points = group[group < size]
        yield points, np.append(group[group >= first] - first, count), covariance[points].pruned()
