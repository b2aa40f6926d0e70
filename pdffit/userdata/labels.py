"""Which columns of a table are errors, and of what kind.

A label is read only if every word of it is known. The card's `errors` place all others.
"""

import re
from typing import NamedTuple

from pdffit.errors import InputError, suggestion
from pdffit.formats.hepdata import matches
from pdffit.formats.sheet import Table, is_named
from pdffit.formats.units import split_units
from pdffit.userdata.layout import Layout, line

KINDS = {
    "stat": r"stat(?:istic(?:al|s)?|s)?",
    "sys": r"sys(?:t(?:ematics?)?)?|uncorr?(?:elated)?",
    "corr": r"corr(?:elated)?",
    "norm": r"norm(?:ali[sz]ation)?",
}
PLAIN_WORDS = "err error errors unc uncert uncertainty uncertainties abs absolute tot total"
SOURCES = """
    a acc acceptance alignment angle b background beam bg bias bin binning bkg bkgd calib
    calibration calo centering charge contamination cut cuts data dead deadtime depol depolarisation
    depolarization det detector dilut dilution eff efficiency electron emcal energy eta evol
    evolution exp experiment experimental extra extrapolation f false fit flux global had hadron
    hadronic hadronisation hadronization ht id inst instrumental isospin jer jes jet lepton lum lumi
    luminosity mass mc method misc model momentum mult muon nuc nuclear offset other overall p2p
    param parametrisation parametrization pb pdf phi pid pileup point pol polarimetry polarisation
    polarization pt ptp q qed r rad radcorr radiative rc reco reconstruction res residual resolution
    rich rl scale selection shape shift sim simulation smearing source spectrometer target tgt th
    theo theoretical theory time tmc to tpc track tracking transverse trig trigger ue unfold
    unfolding vertex vtx
"""
"""Words that only name where an error comes from."""

PERCENT = r"%|per ?cent(?:age)?|pct"
RELATIVE = r"(?<![a-z])(?:rel(?:ative|err)?|frac(?:tion(?:al)?)?)(?![a-z])(?![\W_]*lum)"
TOTAL = r"(?<![a-z])tot(?:al)?(?![a-z])"
LOOKS_LIKE_AN_ERROR = re.compile(r"err|unc|tot|lumi|sigma|stat|sys|corr|norm|±|%", re.IGNORECASE)
_SIDES = {"+": r"\+|up|plus|hi(gh)?", "-": r"-|down|minus|low?"}
_JAM = re.compile(r"(.+)_([uc])", re.IGNORECASE)


class Source(NamedTuple):
    """A source of error.

    Attributes:
        columns: Its headers: one, or those of the upper and the lower side.
        kind: One of KINDS.
        shared: The name under which other sets may have the same source.
        in_percent: Whether the card's kind says so.
        is_placed: Whether the card gives its kind.
    """

    label: str
    columns: tuple[str, ...]
    kind: str
    shared: str = ""
    in_percent: bool = False
    is_placed: bool = False

    @property
    def is_correlated(self) -> bool:
        return self.kind in ("corr", "norm")

    def is_named(self, pattern: str) -> bool:
        """The first of HEPData's sys_1, sys_2 and so on is also called sys."""
        names = (self.label, split_units(self.label)[0], self.label.removesuffix("_1"))
        return any(matches(name, pattern) for name in names[: len(self.columns) + 1])


def find_sources(table: Table, free: list[str], layout: Layout) -> tuple[list[Source], list[str]]:
    """The sources of error among the headers that are free, and the headers that remain."""
    if table.error_labels is None:
        candidates = _plain_candidates(table, [h for h in free if h not in table.facts], layout)
    else:
        candidates = [Source(n, (f"{n} +", f"{n} -"), "") for n in table.error_labels]
        others = [name for name in layout.errors if not any(c.is_named(name) for c in candidates)]
        # A qualifier or a variable is an error only if the card says so, by its whole name.
        candidates += [Source(h, (h,), "") for h in free if any(is_named(h, n) for n in others)]
    for pattern in layout.errors:
        if not any(candidate.is_named(pattern) for candidate in candidates):
            labels = [candidate.label for candidate in candidates]
            raise InputError(
                f"{table.path} has no {'error' if table.is_hepdata else 'column'} '{pattern}', "
                f"which the card's errors name. It has: {'; '.join(labels)}."
                + suggestion(pattern, labels)
            )
    is_jam = not table.is_hepdata and _has_jam_suffixes(free)
    sources, taken = [], set[str]()
    for candidate in candidates:
        kind = next((k for p, k in layout.errors.items() if candidate.is_named(p)), None)
        source = _placed(candidate, kind, table) if kind else _by_label(candidate, table, is_jam)
        if source:
            sources += [source] * (source.kind != "skip")
            taken.update(source.columns)
    labels = [source.label for source in sources]
    for label in {label for label in labels if labels.count(label) > 1}:
        raise InputError(f"{table.path} has two columns '{label}'.")
    return sources, [header for header in free if header not in taken]


