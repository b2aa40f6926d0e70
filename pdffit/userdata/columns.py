"""From a table of any format, and its card, to a data set; and back to a table."""

import logging
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.hepdata import centre, matches
from pdffit.formats.sheet import WHERE, Table, is_named, names_of, numbers, refuse
from pdffit.formats.units import split_units
from pdffit.measurements.dataset import CORRELATED, MAX_POINTS, UNCORRELATED, DataSet
from pdffit.processes import PROCESSES
from pdffit.userdata.conversion import kinematic_factor, value_factor
from pdffit.userdata.kinematics import SYNONYMS, kinematic_name, our_name, plain, with_theory
from pdffit.userdata.labels import find_sources, is_error_label
from pdffit.userdata.layout import Layout, line
from pdffit.userdata.leftovers import check_leftovers, check_means
from pdffit.userdata.matrices import with_matrix
from pdffit.userdata.uncertainties import Values, read_error, refuse_totals

log = logging.getLogger(__name__)


ABSURD = 1e15
"""A value that conversion makes this large has units that lack a power of ten, such as 1e-38."""


def to_dataset(
    name: str, whole: Table, layout: Layout, template: bool = False, process: str | None = None
) -> DataSet:
    """A table of text as a checked data set. Each of its columns is understood, or refused.

    Args:
        template: Whether values may be left out.
        process: That of a set whose theory comes from elsewhere, and needs no kinematics.
    """
    whole, layout = _with_errors_apart(whole, layout)
    path, value = whole.path, _value_header(whole, layout, template)
    table = _with_values(whole, value)
    if not 0 < (size := len(table.cells)) <= MAX_POINTS:
        raise InputError(f"{path} has {size} points; it must have from 1 to {MAX_POINTS}.")
    free = _free_headers(table, value, layout)
    headers = _kinematic_headers(table, free, layout, is_needed=process is None)
    free = [header for header in free if header not in headers.values()]
    sources, free = find_sources(table, free, layout)
    if not sources and not layout.covariance:
        raise InputError(
            f"{path} has no column of errors, whose names begin with stat, sys, corr or norm. In "
            "a card, `errors: {NAME: stat}` names one."
        )
    kinematics = table.cells[[WHERE]]
    if process is None:
        process, kinematics = with_theory(_kinematics(table, headers, layout), path)
        check_means(table, headers, kinematics, layout)
    values, free = _values(table, value, free, kinematics, layout, template)
    errors = [read_error(table, source, values, kinematics, layout) for source in sources]
    refuse_totals(errors, table)

    multiplicative = np.array([source.kind == "norm" for source in sources], bool)
    shares = np.array([error.is_share for error in errors], bool).reshape(-1, size).T
    dataset = DataSet(
        name=name,
        process=process,
        kinematics=kinematics,
        values=values.numbers + sum(error.shifts for error in errors),
        errors=np.reshape([error.sizes for error in errors], (-1, size)).T,
        multiplicative=multiplicative,
        correlations=np.array([error.correlation for error in errors], str),
        size=len(whole.cells),
        proportional=shares if template else shares | multiplicative,
    )
    if layout.correlation or layout.covariance:
        if template and shares[:, [not source.is_correlated for source in sources]].any():
            raise InputError(f"{path}: a template with a matrix needs absolute errors.")
        dataset = with_matrix(dataset, errors, values, whole, layout)
    if sources:
        rule = "a point needs some error"
        refuse(table.cells, ~dataset.errors.any(axis=1), sources[0].columns[0], rule)

    # Only now come the warnings, so that a refusal is all that a bad file gets.
    unused = [header for ours, header in headers.items() if ours not in kinematics]
    check_leftovers(
        table, free + unused * ("observable" in kinematics), process, kinematics, layout
    )
    if missing := len(whole.cells) - size:
        log.warning(
            "%s: %d of %d points have no value, and are left out.", path, missing, len(whole.cells)
        )
    return dataset


def _with_errors_apart(table: Table, layout: Layout) -> tuple[Table, Layout]:
    """A card's columns and constants may give the value and errors too, such as `norm%: 2`."""
    columns, constants, errors = dict(layout.columns), dict(layout.constants), {}
    for kind in filter(is_error_label, layout.columns):
        errors[columns.pop(kind)] = kind
    for kind in filter(is_error_label, layout.constants):
        if table.find(kind) or kind in (table.error_labels or ()):
            raise InputError(f"{table.path} has '{kind}', and so have the card's constants.")
        table = replace(table, cells=table.cells.assign(**{kind: constants.pop(kind)}))
        errors[kind] = kind
    value = columns.pop("value", layout.value)
    errors |= {label: kind for label, kind in layout.errors.items() if label not in errors}
    return table, replace(layout, value=value, columns=columns, constants=constants, errors=errors)


def _header(table: Table, name: str) -> str:
    if (header := table.find(name)) is None:
        hint = suggestion(name, [*table.headers, *table.other_variables])
        raise InputError(f"{table.path} has no column '{name}', which the card names.{hint}")
    return header


def _value_header(table: Table, layout: Layout, template: bool) -> str | None:
    if layout.value != Layout.value:
        return _header(table, layout.value)
    header = table.find(layout.value)
    if header is None and not template:
        raise InputError(
            f"{table.path} lacks the column 'value'. In a card, `value: NAME` names another."
        )
    return header


