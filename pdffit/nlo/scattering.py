"""Matrix elements by incoming partons, summed over everything that a measurement does not see."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from pdffit.nlo.boson import LEPTONS, born_w, real_w
from pdffit.nlo.colour import PAIRS
from pdffit.nlo.five_partons import five_partons
from pdffit.nlo.four_partons import four_partons
from pdffit.nlo.partons import Flavours, Helicities
from pdffit.processes.grids import NF
from pdffit.qcd.constants import N
from pdffit.qcd.grid import Array

Pair = tuple[int, int]
Amplitude = Callable[[Flavours, Array], Helicities]


@dataclass(frozen=True, eq=False)
class Born:
    """Squared amplitudes with two outgoing legs. The last axes are (spin, channel, event).

    Attributes:
        loop: The finite part of the interference with the loop, over 2a.
        links: With -Ti·Tj inserted, for each of PAIRS.
        with_gluon: For each leg, the part of the tree in which it is a gluon.
    """

    tree: Array
    loop: Array
    links: Array
    with_gluon: Array


@dataclass(frozen=True, eq=False)
class Scattering:
    """A hard process. Its axis of spin holds the polarised value, then the unpolarised one.

    Attributes:
        channels: Incoming flavours, each pair standing for all that `alike` renames to it.
        polarised: Whether each beam is.
        nf: The flavours of quark that can come out.
        power: Of the coupling at Born level.
        amplitudes: The Born level's with its loop, and those with one more parton.
    """

    channels: tuple[Pair, ...]
    polarised: tuple[bool, bool]
    nf: int
    power: int
    amplitudes: tuple[Amplitude, Amplitude]

    @property
    def has_jets(self) -> bool:
        """Whether legs 2 and 3 are partons. If not, they are leptons."""
        return self.power > 0

    @property
    def flavours(self) -> range:
        return range(-self.nf, self.nf + 1)

    def channel(self, pair: Pair) -> int | None:
        """The channel of two incoming partons, if they scatter."""
        renamed = alike(pair) if self.has_jets else pair
        return self.channels.index(renamed) if renamed in self.channels else None

    def born(self, s: Array) -> Born:
        shape = (2, len(self.channels), s.shape[-1])
        total, with_gluon = np.zeros((2 + len(PAIRS), *shape)), np.zeros((4, *shape))
        for channel, flavours, count in _subprocesses(self, 2):
            rows = count * self._by_spin(flavours, self.amplitudes[0](flavours, s))
            total[:, :, channel] += rows.swapaxes(0, 1)
            with_gluon[np.equal(flavours, 0), :, channel] += rows[:, 0]
        return Born(total[0], total[1], total[2:], with_gluon)

    def real(self, s: Array) -> Array:
        """With one more parton, leg 4, which is told apart from the other two."""
        total = np.zeros((2, len(self.channels), s.shape[-1]))
        for channel, flavours, count in _subprocesses(self, 3):
            total[:, channel] += count * self._by_spin(flavours, self.amplitudes[1](flavours, s))
        return total

    def _by_spin(self, flavours: Flavours, helicities: Helicities) -> Array:
        """Averaged over the incoming legs, whose helicities are opposite to their labels.

        QCD's mirror images would double this, and its two like outgoing legs would halve it.
        """
        sums: list[Array | float] = [0.0, 0.0]
        for negative, value in helicities:
            flips = sum(self.polarised[beam] and beam not in negative for beam in (0, 1))
            sums[flips % 2] += value
        colours = np.prod([N if flavour else N**2 - 1 for flavour in flavours[:2]])
        return np.array([sums[0] - sums[1], sums[0] + sums[1]]) / (4 * colours)


def alike(flavours: Flavours) -> Flavours:
    """Renamed so that quarks are numbered as they appear, and the first is no antiquark.

    >>> alike((0, -4, 2, 4))
    (0, 1, -2, -1)
    """
    quarks = [flavour for flavour in flavours if flavour]
    names = [0, *dict.fromkeys(map(abs, quarks))]
    sign = -1 if quarks and quarks[0] < 0 else 1
    return tuple(sign * int(np.sign(flavour)) * names.index(abs(flavour)) for flavour in flavours)


@cache
def _subprocesses(scattering: Scattering, outgoing: int) -> list[tuple[int, Flavours, int]]:
    """Each channel's kinds of final state, and how many there are of each."""
    leptons = () if scattering.has_jets else LEPTONS
    found: Counter[tuple[int, Flavours]] = Counter()
    for channel, (a, b) in enumerate(scattering.channels):
        for partons in product(scattering.flavours, repeat=outgoing - len(leptons)):
            flavours = (-a, -b, *leptons, *partons)
            if all(flavours.count(f) == flavours.count(-f) for f in flavours):
                found[channel, flavours if leptons else alike(flavours)] += 1
    return [(*kind, count) for kind, count in found.items()]


JETS = Scattering(
    channels=((0, 0), (1, 0), (0, 1), (1, 1), (1, -1), (1, 2), (1, -2)),
    polarised=(True, True),
    nf=NF,
    power=2,
    amplitudes=(four_partons, five_partons),
)

W = Scattering(
    channels=((1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1)),
    polarised=(True, False),
    nf=1,
    power=0,
    amplitudes=(born_w, real_w),
)
"""One quark and one antiquark. The CKM matrix is left to the luminosities."""
