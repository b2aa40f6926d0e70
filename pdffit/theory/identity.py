"""What a set holds, by its physics. Public sets' labels are often absent or wrong."""

import re
from dataclasses import dataclass

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.flavours import CHARGES, CONJUGATE, PARTONS, PIDS, combination
from pdffit.qcd.grid import Array, log_gauss
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.nuclei import Nucleus

LIGHT = 7
"""The number of partons that every set must have: the gluon, and three quark flavours."""
PROTON = Nucleus(1, 1)
UNFAVOURED = {"pion": (("d", "ubar"), ("s", "sbar")), "kaon": (("s", "ubar"), ("d", "dbar"))}
"""Pairs of partons that fragment alike into π⁺ or K⁺, in our fits and in most others."""


@dataclass(frozen=True)
class Identity:
    """
    Attributes:
        kind: The nearest of helicity, unpolarised, pion and kaon.
        noun: What a message calls the content.
        is_usable: Whether it is of that kind, and of the proton, a known nucleus, π⁺ or K⁺.
        nucleus: Whose PDFs they are.
        is_bound_proton: Whether they are those of a proton in the nucleus, and not of its
            average nucleon.
    """

    kind: str
    noun: str
    is_usable: bool = False
    nucleus: Nucleus = PROTON
    is_bound_proton: bool = False

    @classmethod
    def of_kind(cls, kind: str) -> "Identity":
        return cls(kind, KINDS[kind].noun, True)


def identify(pdf: PdfSet) -> Identity:
    if missing := missing_partons(pdf, LIGHT):
        codes = ", ".join(map(str, pdf.pids))
        return Identity("unpolarised", f"the flavours {codes}, without {missing}")
    q = float(np.clip(10, *pdf.q_range))
    hard = _moments(pdf, q, 2, 0.2, 0.8)
    if not hard.any():
        return Identity("unpolarised", "only zeros")
    spacelike = _spacelike(pdf, hard)
    # Charm and bottom fragment about as readily as light quarks, but a nucleon has few above
    # x = 0.2: 1% of its partons, where fragmentation functions have 20% or more.
    if hard[LIGHT:].sum() > 0.06 * abs(hard).sum() and not _is_labelled_polarised(pdf):
        return _fragmentation(pdf, hard)
    is_labelled_timelike = str(pdf.metadata().get("SetType")).lower() in ("timelike", "fragfn")
    obeys_sum_rules = spacelike.kind == "unpolarised" and spacelike.is_usable
    return _fragmentation(pdf, hard) if is_labelled_timelike and not obeys_sum_rules else spacelike


def missing_partons(pdf: PdfSet, count: int) -> str:
    """The names of those that the set lacks, among the first partons."""
    return ", ".join(PARTONS[k] for k in range(count) if PIDS[k] not in pdf.pids)


def _moments(pdf: PdfSet, q: float, n: int, low: float = 0.0, high: float = 1.0) -> Array:
    """∫ x^(n-1) f dx of each parton, over the set's share of a range."""
    low = min(max(low, pdf.x_min), 0.99 * high)
    x, weights = log_gauss(np.append(pdf.subgrids[0].x, [low, 1]), low, high)
    return pdf.central(x, q) @ (weights * x ** (n - 1))


def _is_labelled_polarised(pdf: PdfSet) -> bool:
    return pdf.metadata().get("Polarized") is True


def _is_ours(pdf: PdfSet) -> bool:
    return "points with pdffit" in str(pdf.info.get("SetDesc"))


def _spacelike(pdf: PdfSet, hard: Array) -> Identity:
    q = float(np.clip(1, *pdf.q_range))
    momenta, numbers = _moments(pdf, q, 2), _moments(pdf, q, 1)
    up, down = (combination(name) @ numbers for name in ("u-", "d-"))
    momentum = momenta.sum()
    # What lies below the set's first x: valence quarks fall about as x^0.4 towards zero.
    unseen = min(2.5 * pdf.x_min**0.4, 0.8)
    if 0.85 - unseen < (up + down) / 3 < 1.15 and 0.85 - unseen < momentum < 1.25:
        return _nucleon(pdf, up, down)
    found = f"valence numbers of {up:.2f} for u and {down:.2f} for d, and momentum {momentum:.2f}"
    is_positive = momentum > 0.4 and hard[:LIGHT].min() > -0.01
    if _is_labelled_polarised(pdf) and not (is_positive and momentum > 0.8 and abs(up) > 0.8):
        return Identity.of_kind("helicity")  # a fit that has hardly begun can have any shape
    if _is_ours(pdf) and (nucleus := _labelled_nucleus(pdf)):
        return _of_nucleus(nucleus)  # our fits can go without sum rules
    if is_positive or abs(momenta).sum() > 1.25:
        return Identity("unpolarised", f"no nucleon's PDFs: it has {found}")
    if combination("u+") @ hard < 0 < combination("d+") @ hard:
        return Identity("helicity", "the neutron's helicity PDFs, with Δu < 0 < Δd")
    evolves = not np.allclose(_moments(pdf, pdf.q_range[1], 2), momenta, 0.01, 0)
    if evolves and not hard[0]:
        return Identity("helicity", "quarks that radiate no gluon, as in transversity")
    return Identity.of_kind("helicity")


