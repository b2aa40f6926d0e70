"""Our names for the columns that describe a point, and the process that they point to."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.sheet import WHERE, numbers, refuse
from pdffit.formats.units import split_units
from pdffit.processes import PROCESSES
from pdffit.userdata.layout import line, quoted

TITLES = {
    "dis": "inclusive DIS",
    "sidis": "semi-inclusive DIS",
    "sia": "e⁺e⁻ annihilation",
    "w": "W production in pp collisions",
    "jet": "jet production in pp collisions",
    "dijet": "dijet production in pp collisions",
    "pi0": "hadron production in pp collisions",
    "moment": "moments of the proton",
}
SYNONYMS = {"obs": "observable", "sqrt(s)": "sqrt_s", "rs": "sqrt_s"}
DECISIVE = ("hadron", "z", "z_min", "z_max", "tag", "denominator", "factor", "k_nnlo")
"""Columns that change what is measured, so that no process may pass over them."""
AMBIGUOUS_TARGETS = {
    "N": "it may be the nucleon, nitrogen or the neutron: write A2Z1, N14 or n",
    "H2": "it may be hydrogen or the deuteron: write p or d",
}

_DIS = "x xb xbj bj bjorken q qsq y w nu e elab plab ebeam eprime p s sqrt rs theta epsilon eps"
_PP = """
    p t pt et xt tau m jj mjj mass inv invariant eta etarap pseudorapidity y yrap rap rapidity s
    sqrt rs r radius cone algorithm jet jets dijet parton particle level reco inclusive pi e
"""
KINEMATIC_WORDS = {
    "dis": _DIS,
    "sidis": f"{_DIS} z zh h",
    "sia": "z zh h x xp xe xi p e ecm q s sqrt rs",
    "moment": "x q mu pion m mass a lattice spacing",
    **dict.fromkeys(("w", "jet", "dijet", "pi0"), _PP),
}
"""The words for a process's variables. A further column of these only describes the bin."""
QUALIFYING_WORDS = """
    abs average avg beam bin bins c center centre cm energy gev hi high lab lo low max mean min name
"""
BOOKKEEPING_WORDS = """
    arxiv author col collab collaboration comment comments count counts data dataset date
    day description doi events exp experiment fig figure file fill group i id idx index label line
    n no note notes nr num number of paper period point points pub publication ref reference remark
    remarks row run sample set source table time unnamed version year
"""
_LEPTONS = ("e-", "e+", "mu-", "mu+")
IMPLIED: dict[str, dict[str, tuple[str, ...]]] = {
    "sidis": {"lepton": _LEPTONS, "current": ("em", "nc")},
    "sia": {"lepton": _LEPTONS},
    "w": {"lepton": _LEPTONS, "target": ("p",)},
    **{name: {"target": ("p",)} for name in ("jet", "dijet", "pi0", "moment")},
}
"""Words that a process's theory assumes, so that a table may state them."""


def our_columns() -> list[str]:
    """The columns of every process, a user's own included."""
    return list(dict.fromkeys(c for p in PROCESSES.values() for c in (*p.columns, *p.optional)))


def our_name(header: str) -> str | None:
    """Our spelling of a header that is one of our columns, whatever its units."""
    ours = SYNONYMS | {plain(name): name for name in our_columns()}
    return ours.get(plain(split_units(header)[0]).replace("-", ""))


def kinematic_name(word: str, path: Path) -> str:
    """Our spelling of a key of a card's `columns` or `constants`."""
    if (name := our_name(word)) is None:
        raise InputError(f"{path}: '{word}' is no column of ours.{suggestion(word, our_columns())}")
    return name


def plain(word: str) -> str:
    """Without the case, spaces and marks in which people differ, or those of LaTeX."""
    return re.sub(r"[\s_^*${}\\]", "", word.replace("²", "2")).lower()


def only_describes(header: str, process: str) -> bool:
    """Whether every word of a header is for keeping books, or for a variable of this process."""
    known = f"{BOOKKEEPING_WORDS} {KINEMATIC_WORDS.get(process, '')}".split()
    if process not in KINEMATIC_WORDS and process in PROCESSES:  # a user's own
        known += words_in(" ".join(PROCESSES[process].columns))
    ours = our_name(header)
    return words_in(ours or header) <= set(known) and ours not in DECISIVE