def _plain_candidates(table: Table, free: list[str], layout: Layout) -> list[Source]:
    """Each column, but a pair such as stat+ and stat- is one, if the card names their stem."""
    sides: dict[str, dict[str, str]] = {}
    for header in free:
        for side, words in _SIDES.items():
            if match := re.fullmatch(rf"(.+?)(?:[ _]|(?=[+-]))(?:{words})", header, re.IGNORECASE):
                sides.setdefault(match[1], {})[side] = header
    pairs = [Source(stem, (s["+"], s["-"]), "") for stem, s in sides.items() if len(s) == 2]
    for pair in pairs:
        alone = [Source(header, (header,), "") for header in pair.columns]
        is_placed = any(s.is_named(p) for s in (pair, *alone) for p in layout.errors)
        if LOOKS_LIKE_AN_ERROR.search(pair.label) and not is_placed:
            raise InputError(
                f"{table.path}: '{pair.columns[0]}' and '{pair.columns[1]}' look like the two "
                "sides of one error. Give one symmetric column, or say in a card "
                f"{line('errors', pair.label, 'KIND')}, where KIND is stat, sys, corr or norm."
            )
    pairs = [pair for pair in pairs if any(map(pair.is_named, layout.errors))]
    by_header = {header: pair for pair in pairs for header in pair.columns}
    candidates = [by_header.get(header, Source(header, (header,), "")) for header in free]
    return [c for header, c in zip(free, candidates, strict=True) if header == c.columns[0]]


def _has_jam_suffixes(headers: list[str]) -> bool:
    """JAM's tables end each uncorrelated error with _u and each correlated one with _c."""
    suffixed = [header for header in headers if _JAM.fullmatch(header)]
    has_main = any(re.search(r"(stat|err).*_u$", h, re.IGNORECASE) for h in suffixed)
    return has_main and (len(suffixed) > 1 or not _kind(suffixed[0], has_sources=False))


def _placed(candidate: Source, kind: str, table: Table) -> Source:
    if kind == "skip":
        return candidate._replace(kind=kind)
    name, shared = _split_shared(kind)
    if not (known := _kind(name, has_sources=True)) or (shared and known in ("stat", "sys")):
        raise InputError(
            f"{table.path}: the card calls '{candidate.label}' '{kind}', but it must say stat, "
            "sys, corr, norm, corr:NAME, norm:NAME or skip."
        )
    in_percent = bool(re.search(PERCENT, kind))
    return candidate._replace(kind=known, shared=shared, in_percent=in_percent, is_placed=True)


def _by_label(candidate: Source, table: Table, is_jam: bool) -> Source | None:
    """None for a column that is no error."""
    label, path = candidate.label, table.path
    name, shared = _split_shared(label)
    name = split_units(name)[0]
    if table.is_hepdata:  # its named sources are often correlated, and never say so
        name = name.removesuffix("_1")
        kind = "stat" if name.lower() == "error" else _kind(name, has_sources=False)
    elif is_jam:
        kind = _jam_kind(name)
    else:
        kind = _kind(name, has_sources=True)
    if kind and table.is_xfitter:
        raise InputError(
            f"{path} is in xFitter's format, whose errors may be percentages, and are correlated "
            f"unless they are stat or uncor. In a card, place '{label}' and each other one, as in "
            "`errors: {stat: stat%, uncor: sys%, '*': corr%}`."
        )
    if kind and shared and kind in ("stat", "sys"):
        raise InputError(
            f"{path}: '{label}' names a shared source, so it must begin with corr or norm."
        )
    if kind:
        return candidate._replace(kind=kind, shared=shared)
    if not (table.is_hepdata or LOOKS_LIKE_AN_ERROR.search(label)):
        return None
    if table.is_hepdata:
        doubt = f"the label '{label}' does not tell how the error is correlated."
    elif is_jam:
        doubt = f"is '{label}' an error of its own? The others end with _u or _c."
    elif re.match(r"(?i)(stat|sys).*[\W_](c|corr?(elated)?|norm.*)$", name):
        doubt = f"is '{label}' correlated? Then begin its name with corr or norm."
    else:
        doubt = (
            f"is the column '{label}' an error of its own? Not all of its name is understood. "
            "Call it stat, sys, corr or norm, with a number if need be, or remove it."
        )
    raise InputError(
        f"{path}: {doubt} In a card, say whether '{label}' is stat, sys, corr, norm or skip: "
        f"{line('errors', label, 'KIND')}."
    )


def is_error_label(label: str) -> bool:
    return _kind(_split_shared(label)[0], has_sources=True) is not None


def _split_shared(label: str) -> tuple[str, str]:
    """The label before a colon, and the name after it without its units."""
    name, _, shared = label.partition(":")
    return name.strip(), split_units(shared.removesuffix("%").strip())[0]


def _jam_kind(name: str) -> str | None:
    if not (match := _JAM.fullmatch(name)):
        return None
    if match[2].lower() == "u":
        return "stat" if re.search("(?i)stat", name) else "sys"
    return "norm" if re.search("(?i)norm", name) else "corr"


def _kind(name: str, has_sources: bool) -> str | None:
    """The kind that a name begins with, if the words after it are known and leave it that kind."""
    for kind, start in KINDS.items():
        words = [*PLAIN_WORDS.split(), PERCENT, RELATIVE]
        if kind in ("stat", "sys"):
            words += [r"u|uncorr?(?:elated)?", r"stat" if kind == "stat" else KINDS["sys"]]
        else:
            words += ["c", KINDS["corr"], KINDS[kind], r"stat|sys(?:t(?:ematics?)?)?"]
        number = ""
        if has_sources:
            words += [*SOURCES.split(), r"rel(?:ative)?(?=[\W_]*lum)"]
            number = rf"|(?:[ _]|(?<!\d))\d{'' if kind == 'stat' else '+'}(?!\d)|\s*\(\d\d?\)"
        word = rf"[ _.,(]*+(?:-(?=[a-z%]))?(?:{'|'.join(words)})(?:(?<=%)|(?![a-z]))\.?\)?"
        if re.fullmatch(rf"(?:{start})(?>{word}{number})*[ _.]*", name.lower()):
            return kind
    return None