def _nucleon(pdf: PdfSet, up: float, down: float) -> Identity:
    """An average nucleon has 1 + Z/A valence up quarks, of three in all."""
    share, labelled = 3 * up / (up + down) - 1, _labelled_nucleus(pdf)
    tolerance = 0.03 + pdf.x_min**0.4
    if abs(share - 1) < min(tolerance + 0.05, 0.25):
        bound = labelled if labelled and labelled.a > 1 else PROTON
        return _of_nucleus(bound, is_bound_proton=bound.z < bound.a)
    for nucleus in filter(None, (labelled, _named_nucleus(pdf))):
        if abs(nucleus.z / nucleus.a - share) < tolerance and nucleus.a > 1:
            return _of_nucleus(nucleus)
    valence = f"valence numbers of {up:.2f} for u and {down:.2f} for d"
    if share < 0.15:
        return Identity("unpolarised", f"the neutron's PDFs, with {valence}")
    return Identity(
        "unpolarised",
        f"the PDFs of a nucleus that it does not name, with {valence}. For nuclear data, give its "
        "PDG code in the set's .info file, as in 'Particle: 1000822080' for Pb208",
    )


def _of_nucleus(nucleus: Nucleus, is_bound_proton: bool = False) -> Identity:
    if nucleus == PROTON:
        return Identity.of_kind("unpolarised")
    whose = f"a proton in {nucleus.name}" if is_bound_proton else nucleus.name
    return Identity("unpolarised", f"the PDFs of {whose}", nucleus.a > 1, nucleus, is_bound_proton)


def _labelled_nucleus(pdf: PdfSet) -> Nucleus | None:
    """The nucleus that a set states beyond doubt, as pdffit, the PDG, nNNPDF or nCTEQ do."""
    info = pdf.metadata()
    code = str(info.get("Particle"))
    statements = [
        (r"_A(?P<a>[\d.]+)_Z(?P<z>[\d.]+)$", pdf.name),
        (r"^100(?P<z>\d{3})(?P<a>\d{3})\d$", code),
        (r"^(?P<a>[\d.]+) (?P<z>[\d.]+)$", f"{info.get('MassNumber')} {info.get('AtomicNumber')}"),
        (r"nucleus \( ?(?P<a>\d+), ?(?P<z>\d+) ?\)", str(info.get("SetDesc"))),
        (r"^(nCTEQ|TUJU).*_(?P<a>\d+)_(?P<z>\d+)$", pdf.name),
    ]
    for pattern, text in statements:
        if (match := re.search(pattern, text)) and (
            found := _parsed(f"A{match['a']}Z{match['z']}")
        ):
            return found
    return PROTON if code == "2212" else None


def _named_nucleus(pdf: PdfSet) -> Nucleus | None:
    """One that the name ends with, such as _Pb208 or _208_82. Its valence must confirm it."""
    if match := re.search(r"_(\d+)_(\d+)$", pdf.name):
        return _parsed(f"A{match[1]}Z{match[2]}")
    return _parsed(pdf.name.rpartition("_")[2])


def _parsed(text: str) -> Nucleus | None:
    try:
        return Nucleus.parse(text)
    except InputError:
        return None


def _fragmentation(pdf: PdfSet, hard: Array) -> Identity:
    """From the momentum that each parton gives to hadrons with 0.2 < z < 0.8."""
    light = (combination("u+") + combination("d+")) @ hard
    strangeness = -combination("s-") @ hard
    nearest = "kaon" if combination("s+") @ hard > light else "pion"

    def other(whose: str) -> Identity:
        return Identity(nearest, f"fragmentation functions {whose}")

    if missing := missing_partons(pdf, len(PIDS)):
        return other(f"without {missing}")
    if np.allclose(hard, hard[CONJUGATE], rtol=1e-4, atol=0):
        return other("of a neutral hadron or of a sum of charges, not of the positive hadron")
    negative = other("of the negative hadron, not of the positive hadron")
    if _is_ours(pdf):  # a fit to few data may favour any parton, but it keeps its equalities
        start = _moments(pdf, float(np.clip(5, *pdf.q_range)), 2, 0.2, 0.8)
        inequality, is_negative, hadron = min(
            (_inequality(hadron, moments), is_negative, hadron)
            for hadron in UNFAVOURED
            for is_negative, moments in enumerate([start, start[CONJUGATE]])
        )
        if inequality < 0.02:
            return negative if is_negative else Identity.of_kind(hadron)
    if CHARGES @ hard < 0:
        return negative
    # Public sets have strangeness/light = 0 for pions, 0.25 for all hadrons and above 1 for kaons.
    if strangeness > 0.6 * light:
        return Identity.of_kind("kaon")
    if strangeness > 0.15 * light or str(pdf.metadata().get("Particle")).lower().startswith("h"):
        return other("of all charged hadrons, or of another mixture of pions and kaons")
    up, down = (combination(name) @ hard for name in ("u-", "d-"))
    # Data fix the pion's dbar poorly, so that it can lie below d where that equals ubar.
    if up <= 0 or (down >= 0 and _inequality("pion", hard) > 0.02) or strangeness < -0.15 * light:
        return other("that do not favour u and dbar, as those of π⁺ do, or u and sbar, as K⁺'s")
    return Identity.of_kind("pion")


def _inequality(hadron: str, moments: Array) -> float:
    """The largest difference within a pair of unfavoured partons, over the largest moment."""
    pairs = (combination(first) - combination(second) for first, second in UNFAVOURED[hadron])
    return float(max(abs(pair @ moments) for pair in pairs) / abs(moments).max())
