"""Convolutions in x space, as matrices on a grid."""

from collections.abc import Callable

import numpy as np

from pdffit.qcd.grid import Array, Grid, gauss

Kernel = Callable[[Array], Array]
"""Values of shape (*z.shape, ...) at z."""


class Convolutions:
    """Matrices that take x f on a grid to x (C ⊗ f) at some x, shape (..., x, node).

    x (C ⊗ f)(x) = ∫ dz C(z) F(x/z) from x to z_max, with F = x f.
    """

    def __init__(self, grid: Grid, x: Array | None = None, z_max: float = 1.0) -> None:
        self.x = grid.x if x is None else x
        self.delta = np.eye(grid.size) if x is None else grid.at(x)
        # In s = ln(1/z): a panel per grid interval, and ever smaller ones towards the end point.
        first, last = -np.log(z_max), -np.log(self.x)[:, None]
        graded = np.tile(first + np.geomspace(1e-9, 1, 20), (len(self.x), 1))
        edges = np.sort(np.hstack([grid.log_x + last, graded]))
        s, ds = gauss(np.maximum(np.minimum(edges, last), first + 1e-9), 4)
        self._z, self._dz = np.exp(-s), np.exp(-s) * ds
        self._basis = grid.at(self.x[:, None] / self._z)

    def regular(self, kernel: Kernel) -> Array:
        return self._integrate(kernel, self._basis)

    def subtracted(self, kernel: Kernel) -> Array:
        """With F(x/z) - F(x). What remains of a plus distribution is the caller's to add."""
        return self._integrate(kernel, self._basis - self.delta[:, None])

    def plus(self, n: int) -> Array:
        """For C = [lnⁿ(1 - z)/(1 - z)]₊."""
        local = np.log1p(-self.x * (self.x < 1)) ** (n + 1) / (n + 1)
        return self.subtracted(lambda z: np.log1p(-z) ** n / (1 - z)) + local[:, None] * self.delta

    def _integrate(self, kernel: Kernel, functions: Array) -> Array:
        return np.einsum(
            "is...,isj->...ij", kernel(self._z), functions * self._dz[..., None], optimize=True
        )


def convolution(
    grid: Grid, regular: Kernel, z_max: float = 1.0, plus: Kernel | None = None
) -> Array:
    """From the grid to itself, shape (..., node out, node in), without any local term."""
    on_grid = Convolutions(grid, z_max=z_max)
    return on_grid.regular(regular) + (on_grid.subtracted(plus) if plus else 0)
