"""A user's folder in NNPDF's commondata format."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.commondata import observables, read_commondata
from pdffit.formats.sheet import LARGEST, WHERE
from pdffit.measurements.catalogue import catalogue, from_commondata
from pdffit.measurements.dataset import MAX_POINTS, DataSet
from pdffit.userdata.conversion import kinematic_factor, value_factor
from pdffit.userdata.kinematics import kinematic_name, our_name, with_theory
from pdffit.userdata.layout import Layout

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
    return [read_observable(folder, Layout(value=name)) for name in observables(folder)]


def read_observable(
    folder: Path, layout: Layout, variant: str | None = None, process: str | None = None
) -> DataSet:
    """One observable of the folder.

    Args:
        layout: Its value is the observable, and its constants what the folder leaves out.
        process: That of a set whose theory comes from elsewhere.
    """
    observable = layout.value
    name = f"{folder.resolve().name}_{observable}"
    facts = dict(catalogue().get(name, {}))
    source = read_commondata(folder, observable, variant or facts.get("variant"))
    facts.pop("process", None)
    if "x" in source.kinematics and observable in DIS_NAMES and not facts:
        facts = {"observable": DIS_NAMES[observable]}
        if target := TARGET.search(folder.resolve().name):
            facts["target"] = target[1].lower()
    facts |= {kinematic_name(key, folder): value for key, value in layout.constants.items()}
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
    if not 0 < len(dataset) <= MAX_POINTS:
        raise InputError(
            f"{folder} has {len(dataset)} points; it must have from 1 to {MAX_POINTS}."
        )
    for point in np.flatnonzero(
        ~(abs(np.column_stack([dataset.values, dataset.errors])) <= LARGEST).all(axis=1)
    )[:1]:
        raise InputError(f"{folder}, point {point + 1} has a value or an error that is not finite.")
    if not process:
        dataset = _with_theory(dataset, source.units, layout, folder)
    factor = value_factor(observable, source.units["value"], layout, dataset.kinematics, folder)
    return replace(dataset, values=factor * dataset.values, errors=factor * dataset.errors)


def _with_theory(dataset: DataSet, units: dict[str, str], layout: Layout, folder: Path) -> DataSet:
    frame = dataset.kinematics.assign(
        **{WHERE: [f"{folder}, point {k + 1}" for k in range(len(dataset))]}
    )
    constants = set(map(our_name, layout.constants))
    for name in units:
        if (ours := our_name(name)) in frame and ours and ours not in constants:
            factor = kinematic_factor(ours, f"{name} [{units[name]}]", layout, folder)
            frame[frame.columns.intersection([ours, f"{ours}_min", f"{ours}_max"])] *= factor
    process, kinematics = with_theory(frame, folder)
    return replace(dataset, process=process, kinematics=kinematics)
