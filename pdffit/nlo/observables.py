"""From partonic events to the x1 and x2 at which they reach a measured point.

An event fixes neither its energy nor its boost along the beams. The point's own pT, mass or η
does, so every event and counter-event reaches every point, and none is lost at a bin's edge.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np

from pdffit.nlo.phase_space import dot, transverse
from pdffit.processes.jets import second_ranges
from pdffit.qcd.electroweak import FERMI, MW, WIDTH_W, w_mass, w_phase
from pdffit.qcd.grid import Array


@dataclass(frozen=True, eq=False)
class Hits:
    """For each event, x1 and x2 = Q exp(±boost) / (q √s), where Q is the point's scale.

    Attributes:
        q: Q / √ŝ.
        factor: Turns σ ŝ into Q² dσ / d ln Q, or Q² dσ / dη for a W. It is 0 outside the cuts.
        least: The lowest Q at which the event passes the cuts.
    """

    q: Array
    boost: Array
    factor: Array
    least: Array | float = 0.0


class Jets:
    """Momenta (jet, 4, event), hardest first. A jet that was merged away has no pT."""

    def __init__(self, p: Array) -> None:
        self.p = np.take_along_axis(p, np.argsort(-transverse(p), axis=0)[:, None], axis=0)
        self.pt, self.rapidity = transverse(self.p), _rapidity(self.p)
        self._mt = np.sqrt(np.maximum(self.p[:, 0] ** 2 - self.p[:, 3] ** 2, 1e-30))

    def boosts(self, jet: int, eta: tuple[float, float]) -> Array:
        """The least and the largest boost that put a jet in a range of pseudorapidity."""
        edges = np.arcsinh(np.outer(np.sinh(eta), self.pt[jet] / self._mt[jet]))
        return edges - self.rapidity[jet]

    def eta(self, jet: int, boost: Array) -> Array:
        """A jet's pseudorapidity after a boost."""
        return np.arcsinh(np.sinh(self.rapidity[jet] + boost) * self._mt[jet] / self.pt[jet])


def cluster(p: Array, radius: float, cone: bool) -> Jets:
    """Up to a radius of 1, only two of three balanced partons can merge. Their momenta add.

    Anti-kT merges two within the radius of each other, a cone two within it of their sum.
    """
    jets = p.copy()
    for i, j in combinations(range(len(p)), 2) if len(p) > 2 else ():
        both = p[i] + p[j]
        gap = np.maximum(_gap(p[i], both), _gap(p[j], both)) if cone else _gap(p[i], p[j])
        merged = gap < radius
        jets[i][:, merged], jets[j][:, merged] = both[:, merged], [[1], [0], [0], [0]]
    return Jets(jets)


def _rapidity(p: Array) -> Array:
    return np.arctanh(np.clip(p[..., 3, :] / p[..., 0, :], -1 + 1e-15, 1 - 1e-15))


def _gap(p: Array, q: Array) -> Array:
    azimuth = np.arctan2(p[1] * q[2] - p[2] * q[1], p[1] * q[1] + p[2] * q[2])
    return np.sqrt((_rapidity(p) - _rapidity(q)) ** 2 + azimuth**2)


class FinalState:
    """Outgoing momenta, and for each event a random number that its counter-events share."""

    def __init__(self, p: Array, u: Array) -> None:
        self.p, self.u = p, u
        self._clustered = cache(lambda radius, cone: cluster(p, radius, cone))

    def jets(self, point: Any) -> Jets:
        cone = point.R_cone > 0
        return self._clustered(point.R_cone if cone else point.R_antikt, cone)

    def boosted(self, q: Array, low: Array, high: Array, least: Array | float = 0.0) -> Hits:
        """Hits that are spread evenly over a range of boosts. d ln x1 d ln x2 = 2 d ln Q dY."""
        width = np.maximum(high - low, 0)
        return Hits(q, low + self.u * width, 2 * q**2 * width, least)


Observable = Callable[[FinalState, Any], Iterator[Hits]]


def single_jets(final: FinalState, point: Any) -> Iterator[Hits]:
    jets = final.jets(point)
    for jet, pt in enumerate(jets.pt):
        yield final.boosted(pt, *jets.boosts(jet, (point.eta_min, point.eta_max)))


def dijets(final: FinalState, point: Any) -> Iterator[Hits]:
    """The two hardest jets, in either order. Of three, they are always over 120° apart."""
    jets = final.jets(point)
    both = jets.p[0] + jets.p[1]
    mass = np.sqrt(dot(both, both))
    least = mass * np.maximum(point.pT_min / jets.pt[0], point.pT_2_min / jets.pt[1])
    for first, second in permutations((0, 1)):
        low, high = jets.boosts(first, (point.eta_1_min, point.eta_1_max))
        for eta in second_ranges(point):
            limits = jets.boosts(second, eta)
            hits = final.boosted(
                mass, np.maximum(low, limits[0]), np.minimum(high, limits[1]), least
            )
            if point.delta_eta_max > 0:  # if a jet has a mass, the gap changes with the boost
                gap = abs(jets.eta(0, hits.boost) - jets.eta(1, hits.boost))
                hits = replace(hits, factor=hits.factor * (gap < point.delta_eta_max))
            yield hits


def w_lepton(final: FinalState, point: Any) -> Iterator[Hits]:
    """The W's mass follows the resonance, over the range that the cuts on E_T leave."""
    lepton, pair = final.p[int(point.charge > 0)], final.p[0] + final.p[1]
    q = np.sqrt(dot(pair, pair))
    low, high = w_phase(np.outer([point.ET_min, point.ET_max], q / transverse(lepton)))
    mass = w_mass(low + final.u * (high - low))
    coupling = 4 * np.sqrt(2) * FERMI * MW**2
    factor = (coupling * q) ** 2 * (high - low) * MW / WIDTH_W
    yield Hits(q * MW / mass, point.eta - _rapidity(lepton), factor)
