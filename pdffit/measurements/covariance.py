"""Covariance matrices whose cost grows only as fast as the number of points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.sparse import bmat, coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from pdffit.qcd.grid import Array

WIDEST = 400
"""A source of error that moves more points than this stays out of the blocks."""

LEAST_BLOCK = 80
"""Smaller blocks cost more to handle than they save."""


@dataclass(frozen=True, eq=False)
class Covariance:
    """Blocks on the diagonal, plus `wide` wideᵀ. `np.array` of it is the whole matrix.

    Attributes:
        blocks: The points of each, and its matrix.
        wide: Shifts of shape (point, source).
    """

    blocks: Sequence[tuple[Array, Array]]
    wide: Array

    @classmethod
    def of(cls, variance: Array, shifts: csr_array) -> "Covariance":
        """From the uncorrelated part, and the correlated sources of shape (point, source)."""
        moves = shifts != 0
        is_wide = (moves.sum(axis=0) > WIDEST) & ((variance == 0) @ moves == 0)
        narrow, size, blocks = shifts[:, np.flatnonzero(~is_wide)], len(variance), []
        for group in groups(narrow != 0, np.arange(size + narrow.shape[1]) < size, LEAST_BLOCK):
            own = narrow[points := group[group < size]]
            own = own[:, np.unique(own.indices)].toarray()
            blocks.append((points, np.diag(variance[points]) + own @ own.T))
        return cls(
            [block for block in blocks if len(block[0])],
            shifts[:, np.flatnonzero(is_wide)].toarray(),
        )

    def __len__(self) -> int:
        return len(self.wide)

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        matrix = self.wide @ self.wide.T
        for points, block in self.blocks:
            matrix[np.ix_(points, points)] += block
        return matrix

    def __add__(self, other: "Covariance") -> "Covariance":
        assert not other.blocks
        return Covariance(self.blocks, np.hstack([self.wide, other.wide]))

    def __getitem__(self, rows: Array) -> "Covariance":
        """That of some points, given as a mask or by position."""
        wide, place = self.wide[rows], np.full(len(self), -1)
        place[rows] = np.arange(len(wide))
        kept = ((place[points], block, place[points] >= 0) for points, block in self.blocks)
        blocks = [(new[keep], block[keep][:, keep]) for new, block, keep in kept if keep.any()]
        return Covariance(blocks, wide[:, wide.any(axis=0)])

    def pruned(self) -> "Covariance":
        """Without the combinations of wide sources that change no χ² by 1e-8 of itself."""
        _, sizes, directions = self._principal()
        return Covariance(self.blocks, self.wide @ directions[:, sizes > 1e-8])

    @cached_property
    def errors(self) -> Array:
        variance = np.sum(self.wide**2, axis=1)
        for points, block in self.blocks:
            variance[points] += np.diag(block)
        return np.sqrt(variance)

    @property
    def ties(self) -> coo_array:
        """Shape (point, anything): points with an entry in the same column are correlated."""
        pairs = np.hstack([points[np.array(np.nonzero(block))] for points, block in self.blocks])
        narrow = coo_array((np.ones(pairs.shape[1], bool), pairs), (len(self),) * 2)
        return bmat([[narrow, coo_array(self.wide != 0)]])

    def times(self, x: Array) -> Array:
        product = self.wide @ (self.wide.T @ x)
        for points, block in self.blocks:
            product[points] += block @ x[points]
        return product

    def singular_point(self) -> int | None:
        """The first whose error follows from the others', so that it has no part of its own."""
        for (points, block), (root, failed) in zip(self.blocks, self._roots, strict=True):
            dependent = np.flatnonzero(~(np.diag(root) ** 2 > 1e-12 * np.diag(block)))
            if failed or len(dependent):
                return int(points[failed - 1 if failed else dependent[0]])
        return None

    def whiten(self, x: Array) -> Array:
        """W x, for x of shape (point, ...), with Wᵀ W the inverse of the matrix."""
        return self._stretch(self._by_blocks(x), -1 / 2)

    def colour(self, x: Array) -> Array:
        """W⁻¹ x, which gives unit normal draws this covariance."""
        coloured = self._stretch(x, 1 / 2)
        for (points, _), (root, _) in zip(self.blocks, self._roots, strict=True):
            coloured[points] = root @ coloured[points]
        return coloured

    @cached_property
    def _roots(self) -> list[tuple[Array, int]]:
        return [lapack.dpotrf(block, lower=True, clean=True) for _, block in self.blocks]

    def _by_blocks(self, x: Array) -> Array:
        solved = np.empty(x.shape)
        for (points, _), (root, _) in zip(self.blocks, self._roots, strict=True):
            solved[points] = solve_triangular(root, x[points], lower=True, check_finite=False)
        return solved

    def _principal(self) -> tuple[Array, Array, Array]:
        """The wide shifts V, whitened by the blocks, and the eigenvalues and vectors of Vᵀ V."""
        shifts = self._by_blocks(self.wide)
        return shifts, *np.linalg.eigh(shifts.T @ shifts)

    @cached_property
    def _modes(self) -> tuple[Array, Array]:
        """V as orthogonal columns, and their norms²."""
        shifts, sizes, directions = self._principal()
        return shifts @ directions, np.maximum(sizes, 1e-300)

    def _stretch(self, x: Array, power: float) -> Array:
        """(1 + V Vᵀ)^power x."""
        modes, sizes = self._modes
        return x + modes @ (x.T @ modes * (np.expm1(power * np.log1p(sizes)) / sizes)).T


def groups(ties: csr_array, counted: Array, least: int) -> list[Array]:
    """The rows, then the columns, of a table, in sets with no entry between any two of them.

    Sets with fewer than `least` of the counted ones are joined, until they have about that many.
    """
    count, labels = connected_components(bmat([[None, ties], [ties.T, None]]), directed=False)
    sizes = np.bincount(labels[counted], minlength=count)
    filled = (np.cumsum(sizes * (sizes < least)) - 1).clip(0) // least
    bins = np.where(sizes < least, count + filled, np.arange(count))[labels]
    order = np.argsort(bins, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(bins[order])) + 1)


def chi2(residuals: Array, covariance: Covariance | Array) -> Array:
    """χ² per point, for residuals of shape (point,) or (member, point).

    >>> float(chi2(np.array([2.0, 4.0]), 4 * np.eye(2)))
    2.5
    """
    if not isinstance(covariance, Covariance):
        covariance = Covariance([(np.arange(len(covariance)), covariance)], covariance[:, :0])
    return np.mean(covariance.whiten(residuals.T) ** 2, axis=0)
