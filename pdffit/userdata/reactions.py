"""HEPData's reactions, such as MU+ DEUT --> MU+ X, against what a card says of the points."""

import re

import pandas as pd

from pdffit.processes.dis import NEUTRINOS
from pdffit.qcd.nuclei import ELEMENTS, LETTERS, Nucleus
from pdffit.userdata.kinematics import TITLES

ARROW = r"-+>|→|\\to(?![a-z])|\\rightarrow"
_LEPTON = r"E[+-]*|MU[+-]*|MUON|LEPTON[+-]*|NU(E|MU)?(BAR)?"
_TARGETS = {"P": "p", "N": "n", "D": "d", "DEUT": "d", "DEUTERON": "d"}
_OBSERVED = r"(?P<species>PI|K)(?P<charge>[+0-]+)|JETS?|(HADRONS?|CHARGED|H)[+-]*|PBAR"
_LEPTONS_IN = {"dis": 1, "sidis": 1, "sia": 2, "w": 0, "jet": 0, "dijet": 0, "pi0": 0}
"""How many of a process's two beams are leptons."""


def contradiction(reactions: pd.Series, process: str, kinematics: pd.DataFrame) -> str | None:
    """The first thing that a point's reaction, as far as it can be read, says otherwise."""
    columns = ["observable", "target", "denominator", "lepton", "current", "hadron"]
    points = kinematics.loc[reactions.index].reindex(columns=columns).astype(object).fillna("")
    for _, point in points.assign(reaction=reactions).drop_duplicates().iterrows():
        if process in _LEPTONS_IN and (other := _contradiction(point, process)):
            return f"the reaction is '{point.reaction}', but the data are read as {other}"
    return None


def _contradiction(point: pd.Series, process: str) -> str | None:
    before, after = (
        re.sub(r"[${}^\\]", "", re.sub(r"\\[,; ]|[()]", " ", side)).upper().split()
        for side in re.split(ARROW, point.reaction)[:2]
    )
    if len(before) != 2 or not all(re.fullmatch(r"[A-Z]+\d*[+-]*", beam) for beam in before):
        return None
    leptons = [beam for beam in before if re.fullmatch(_LEPTON, beam)]
    if len(leptons) != _LEPTONS_IN[process] or (not leptons and before != ["P", "P"]):
        return TITLES[process]
    observed = [match for word in after if (match := re.fullmatch(_OBSERVED, word))]
    if process == "dis" and observed:
        return TITLES[process]
    if point.hadron and observed and not any(_is_hadron(m, point.hadron) for m in observed):
        return f"those of {point.hadron}"
    if len(leptons) != 1:
        return None
    (target,) = set(before) - set(leptons)
    if not any(_is_target(target, name) for name in (point.target, point.denominator) if name):
        return f"those of the target {point.target}"
    is_charged = leptons[0].startswith("NU") != any(word.startswith("NU") for word in after)
    by_neutrinos = point.lepton in NEUTRINOS or point.observable in ("sigma_nu", "sigma_dimuon")
    if is_charged and not (point.current == "CC" or by_neutrinos):
        return "those of a neutral current"
    beam = re.sub("NU(E|MU)", "NU", leptons[0]).lower()
    if point.lepton and re.fullmatch(r"(e|mu)[+-]|nu(bar)?", beam) and beam != point.lepton:
        return f"those of the lepton {point.lepton}"
    return None


def _is_hadron(observed: re.Match[str], hadron: str) -> bool:
    """Tables of the sum of both charges often name only one."""
    species, charge = observed["species"], observed["charge"]
    return hadron.upper() == f"{species}{charge}" or (
        hadron.upper() == f"{species}+-" and charge != "0"
    )


def _is_target(word: str, target: str) -> bool:
    if word in _TARGETS:
        return _TARGETS[word] == target or (word == "N" and target not in ("p", "d"))
    if word in ("NUCLEON", "NUCLEUS"):
        return target not in ("p", "n")
    if (symbol := word.rstrip("0123456789").lower()) in ELEMENTS[1:]:
        nucleus = Nucleus.parse(target)  # it may be corrected to Z = A/2
        z = ELEMENTS.index(symbol) + 1
        return target not in LETTERS and (nucleus.z == z or 1.8 * z <= nucleus.a <= 2.7 * z)
    return True
