"""Massless momenta, shape (leg, 4, event), in the partons' frame and in units of √ŝ.

Legs 0 and 1 come in, along +z and -z. The radiated leg 4 has energy ξ/2, and is at an angle θ
from an axis: the beam's, or that of leg 3.
"""

from dataclasses import dataclass

import numpy as np

from pdffit.qcd.grid import Array

DIMENSIONS = 4
EDGES = np.array([[0.001], [0.005]])
"""They keep ξ, 1 - ξ > 2e-6 and θ, π - θ > 2e-4, beyond which rounding outgrows what is lost."""


@dataclass(frozen=True, eq=False)
class PhaseSpace:
    """The variables of some events, with dΦ3 = d_cos / 16π × ξ d_xi d_angles / (4π)³.

    Attributes:
        rapidity: Of leg 2, before any radiation.
        d_cos, d_xi, d_angles: Weights for its cos θ, for ξ, and for the radiation's solid angle.
    """

    rapidity: Array
    xi: Array
    theta: Array
    phi: Array
    d_cos: Array
    d_xi: Array
    d_angles: Array

    @classmethod
    def from_cube(cls, u: Array) -> "PhaseSpace":
        """Dense where a leg is soft or collinear, and with room for large rapidities."""
        u = np.clip(u, 1e-7, 1 - 1e-7)
        rapidity = 0.7 * np.log(u[0] / (1 - u[0]))
        d_cos = 0.7 / (u[0] * (1 - u[0])) / np.cosh(rapidity) ** 2
        angle = np.pi * (EDGES + (1 - 2 * EDGES) * u[1:3])
        xi, share = np.sin(angle / 2) ** 2
        d_xi, d_share = (0.5 - EDGES) * np.pi * np.sin(angle)
        d_angles = 2 * np.pi**2 * np.sin(np.pi * share) * d_share
        return cls(rapidity, xi, np.pi * share, np.pi * u[3], d_cos, d_xi, d_angles)

    def born(self) -> Array:
        cos, sin = np.tanh(self.rapidity), 1 / np.cosh(self.rapidity)
        one, zero = np.ones_like(cos), np.zeros_like(cos)
        legs = [(zero, one), (zero, -one), (sin, cos), (-sin, -cos)]
        return np.array([[one, x, zero, z] for x, z in legs]) / 2

    def shrunk(self, beam: int) -> Array:
        """The Born event, boosted and scaled to where one beam has lost the share ξ."""
        p, z = self.born(), 1 - self.xi
        cosh, sinh = (1 + z) / 2, self.xi / 2 * (1 if beam else -1)
        energy, along = cosh * p[:, 0] + sinh * p[:, 3], sinh * p[:, 0] + cosh * p[:, 3]
        return np.stack([energy, np.sqrt(z) * p[:, 1], p[:, 2], along], axis=1)

    def radiated(self, axis: Array) -> Array:
        """Leg 4, about the direction of a Born momentum."""
        return self.xi / 2 * self._light_ray(axis, np.cos(self.theta), np.sin(self.theta))

    def from_beams(self) -> Array:
        """The Born pair takes the recoil."""
        p = self.born()
        k = self.radiated(p[0])
        mass, energy = np.sqrt(1 - self.xi), 1 - k[0]
        along = -(p[2:, 1:] * k[1:]).sum(axis=1)
        p[2:, 1:] = mass * p[2:, 1:] - k[1:] * (0.5 + along / (energy + mass))[:, None]
        p[2:, 0] = energy / 2 + along
        return np.array([*p, k])

    def from_jet(self) -> tuple[Array, Array]:
        """Legs 3 and 4 together keep the Born direction. Also the map's Jacobian."""
        p, cos, soft = self.born(), np.cos(self.theta), self.xi / 2
        hard = (1 - self.xi) / (2 - self.xi * (1 - cos))
        recoil = 1 - hard - soft
        tilt = (soft + hard * cos) / recoil, hard * np.sin(self.theta) / recoil
        k = soft * self._light_ray(p[3], *tilt)
        emitter = np.array([hard, *(2 * recoil * p[3, 1:] - k[1:])])
        return np.array([*p[:2], 2 * recoil * p[2], emitter, k]), 4 * hard**2 / (1 - self.xi)

    def _light_ray(self, axis: Array, cos: Array, sin: Array) -> Array:
        one, x, _, z = 2 * axis
        across = sin * np.cos(self.phi)
        return np.array([one, cos * x + across * z, sin * np.sin(self.phi), cos * z - across * x])


def dot(p: Array, q: Array) -> Array:
    return p[0] * q[0] - (p[1:] * q[1:]).sum(axis=0)


def transverse(p: Array) -> Array:
    return np.sqrt(p[..., 1, :] ** 2 + p[..., 2, :] ** 2)


def invariants(p: Array) -> Array:
    """2 pi·pj, with all momenta taken as outgoing."""
    outgoing = [-p[0], -p[1], *p[2:]]
    s = np.zeros((len(p), len(p), p.shape[-1]))
    for i, j in zip(*np.triu_indices(len(p), 1), strict=True):
        s[i, j] = s[j, i] = 2 * dot(outgoing[i], outgoing[j])
    return s
