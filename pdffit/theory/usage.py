"""What each role asks of a set: the points that it must cover, and what a run says of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.qcd.kinds import KINDS
from pdffit.theory.caveats import Caveat, on_evolution, on_members, on_own_values
from pdffit.theory.input_set import InputSet
from pdffit.theory.own import KEYS
from pdffit.theory.parts import Part, mass_number
from pdffit.theory.reach import LOWEST_BACKWARD, Outside, below_scale, other_nuclei, outside_x


@dataclass(frozen=True, eq=False)
class Usage:
    """
    Attributes:
        kind: That of the fitted distributions.
        settings_of: Gives the theory that evolves a reference, or a predicted set.
    """

    kind: str
    parts: Sequence[Part]
    points: pd.DataFrame
    settings: TheoryConfig
    settings_of: Callable[[InputSet], TheoryConfig]

    def on_reference(self, kind: str, source: InputSet) -> Iterator[Caveat]:
        """Refuses the points that lie outside it."""
        key, covers = f"theory.{kind}", source.covers
        level = "limit" if getattr(self.settings, kind) == "auto" else "caution"
        lowest = min(covers.q_min, LOWEST_BACKWARD)
        for outside in (*outside_x(self.parts, source), *below_scale(self.parts, source, lowest)):
            text = f"{outside.describe(self.points)}."
            if self.settings.own_evolution:
                raise InputError(f"{text} Cut such points, or give {key} a set that covers them.")
            yield Caveat("caution", f"{text} The set is extrapolated.")
        yield from self._on_backward_evolution(source)
        yield from on_evolution(source, self.settings_of(source), self.settings, level)
        yield from on_own_values(source, self.settings, ["alphas"])
        yield from (Caveat("caution", remark) for remark in source.remarks)
        if kind in KINDS[self.kind].drawn:
            yield from on_members(source)

    def _on_backward_evolution(self, source: InputSet) -> Iterator[Caveat]:
        for outside in below_scale(self.parts, source, source.covers.q_min):
            lowest = min(part.lowest_q(source.kind).min() for part in self.parts)
            yield Caveat(
                "limit",
                f"{source.name} begins at {source.covers.q_min:.4g} GeV, and is evolved back to "
                f"{lowest:.3g} GeV for {len(outside.rows)} of the points.",
            )

    def on_t0(self, source: InputSet) -> Iterator[Caveat]:
        yield from self.on_stand_in("data.t0", source)
        for outside in outside_x(self.parts, source, only_stated=True):
            text = "Their normalisation and theory errors rest on its extrapolation."
            yield Caveat("caution", f"{outside.describe(self.points)}. {text}")

    def on_stand_in(self, key: str, source: InputSet) -> list[Caveat]:
        """For a set that takes the place of the fitted distributions, and so has their theory."""
        self.refuse(list(other_nuclei(self.parts, source)), key)
        found = on_evolution(source, self.settings, self.settings, "limit")
        return [replace(caveat, text=f"{key}: {caveat.text}") for caveat in found]

    def outside(self, pdf: InputSet, in_q: bool = True) -> list[Outside]:
        """The points that a set of the fitted kind cannot predict."""
        # A set that begins where the fit does is evolved back like the fit.
        lowest = pdf.covers.q_min
        lowest = min(lowest, LOWEST_BACKWARD) if np.isclose(lowest, self.settings.q0) else lowest
        return [
            *other_nuclei(self.parts, pdf),
            *outside_x(self.parts, pdf),
            *below_scale(self.parts, pdf, lowest * in_q, fk_tables=False),
        ]

    def refuse(self, outside: Sequence[Outside], key: str) -> None:
        for first in outside[:1]:
            raise InputError(
                f"{key}: {first.describe(self.points)}. Cut such points, or take another set."
            )

    def on_predicted(self, pdf: InputSet) -> list[Caveat]:
        """On the predictions of a set."""
        found = [
            *on_evolution(pdf, self.settings_of(pdf), self.settings, "caution"),
            *on_own_values(pdf, self.settings, list(KEYS[1:-1])),
            *self._on_backward_evolution(pdf),
            *(Caveat("caution", remark) for remark in pdf.remarks),
            *on_members(pdf),
        ]
        masses = {mass_number(beam) for part in self.parts for beam in part.beams}
        if KINDS[self.kind].has_nuclei and pdf.nuclei is None and masses != {1}:
            text = f"{pdf.name} is a set of the free proton, so its nuclei have no nuclear effects."
            found.append(Caveat("limit", text))
        return found
