"""The sets that a config names, checked to be what their roles need."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import locate_set, locate_sets
from pdffit.paths import user_path
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import GRID
from pdffit.qcd.kinds import KINDS
from pdffit.shipped import load_table
from pdffit.theory.identity import LIGHT, PROTON, Identity, identify, missing_partons
from pdffit.theory.input_set import InputSet as InputSet
from pdffit.theory.input_set import Range, continued
from pdffit.theory.nuclear_sets import as_bound_proton, joined
from pdffit.theory.own import OwnTheory, measured, stated_theory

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
SHIPPED_RANGES = {"NNPDFpol11_100": Range(x_min=1e-5)}
"""Of the sets that cover less than our grids."""

REFERENCES = ("unpolarised", "pion", "kaon")
TIMELIKE_START = 5.0
"""The usual starting scale of fragmentation functions, in GeV."""
BOUND_PROTONS = "bound_protons.npz"
"""In the folder of a fit with nuclei, whose sets hold average nucleons."""


def read_input(key: str, name: str, kind: str, theory: TheoryConfig) -> InputSet:
    """The reference set that a config key names, checked to be of the right kind.

    A shipped set wins over a folder of its name, so that an experiment is the same everywhere.
    """
    if name not in SHIPPED:
        return with_nuclei([_read(key, name, kind, theory)], theory)
    if Path(name).is_dir():
        log.warning("%s=%s is the shipped set. For the folder, write ./%s.", key, name, name)
    _check_role(key, name, Identity.of_kind(SHIPPED[name]), kind)
    table = load_table(f"reference_{name}" + f"_{theory.shipped_fits}" * (name in OUR_SETS))
    found = InputSet.from_arrays(name, SHIPPED[name], table)
    return replace(found, own=SHIPPED_THEORIES[name], covers=SHIPPED_RANGES.get(name, found.covers))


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
        if not KINDS[kind].is_timelike:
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


def read_compared(names: str | Sequence[str], kind: str, theory: TheoryConfig) -> InputSet:
    """The set that `pdf=` names. For nuclear data it may name one for each nucleus."""
    names = [names] if isinstance(names, str) else names
    if len(names) > 1 and not KINDS[kind].has_nuclei:
        raise InputError(
            f"pdf names {len(names)} sets, but only +experiment=nuclear_dis takes several, one "
            "for each nucleus."
        )
    ours = {name for name in names if name in OUR_SETS and not Path(name).is_dir()}
    sets = [(read_input if name in ours else _read)("pdf", name, kind, theory) for name in names]
    return with_nuclei(sets, theory)


def compared(pdfs: Sequence[PdfSet], kind: str, theory: TheoryConfig) -> InputSet:
    """The same, for sets that have been read."""
    return with_nuclei([_taken_over("pdf", pdf, kind, theory) for pdf in pdfs], theory)


def with_nuclei(sets: Sequence[InputSet], theory: TheoryConfig) -> InputSet:
    """Several sets, or one of a nucleus, as one. theory.unpolarised is their proton by default."""
    if len(sets) == 1 and not sets[0].held:
        return sets[0]
    return joined(sets, lambda own: References(own)["unpolarised"], theory)


def with_own_theory(bound: InputSet, run: str, theory: TheoryConfig) -> InputSet:
    """The bound protons of a run, with the theory that its first set states."""
    pdf = read_set(locate_set(run), only_first=True)
    own = stated_theory(pdf, theory)
    return replace(bound, own=measured(own, pdf, bound.kind, bound.q, theory))


def _read(key: str, name: str, kind: str, theory: TheoryConfig) -> InputSet:
    if KINDS[kind].has_nuclei and (bound := read_bound_protons(user_path(name))):
        return with_own_theory(bound, name, theory)
    try:
        pdf = read_set(locate_set(name))
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    return _taken_over(key, pdf, kind, theory)


def _check_role(key: str, name: str, found: Identity, kind: str) -> None:
    is_allowed = found.nucleus == PROTON or KINDS[kind].has_nuclei
    if found.is_usable and found.kind == KINDS[kind].beam and is_allowed:
        return
    whose = "" if KINDS[kind].is_timelike or KINDS[kind].has_nuclei else " of the proton"
    is_nuclear = found.is_usable and not is_allowed and key == "pdf"
    raise InputError(
        f"{key}={name} must hold {KINDS[kind].noun}{whose}, but by its values it holds "
        f"{found.noun}." + " +experiment=nuclear_dis takes nuclear sets." * is_nuclear
    )


def _taken_over(key: str, pdf: PdfSet, kind: str, theory: TheoryConfig) -> InputSet:
    _check_role(key, pdf.name, identity := identify(pdf), kind)
    if pdf.x_max < 0.9:
        raise InputError(
            f"{key}={pdf.name} ends at x = {pdf.x_max:g}, but evolution needs up to 1."
        )
    own = stated_theory(pdf, theory)
    used = own.over(theory) if theory.own_evolution else theory
    q = max(_start(key, pdf, identity.kind, theory, used), pdf.q_range[0])
    if theory.own_evolution and key != "data.t0":  # which has the fit's theory
        own = measured(own, pdf, identity.kind, q, theory)
    found = InputSet.of(pdf, q, identity.kind)
    active = LIGHT + 2 * sum(1.01 * mass < found.q for mass in (used.mc, used.mb))
    if missing := missing_partons(pdf, active):
        raise InputError(
            f"{key}={pdf.name} lacks {missing}, which are active at {found.q:g} GeV, the lowest "
            "scale that it can be taken from."
        )
    if theory.own_evolution:
        found = replace(found, xf=continued(pdf, found.xf, found.q, KINDS[found.kind].grid))
        if pdf.starts_with_a_replica:
            found.xf[0] = pdf.errors.central(found.xf)
    elif pdf.starts_with_a_replica and key != "pdf":
        remark = (
            f"Member 0 of {pdf.name} is a replica, but stands for its central value. "
            "theory.own_evolution=true takes the replicas' mean."
        )
        found = replace(found, remarks=(remark,))
    found = replace(found, own=own)
    return found if identity.nucleus == PROTON else as_bound_proton(found, identity)


def _start(key: str, pdf: PdfSet, kind: str, run: TheoryConfig, used: TheoryConfig) -> float:
    """The scale from which a set is evolved, unless it begins higher."""
    if KINDS[kind].is_timelike:  # where all five quarks are active
        return max(run.q0 if run.q0 >= run.mb else TIMELIKE_START, run.mb, used.mb)
    # A fit that starts above the thresholds, as one of fragmentation does, has its PDFs from below.
    q = max(1.0 if key == "theory.unpolarised" and run.q0 > run.mb else run.q0, pdf.q_range[0])
    if run.own_evolution and q < used.mc < pdf.q_range[1]:
        xf = abs(pdf.central(np.array([0.1, 0.4]), q))
        if xf[LIGHT : LIGHT + 2].max() > 1e-3 * xf.max():  # intrinsic charm needs four flavours
            return used.mc
    return q
