"""DIS coefficient functions, as matrices on the x grid.

data/coefficients_*.npz holds them as functions of logit(z), at orders a and a², in three
channels: non-singlet, pure singlet and gluon, the last two per flavour that the photon strikes.

    massless    (nf - 3, order, channel, part, z)
    asymptotic  (power of ln(Q²/m²), order, channel, part, z)
    massive     (ln(Q²/m²), order, channel, z / z_max), times z (1 - z)
    virtual     (ln(Q²/m²),), the massive non-singlet's δ(1 - z)

The parts are z × regular, (1 - z) × plus distribution, and the local term at z = x.

data/coefficients_Z_*.npz has what an axial coupling adds to the massive pure singlet and gluon.
For W exchange, data/coefficients_W_*.npz has a fourth massless channel: the first acts on q + q̄,
and the fourth on q - q̄. Its massive functions have parts too, and they and their limit end at
order a.
"""

from functools import cache, cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import logit

from pdffit.qcd.convolution import Kernel, convolution
from pdffit.qcd.grid import GRID, Array, lagrange
from pdffit.shipped import load_table


class Coefficients:
    """The coefficient functions of 2x g1, F2 or FL, for a neutral current.

    Each method takes weights on the structure function's nodes, shape (row, node), and returns
    weights on x f, shape (order from a⁰ to a², row, channel, node).
    """

    def __init__(self, function: str, errata: bool) -> None:
        self.table = load_table(f"coefficients_{function}", errata)
        self.has_born_term = not function.endswith("FL")
        self.largest_ratio = float(np.exp(self.table["log_ratio"][-1]))
        self._massive: dict[int, Array] = {}

    def massless(self, rows: Array, nf: int) -> Array:
        weights = _apply(rows, self._massless[nf - 3])
        weights[0, :, 0] = self.has_born_term * rows
        return weights

    def asymptotic(self, rows: Array, ratio: Array) -> Array:
        """The limit of the massive functions at large ratio = Q²/m²."""
        logs = np.log(ratio)[:, None]
        return np.sum([_apply(rows * logs**k, m) for k, m in enumerate(self._asymptotic)], axis=0)

    def massive(self, rows: Array, ratio: Array) -> Array:
        """What a heavy quark adds, at ratio = Q²/m². It has decoupled below the table's range."""
        nodes, logs = self.table["log_ratio"], np.log(ratio)
        shares = lagrange(nodes, logs, 3) * (logs >= nodes[0])[:, None]
        weights = np.zeros((3, len(rows), self.table["massive"].shape[2], GRID.size))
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


class AxialCoefficients(Coefficients):
    """Those of F2 or FL for Z exchange, with two more channels: axial minus vector."""

    def __init__(self, function: str, errata: bool) -> None:
        super().__init__(function, errata)
        axial = load_table(f"coefficients_Z_{function}", errata)["axial"]
        self.table["massive"] = np.concatenate([self.table["massive"], axial], axis=2)

    def asymptotic(self, rows: Array, ratio: Array) -> Array:
        return np.pad(super().asymptotic(rows, ratio), [(0, 0), (0, 0), (0, 2), (0, 0)])


class ChargedCoefficients(Coefficients):
    """Those of F2, FL or xF3 for W exchange, which makes a heavy quark from a light one.

    The massive functions are those of Glück, Kretzer and Reya, hep-ph/9603304.
    """

    def __init__(self, function: str, errata: bool) -> None:
        super().__init__(f"W_{function}", errata)
        self.function = function

    def massless(self, rows: Array, nf: int) -> Array:
        weights = super().massless(rows, nf)
        weights[0, :, 3] = weights[0, :, 0]
        return weights

    def asymptotic(self, rows: Array, ratio: Array) -> Array:
        weights = super().asymptotic(rows, ratio)
        weights[0, :, 0] = self.has_born_term * rows
        return weights

    def massive(self, rows: Array, ratio: Array) -> Array:
        """The struck parton has the fraction x/λ, with λ = Q²/(Q² + m²)."""
        lam = (ratio / (1 + ratio))[:, None]
        rescaled = np.einsum("ri,rij->rj", rows, GRID.at(GRID.x / lam))
        weights = super().massive(rescaled, ratio)
        weights[0, :, 0] = {"F2": 1, "FL": 1 - lam, "xF3": lam}[self.function] * rescaled
        return weights

    def _massive_at(self, k: int) -> Array:
        return self._single_quark[k]

    @cached_property
    def _single_quark(self) -> Array:
        return self._distributions(self.table["massive"])


def _apply(rows: Array, matrices: Array) -> Array:
    """Rows times the matrices from order a on, among empty orders from a⁰ to a²."""
    orders = (1, 2 - len(matrices))
    return np.pad((rows @ matrices).swapaxes(1, 2), [orders, (0, 0), (0, 0), (0, 0)])


coefficients = cache(Coefficients)
axial_coefficients = cache(AxialCoefficients)
charged_coefficients = cache(ChargedCoefficients)
