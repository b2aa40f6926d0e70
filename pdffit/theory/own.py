"""The theory that a set was made with: its order, αs, masses and solution of the evolution."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from pdffit.config import ORDERS, TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.coupling import MZ, Coupling, beta
from pdffit.qcd.grid import lagrange
from pdffit.qcd.kinds import KINDS
from pdffit.theory.beams import FEW_COLUMNS, Beam, evolution
from pdffit.theory.identity import LIGHT

KEYS = ("order", "alphas", "mc", "mb", "solution")
"""Those of `theory` that the evolution depends on."""
LOWEST_EXACT = 0.9
"""Below this scale in GeV, αs can be too large for the exact solution of the evolution."""
LARGEST_MISS = 0.03
"""Our evolution is closer than this to the grid of a sound set, at any of the orders."""
PROBED_X = np.array([0.06, 0.1, 0.2, 0.3, 0.5, 0.6])
"""Where our evolution of a set is compared with the set's own grid."""


@dataclass(frozen=True)
class OwnTheory:
    """
    Attributes:
        values: For those of KEYS that the set states, and that our evolution can follow.
        beyond: What the set has that our evolution has not, such as a fixed number of flavours.
        varies: Whether members that stand for its uncertainty have a theory of their own.
        miss: How far our evolution with these values is from the set's grid, as a share of the
            largest parton.
    """

    values: Mapping[str, Any] = field(default_factory=dict)
    beyond: tuple[str, ...] = ()
    varies: bool = False
    miss: float = 0.0

    @classmethod
    def of(cls, *values: Any) -> "OwnTheory":
        return cls(dict(zip(KEYS, values, strict=True)))

    def over(self, theory: TheoryConfig) -> TheoryConfig:
        return replace(theory, **self.values)

    def differences(self, theory: TheoryConfig) -> list[str]:
        """The keys in which a theory is another."""
        return [key for key in KEYS if not _agree(self.values.get(key), getattr(theory, key))]


@dataclass
class WithReference(TheoryConfig):
    """The settings of processes whose unpolarised PDFs are a reference with its own masses."""

    reference_masses: tuple[float, float] = (0.0, 0.0)

    def for_beam(self, beam: str) -> TheoryConfig:
        mc, mb = self.reference_masses
        return replace(self, mc=mc, mb=mb) if beam == "unpolarised" else self


def evolving(own: OwnTheory, run: TheoryConfig, lowest: float) -> TheoryConfig:
    """The theory that evolves a set in a run whose scales reach down to `lowest`, in GeV."""
    if not run.own_evolution:
        return run
    return replace(own.over(run), solution=run.solution) if lowest < LOWEST_EXACT else own.over(run)


def in_words(theory: TheoryConfig | OwnTheory, keys: Iterable[str]) -> str:
    """
    >>> in_words(OwnTheory.of("nlo", 0.119, 1.4, 4.75, "exact"), ["order", "alphas", "mc"])
    'NLO, αs(MZ) = 0.119, mc = 1.4 GeV'
    """
    values = theory.values if isinstance(theory, OwnTheory) else asdict(theory)
    forms = {"alphas": "αs(MZ) = {:.4g}", "solution": "the {} solution"}
    return ", ".join(
        values[key].upper()
        if key == "order"
        else forms.get(key, key + " = {:.3g} GeV").format(values[key])
        for key in keys
    )


def _agree(stated: Any, used: Any) -> bool:
    if stated is None or isinstance(stated, str):
        return stated in (None, used)
    return bool(np.isclose(stated, used, rtol=2e-4))


def stated_theory(pdf: PdfSet, theory: TheoryConfig) -> OwnTheory:
    """What member 0 and the set's .info say, read as LHAPDF does."""
    info, values, beyond = pdf.metadata(), dict[str, Any](), []
    loops = _number(info, "OrderQCD", "AlphaS_OrderQCD")
    if loops in (0, 1, 2):
        values["order"] = ORDERS[int(loops)]
    elif loops is not None:
        values["order"] = ORDERS[-1]
        beyond.append(f"OrderQCD {loops:g}")
    flavours = _number(info, "NumFlavors") or 5
    if flavours < 5 or str(info.get("FlavorScheme")).lower() == "fixed":
        beyond.append(f"at most {flavours:g} flavours" if flavours < 5 else "fixed flavours")
        return OwnTheory(values, tuple(beyond), has_varying_theory(pdf))

    def take(key: str, value: float | None) -> None:
        if value is None:
            return
        try:
            replace(theory, **{key: value})  # type: ignore[arg-type]
            values[key] = getattr(theory, key) if _agree(value, getattr(theory, key)) else value
        except InputError:
            beyond.append(in_words(OwnTheory({key: value}), [key]))

    for key, quark in {"mc": "Charm", "mb": "Bottom"}.items():
        take(key, _number(info, f"Threshold{quark}", f"M{quark}"))
    take("alphas", _alphas(info, replace(theory, **values)))
    return OwnTheory(values, tuple(beyond), has_varying_theory(pdf))


