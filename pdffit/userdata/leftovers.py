"""The columns and qualifiers that a data set does not use, and whether they could bear on it."""

import logging
import re

import numpy as np
import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.hepdata import ends, matches
from pdffit.formats.sheet import Table, as_python_number, is_named, names_of
from pdffit.formats.units import Unit, mentions_a_scale_factor, parse_unit, split_units
from pdffit.processes.dis import LEPTONS
from pdffit.processes.hadrons import HADRONS
from pdffit.processes.observables import OBSERVABLES
from pdffit.qcd.nuclei import ELEMENTS
from pdffit.userdata.kinematics import (
    is_implied,
    only_describes,
    our_columns,
    our_name,
    plain,
    words_in,
)
from pdffit.userdata.layout import Layout, line, quoted
from pdffit.userdata.reactions import ARROW, contradiction

log = logging.getLogger(__name__)

AGREEMENT = 0.02
"""The share by which a card's constant may differ from what the table states, rounded."""
_NUMBER = re.compile(r"[\s$<>=≤≥±+\-−(]*\.?\d")
_MEAN = re.compile(r"(?i)mean|average|avg|<.*>|langle")
_LUMINOSITY = re.compile(r"(?i)(integrated )?lumi(nosity)?|l_?\{?(int)?\}?")
_PHYSICS = re.compile(
    "|".join(re.escape(plain(word)) for word in (*HADRONS, *LEPTONS, *OBSERVABLES))
    + r"|p|n|d|cc|h[+-]+|e(plus|minus)|(pi|ka)ons?|(prot|neutr|deuter|nucle)ons?|charm|bottom"
    + r"|(anti)?neutrinos?|deuterium|helium.?3?|iron|lead|carbon|a2|g2|transverse"
    + "|{0}\\d+|\\d+{0}".format(f"({'|'.join(e for e in ELEMENTS if len(e) == 2)})")
)
"""Words for a particle or an observable, as `plain` writes them."""
_CHANGES_THE_VALUE = re.compile(r"(?i)isoscalar|polari[sz]|helicity|weight|scale|factor|nucleus")


def check_leftovers(
    table: Table, headers: list[str], process: str, kinematics: pd.DataFrame, layout: Layout
) -> None:
    """Refuse a column that could bear on the values, their errors or the observable."""
    columns = [(h, cells[cells != ""]) for h, cells in table.cells.items() if h in headers]
    columns = [(header, cells) for header, cells in columns if len(cells)]
    reactions = [(h, cells) for h, cells in columns if cells.str.contains(ARROW).all()]
    constants = kinematics[kinematics.columns.intersection(list(map(our_name, layout.constants)))]
    for header, cells in columns:
        is_settled = header in dict(reactions) or any(is_named(header, n) for n in layout.only)
        if our_name(header) in constants:
            doubt = _against_constant(header, cells, constants)
        else:
            doubt = _doubt(header, cells, process, kinematics, table)
        if doubt and not is_settled:
            raise InputError(
                f"{table.path}: '{header}' is '{cells.iloc[0]}', {doubt}. If it has no bearing "
                f"on the data, say in a card `unused: [{quoted(split_units(header)[0])}]`."
            )
    if "observable" in kinematics:
        _check_reactions(table, dict(reactions), process, kinematics, layout)
    if not table.is_hepdata:  # whose card lists what is used
        for header, _ in columns:
            hint = "" if our_name(header) else suggestion(header, our_columns())
            log.warning("%s: the column '%s' is not used.%s", table.path, header, hint)


def check_means(
    table: Table, headers: dict[str, str], kinematics: pd.DataFrame, layout: Layout
) -> None:
    """Refuse the middle of a bin, if the table has its mean as a dependent variable."""
    means = [
        header
        for header in table.other_variables
        if _MEAN.search(header)
        and not any(
            matches(name, pattern) for name in names_of(header) for pattern in layout.unused
        )
    ]
    for ours, header in headers.items():
        edges = [h for h in table.headers if re.sub(" (LOW|HIGH)", "", h) == header != h]
        for mean in means if edges and ours in kinematics else ():
            middle = table.cells[edges].apply(pd.to_numeric, errors="coerce").mean(axis="columns")
            if words_in(mean) == words_in(header) and np.allclose(middle, kinematics[ours]):
                name = quoted(split_units(mean)[0])
                raise InputError(
                    f"{table.path}: '{header}' gives the middle of each bin, but the table has "
                    f"'{mean}' too. In the card, say {line('columns', ours, name)} to take the "
                    f"mean, or `unused: [{name}]`."
                )


def _doubt(
    header: str, cells: pd.Series, process: str, kinematics: pd.DataFrame, table: Table
) -> str | None:
    """Why a column cannot be passed over."""
    ours, distinct = our_name(header), cells.unique()
    is_numeric = any(map(_NUMBER.match, distinct))
    if not is_numeric and any(map(mentions_a_scale_factor, distinct)):
        return "which may scale the values: `scale: FACTOR` does that"
    if "observable" not in kinematics:  # the user's own theory may have any kinematics
        return None
    if only_describes(header, process) or is_implied(cells, ours, process):
        return None
    if ours:
        return "which the observable depends on, or has no place for"
    if is_numeric:
        if table.is_hepdata and _LUMINOSITY.fullmatch(split_units(header)[0]):
            return None
        return "which may be an error, a factor or a variable: `errors` and `columns` place those"
    stated = {plain(str(cell)) for _, column in kinematics.items() for cell in column.unique()}
    is_physics = any(_PHYSICS.fullmatch(plain(c)) and plain(c) not in stated for c in distinct)
    has_units = any(parse_unit(cell) not in (None, Unit()) for cell in distinct)
    if is_physics or has_units or _CHANGES_THE_VALUE.search(header):
        return "which may change what is measured"
    return None


def _against_constant(header: str, cells: pd.Series, constants: pd.DataFrame) -> str | None:
    """Whether a constant of the card is not what the table states, as far as that can be read."""
    name, units = split_units(header)
    constant = constants[ours := str(our_name(header))].iloc[0]
    if isinstance(constant, float):
        spans = np.array([ends(as_python_number(cell)) or (-np.inf, np.inf) for cell in cells])
        low, high = np.sort(spans).T * (parse_unit(units) or Unit()).size
        margin = AGREEMENT * abs(constant)
        differs = ((constant < low - margin) | (constant > high + margin)).any()
    else:
        words = set(cells.map(plain)) - {plain(str(constant))}
        differs = any(map(_PHYSICS.fullmatch, words))
    remedy = f"{line('columns', ours, quoted(name))} takes the table's"
    return f"but the card has {ours} = {constant}: {remedy}" if differs else None


def _check_reactions(
    table: Table,
    reactions: dict[str, pd.Series],
    process: str,
    kinematics: pd.DataFrame,
    layout: Layout,
) -> None:
    """One of the reactions must be that of the points. RE(Q=P) is that of G1(Q=P)."""
    tagged = [h for h in reactions if (tag := re.search(r"\(.+\)", h)) and tag[0] in layout.value]
    found = [(h, contradiction(reactions[h], process, kinematics)) for h in tagged or reactions]
    if not found or not all(problem for _, problem in found):
        return
    header, problem = found[0]
    if any(is_named(header, name) for name in layout.only):  # the card has chosen this reaction
        log.warning("%s: %s.", table.path, problem)
    else:
        raise InputError(
            f"{table.path}: {problem}. If the data are what the card says, add "
            f"`unused: [{', '.join(map(quoted, reactions))}]`."
        )
