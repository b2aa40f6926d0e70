"""Convolutions in x space, as matrices on a grid."""

from collections.abc import Callable

import numpy as np

from pdffit.qcd.grid import Array, Grid, gauss

Kernel = Callable[[Array], Array]
"""Values of shape (*z.shape, ...) at z."""


def convolution(
    grid: Grid, regular: Kernel, z_max: float = 1.0, plus: Kernel | None = None
) -> Array:
    """Matrices that take x f to x (C ⊗ f), shape (..., node out, node in).

    x (C ⊗ f)(x) = ∫ dz [regular(z) F(x/z) + plus(z) (F(x/z) - F(x))] from x to z_max, with F = x f.
    What remains of a plus distribution is local, and is the caller's to add.
    """
    # In s = ln(1/z): a panel per grid interval, and ever smaller ones towards the end point.
    first, last = -np.log(z_max), -grid.log_x[:, None]
    graded = np.tile(first + np.geomspace(1e-9, 1, 20), (grid.size, 1))
    edges = np.sort(np.hstack([grid.log_x + last, graded]))
    s, ds = gauss(np.maximum(np.minimum(edges, last), first + 1e-9), 4)
    z = np.exp(-s)
    basis = grid.at(grid.x[:, None] / z)

    def integrate(kernel: Kernel, functions: Array) -> Array:
        return np.einsum(
            "is...,isj->...ij", kernel(z), functions * (z * ds)[..., None], optimize=True
        )

    matrices = integrate(regular, basis)
    if plus is not None:
        matrices += integrate(plus, basis - np.eye(grid.size)[:, None])
    return matrices