def is_of_theory(key: Any) -> bool:
    """Whether a key of a header concerns the order, αs or the masses."""
    return str(key).startswith(("AlphaS_", "OrderQCD", "MCharm", "MBottom", "Threshold"))


def has_varying_theory(pdf: PdfSet) -> bool:
    first, *members = (
        {key: value for key, value in pdf.metadata(k).items() if is_of_theory(key)}
        for k in range(pdf.replica_count + 1)
    )
    return any(member != first for member in members)


def _number(info: Mapping[str, Any], *keys: str) -> float | None:
    """The value of the first key that has one."""
    for key in keys:
        with suppress(KeyError, TypeError, ValueError):
            return float(info[key])
    return None


def _alphas(info: Mapping[str, Any], theory: TheoryConfig) -> float | None:
    """αs at the Z pole. AlphaS_MZ is only a label if the set has a table, or a Λ."""
    kind = str(info.get("AlphaS_Type", "analytic")).lower()
    q, value = _number(info, "MZ") or MZ, _number(info, "AlphaS_MZ")
    if kind == "ipol":
        q, value = _tabulated(info) or (q, value)
    elif kind == "analytic":
        q, value = _from_lambda(info) or (q, value)
    elif (scale := _number(info, "AlphaS_MassReference")) and "AlphaS_Reference" in info:
        q, value = scale, _number(info, "AlphaS_Reference")
    if value is None or abs(q / MZ - 1) < 1e-3:
        return value
    coupling = Coupling(theory.loops, value, (theory.mc, theory.mb), exact=True, q_ref=q)
    try:
        return 4 * np.pi * float(replace(coupling, nf_ref=int(coupling.active(q**2)))(MZ**2, 5))
    except InputError:
        return None


def _tabulated(info: Mapping[str, Any]) -> tuple[float, float] | None:
    """The scale in the table that is nearest to MZ, and αs there."""
    try:
        q, values = np.array([info["AlphaS_Qs"], info["AlphaS_Vals"]], float)
    except (KeyError, TypeError, ValueError):
        return None
    if not (q.ndim == 1 and len(q) and np.all((q > 0) & (values > 0))):
        return None
    scale = float(np.clip(MZ, q[0], q[-1]))
    thresholds = np.flatnonzero(np.diff(q) <= 1e-6 * q[1:]) + 1
    piece = [piece for piece in np.split(np.arange(len(q)), thresholds) if q[piece[0]] <= scale][-1]
    return scale, float(1 / (lagrange(np.log(q[piece]), np.log(scale), 3) @ (1 / values[piece])))


def _from_lambda(info: Mapping[str, Any]) -> tuple[float, float] | None:
    """The expansion in 1/ln(Q²/Λ²). Here LHAPDF takes AlphaS_OrderQCD for the number of loops."""
    scale = _number(info, "AlphaS_Lambda5", "AlphaS_Lambda4", "AlphaS_Lambda3")
    loops = _number(info, "AlphaS_OrderQCD")
    if not (scale and 0 < scale < 1) or loops == 0:
        return None
    (b0, b1, b2), t = beta(5), np.log(MZ**2 / scale**2)
    log = np.log(t)
    terms = [1, -b1 * log / (b0**2 * t), (b1**2 * (log**2 - log - 1) + b0 * b2) / (b0**2 * t) ** 2]
    return MZ, float(4 * np.pi / (b0 * t) * sum(terms[: int(loops or 3)]))


def measured(own: OwnTheory, pdf: PdfSet, kind: str, q: float, theory: TheoryConfig) -> OwnTheory:
    """With its miss from the scale q, and the solution that fits its grid: no header names one."""
    if not own.values:
        return own
    misses = {}
    for solution in dict.fromkeys([theory.solution, "exact", "truncated"]):
        with suppress(InputError):
            misses[solution] = _miss(pdf, kind, q, replace(own.over(theory), solution=solution))
            if misses[solution] < 1e-3:
                break
    if not misses:
        return own
    best = min(misses, key=misses.__getitem__)
    values = {**own.values, "solution": best} if misses[best] < 0.05 else own.values
    return replace(own, values=values, miss=misses[best])


def _miss(pdf: PdfSet, kind: str, start: float, theory: TheoryConfig) -> float:
    grid, x = KINDS[kind].grid, PROBED_X[2 * pdf.x_min < PROBED_X]
    # Faults in the replicas can cancel in their mean, so the first members are compared one by one.
    members = slice(1 if has_varying_theory(pdf) else min(FEW_COLUMNS, pdf.replica_count + 1))
    beam = Beam(evolution(kind, theory, start, grid), pdf.xf(grid.x, start)[members])
    misses = [0.0]
    for q in np.clip([2.0, 50.0], *pdf.q_range) if len(x) else ():
        ours, theirs = beam.values(q**2).transpose(2, 0, 1) @ grid.at(x).T, pdf.xf(x, q)[members]
        largest = np.maximum(abs(theirs).max(axis=1, keepdims=True), 1e-30)
        misses.append(float((abs(ours - theirs) / largest)[:, :LIGHT].max()))
    return max(misses)
