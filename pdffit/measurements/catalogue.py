"""The data sets that users can name."""

from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.errors import InputError, suggestion
from pdffit.formats.commondata import CommonData, packaged_k_factors, read_commondata, read_packaged
from pdffit.formats.downloads import download_folder
from pdffit.formats.files import read_yaml
from pdffit.measurements.dataset import CORRELATED, UNCORRELATED, DataSet
from pdffit.measurements.montblanc import load_map
from pdffit.measurements.nuclear import load_ratio

_TYPES = {"THEORYCORR": CORRELATED, "THEORYUNCORR": UNCORRELATED}
_PARTLY, _REPEATS = "partly_correlated", "repeats"


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """The entries of sets/*.yaml: `source` names the reader, which takes the other keys."""
    files = sorted(Path(__file__).with_name("sets").glob("*.yaml"))
    return {name: entry for file in files for name, entry in read_yaml(file).items()}


@cache
def load_dataset(name: str, errata: bool = True) -> DataSet:
    """A set of the catalogue, before cuts. Its `erratum` corrects what its source calls it."""
    if name not in catalogue():
        hint = suggestion(name, catalogue())
        raise InputError(f"Unknown data set '{name}'.{hint} `pdffit list` shows them all.")
    facts = {
        key: value for key, value in catalogue()[name].items() if key not in (_PARTLY, _REPEATS)
    }
    erratum = facts.pop("erratum", {})
    facts |= erratum if errata else {}
    return READERS[facts.pop("source", "nnpdf-data")](name, facts.pop("process"), facts)


def is_partly_correlated(name: str) -> bool:
    """Whether a set's source leaves open how much of its systematic errors is correlated."""
    return catalogue().get(name, {}).get(_PARTLY, False)


def repeated_rows(name: str, among: Collection[str]) -> range:
    """The rows of a named set, from 0, that repeat a measurement which these sets hold."""
    repeats = catalogue()[name].get(_REPEATS)
    if not repeats or not all(other in among for other in repeats["of"]):
        return range(0)
    first, last = repeats["rows"]
    return range(first - 1, last)


def _packaged(name: str, process: str, facts: dict[str, Any]) -> DataSet:
    return from_commondata(name, process, read_packaged(name, facts.get("variant")), facts)


def _from_repository(name: str, process: str, facts: dict[str, Any]) -> DataSet:
    folder, _, observable = name.rpartition("_")
    source = read_commondata(download_folder("NNPDF/nnpdf", folder), observable)
    return from_commondata(name, process, source, facts)


READERS: dict[str, Callable[[str, str, dict[str, Any]], DataSet]] = {
    "nnpdf-data": _packaged,
    "nnpdf": _from_repository,
    "MontBlanc": partial(load_map, "MontBlanc"),
    "Denali": partial(load_map, "Denali"),
    "yadism": load_ratio,
}


def from_commondata(name: str, process: str, source: CommonData, facts: dict[str, Any]) -> DataSet:
    kinematics = source.kinematics.rename(columns=lambda column: column.removeprefix("abs_"))
    facts = {key: value for key, value in facts.items() if key != "variant"}
    if str(facts.get("k_nnlo")).endswith(".dat"):
        facts["k_nnlo"] = packaged_k_factors(facts["k_nnlo"])
    used = np.array(source.types) != "SKIP"
    multiplicative = (np.array(source.treatments) == "MULT")[used]
    return DataSet(
        name=name,
        process=process,
        kinematics=kinematics.rename(columns={"sqrts": "sqrt_s"}).assign(**facts),
        values=source.values,
        errors=source.errors[:, used],
        multiplicative=multiplicative,
        correlations=np.array([_TYPES.get(kind, kind) for kind in source.types])[used],
        size=len(source.values),
        proportional=np.tile(multiplicative, (len(source.errors), 1)),
    )
