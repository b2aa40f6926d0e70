"""The theory that a set was made with: its order, αs, masses and solution of the evolution."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.config.physics import ORDERS
from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.kinds import KINDS
from pdffit.theory.beams import Beam, evolution

SOLUTIONS = ("truncated", "exact")
PROBED_X = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
"""Where our evolution of a set is compared with the set's own grid."""


@dataclass(frozen=True)
class OwnTheory:
    """Values for the keys of `theory`.

    Attributes:
        values: Those that the set states.
    """

    values: Mapping[str, Any]

    @classmethod
    def of(cls, order: str, alphas: float, mc: float, mb: float, solution: str) -> "OwnTheory":
        return cls({"order": order, "alphas": alphas, "mc": mc, "mb": mb, "solution": solution})

    def over(self, theory: TheoryConfig) -> TheoryConfig:
        return replace(theory, **self.values)


@dataclass
class WithReference(TheoryConfig):
    """The settings of processes whose unpolarised PDFs are a reference with its own masses."""

    reference_masses: tuple[float, float] = (0.0, 0.0)

    def for_beam(self, beam: str) -> TheoryConfig:
        mc, mb = self.reference_masses
        return replace(self, mc=mc, mb=mb) if beam == "unpolarised" else self


def own_theory(pdf: PdfSet, kind: str, theory: TheoryConfig) -> OwnTheory:
    """From the set's header. No header names the solution, so the set's grid decides it."""
    keys = {"alphas": "AlphaS_MZ", "mc": "MCharm", "mb": "MBottom"}
    values = {key: pdf.info[name] for key, name in keys.items() if name in pdf.info}
    try:
        values["order"] = ORDERS[pdf.info["OrderQCD"]]
        misses = {
            solution: _miss(pdf, kind, replace(theory, **values, solution=solution))
            for solution in SOLUTIONS
        }
    except (InputError, LookupError):
        return OwnTheory({})
    return OwnTheory(values | {"solution": min(misses, key=misses.__getitem__)})


def _miss(pdf: PdfSet, kind: str, theory: TheoryConfig) -> float:
    low, high = pdf.q_range
    start = max(low, 1.05 * theory.mb if KINDS[kind].is_timelike else 1.0)
    end, grid = min(high, 50.0), KINDS[kind].grid
    evolve = evolution(kind, theory, start)
    beam, nf = Beam(evolve, pdf.xf(grid.x, start)[0]), int(evolve.coupling.active(end**2))
    shares, values = beam.at(np.array([end**2]), nf, 1.0, 0)
    ours = np.tensordot(shares[0], values[..., 0], 1) @ grid.at(PROBED_X).T
    theirs = pdf.xf(PROBED_X, end)[0]
    return float((abs(ours - theirs).max(axis=0) / abs(theirs).max(axis=0)).max())
