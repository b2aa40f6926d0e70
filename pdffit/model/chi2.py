"""Each replica's χ² on its training and on its validation points."""

from collections.abc import Iterable
from typing import cast

import numpy as np
import torch
from scipy.sparse import bmat, csr_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor, nn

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
        covariance: Array,
        targets: Array,
        sides: Array,
        device: str = "cpu",
    ) -> None:
        super().__init__()
        self.origin = nn.Buffer(torch.tensor(np.pad(centres, [(0, 0), (0, 1)], constant_values=-1)))
        self.points = nn.Buffer(torch.tensor(sides.sum(axis=2)))
        self.blocks = nn.ModuleList()
        for replica, own in enumerate(loadings):
            if not self.blocks:
                self.blocks.extend(_blocks(own, covariance, len(targets), device))
            offsets = own @ centres[replica] - targets[replica]
            for block in self._blocks:
                block.fill(replica, own, offsets, sides[replica])
        for block in self._blocks:
            block.covariances.clear()

    def forward(self, features: Tensor) -> Tensor:
        z = self.centred(features)
        if len(self.blocks) == 1:
            return self.blocks[0](z)
        return torch.stack([block(z.index_select(1, block.columns)) for block in self._blocks]).sum(
            0
        )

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

    def __init__(
        self, columns: Array, covariances: list[tuple[Array, Tensor]], forms: Tensor
    ) -> None:
        super().__init__()
        self.features, self.covariances = columns[:-1], covariances
        self.columns, self.forms = nn.Buffer(torch.tensor(columns)), nn.Buffer(forms)

    def fill(self, replica: int, loadings: Array, offsets: Array, sides: Array) -> None:
        for form, offset, side in zip(self.forms[replica].chunk(2, 1), offsets, sides, strict=True):
            for points, covariance in self.covariances:
                used, mask = points[side[points]], torch.tensor(side[points], device=form.device)
                residuals = np.column_stack([loadings[np.ix_(used, self.features)], offset[used]])
                root = torch.linalg.cholesky(covariance[mask][:, mask])
                whitened = torch.linalg.solve_triangular(
                    root, root.new_tensor(residuals), upper=False
                )
                form += whitened.T @ whitened

    def forward(self, z: Tensor) -> Tensor:
        products = torch.bmm(z.detach().unsqueeze(1), self.forms)
        return SymmetricForms.apply(z, products.view(len(z), 2, -1))


def _blocks(loadings: Array, covariance: Array, replicas: int, device: str) -> Iterable[_Block]:
    size, count = loadings.shape
    correlated, feeds = csr_array(covariance != 0), csr_array(loadings != 0)
    for group in _groups(bmat([[correlated, feeds], [feeds.T, None]]), first=size):
        points, columns = group[group < size], np.append(group[group >= size] - size, count)
        alone = [points[own] for own in _groups(correlated[points][:, points])]
        covariances = [(p, torch.tensor(covariance[np.ix_(p, p)], device=device)) for p in alone]
        shape = (replicas, len(columns), 2 * len(columns))
        yield _Block(columns, covariances, torch.zeros(shape, dtype=torch.float64, device=device))


def _groups(links: csr_array, first: int = 0) -> list[Array]:
    """Sets of nodes with no link between them. The nodes from `first` count towards their size."""
    count, labels = connected_components(links, directed=False)
    sizes = np.bincount(labels[first:], minlength=count)
    filled = (np.cumsum(sizes * (sizes < LEAST_BLOCK)) - 1).clip(0) // LEAST_BLOCK
    bins = np.where(sizes < LEAST_BLOCK, count + filled, np.arange(count))[labels]
    return [np.flatnonzero(bins == label) for label in np.unique(bins)]
