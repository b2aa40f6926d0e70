"""Distributions from elsewhere, at the one scale where we take them over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.grid import Array, Grid, lagrange
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.nuclei import Nucleus
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.identity import identify
from pdffit.theory.own import OwnTheory

SAME_MASS = 0.02
"""Mass numbers this close in ln A are one element's, as Cu63 and Cu64 are."""


@dataclass(frozen=True)
class Range:
    """What a set covers. It needs no largest Q, since we evolve it upwards ourselves."""

    x_min: float = 0.0
    x_max: float = 1.0
    q_min: float = 1.0


@dataclass(frozen=True, eq=False)
class InputSet:
    """x f at the scale q, shape (member, parton, node). Our own evolution takes it from there.

    Attributes:
        nuclei: If there are any, the mass numbers of a second axis of bound protons.
        held: If each of those comes from a set of its own, their nuclei. No others are known then.
        borrowed: The mass numbers among them that only stand in, for the other side of a ratio.
        remarks: What a user must know about how it was read.
    """

    name: str
    kind: str
    q: float
    xf: Array
    errors: ErrorModel
    nuclei: Array | None = None
    own: OwnTheory = field(default_factory=OwnTheory)
    covers: Range = field(default_factory=Range)
    held: tuple[Nucleus, ...] = ()
    borrowed: tuple[float, ...] = ()
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, pdf: PdfSet, q0: float, kind: str | None = None) -> "InputSet":
        """The set at q0, or at its lowest scale if that is higher."""
        q, kind = max(q0, pdf.q_range[0]), kind or identify(pdf).kind
        covers = Range(pdf.x_min, pdf.x_max, pdf.q_range[0])
        return cls(pdf.name, kind, q, pdf.xf(KINDS[kind].grid.x, q), pdf.errors, covers=covers)

    @classmethod
    def from_arrays(cls, name: str, kind: str, table: Mapping[str, Array]) -> "InputSet":
        errors = ErrorModel(str(table["error_type"]), float(table["confidence"]))
        xf, q = table["xf"].astype(float), float(table["q"])
        covers = Range() if KINDS[kind].is_timelike else Range(q_min=q)
        return cls(name, kind, q, xf, errors, table.get("nuclei"), covers=covers)

    @property
    def arrays(self) -> dict[str, Any]:
        errors = {"error_type": self.errors.kind, "confidence": self.errors.confidence}
        nuclei = {} if self.nuclei is None else {"nuclei": self.nuclei}
        return {"q": self.q, "xf": self.xf.astype(np.float32), **errors, **nuclei}

    @property
    def content(self) -> tuple[str, bytes]:
        """All that tables with its central member depend on, apart from the theory."""
        return repr((self.q, self.nuclei, self.held)), self.xf[0].tobytes()

    def bound_in(self, nuclei: Sequence[float]) -> Array:
        """Shape (member, nucleus, parton, node).

        Between the nuclei of a fit it is linear in ln A, and of separate sets the nearest is
        taken. A set without nuclei gives its free proton.
        """
        if self.nuclei is None:
            return np.repeat(self.xf[:, None], len(nuclei), axis=1)
        if self.held:
            return self.xf[:, abs(np.log(np.divide.outer(nuclei, self.nuclei))).argmin(axis=1)]
        shares = lagrange(np.log(self.nuclei), np.log(nuclei), 1)
        return np.einsum("an,mnpi->mapi", shares, self.xf, optimize=True)

    def knows(self, target: Nucleus) -> bool:
        """A set with as many neutrons as protons cannot tell what an excess of either does."""
        return not self.held or any(
            abs(np.log(own.a / target.a)) < SAME_MASS
            and (2 * own.z != own.a or abs(2 * target.z / target.a - 1) < SAME_MASS)
            for own in self.held
        )


def continued(pdf: PdfSet, xf: Array, q: float, grid: Grid) -> Array:
    """x f on a grid, with the slope in ln x kept on the first nodes below the set's range.

    Interpolation just above the set's first x uses those nodes.
    """
    if not (below := grid.x[grid.x < pdf.x_min]).size:
        return xf
    first, second = np.moveaxis(pdf.xf(pdf.x_min * np.exp([0, 0.01]), q), -1, 0)[..., None]
    steps = np.log(np.maximum(below, below[-3:][0]) / pdf.x_min) / 0.01
    return np.concatenate([first + (second - first) * steps, xf[..., len(below) :]], axis=-1)
