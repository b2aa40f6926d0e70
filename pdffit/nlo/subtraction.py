"""NLO events and counter-events, by the method of Frixione, Kunszt and Signer (hep-ph/9512328).

    dσ = B + Σ regions (1/ξ)₊ (1/(1 - y))₊ ξ² (1 - y) S R + 2a Σ beams K ⊗ B + 2a (V + I)

B is the Born term, R the real one, S a region's share of it, and y = cos θ. K is what factorisation
leaves of a beam's collinear pole, V the loop, and I the integral of the counterterms. The plus
distributions end at ξc and at 1 - y = δ, which are the `Cuts`.

No term here depends on the azimuth of a collinear splitting: that would need two trees of four
partons that differ in one helicity, and one of them always vanishes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import spence, xlogy

from pdffit.nlo import splitting
from pdffit.nlo.colour import PAIRS
from pdffit.nlo.phase_space import PhaseSpace, dot, invariants, transverse
from pdffit.nlo.scattering import Scattering
from pdffit.nlo.splitting import CASIMIR, GAMMA, GAMMA_PRIME
from pdffit.qcd.grid import Array

EMITTER = 3
"""The outgoing leg that radiates. By symmetry it stands for leg 2 as well."""


@dataclass(frozen=True)
class Cuts:
    """Free parameters: counterterms reach to ξ = soft ≤ 1 and to 1 - cos θ = collinear ≤ 2."""

    soft: float = 0.5
    collinear: float = 0.5


DEFAULT_CUTS = Cuts()


@dataclass(frozen=True, eq=False)
class Events:
    """Weights (spin, channel, event) whose mean is σ ŝ / a^(power + order).

    Attributes:
        momenta: Of the outgoing legs.
        slope: What the weights gain with ln(μ²/ŝ), for μR = μF = μ.
    """

    order: int
    momenta: Array
    weights: Array
    slope: Array | None = None


class Subtraction:
    """A scattering's terms for some events. Real terms and their limits are in units of g²."""

    def __init__(
        self, scattering: Scattering, space: PhaseSpace, cuts: Cuts = DEFAULT_CUTS
    ) -> None:
        self.scattering, self.space, self.cuts = scattering, space, cuts
        self.p = space.born()
        self.born = scattering.born(invariants(self.p))

    def events(self) -> Iterator[Events]:
        space, p, z = self.space, self.p, 1 - self.space.xi
        two_body = (16 * np.pi**2) ** self.scattering.power * space.d_cos / (32 * np.pi)
        three_body = two_body * space.xi * space.d_xi * space.d_angles / (4 * np.pi)
        is_soft = space.xi < self.cuts.soft
        is_near = [1 - sign * np.cos(space.theta) < self.cuts.collinear for sign in (1, -1)]
        yield Events(0, p[2:], two_body * self.born.tree)

        real = space.from_beams()
        yield Events(1, real[2:], three_body * self.real(real) * self.share(real, None))
        counter = is_soft * self._soft_less_collinear({0: is_near[0], 1: is_near[1]})

        if self.scattering.has_jets:
            real, jacobian = space.from_jet()
            weights = 2 * three_body * jacobian * self.real(real) * self.share(real, EMITTER)
            yield Events(1, real[2:], weights)
            counter += 2 * is_soft * self._soft_less_collinear({EMITTER: is_near[0]})
            counter += 2 * is_near[0] * z * self.collinear(EMITTER) * _harder(z, space.xi)

        finite, slope = self._integrated()
        for beam in (0, 1):
            # K = [P ln(ξ² δ ŝ / 2μ²) - Pε]₊, with z = 1 - ξ.
            kernel, epsilon = splitting.incoming(self.scattering, beam, z, self.born.tree)
            log = np.log(space.xi**2 * self.cuts.collinear / 2)
            measure = 2 * two_body * space.d_xi / z
            weights = measure * (kernel * log - epsilon)
            weights -= three_body * is_near[beam] * self.collinear(beam)
            yield Events(1, space.shrunk(beam)[2:], weights, -measure * kernel)
            end = is_soft * space.d_xi * 2 * self._by_parton(beam, CASIMIR) / space.xi
            finite, slope = finite - end * log, slope + end
        yield Events(1, p[2:], 2 * two_body * finite - three_body * counter, 2 * two_body * slope)

    def real(self, p: Array) -> Array:
        return self.scattering.real(invariants(p))

    def soft(self, k: Array) -> Array:
        """The limit of R where leg 4, of momentum k, is soft: Σ 2 pi·pj / (pi·k pj·k) Bij."""
        p, to_k = self.p, [dot(leg, k) for leg in self.p]
        eikonals = [2 * dot(p[i], p[j]) / (to_k[i] * to_k[j]) for i, j in PAIRS]
        return np.einsum("ln,lscn->scn", eikonals, self.born.links)

    def collinear(self, leg: int) -> Array:
        """The limit of R where leg 4 is collinear to another: P(z) B / (z p·k)."""
        z = 1 - self.space.xi
        if leg == EMITTER:
            split = self._by_parton(leg, splitting.outgoing(z))
        else:
            split = splitting.incoming(self.scattering, leg, z, self.born.tree)[0]
        return 2 * split / (z * self._virtuality(leg))

    def soft_collinear(self, leg: int) -> Array:
        """The same with P = 2 C / ξ, where C is the leg's Casimir."""
        return 4 * self._by_parton(leg, CASIMIR) / (self.space.xi * self._virtuality(leg))

    def share(self, p: Array, emitter: int | None) -> Array | float:
        """The part of an event that counts as leg 4's radiation from the beams, or from a jet.

        Summed over emitters and over the labels of the outgoing legs, the shares are 1.
        """
        if not self.scattering.has_jets:
            return 1.0
        pt = transverse(p)
        # Each region counts by the inverse fourth power of its transverse momentum.
        regions: dict[tuple[int, int | None], Array] = {(i, None): pt[i] ** -4 for i in (2, 3, 4)}
        regions |= {
            (j, i): ((pt[i] + pt[j]) ** 2 / (2 * dot(p[i], p[j]) * pt[i] * pt[j])) ** 2
            for i, j in combinations((2, 3, 4), 2)
        }
        own = regions[4, emitter] / sum(regions.values())
        return own if emitter is None else own * _harder(pt[emitter], pt[4])

    def _soft_less_collinear(self, is_near: dict[int, Array]) -> Array:
        """The soft counterterm of the region in which leg 4 may be collinear to these legs."""
        emitter = EMITTER if EMITTER in is_near else None
        k = self.space.radiated(self.p[emitter or 0])
        soft = self.soft(k) * self.share(np.array([*self.p, 1e-12 * k]), emitter)
        return soft - sum(near * self.soft_collinear(leg) for leg, near in is_near.items())

    def _integrated(self) -> tuple[Array, Array]:
        """V + I at μ² = ŝ, and its slope in ln μ². Bij is B with -Ti·Tj inserted, and r = sij/ŝ.

        I = Σ pairs [ln²(ξc² r) - 2 Li2(r) - 2 ln r ln(1 - r)] Bij
          + Σ jets [γ' - (γ + 2 C ln ξc) ln(δ/2) - 2 C ln² ξc] B
        """
        soft = np.log(self.cuts.soft)
        r = np.array([2 * dot(self.p[i], self.p[j]) for i, j in PAIRS]).clip(0, 1)
        log = np.log(r)
        eikonals = (2 * soft + log) ** 2 / 2 - spence(1 - r) - xlogy(log, 1 - r)
        finite = self.born.loop + 2 * np.einsum("ln,lscn->scn", eikonals, self.born.links)
        end_point = GAMMA + 2 * CASIMIR * soft
        if self.scattering.has_jets:
            jet = GAMMA_PRIME - end_point * np.log(self.cuts.collinear / 2) - 2 * CASIMIR * soft**2
            finite += self._by_parton(2, jet) + self._by_parton(3, jet)
        running = self.scattering.power * GAMMA[1] * self.born.tree
        return finite, running - self._by_parton(0, end_point) - self._by_parton(1, end_point)

    def _virtuality(self, leg: int) -> Array:
        """2 p·k, for the Born momentum p of a leg."""
        half = self.space.theta / 2
        return self.space.xi * (np.cos(half) if leg == 1 else np.sin(half)) ** 2

    def _by_parton(self, leg: int, values: Array) -> Array:
        """The tree, times one value where a leg is a quark and another where it is a gluon."""
        quark, gluon = values
        return quark * self.born.tree + (gluon - quark) * self.born.with_gluon[leg]


def _harder(one: Array, other: Array) -> Array:
    """Shares a collinear pair's region between its two labellings."""
    return one**2 / (one**2 + other**2)
