"""Interpolation and quadrature, and the x grids that use them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray


def stencil(nodes: Array, interval: Array, degree: int) -> Array:
    """Indices of the nodes that interpolate within each interval, shape (..., degree + 1)."""
    first = np.clip(interval - (degree - 1) // 2, 0, len(nodes) - degree - 1)
    return first[..., None] + np.arange(degree + 1)


def lagrange(nodes: Array, points: ArrayLike, degree: int) -> Array:
    """Weights of local polynomial interpolation, shape (*points.shape, node).

    >>> nodes = np.arange(6.0)
    >>> float(lagrange(nodes, 2.5, degree=3) @ nodes**3)
    15.625
    """
    points = np.asarray(points, dtype=float)
    degree = min(degree, len(nodes) - 1)
    used = stencil(nodes, np.searchsorted(nodes, points, side="right") - 1, degree)
    near = np.moveaxis(nodes[used], -1, 0).copy()
    distance = points - near
    local = np.ones_like(near)
    for j, k in zip(*np.nonzero(~np.eye(degree + 1, dtype=bool)), strict=True):
        local[j] *= distance[k] / (near[j] - near[k])
    weights = np.zeros((*points.shape, len(nodes)))
    np.put_along_axis(weights, used, np.moveaxis(local, 0, -1), axis=-1)
    return weights


_legendre = cache(np.polynomial.legendre.leggauss)


def gauss(edges: ArrayLike, count: int) -> tuple[Array, Array]:
    """Gauss-Legendre points and weights on the panels between edges (the last axis).

    >>> points, weights = gauss([0, 1, 3], 2)
    >>> round(float(weights @ points**2), 12)
    9.0
    """
    edges = np.asarray(edges, dtype=float)
    unit, weight = _legendre(count)
    half = np.diff(edges)[..., None] / 2
    shape = (*edges.shape[:-1], -1)
    return (edges[..., :-1, None] + half * (1 + unit)).reshape(shape), (half * weight).reshape(
        shape
    )


def log_gauss(nodes: Array, low: float, high: float) -> tuple[Array, Array]:
    """Points x and weights for ∫ d ln x, with a panel between each two nodes."""
    log_x, weights = gauss(np.log(np.unique(np.clip(nodes, low, high))), 4)
    return np.exp(log_x), weights


@dataclass(frozen=True)
class Grid:
    """Nodes from x_min to 1, between which x f(x) is a polynomial in ln x.

    The nodes are evenly spaced in ln(1/x) + 14 (1 - x^(1/3)) + 9 (1 - x^2): sparse at small x,
    where distributions are close to powers, and dense where they fall as (1 - x)^β.
    """

    x_min: float
    size: int
    degree: int = 5

    @cached_property
    def log_x(self) -> Array:
        u = np.linspace(np.log(self.x_min), 0, 100_001)
        even = u + 14 * np.exp(u / 3) + 9 * np.exp(2 * u)
        return np.interp(np.linspace(even[0], even[-1], self.size), even, u)

    @cached_property
    def x(self) -> Array:
        return np.concatenate([[self.x_min], np.exp(self.log_x[1:])])

    def at(self, x: ArrayLike) -> Array:
        """Weights that give a function at x from its nodes, shape (*x.shape, node).

        They are zero beyond x = 1, where every distribution ends.
        """
        return (
            lagrange(self.log_x, np.log(np.minimum(x, 1)), self.degree) * np.less(x, 1)[..., None]
        )

    def integral(self, x_min: float, x_max: float = 1.0, n: float = 1) -> Array:
        """Weights that give ∫ x^(n-1) f dx, from x f on the nodes."""
        x, weights = log_gauss(self.x, x_min, x_max)
        return weights * x ** (n - 1) @ self.at(x)


GRID = Grid(4e-7, 52)
"""The grid of the FK tables of PDFs."""

Z_GRID = Grid(0.01, 44)
"""That of fragmentation functions. Below it, fixed orders of perturbation theory fail."""

FINE_GRID = Grid(1e-9, 150)
"""The grid of exported sets."""