def words_in(header: str) -> set[str]:
    """Without its units, and without those that only qualify a variable.

    >>> words_in("MEAN(NAME=Q**2) [GEV**2]")
    {'q'}
    """
    name = re.sub(
        r"\\(mathrm|textrm|text|rm|langle|rangle)|\(def=.*", "", split_units(header)[0].lower()
    )
    name = re.sub(r"(?<=[a-z])(low|high|min|max|mean|avg)\b", "", name)  # as in xlow
    return set(re.findall(r"[^\W\d_²]+", name)) - set(QUALIFYING_WORDS.split())


def is_implied(cells: pd.Series, column: str | None, process: str) -> bool:
    implied = IMPLIED.get(process, {}).get(column or "", ())
    return all(plain(cell) in implied for cell in cells.dropna().astype(str).unique() if cell)


def with_theory(frame: pd.DataFrame, path: Path) -> tuple[str, pd.DataFrame]:
    """The process that the observable and the columns point to, and its checked kinematics."""
    name = _process(frame, path)
    process = PROCESSES[name]
    frame = frame.reindex(columns=list(dict.fromkeys([WHERE, *process.columns, *process.optional])))
    for column in frame.columns.intersection(["target", "denominator"]):
        for word, doubt in AMBIGUOUS_TARGETS.items():
            refuse(frame, frame[column].astype(str).str.strip() == word, column, doubt)
    for column in frame.columns[1:]:
        if column in process.choices:
            given = filled(frame, column) | (column not in process.optional)
            frame[column] = _chosen(frame[given], column, process.choices[column])
        elif column not in process.texts:
            frame[column] = numbers(frame, column, np.nan if column in process.optional else None)
    return name, process.checked(frame)


def _process(frame: pd.DataFrame, path: Path) -> str:
    if "observable" not in frame:
        raise _lacking(path, "observable")
    observables = {o: None for p in PROCESSES.values() for o in p.choices["observable"]}
    first = _chosen(frame, "observable", tuple(observables)).iloc[0]
    given = [column for column in our_columns() if filled(frame, column).any()]
    foreign, lacking = {}, {}
    for name, p in PROCESSES.items():
        lacking[name] = [c for c in p.columns if c not in frame and c not in p.optional]
        foreign[name] = [
            column
            for column in given
            if column not in (*p.columns, *p.optional)
            and not (only_describes(column, name) or is_implied(frame[column], column, name))
        ]
    having = [name for name, p in PROCESSES.items() if first in p.choices["observable"]]
    name = min(having, key=lambda name: (len(foreign[name]), len(lacking[name])))
    for column in foreign[name][:1]:
        problem = f"{first} in {TITLES.get(name, name)} has no {column}. "
        if fitting := [n for n in PROCESSES if not foreign[n] and not lacking[n]]:
            has = " and ".join(PROCESSES[fitting[0]].choices["observable"][:2])
            problem += f"The table is one of {TITLES.get(fitting[0], fitting[0])}, for which "
            problem += f"pdffit has observables such as {has}, but no {first}"
        else:
            if "pp" in TITLES.get(name, "").split() and column in ("lepton", "Q2", "x"):
                problem += "The table looks like one of ep scattering, where pdffit lacks it. "
            problem += f"If the column has no bearing, say in a card `unused: [{quoted(column)}]`"
        refuse(frame, filled(frame, column), column, problem)
    if lacking[name]:
        raise _lacking(path, lacking[name][0], f", which {first} needs")
    return name


def _lacking(path: Path, column: str, why: str = "") -> InputError:
    return InputError(
        f"{path} lacks the column '{column}'{why}. In a card, give it with "
        f"{line('columns', column, 'NAME')} or {line('constants', column, 'VALUE')}."
    )


def filled(frame: pd.DataFrame, column: str) -> pd.Series:
    return frame.reindex(columns=[column])[column].astype(object).fillna("").ne("")


def _chosen(frame: pd.DataFrame, column: str, choices: tuple[str, ...]) -> pd.Series:
    cells = frame[column].astype(object).fillna("").astype(str)
    chosen = cells.map(plain).map({plain(choice): choice for choice in choices})
    refuse(frame, chosen.isna(), column, f"it must be one of {', '.join(choices)}")
    return chosen
