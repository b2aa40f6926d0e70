"""A user's folder in NNPDF's commondata format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.commondata import observables, read_commondata
from pdffit.formats.sheet import LARGEST, WHERE
from pdffit.measurements.catalogue import catalogue, from_commondata
from pdffit.measurements.dataset import MAX_POINTS, DataSet
from pdffit.userdata.columns import kinematic_name, with_theory

# How NNPDF names the observables of polarised DIS.
DIS_NAMES = {
    "G1": "g1",
    "G1F1RATIO": "g1/F1",
    "A1": "A1",
    "ALL": "A_LL",
    "G1F1CHARMRATIO": "g1c/F1c",
}
TARGET = re.compile(r"_(?:E|MU)?([PND])$", re.IGNORECASE)


def read_folder(folder: Path) -> list[DataSet]:
    return [read_observable(folder, observable, {}) for observable in observables(folder)]


def read_observable(
    folder: Path, observable: str, constants: Mapping[str, Any], process: str | None = None
) -> DataSet:
    """One observable of the folder.

    Args:
        constants: What the folder's files and names leave out.
        process: That of a set whose theory comes from elsewhere.
    """
    name = f"{folder.resolve().name}_{observable}"
    facts = dict(catalogue().get(name, {}))
    source = read_commondata(folder, observable, facts.get("variant"))
    facts.pop("process", None)
    if "x" in source.kinematics and observable in DIS_NAMES and not facts:
        facts = {"observable": DIS_NAMES[observable]}
        if target := TARGET.search(folder.resolve().name):
            facts["target"] = target[1]
    facts |= {kinematic_name(key, folder): value for key, value in constants.items()}
    if "observable" not in facts and not process:
        raise InputError(
            f"{folder}: a card must say what the observable {observable} is. See docs/data.md."
        )
    if observable in DIS_NAMES and "x" in source.kinematics and not (process or "target" in facts):
        raise InputError(
            f"{folder}: a card must say what the target is, since the name does not end as NNPDF's "
            "do, such as _EP or _MUD."
        )
    try:
        dataset = from_commondata(name, process or "", source, facts)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None
    if len(dataset) > MAX_POINTS:
        raise InputError(f"{folder} has {len(dataset)} points; the limit is {MAX_POINTS}.")
    for point in np.flatnonzero(
        ~(abs(np.column_stack([dataset.values, dataset.errors])) <= LARGEST).all(axis=1)
    )[:1]:
        raise InputError(f"{folder}, point {point + 1} has a value or an error that is not finite.")
    if process:
        return dataset
    frame = dataset.kinematics.assign(
        **{WHERE: [f"{folder}, point {k + 1}" for k in range(len(dataset))]}
    )
    process, kinematics = with_theory(frame, folder)
    return replace(dataset, process=process, kinematics=kinematics)
