"""The points that need a set beyond what it covers, in x, Q or the nucleus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.input_set import InputSet
from pdffit.theory.parts import Part, kind_in, mass_number

LOWEST_BACKWARD = 1.0
"""The scale in GeV down to which a reference set is evolved, from wherever it begins."""
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Outside:
    """Rows of the data, and the end of a sentence that begins "These points need"."""

    rows: Array
    need: str

    def describe(self, points: pd.DataFrame) -> str:
        sets = points.iloc[self.rows].groupby("dataset", sort=False).point
        named = [
            f"{name}, point{'s' * (len(own) > 1)} {', '.join(map(str, own.iloc[:5]))}"
            + f" and {len(own) - 5} more" * (len(own) > 5)
            for name, own in sets
        ]
        where = "; ".join(named[:3]) + f"; and {len(named) - 3} more data sets" * (len(named) > 3)
        count = "1 point needs" if len(self.rows) == 1 else f"{len(self.rows)} points need"
        return f"{count} {self.need} ({where})"


def outside_x(
    parts: Sequence[Part], source: InputSet, only_stated: bool = False
) -> Iterator[Outside]:
    """With `only_stated`, integrals over x pass: only a point's own x or z counts."""
    name, covers = "z" if KINDS[source.kind].is_timelike else "x", source.covers
    if covers.x_min <= KINDS[source.kind].grid.x_min * (1 + _ROUNDING) and covers.x_max >= 1:
        return
    below, above = [], []
    for part in (part for part in parts if np.isfinite(part.lowest_q(source.kind)).any()):
        needed = np.isfinite(part.lowest_q(source.kind))
        if name in part.points:
            own = part.points.reindex(columns=[name, f"{name}_min", f"{name}_max"]).astype(float)
            below.append(part.rows[needed & (own.min(axis=1) < covers.x_min * (1 - _ROUNDING))])
            above.append(part.rows[needed & (own.max(axis=1) > covers.x_max)])
        elif not only_stated:
            below.append(part.rows[part.least_x(source.kind) <= covers.x_min])
    yield from _some(below, f"{name} below {covers.x_min:.3g}, where {source.name} begins")
    yield from _some(above, f"{name} above {covers.x_max:.3g}, where {source.name} ends")


def below_scale(
    parts: Sequence[Part], source: InputSet, q: float, fk_tables: bool = True
) -> Iterator[Outside]:
    """Without `fk_tables` those pass: their scale is where a fit starts, and no point's own."""
    parts = [part for part in parts if fk_tables or getattr(part.process, "has_scales", True)]
    rows = [part.rows[part.lowest_q(source.kind) < q * (1 - _ROUNDING)] for part in parts]
    begins = f"{source.name} begins at {source.covers.q_min:.4g} GeV"
    yield from _some(rows, f"Q below {q:.4g} GeV, and {begins}")


def other_nuclei(parts: Sequence[Part], source: InputSet) -> Iterator[Outside]:
    if not source.held:
        return
    lacking, names, unrelated = [], [], []
    for part in parts:
        masses = [mass_number(beam) for beam in part.beams if kind_in(beam) == source.kind]
        used = np.isfinite([q2 for b, q2 in part.scales.items() if kind_in(b) == source.kind])
        used = used.reshape(len(masses), len(part.rows))
        unknown = np.array([not source.knows(Nucleus(a, a / 2)) for a in masses], bool)
        targets = part.points.reindex(columns=["target", "denominator"]).astype(object)
        strangers = [
            n for n in targets.stack().dropna().unique() if not source.knows(Nucleus.parse(n))
        ]
        is_lacking = used[unknown].any(axis=0) | targets.isin(strangers).any(axis=1).to_numpy()
        names += strangers or [f"A = {a:g}" for a in np.compress(unknown, masses)]
        lacking.append(part.rows[is_lacking])
        is_own = used[~np.isin(masses, source.borrowed)].any(axis=0)
        unrelated.append(part.rows[used.any(axis=0) & ~is_own & ~is_lacking])
    some = ", ".join(list(dict.fromkeys(names))[:3])
    yield from _some(lacking, f"nuclei that are not in {source.name}, such as {some}")
    yield from _some(unrelated, f"only the proton or the deuteron, which are not in {source.name}")


def _some(rows: list[Array], need: str) -> Iterator[Outside]:
    if len(together := np.sort(np.concatenate([np.zeros(0, int), *rows]))):
        yield Outside(together, need)
