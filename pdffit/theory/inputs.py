"""Distributions from elsewhere, at the one scale where we take them over."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import locate_set, locate_sets
from pdffit.paths import user_path
from pdffit.qcd.flavours import CONJUGATE, PIDS
from pdffit.qcd.grid import GRID, Array, lagrange
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.shipped import load_table
from pdffit.theory.own import OwnTheory, own_theory

log = logging.getLogger(__name__)

OUR_SETS = {f"pdffit_{h}_{order}": h for h in ("pion", "kaon") for order in ("nlo", "nnlo")} | {
    "pdffit_proton_dis": "unpolarised",
    "pdffit_nuclear_dis": "unpolarised",
}
SHIPPED = OUR_SETS | {
    "CT18NNLO": "unpolarised",
    "CT18NLO": "unpolarised",
    "NNPDFpol11_100": "helicity",
}
"""The sets in data/, and their kinds. Those that serve as t0 have their central member alone.

Each of our own is there twice, as fitted with either method: theory.shipped_fits chooses.
"""

SHIPPED_THEORIES = {
    "CT18NNLO": OwnTheory.of("nnlo", 0.118, 1.3, 4.75, "exact"),
    "CT18NLO": OwnTheory.of("nlo", 0.118, 1.3, 4.75, "exact"),
    "NNPDFpol11_100": OwnTheory.of("nlo", 0.119002, 1.41421, 4.75, "truncated"),
    "pdffit_proton_dis": OwnTheory.of("nnlo", 0.118, 1.51, 4.92, "truncated"),
    "pdffit_nuclear_dis": OwnTheory.of("nnlo", 0.118, 1.51, 4.92, "truncated"),
} | {
    f"pdffit_{hadron}_{order}": OwnTheory.of(order, 0.118, 1.51, 4.92, "exact")
    for hadron in ("pion", "kaon")
    for order in ("nlo", "nnlo")
}

REFERENCES = ("unpolarised", "pion", "kaon")
HADRONS = {211: "pion", 321: "kaon"}
TIMELIKE_START = 5.0
"""The usual starting scale of fragmentation functions, in GeV."""
BOUND_PROTONS = "bound_protons.npz"
"""In the folder of a fit with nuclei, whose sets hold average nucleons."""


@dataclass(frozen=True, eq=False)
class InputSet:
    """x f at the scale q, shape (member, parton, node). Our own evolution takes it from there.

    Attributes:
        nuclei: If there are any, the mass numbers of a second axis of bound protons.
    """

    name: str
    kind: str
    q: float
    xf: Array
    errors: ErrorModel
    nuclei: Array | None = None
    own: OwnTheory = field(default_factory=lambda: OwnTheory({}))

    @classmethod
    def of(cls, pdf: PdfSet, q0: float) -> "InputSet":
        """The set at q0, or at its lowest scale if that is higher."""
        q, kind = max(q0, pdf.q_range[0]), kind_of_set(pdf)
        return cls(pdf.name, kind, q, pdf.xf(KINDS[kind].grid.x, q), pdf.errors)

    @classmethod
    def from_arrays(cls, name: str, kind: str, table: Mapping[str, Array]) -> "InputSet":
        errors = ErrorModel(str(table["error_type"]), float(table["confidence"]))
        xf = table["xf"].astype(float)
        return cls(name, kind, float(table["q"]), xf, errors, table.get("nuclei"))

    @property
    def arrays(self) -> dict[str, Any]:
        errors = {"error_type": self.errors.kind, "confidence": self.errors.confidence}
        nuclei = {} if self.nuclei is None else {"nuclei": self.nuclei}
        return {"q": self.q, "xf": self.xf.astype(np.float32), **errors, **nuclei}

    @property
    def content(self) -> tuple[str, bytes]:
        """All that tables with its central member depend on."""
        return repr((self.q, self.nuclei)), self.xf[0].tobytes()

    def bound_in(self, nuclei: Sequence[float]) -> Array:
        """Shape (member, nucleus, parton, node): linear in ln A, or else as the free proton."""
        if self.nuclei is None:
            return np.repeat(self.xf[:, None], len(nuclei), axis=1)
        shares = lagrange(np.log(self.nuclei), np.log(nuclei), 1)
        return np.einsum("an,mnpi->mapi", shares, self.xf, optimize=True)


def kind_of_set(pdf: PdfSet) -> str:
    """Unpolarised partons carry all of the momentum; |Δf| ≤ f keeps helicities far below.

    Fragmentation functions of a hadron that the set does not name count as a pion's.
    """
    if pdf.is_timelike:
        return HADRONS.get(abs(pdf.particle), "pion")
    momentum = pdf.xf(GRID.x, pdf.q_range[0])[0].sum(axis=0) * GRID.x @ GRID.integral(GRID.x_min)
    return "unpolarised" if momentum > 0.8 else "helicity"


def read_input(key: str, name: str, kind: str, theory: TheoryConfig) -> InputSet:
    """The reference set that a config key names, checked to be of the right kind.

    A shipped set wins over a folder of its name, so that an experiment is the same everywhere.
    """
    if name in SHIPPED:
        if Path(name).is_dir():
            log.warning("%s=%s is the shipped set. For the folder, write ./%s.", key, name, name)
        table = load_table(f"reference_{name}" + f"_{theory.shipped_fits}" * (name in OUR_SETS))
        found = InputSet.from_arrays(name, SHIPPED[name], table)
        return _of_kind(key, replace(found, own=SHIPPED_THEORIES[name]), kind)
    if KINDS[kind].has_nuclei and (bound := read_bound_protons(user_path(name))):
        return bound
    return _taken_over(key, _read(key, name), kind, theory)


def read_bound_protons(run: Path) -> InputSet | None:
    """Those of a run whose sets are of nuclei. Without them, it would pass for a free proton's."""
    path = run / BOUND_PROTONS
    if not (run / "summary.json").is_file():
        return None
    first, *others = (folder.name for folder in locate_sets(str(run.absolute())))
    if not (path.exists() or (others and first.endswith("_A1_Z1"))):
        return None
    table = read_arrays(path, "q", "xf", "nuclei", "error_type", "confidence")
    xf, nuclei = table["xf"], table["nuclei"]
    if xf.shape[1:] != (nuclei.size, len(PIDS), GRID.size) or not np.isfinite(xf).all():
        raise InputError(f"{path} is damaged, or was written by another version of pdffit.")
    return InputSet.from_arrays(first, "unpolarised", table)


