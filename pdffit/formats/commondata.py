"""NNPDF's commondata format, read without validphys."""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.files import read_yaml
from pdffit.qcd.grid import Array


@dataclass(frozen=True, eq=False)
class CommonData:
    """One observable of a commondata folder.

    Attributes:
        kinematics: A column per variable, with its mid value, and NAME_min and NAME_max.
        errors: Absolute and signed, shape (point, source).
        treatments: ADD or MULT, per source.
        types: UNCORR, CORR, SKIP or the name of a shared source, per source.
    """

    kinematics: pd.DataFrame
    values: Array
    errors: Array
    treatments: list[str]
    types: list[str]


def read_packaged(name: str) -> CommonData:
    """A set of the nnpdf-data package, whose name is FOLDER_OBSERVABLE."""
    root = Path(str(distribution("nnpdf-data").locate_file("nnpdf_data/commondata")))
    folder, _, observable = name.rpartition("_")
    return read_commondata(root / folder, observable)


def read_commondata(folder: Path, observable: str) -> CommonData:
    implemented = read_yaml(folder / "metadata.yaml")["implemented_observables"]
    files = next(entry for entry in implemented if entry["observable_name"] == observable)
    tables = [read_yaml(folder / name) for name in files["data_uncertainties"]]
    sources = [source for table in tables for source in table["definitions"].values()]
    # Bins match their definitions by position, not by name.
    errors = [np.array([list(row.values()) for row in table["bins"]], float) for table in tables]
    return CommonData(
        kinematics=pd.DataFrame(
            map(_flatten, read_yaml(folder / files["kinematics"]["file"])["bins"]), dtype=float
        ),
        values=np.array(read_yaml(folder / files["data_central"])["data_central"], float),
        errors=np.hstack(errors),
        treatments=[source["treatment"] for source in sources],
        types=[source["type"] for source in sources],
    )


def _flatten(variables: dict[str, Any]) -> dict[str, float]:
    row = {}
    for name, edges in variables.items():
        low, mid, high = edges["min"], edges["mid"], edges["max"]
        row[name] = (float(low) + float(high)) / 2 if mid is None else mid
        row[f"{name}_min"], row[f"{name}_max"] = low, high
    return row
