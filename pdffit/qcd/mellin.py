"""Mellin inversion along one contour that serves every x and every scale."""

from functools import cache

import numpy as np
from scipy.special import factorial

from pdffit.qcd.grid import Array, Grid, gauss, stencil

_DIRECTION = np.exp(0.75j * np.pi)
_R, _DR = gauss([0, *np.geomspace(0.25, 8192, 16), 2**16, 2**19], 16)


def contour(start: float) -> Array:
    """The moments N at which kernels are tabulated, from where they leave the real axis."""
    return start + _R * _DIRECTION


def invert(moments: Array, grid: Grid, start: float) -> Array:
    """Matrices that convolve x f(x) on the grid with kernels known on the contour.

    Args:
        moments: Shape (N, ...).

    Returns:
        Shape (..., node out, node in).
    """
    return np.tensordot(
        np.concatenate([moments.real, moments.imag]), _inversion(grid, start), (0, 0)
    )


def inversion_of(xf: Array, grid: Grid, start: float) -> Array:
    """For x f of shape (column, parton, node), what `convolve` needs of it with any kernels."""
    return np.ascontiguousarray(
        np.einsum("noi,cpi->npoc", _inversion(grid, start), xf, optimize=True)
    )


def convolve(moments: Array, inversion: Array) -> Array:
    """The matrices of `invert` applied to x f. For a few columns this is far quicker.

    Args:
        moments: Shape (N, parton out, parton in).

    Returns:
        Shape (parton out, node, column).
    """
    return np.tensordot(np.concatenate([moments.real, moments.imag]), inversion, ([0, 2], [0, 1]))


@cache
def _inversion(grid: Grid, start: float) -> Array:
    """The inversion integral of each interpolating function, shape (2 N, node out, node in).

    With u = ln x and M = N - 1, x f has the transform ∫ du exp(M u) x f. Intervals below the
    output node add nothing, since their contour closes to the right. The same holds for the
    poles p^(k)/M^(k+1) from the edge at the node itself. The first four fall too slowly to
    integrate, so we take them out; taking out more would cost precision.
    """
    u, m = grid.log_x, contour(start)[:, None] - 1
    k = np.arange(grid.degree + 1)
    tensor = np.zeros((len(m), grid.size, grid.size), complex)
    above = np.zeros((len(m), grid.size), complex)
    for i in reversed(range(grid.size - 1)):
        used, h = stencil(u, np.array(i), grid.degree), u[i + 1] - u[i]
        polynomials = np.linalg.inv(((u[used, None] - u[i]) / h) ** k)
        above *= np.exp(m * h)
        above[:, used] += h * _power_transforms(m * h, grid.degree) @ polynomials
        tensor[:, i] = above
        tensor[:, i, used] -= h * (factorial(k) / (-m * h) ** (k + 1))[:, :4] @ polynomials[:4]
    tensor *= (_DR * _DIRECTION / np.pi)[:, None, None]
    parts = np.concatenate([tensor.imag, tensor.real])
    return np.where(abs(parts) > 1e-100, parts, 0)  # products of subnormal numbers are slow


def _power_transforms(w: Array, degree: int) -> Array:
    """∫ exp(w s) s^k ds over [0, 1]: by parts where that is stable, else by quadrature."""
    by_parts = [np.expm1(w) / w]
    for k in range(1, degree + 1):
        by_parts.append((np.exp(w) - k * by_parts[-1]) / w)
    s, ds = gauss([0, 1], 20)
    return np.where(
        abs(w) > 5, np.hstack(by_parts), (np.exp(w * s) * ds) @ np.vander(s, degree + 1, True)
    )
