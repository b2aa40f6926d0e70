"""Distributions from elsewhere, at the one scale where we take them over."""

import logging
from dataclasses import dataclass

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import locate_set
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.shipped import load_table

log = logging.getLogger(__name__)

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


def read_input(key: str, name: str, kind: str, q0: float) -> InputSet:
    """The reference set that a config key names, checked to be of the right kind."""
    if name not in SHIPPED:
        return _of_kind(key, _taken_over(key, _read(key, name), q0), kind)
    table = load_table(f"reference_{name}")
    errors = ErrorModel(str(table["error_type"]), float(table["confidence"]))
    return _of_kind(key, InputSet(name, float(table["q"]), table["xf"].astype(float), errors), kind)


def read_compared(name: str, kind: str, theory: TheoryConfig) -> InputSet:
    """The set that `pdf=` names."""
    return compared(_read("pdf", name), kind, theory)


def compared(pdf: PdfSet, kind: str, theory: TheoryConfig) -> InputSet:
    """A set to compare with data, with a warning if it was fitted with another theory."""
    found = _of_kind("pdf", _taken_over("pdf", pdf, theory.q0), kind)
    ours = {
        "OrderQCD": theory.loops,
        "AlphaS_MZ": theory.alphas,
        "MCharm": theory.mc,
        "MBottom": theory.mb,
    }
    theirs = {key: pdf.info[key] for key in ours if isinstance(pdf.info.get(key), int | float)}
    if differences := [
        f"{key} {value:g}, not {ours[key]:g}"
        for key, value in theirs.items()
        if abs(value - ours[key]) > 1e-4
    ]:
        log.warning(
            "%s has another theory than the one that evolves it here: %s. For a run, "
            "config=RUN takes its own.",
            pdf.name,
            "; ".join(differences),
        )
    return found


def _read(key: str, name: str) -> PdfSet:
    try:
        return read_set(locate_set(name))
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _taken_over(key: str, pdf: PdfSet, q0: float) -> InputSet:
    if not pdf.is_proton:
        raise InputError(
            f"{key}={pdf.name} is a set for the particle {pdf.info['Particle']}, not the proton."
        )
    return InputSet.of(pdf, q0)


def _of_kind(key: str, found: InputSet, kind: str) -> InputSet:
    if found.kind != kind:
        raise InputError(
            f"{key}={found.name} must hold {kind} PDFs, but its momentum sum says that it does not."
        )
    return found
