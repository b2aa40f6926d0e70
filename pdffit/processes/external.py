"""Theory from elsewhere: PineAPPL FK tables and grids."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.config import ORDERS, TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.pineappl import LOWEST_X, Pineappl, read_pineappl
from pdffit.processes.base import Process, Ratio, Term, active_flavours
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus

log = logging.getLogger(__name__)

LOWEST_Q2, HIGHEST_Q2 = 0.5, 1e10
"""The range of our evolution, in GeV². An FK table may start at half the lowest."""


@dataclass(frozen=True, eq=False)
class External(Process):
    """k_factors × numerator / denominator. The bins of several files follow one another.

    Our evolution takes the distributions to each scale in the files.

    Attributes:
        k_factors: One for each row of the data set before cuts.
        declared_order: That of an FK table, which cannot be read from it.
        targets: For the numerator and the denominator, the nucleus in each beam, if any is not
            the table's proton.
    """

    name: str
    numerator: tuple[Path, ...]
    denominator: tuple[Path, ...]
    k_factors: Array
    declared_order: str | None
    targets: Sequence[Sequence[Nucleus]] = ((), ())

    columns = ("point",)

    def __post_init__(self) -> None:
        for tables in filter(None, self._tables):
            if (bins := sum(table.bins for table in tables)) != len(self.k_factors):
                raise InputError(
                    f"{self.name} has {len(self.k_factors)} points, but its PineAPPL tables "
                    f"have {bins} bins."
                )
        if any("helicity" in table.beams for table in self._tables[1]):
            raise InputError(f"The denominator of {self.name} must be unpolarised.")

    @cached_property
    def _tables(self) -> list[list[Pineappl]]:
        sides = zip((self.numerator, self.denominator), self.targets, strict=True)
        return [[_on_targets(path, targets) for path in side] for side, targets in sides]

    @property
    def has_scales(self) -> bool:
        return not any(table.is_fk_table for side in self._tables for table in side)

    def content(self) -> list[str | bytes]:
        files = [path.read_bytes() for path in (*self.numerator, *self.denominator)]
        return [repr((len(self.numerator), self.targets)), *files, self.k_factors.tobytes()]

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        ratio, source_rows = Ratio([], []), points.point.to_numpy()
        factors = (self.k_factors[source_rows], np.ones(len(points)))
        for terms, tables, factor in zip(
            (ratio.numerator, ratio.denominator), self._tables, factors, strict=True
        ):
            bins = source_rows.copy()
            for table in tables:
                row_of_bin = {bin: row for row, bin in enumerate(bins.tolist())}
                for bin, need in _beyond_our_theory(table):
                    if bin in row_of_bin:
                        point = source_rows[row_of_bin[bin]]
                        raise InputError(
                            f"Point {point} of {self.name}, bin {bin} of its PineAPPL table, "
                            f"needs {need}. Remove it from the data and from the table."
                        )
                terms += _terms(table, row_of_bin, factor, theory)
                bins -= table.bins
        if self.denominator:  # a point with an empty denominator must not pass as undivided
            for row in set(range(len(points))).difference(*(t.rows for t in ratio.denominator)):
                raise InputError(
                    f"The denominator of {self.name} is empty at point {source_rows[row]}."
                )
        return ratio

    def order(self, theory: TheoryConfig) -> str:
        if not self.has_scales:
            return self.declared_order or theory.order
        return ORDERS[min(theory.loops, *(len(_powers(t, theory)) - 1 for t in self._tables[0]))]

    def accuracy(self, theory: TheoryConfig) -> str:
        if self.has_scales:
            return (
                f"{self.order(theory).upper()} PineAPPL grids with {theory.order.upper()} evolution"
            )
        return "PineAPPL FK tables, as supplied"

    def caveat(self, points: pd.DataFrame, theory: TheoryConfig) -> str:
        has_others = any(table.has_other_partons for side in self._tables for table in side)
        return "; channels with an incoming photon or top quark are left out" * has_others


def _beyond_our_theory(table: Pineappl) -> Iterator[tuple[int, str]]:
    """Bins, and what each needs."""
    for bin in sorted(table.too_small_x):
        yield bin, f"x below {LOWEST_X:g}, where our grid ends"
    lowest = LOWEST_Q2 / 2 if table.is_fk_table else LOWEST_Q2
    for q2, bin, _ in table.weights:
        if not lowest <= q2 <= HIGHEST_Q2:
            yield bin, f"Q² = {q2:g} GeV², but we evolve from {lowest:g} to {HIGHEST_Q2:g} GeV²"


def _on_targets(path: Path, targets: Sequence[Nucleus]) -> Pineappl:
    """Per average nucleon of each target."""
    table = read_pineappl(path)
    if not targets:
        return table
    if table.beams != ("unpolarised",) * len(targets):
        raise InputError(
            f"{path} needs one unpolarised convolution for each of its card's targets."
        )
    channels = table.channels
    pairs = channels.any(axis=0)
    if len(set(targets)) == 2 and not np.array_equal(pairs, pairs.T):
        log.warning(
            "%s lacks the mirror images of some channels. If PineAPPL's `optimize` has merged "
            "them, it is wrong for two different targets.",
            path,
        )
    for nucleus in targets:  # each turn moves its axis last
        channels = np.tensordot(channels, nucleus.isospin, (1, 0))
    return replace(table, beams=tuple(nucleus.beam for nucleus in targets), channels=channels)


def _powers(table: Pineappl, theory: TheoryConfig) -> range:
    """The powers of αs in the table, from the Born term's up to the order of the fit."""
    highest = max([table.born, *(power for _, _, power in table.weights)])
    return range(table.born, min(highest, table.born + theory.loops) + 1)


def _terms(
    table: Pineappl, row_of_bin: dict[int, int], factor: Array, theory: TheoryConfig
) -> list[Term]:
    """A term for each scale, and one more for each electroweak order below the Born term's."""
    series, by_scale = _powers(table, theory), defaultdict(list)
    for (q2, bin, power), weights in table.weights.items():
        if bin in row_of_bin and power < series.stop:
            powers = series if power in series else range(power, power + 1)
            by_scale[q2, powers].append((power, row_of_bin[bin], weights))
    terms = []
    for (q2, powers), entries in by_scale.items():
        rows = np.unique([row for _, row, _ in entries])
        weights = np.zeros((len(powers), len(rows), *entries[0][2].shape))
        for power, row, values in entries:
            weights[power - powers[0], np.searchsorted(rows, row)] = (
                values * factor[row] * (4 * np.pi) ** power
            )
        channels = np.broadcast_to(table.channels, (len(rows), *table.channels.shape))
        nf = int(active_flavours(np.array(q2), theory))
        terms.append(
            Term(rows, table.beams, np.full(len(rows), q2), nf, powers[0], weights, channels)
        )
    return terms
