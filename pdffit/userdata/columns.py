"""From a table with our column names to a data set."""

import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.errors import InputError, suggestion
from pdffit.formats.sheet import WHERE, numbers, refuse
from pdffit.measurements.dataset import CORRELATED, MAX_POINTS, UNCORRELATED, DataSet
from pdffit.processes import PROCESSES
from pdffit.qcd.grid import Array

log = logging.getLogger(__name__)

ERROR = re.compile(
    r"(?!stat(us|e\b)|system\b|correct|normali[sz]ed)"  # words that only begin like an error
    r"(?P<kind>stat|sys|corr|norm)(?P<label>[^:]*?)(:\s*(?P<shared>.+?))?\s*(%|\(%\)|\[%\])?",
    re.IGNORECASE,
)
PERCENT = re.compile(r"%|per ?cent|pct", re.IGNORECASE)
RELATIVE = re.compile(r"(?<![a-z])(rel(ative)?|frac(tion(al)?)?)[\W_]*$", re.IGNORECASE)
CORRELATING = re.compile(r"(?<![a-z])(corr?(elated)?|norm(ali[sz]ation)?)(?![a-z])", re.IGNORECASE)
ONE_SIDED = re.compile(r"[+-](?![a-z\d])|(?<![a-z])(up|down|plus|minus|hi(gh)?|low?)(?![a-z])")
DECISIVE = ("hadron", "z", "z_min", "z_max", "tag", "denominator", "factor", "k_nnlo")
"""Columns that change what is measured, so that no process may pass over them."""


def to_dataset(
    name: str, path: Path, frame: pd.DataFrame, template: bool = False, process: str | None = None
) -> DataSet:
    """A table of text as a checked data set.

    Args:
        template: Whether values may be left out.
        process: That of a set whose theory comes from elsewhere, and needs no kinematics.
    """
    if not 0 < len(frame) <= MAX_POINTS:
        raise InputError(f"{path} has {len(frame)} points; it must have from 1 to {MAX_POINTS}.")
    frame, unknown = _with_our_names(frame, path)
    if "value" not in frame and not template:
        raise InputError(f"{path} lacks the column 'value'.")
    values = numbers(frame.reindex(columns=[WHERE, "value"]), "value", 0.0 if template else None)
    if template:  # something for percentages to be of
        values[values == 0] = 1

    matches = [match for column in frame if (match := ERROR.fullmatch(column))]
    if not matches:
        raise InputError(
            f"{path} has no column of errors, whose names begin with stat, sys, corr or norm."
        )
    _refuse_pairs([match.string for match in matches], path)
    errors, percent = zip(*(_errors(frame, match, values) for match in matches), strict=True)
    refuse(frame, ~np.any(errors, axis=0), matches[0].string, "a point needs some error")
    process, kinematics = (process, frame[[WHERE]]) if process else with_theory(frame, path)
    for column in unknown:  # only now, so that a refusal is all that a bad file gets
        log.warning(
            "%s: the column '%s' is not used.%s", path, column, suggestion(column, _ours().values())
        )
    for column in _kinematics() if "observable" in kinematics else ():
        if column not in kinematics and _filled(frame, column).any():
            log.warning("%s: the column '%s' is not used for %s.", path, column, process)
    multiplicative = np.array([match["kind"].lower() == "norm" for match in matches])
    return DataSet(
        name=name,
        process=process,
        kinematics=kinematics,
        values=values,
        errors=np.transpose(errors),
        multiplicative=multiplicative,
        correlations=np.array([_correlation(match) for match in matches]),
        size=len(frame),
        proportional=np.transpose(percent) | multiplicative,
    )


def with_theory(frame: pd.DataFrame, path: Path) -> tuple[str, pd.DataFrame]:
    """The process that the observable and the columns point to, and its checked kinematics."""
    if "observable" not in frame:
        raise InputError(f"{path} lacks the column 'observable'.")
    observables = {o: None for p in PROCESSES.values() for o in p.choices["observable"]}
    first = _chosen(frame, "observable", tuple(observables)).iloc[0]
    lacking = {
        name: [c for c in p.columns if c not in frame and c not in p.optional]
        for name, p in PROCESSES.items()
        if first in p.choices["observable"]
    }
    observed = {column for column in DECISIVE if _filled(frame, column).any()}
    name = min(lacking, key=lambda n: (len(observed - set(PROCESSES[n].columns)), len(lacking[n])))
    if lacking[name]:
        raise InputError(f"{path} lacks the column '{lacking[name][0]}', which {first} needs.")

    process = PROCESSES[name]
    for column in sorted(observed - set(process.columns)):
        refuse(frame, _filled(frame, column), column, f"{first} in {name} has no {column}")
    frame = frame.reindex(columns=list(dict.fromkeys([WHERE, *process.columns, *process.optional])))
    for column in frame.columns[1:]:
        if column in process.choices:
            given = _filled(frame, column) | (column not in process.optional)
            frame[column] = _chosen(frame[given], column, process.choices[column])
        elif column not in process.texts:
            frame[column] = numbers(frame, column, np.nan if column in process.optional else None)
    return name, process.checked(frame)


def _kinematics() -> list[str]:
    """The columns of every process, a user's own included."""
    return list(dict.fromkeys(c for p in PROCESSES.values() for c in (*p.columns, *p.optional)))