class References(dict[str, InputSet]):
    """The sets that theory.unpolarised, theory.pion and theory.kaon name, read when needed."""

    def __init__(self, theory: TheoryConfig) -> None:
        self.theory = theory
        for kind in REFERENCES:
            if getattr(theory, kind) != "auto":  # a mistake is reported even if nothing needs it
                self.__missing__(kind)

    def __missing__(self, kind: str) -> InputSet:
        if (name := getattr(self.theory, kind)) == "auto":
            name = _automatic(kind, self.theory)
        return self.setdefault(kind, read_input(f"theory.{kind}", name, kind, self.theory))


def read_t0(name: str, kind: str, theory: TheoryConfig) -> InputSet:
    """The set that `data.t0` names."""
    if name == "auto":
        if kind not in HADRONS.values():
            raise InputError(
                "data.t0=auto is for fits of pion or kaon fragmentation functions. Name a set of "
                f"{KINDS[kind].noun}."
            )
        name = _automatic(kind, theory)
    return read_input("data.t0", name, kind, theory)


def _automatic(kind: str, theory: TheoryConfig) -> str:
    """The shipped set that `auto` stands for. LO takes that of NLO."""
    order = "nnlo" if theory.order == "nnlo" else "nlo"
    return f"CT18{order.upper()}" if kind == "unpolarised" else f"pdffit_{kind}_{order}"


def read_compared(name: str, kind: str, theory: TheoryConfig) -> InputSet:
    """The set that `pdf=` names."""
    if name in OUR_SETS and not Path(name).is_dir():
        return read_input("pdf", name, kind, theory)
    if KINDS[kind].has_nuclei and (bound := read_bound_protons(user_path(name))):
        return bound
    return compared(_read("pdf", name), kind, theory)


def compared(pdf: PdfSet, kind: str, theory: TheoryConfig) -> InputSet:
    """With a warning if it was fitted with another theory."""
    found = _taken_over("pdf", pdf, kind, theory)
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


def _taken_over(key: str, pdf: PdfSet, kind: str, theory: TheoryConfig) -> InputSet:
    if pdf.is_timelike:
        found = _of_kind(key, _fragmentation(key, pdf, kind, theory), kind)
        return replace(found, own=own_theory(pdf, kind, theory))
    if pdf.particle != 2212:
        raise InputError(
            f"{key}={pdf.name} is a set for the particle {pdf.info['Particle']}, not the proton."
        )
    # A fit that starts above the thresholds, as one of fragmentation does, has its PDFs from below.
    q0 = 1.0 if key == "theory.unpolarised" and theory.q0 > theory.mb else theory.q0
    found = _of_kind(key, InputSet.of(pdf, q0), kind)
    return replace(found, own=own_theory(pdf, kind, theory))


def _fragmentation(key: str, pdf: PdfSet, kind: str, theory: TheoryConfig) -> InputSet:
    """Taken over where all five quarks are active."""
    q0 = theory.q0 if theory.q0 >= theory.mb else max(TIMELIKE_START, theory.mb)
    found = InputSet.of(pdf, q0)
    if pdf.particle < 0 or np.allclose(found.xf[0], found.xf[0, CONJUGATE], rtol=1e-5):
        raise InputError(
            f"{key}={pdf.name} must be the set of the positive hadron, not of the negative one "
            "or of their sum."
        )
    unnamed = pdf.particle not in HADRONS and KINDS[kind].is_timelike
    return replace(found, kind=kind) if unnamed else found


def _of_kind(key: str, found: InputSet, kind: str) -> InputSet:
    if found.kind != KINDS[kind].beam:
        raise InputError(
            f"{key}={found.name} must hold {KINDS[kind].noun}, but its particle and its momentum "
            f"sum say that it holds {KINDS[found.kind].noun}."
        )
    return found
