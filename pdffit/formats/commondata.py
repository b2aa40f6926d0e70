"""NNPDF's commondata format, read without validphys."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import one_of
from pdffit.errors import InputError
from pdffit.formats.files import parse_yaml, read_text, read_yaml
from pdffit.qcd.grid import Array

_PLAIN_BIN = re.compile(r"(?:[\w.+-]++: -?\d[\d.e+-]*+(?:\n  |\n*\Z))++", re.ASCII)
_MISSPELT = [case(kind) for kind in ("UNCORR", "CORR", "SKIP") for case in (str.lower, str.title)]


@dataclass(frozen=True, eq=False)
class CommonData:
    """One observable of a commondata folder.

    Attributes:
        kinematics: A column per variable, with its mid value, and NAME_min and NAME_max.
        errors: Absolute and signed, shape (point, source).
        treatments: ADD or MULT, per source.
        types: UNCORR, CORR, SKIP or the name of a shared source, per source.
        units: Those that the metadata state for each variable, and for the "value".
    """

    kinematics: pd.DataFrame
    values: Array
    errors: Array
    treatments: list[str]
    types: list[str]
    units: dict[str, str]


def read_packaged(name: str, variant: str | None = None) -> CommonData:
    """A set of the nnpdf-data package, whose name is FOLDER_OBSERVABLE."""
    folder, _, observable = name.rpartition("_")
    return read_commondata(_packaged("commondata") / folder, observable, variant)


def packaged_reference(name: str) -> str:
    """The set's paper. iNSPIRE comes first, since E143's arXiv entry is that of E154."""
    metadata = read_yaml(_packaged("commondata") / name.rpartition("_")[0] / "metadata.yaml")
    inspire, arxiv = (metadata.get(key, {}).get("url") for key in ("iNSPIRE", "arXiv"))
    return (inspire or arxiv).removeprefix("https://").replace("arxiv.org/abs/", "arXiv:")


def packaged_k_factors(file: str) -> Array:
    return np.array(read_k_factors(_packaged("cfactors") / file), float)


def _packaged(folder: str) -> Path:
    return Path(str(distribution("nnpdf-data").locate_file(f"nnpdf_data/{folder}")))


def observables(folder: Path) -> dict[str, dict[str, Any]]:
    """The folder's observables, with the entry of each in its metadata."""
    with _faults_named(path := folder / "metadata.yaml", "a list of implemented_observables"):
        implemented = read_yaml(path)["implemented_observables"]
        if not implemented:
            raise InputError(f"{path} lists no observable.")
        return {str(entry["observable_name"]): entry for entry in implemented}


def read_commondata(folder: Path, observable: str, variant: str | None = None) -> CommonData:
    """A variant replaces some of the observable's files."""
    known = observables(folder)
    one_of(f"{folder}: value", observable, known)
    with _faults_named(folder / "metadata.yaml", "the names of its files, and its units"):
        files = known[observable]
        variants = dict(files.get("variants") or {})
        if variant:
            if not variants:
                raise InputError(f"{folder}: {observable} has no variants. Remove `variant`.")
            one_of(f"{folder}: variant", variant, variants)
            files = files | variants[variant]
        if not files.get("data_uncertainties"):
            raise InputError(
                f"{folder}: {observable} lists no data_uncertainties."
                + f" In a card, choose one of its variants with `variant: NAME`: "
                f"{', '.join(variants)}." * bool(variants)
            )
        return _read(folder, files)


def read_k_factors(path: Path) -> list[str]:
    """The first number of each line, after a header between two lines of asterisks, if any."""
    body = re.split(r"(?m)^\*{3,}.*$", read_text(path))[-1]
    return [line.split()[0] for line in body.splitlines() if line.strip()]


@contextmanager
def _faults_named(path: Path, needed: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"The commondata in {path} lack the key {error}.") from None
    except (TypeError, ValueError, AttributeError):
        raise InputError(f"The commondata in {path} are malformed: they need {needed}.") from None


def _read(folder: Path, files: dict[str, Any]) -> CommonData:
    sources, errors = [], []
    for path in (folder / name for name in files["data_uncertainties"]):
        with _faults_named(path, "definitions, and bins with one number for each definition"):
            definitions, bins = _uncertainties(path)
            if bins.shape[1:] != (len(definitions),):
                raise InputError(f"The uncertainties in {path} do not match their definitions.")
            sources += [_source(definition, path) for definition in definitions.values()]
            errors.append(bins)
    if len({len(bins) for bins in errors}) > 1:
        raise InputError(f"The files of uncertainties in {folder} differ in their numbers of bins.")
    with _faults_named(path := folder / files["data_central"], "a list of numbers, data_central"):
        values = np.array(
            [np.nan if v is None else float(v) for v in read_yaml(path)["data_central"]]
        )
    with _faults_named(path := folder / files["kinematics"]["file"], "bins with min, mid and max"):
        kinematics = pd.DataFrame(map(_flatten, read_yaml(path)["bins"]), dtype=float)
    described = (files["kinematics"].get("variables") or {}) | {"value": files.get("observable")}
    return CommonData(
        kinematics=kinematics,
        values=values,
        errors=np.hstack(errors),
        treatments=[treatment for treatment, _ in sources],
        types=[kind for _, kind in sources],
        units={name: str((entry or {}).get("units") or "") for name, entry in described.items()},
    )


def _source(definition: dict[str, Any], path: Path) -> tuple[str, str]:
    """The treatment and the type of a source of error."""
    one_of(f"{path}: treatment", definition["treatment"], ("ADD", "MULT"))
    if not isinstance(kind := definition["type"], str) or kind in _MISSPELT:
        raise InputError(
            f"{path}: the type '{kind}' must be UNCORR, CORR, SKIP or a source's name."
        )
    return definition["treatment"], kind


def _uncertainties(path: Path) -> tuple[dict[str, Any], Array]:
    """The definitions, and the bins, which match them by the order of their first mention.

    Bins of plain `name: number` lines, up to a million of them, are read without a YAML parser.
    """
    head, _, body = read_text(path).partition("\nbins:\n- ")
    rows = body.split("\n- ")
    if head.startswith("definitions:") and all(map(_PLAIN_BIN.fullmatch, rows)):
        words = [row.split() for row in rows]
        if all(row[::2] == words[0][::2] for row in words):
            errors = np.array([list(map(float, row[1::2])) for row in words])
            return parse_yaml(head, path)["definitions"], errors
    table = read_yaml(path)
    return table["definitions"], pd.DataFrame(map(dict, table["bins"])).to_numpy(float)


def _flatten(variables: dict[str, Any]) -> dict[str, float]:
    row = {}
    for name, edges in variables.items():
        low, mid, high = edges.get("min"), edges.get("mid"), edges.get("max")
        row[name] = (float(low) + float(high)) / 2 if mid is None else mid
        row[f"{name}_min"], row[f"{name}_max"] = low, high
    return row