def _filled(frame: pd.DataFrame, column: str) -> pd.Series:
    return frame.reindex(columns=[column])[column].astype(object).fillna("").ne("")


def _refuse_pairs(columns: list[str], path: Path) -> None:
    """The two sides of an asymmetric error would count as two errors."""
    first: dict[str, str] = {}
    for other in columns:
        stem, sides = ONE_SIDED.subn("", other.lower())
        if sides and (one := first.setdefault(stem, other)) != other:
            raise InputError(
                f"{path}: '{one}' and '{other}' look like the two sides of one error. Give one "
                "symmetric column, or rename them if they are two sources."
            )


def _with_our_names(frame: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, list[str]]:
    """The columns that we know, and the names of the others."""
    ours, names, unknown = _ours(), [WHERE], []
    for column in frame.columns[1:]:
        name = ours.get(_plain(re.sub(r"(?i)\s*[\[(]\s*GeV.*", "", column)), column)
        if name in ours.values() or ERROR.fullmatch(name):
            if name in names:
                raise InputError(f"{path} has two columns '{name}'.")
        elif re.search(r"err|unc|tot|lumi|sigma|stat|sys|corr|norm|±|%", name, re.IGNORECASE):
            raise InputError(
                f"{path}: is the column '{name}' an error? Begin its name with the word stat, "
                "sys, corr or norm, or remove it."
            )
        else:
            unknown += [name] if name else []
            name = ""
        names.append(name)
    return frame.set_axis(names, axis="columns").drop(columns="", errors="ignore"), unknown


def _ours() -> dict[str, str]:
    return {_plain(name): name for name in ["value", *_kinematics()]}


def kinematic_name(word: str, path: Path) -> str:
    """Our spelling of a column that describes a point."""
    if (name := _ours().get(_plain(word))) in (None, "value"):
        raise InputError(f"{path}: '{word}' is no column of ours.{suggestion(word, _kinematics())}")
    return str(name)


def _plain(word: str) -> str:
    """Without the case, spaces and marks in which people differ."""
    return re.sub(r"[\s_^*]", "", word.replace("²", "2")).lower()


def _chosen(frame: pd.DataFrame, column: str, choices: tuple[str, ...]) -> pd.Series:
    cells = frame[column].astype(object).fillna("").astype(str)
    chosen = cells.map(_plain).map({_plain(choice): choice for choice in choices})
    refuse(frame, chosen.isna(), column, f"it must be one of {', '.join(choices)}")
    return chosen


def _errors(frame: pd.DataFrame, match: re.Match[str], values: Array) -> tuple[Array, Array]:
    """A column as absolute errors, and which of its cells were percentages."""
    column, kind = match.string, match["kind"].lower()
    correlated = kind in ("corr", "norm")
    if match["shared"] and not correlated:
        raise InputError(
            f"{frame[WHERE].iloc[0]}: '{column}' names a shared source, so it must begin with "
            "corr or norm."
        )
    if CORRELATING.search(match["label"]) and not correlated:
        raise InputError(
            f"{frame[WHERE].iloc[0]}: is '{column}' correlated? Then begin its name with corr or "
            "norm. If not, rename it."
        )
    percent = frame[column].astype(str).str.endswith("%").to_numpy() | bool(PERCENT.search(column))
    if RELATIVE.search(match["label"]) and not percent.any():
        raise InputError(
            f"{frame[WHERE].iloc[0]}: is '{column}' a share of the value? Give it in percent, with "
            "% in its name. If not, rename it."
        )
    errors = numbers(frame, column, 0.0 if correlated else None, suffix="%")
    if not correlated:
        refuse(frame, errors < 0, column, "an uncorrelated error cannot be negative")
    if kind == "norm" and (errors >= 0).all():  # sizes, of a shift that follows the value's sign
        errors = np.where(percent, errors, errors * np.where(values < 0, -1, 1))
    return np.where(
        percent, errors / 100 * (values if correlated else abs(values)), errors
    ), percent


def _correlation(match: re.Match[str]) -> str:
    if match["shared"]:
        name = match["shared"].upper()
        return f"{name}:" if name in (CORRELATED, UNCORRELATED) else name
    return CORRELATED if match["kind"].lower() in ("corr", "norm") else UNCORRELATED


def to_columns(dataset: DataSet) -> pd.DataFrame:
    """The table that `to_dataset` reads back as this set."""
    columns = list(PROCESSES[dataset.process].columns)
    table = dict(
        dataset.kinematics.reindex(columns=columns).dropna(axis="columns", how="all").items()
    )
    table["value"] = dataset.values
    sources = zip(dataset.errors.T, dataset.multiplicative, dataset.correlations, strict=True)
    for number, (errors, multiplicative, correlation) in enumerate(sources, 1):
        if correlation == UNCORRELATED:
            table["stat" if "stat" not in table else f"sys{number}"] = abs(errors)
        else:
            suffix = number if correlation == CORRELATED else f":{correlation}"
            if multiplicative:
                table[f"norm{suffix}%"] = (
                    100 * errors / np.where(dataset.values, dataset.values, np.inf)
                )
            else:
                table[f"corr{suffix}"] = errors
    return pd.DataFrame(table)
