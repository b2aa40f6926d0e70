"""DIS coefficient functions, as matrices on the x grid.

data/coefficients_*.npz holds them as functions of logit(z), at orders a and a², in three
channels: non-singlet, pure singlet and gluon, the last two per flavour that the photon strikes.

    massless    (nf - 3, order, channel, part, z)
    asymptotic  (power of ln(Q²/m²), order, channel, part, z)
    massive     (ln(Q²/m²), order, channel, z / z_max), times z (1 - z)
    virtual     (ln(Q²/m²),), the massive non-singlet's δ(1 - z)

The parts are z × regular, (1 - z) × plus distribution, and the local term at z = x.
"""

from functools import cache, cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import logit

from pdffit.qcd.convolution import Kernel, convolution
from pdffit.qcd.grid import GRID, Array, lagrange
from pdffit.shipped import load_table


class Coefficients:
    """The coefficient functions of 2x g1, F2 or FL.

    Each method takes weights on the structure function's nodes, shape (row, node), and returns
    weights on x f, shape (order from a⁰ to a², row, channel, node).
    """

    def __init__(self, function: str, errata: bool) -> None:
        self.table = load_table(f"coefficients_{function}", errata)
        self.has_born_term = function != "FL"
        self.largest_ratio = float(np.exp(self.table["log_ratio"][-1]))
        self._massive: dict[int, Array] = {}

    def massless(self, rows: Array, nf: int) -> Array:
        weights = _apply(rows, self._massless[nf - 3])
        weights[0, :, 0] = self.has_born_term * rows
        return weights

    def asymptotic(self, rows: Array, ratio: Array) -> Array:
        """The limit of the massive functions at large ratio = Q²/m²."""
        logs = np.log(ratio)[:, None]
        return np.sum([_apply(rows * logs**k, self._asymptotic[k]) for k in range(3)], axis=0)

    def massive(self, rows: Array, ratio: Array) -> Array:
        """What a heavy quark adds, at ratio = Q²/m². It has decoupled below the table's range."""
        nodes, logs = self.table["log_ratio"], np.log(ratio)
        shares = lagrange(nodes, logs, 3) * (logs >= nodes[0])[:, None]
        weights = np.zeros((3, len(rows), 3, GRID.size))
        for k in np.flatnonzero(shares.any(axis=0)):
            near = shares[:, k] != 0
            weights[:, near] += _apply(rows[near] * shares[near, k, None], self._massive_at(int(k)))
        return weights

    @cached_property
    def _massless(self) -> Array:
        return self._distributions(self.table["massless"])

    @cached_property
    def _asymptotic(self) -> Array:
        return self._distributions(self.table["asymptotic"])

    def _distributions(self, values: Array) -> Array:
        regular, plus, local = (self._spline(values[..., part, :]) for part in range(3))
        matrices = convolution(
            GRID,
            regular=lambda z: regular(z) / z[..., None, None, None],
            plus=lambda z: plus(z) / (1 - z)[..., None, None, None],
        )
        return matrices + np.moveaxis(local(GRID.x), 0, -1)[..., None] * np.eye(GRID.size)

    def _massive_at(self, k: int) -> Array:
        if k not in self._massive:
            z_max = 1 / (1 + 4 / np.exp(self.table["log_ratio"][k]))
            real = self._spline(self.table["massive"][k])
            matrices = convolution(
                GRID, lambda z: real(z / z_max) / (z * (1 - z))[..., None, None], z_max
            )
            matrices[1, 0] += self.table["virtual"][k] * np.eye(GRID.size)
            self._massive[k] = matrices
        return self._massive[k]

    def _spline(self, values: Array) -> Kernel:
        nodes = self.table["logit"]
        spline = CubicSpline(nodes, np.moveaxis(values, -1, 0))
        return lambda z: spline(np.clip(logit(z), nodes[0], nodes[-1]))


def _apply(rows: Array, matrices: Array) -> Array:
    """Rows times the matrices of orders a and a², after an empty order a⁰."""
    return np.pad((rows @ matrices).swapaxes(1, 2), [(1, 0), (0, 0), (0, 0), (0, 0)])


coefficients = cache(Coefficients)