def _with_values(table: Table, value: str | None) -> Table:
    """Without the points that HEPData marks as not measured."""
    if not table.is_hepdata:
        return table
    return replace(table, cells=table.cells[~table.cells[value].isin(["-", "", "None"])])


def _free_headers(table: Table, value: str | None, layout: Layout) -> list[str]:
    """Those that the card has not disposed of."""

    def is_unused(header: str, pattern: str) -> bool:
        names = {*names_of(header), our_name(header) or header}
        return any(matches(name, pattern) for name in names)

    for pattern in layout.unused:
        if not any(is_unused(h, pattern) for h in (*table.headers, *table.other_variables)):
            _header(table, pattern)
    for name in layout.units:
        known = [*table.headers, *(table.error_labels or ()), *layout.errors, *layout.columns]
        if not any(is_named(header, name) for header in ["value", *known]):
            _header(table, name)
    return [
        header
        for header in table.headers
        if header != value and not any(is_unused(header, pattern) for pattern in layout.unused)
    ]


def _kinematic_headers(
    table: Table, free: list[str], layout: Layout, is_needed: bool
) -> dict[str, str]:
    """The header of each of our columns. In a plain table, those with our names need no card."""
    path = table.path
    named = {
        kinematic_name(ours, path) if is_needed else ours: _header(table, theirs)
        for ours, theirs in layout.columns.items()
    }
    given = {*named, *map(our_name, layout.constants)}
    found: dict[str, str] = {}
    for header in sorted(free, key=lambda header: plain(header) in SYNONYMS):
        ours = our_name(header)
        if ours and ours not in given and header not in named.values() and not table.is_hepdata:
            if ours in found and plain(header) not in SYNONYMS:
                raise InputError(f"{path} has two columns '{ours}'.")
            found.setdefault(ours, header)
    return named | found


def _kinematics(table: Table, headers: dict[str, str], layout: Layout) -> pd.DataFrame:
    """Under our names, and in our units."""
    frame = table.cells[[WHERE]].copy()
    for ours, header in headers.items():
        frame[ours] = table.cells[header].map(centre) if table.is_hepdata else table.cells[header]
        if (factor := kinematic_factor(ours, header, layout, table.path)) != 1:
            frame[ours] = factor * numbers(frame, ours, np.nan)
    constants = {kinematic_name(key, table.path): cell for key, cell in layout.constants.items()}
    for ours in constants.keys() & headers.keys():
        raise InputError(f"{table.path}: the card has {ours} in both columns and constants.")
    return frame.assign(**constants)


def _values(
    table: Table,
    header: str | None,
    free: list[str],
    kinematics: pd.DataFrame,
    layout: Layout,
    template: bool,
) -> tuple[Values, list[str]]:
    """The values, and the headers that remain, since a column may hold the values' units."""
    name, units = split_units(header or "value")
    of_units = [other for other in free if plain(other) in ("unit", "units")]
    stated = {cell for other in of_units for cell in table.cells[[other]].to_numpy().flat} | {units}
    if len(stated := stated - {""}) > 1:
        raise InputError(
            f"{table.path} has values in several units: {'; '.join(sorted(stated))}. Give each a "
            "table of its own."
        )
    units = min(stated, default="")
    observable = plain(str(kinematics.get("observable", pd.Series([""])).iloc[0]))
    if observable and re.match(rf"2?x\.?{re.escape(observable)}", plain(name)):
        raise InputError(
            f"{table.path}: '{name}' is x times the observable. Divide the values and the errors "
            "by x, or rename the column if it is not."
        )
    factor = value_factor(header or "value", units, layout, kinematics, table.path)
    cells = table.cells[[WHERE]].assign(value=table.cells[header] if header else "")
    found = factor * numbers(cells, "value", 0.0 if template else None)
    if units and layout.scale is None and min(factor, abs(found).max()) > ABSURD:
        raise InputError(
            f"{table.path}: '{name}' cannot be in {units}, since it would be "
            f"{abs(found).max():.0e} in ours. In a card, give the true units with "
            f"{line('units', 'value', 'UNITS')}."
        )
    values = Values(found, units, factor, are_given=bool(found.any()))
    if template:  # something for percentages to be of
        found[found == 0] = 1
    return values, [other for other in free if other not in of_units]


def to_columns(dataset: DataSet) -> pd.DataFrame:
    """The table that `to_dataset` reads back as this set."""
    columns = list(PROCESSES[dataset.process].columns)
    table = dict(
        dataset.kinematics.reindex(columns=columns).dropna(axis="columns", how="all").items()
    )
    table["value"] = dataset.values
    sources = zip(
        dataset.errors.T,
        dataset.proportional.T,
        dataset.multiplicative,
        dataset.correlations,
        strict=True,
    )
    for number, (errors, shares, multiplicative, correlation) in enumerate(sources, 1):
        if correlation == UNCORRELATED:
            table["stat" if "stat" not in table else f"sys{number}"] = abs(errors)
        else:
            suffix = number if correlation == CORRELATED else f":{correlation}"
            is_absolute = not shares.any() and (errors * dataset.values >= 0).all()
            if multiplicative and is_absolute:
                table[f"norm{suffix}"] = abs(errors)
            elif multiplicative:
                table[f"norm{suffix}%"] = (
                    100 * errors / np.where(dataset.values, dataset.values, np.inf)
                )
            else:
                table[f"corr{suffix}"] = errors
    return pd.DataFrame(table)
