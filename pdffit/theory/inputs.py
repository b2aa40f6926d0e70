"""Distributions from elsewhere, at the one scale where we take them over."""

from dataclasses import dataclass

from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import locate_set
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.tables import load_table

SHIPPED = ("CT18NNLO", "CT18NLO", "NNPDFpol11_100")
"""In data/, at their lowest scale. Of NNPDFpol1.1 there is the central member alone."""


@dataclass(frozen=True, eq=False)
class InputSet:
    """x f at the scale q, shape (member, parton, node). Our own evolution takes it from there."""

    name: str
    q: float
    xf: Array
    errors: ErrorModel

    @classmethod
    def of(cls, pdf: PdfSet, q0: float) -> "InputSet":
        """The set at q0, or at its lowest scale if that is higher."""
        q = max(q0, pdf.q_range[0])
        return cls(pdf.name, q, pdf.xf(GRID.x, q), pdf.errors)

    @property
    def kind(self) -> str:
        """Unpolarised partons carry all of the momentum; |Δf| ≤ f keeps helicities far below."""
        momentum = self.xf[0].sum(axis=0) * GRID.x @ GRID.integral(GRID.x_min)
        return "unpolarised" if momentum > 0.8 else "helicity"


def read_input(key: str, name: str, kind: str, q0: float, shipped: bool = True) -> InputSet:
    """The set that a config key names, checked to be of the right kind."""
    if shipped and name in SHIPPED:
        table = load_table(f"reference_{name}")
        errors = ErrorModel(str(table["error_type"]), float(table["confidence"]))
        found = InputSet(name, float(table["q"]), table["xf"].astype(float), errors)
    else:
        try:
            found = InputSet.of(read_set(locate_set(name)), q0)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    if found.kind != kind:
        raise InputError(
            f"{key}={name} must hold {kind} PDFs, but its momentum sum says that it does not."
        )
    return found
