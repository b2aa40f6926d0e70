"""The MAP collaboration's data files: MontBlanc's for fragmentation, Denali's for helicities."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.downloads import download
from pdffit.formats.files import read_yaml
from pdffit.measurements.dataset import CORRELATED, UNCORRELATED, DataSet

HADRONS = {"PI": "pi", "KA": "K"}
CHARGES = {1: "+", -1: "-", 0: "+-"}
TARGETS = {1.0: "p", 0.5: "d"}
OBSERVABLES = {"dsigma/dxdydz": "multiplicity", "dsigma/dxdQdz": "multiplicity", "A1H": "A1"}


def load_map(repository: str, name: str, process: str, facts: dict[str, Any]) -> DataSet:
    return read_map(download(f"MapCollaboration/{repository}", f"{name}.yaml"), process, facts)


def read_map(path: Path, process: str, facts: dict[str, Any]) -> DataSet:
    """The error `unc` is absolute; `add` and `mult` are relative, and correlated within a file."""
    content = read_yaml(path)
    (table,) = content["dependent_variables"]
    settings = {entry["name"]: entry.get("value", entry) for entry in table["qualifiers"]}
    variables = {
        v["header"]["name"]: pd.DataFrame(v["values"]).astype(float)
        for v in content["independent_variables"]
    }
    columns = (_sia if process == "sia" else _sidis)(settings, variables)
    hadron = HADRONS[settings["hadron"]] + CHARGES[settings["charge"]]
    values = np.array([row["value"] for row in table["values"]], float)
    labels = np.array([error["label"] for error in table["values"][0]["errors"]])
    errors = np.array([[e["value"] for e in row["errors"]] for row in table["values"]], float)
    relative = np.tile(labels != "unc", (len(values), 1))
    return DataSet(
        name=path.stem,
        process=process,
        kinematics=pd.DataFrame(columns).assign(hadron=hadron, **facts),
        values=values,
        errors=errors * np.where(relative, values[:, None], 1),
        multiplicative=labels == "mult",
        correlations=np.where(labels == "unc", UNCORRELATED, CORRELATED),
        size=len(values),
        proportional=relative,
    )


def _sia(settings: dict[str, Any], variables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    return {
        "observable": "dN/dz" if settings.get("normalised", True) else "dsigma/dz",
        "sqrt_s": float(settings["Vs"]),
        "z": variables["z"].value,
        "tag": "".join(settings.get("tagging", "udscb")),
        "factor": float(settings["prefactor"]) * variables["z"].get("factor", 1.0),
    }


def _sidis(settings: dict[str, Any], variables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    columns = {
        "observable": OBSERVABLES[settings["observable"]],
        "target": TARGETS[settings["target_isoscalarity"]],
        "sqrt_s": float(settings["Vs"]),
        **{name: variables[name].value for name in ("x", "z", "Q2")},
    }
    binned = ["z"] if settings["z"]["integrate"] else []
    if columns["observable"] == "multiplicity":
        cuts = settings["PS_reduction"]
        columns |= {"W2_min": cuts["W"] ** 2, "y_min": cuts["ymin"], "y_max": cuts["ymax"]}
        columns |= {"Q2_min": settings["Q"]["low"] ** 2, "Q2_max": settings["Q"]["high"] ** 2}
        binned += ["x", "y" if settings["observable"] == "dsigma/dxdydz" else "Q2"]
    for name in binned:
        columns |= {f"{name}_min": variables[name].low, f"{name}_max": variables[name].high}
    return columns
