"""Sets made from the replicas of another, each in a folder with a summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import MISSING

from pdffit.config import MAX_REPLICAS, check_name, within
from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder
from pdffit.formats.lhapdf import PdfSet, read_set, write_set
from pdffit.formats.sets import locate_set
from pdffit.qcd.grid import Array
from pdffit.results.folder import write_summary
from pdffit.results.summary import FORMAT_VERSION


@dataclass
class Conversion:
    """The settings of `compress` and `hessian`. The set is judged at q, from x_min upwards."""

    members: int = MISSING
    output: str | None = None
    name: str | None = None
    q: float = 10.0
    x_min: float = 1e-4

    def __post_init__(self) -> None:
        within("members", self.members, 1, MAX_REPLICAS)
        within("x_min", self.x_min, 1e-9, 0.05)
        if self.name is not None:
            check_name(self.name)
        check_new(self.output)


def read_replicas(sources: Sequence[str]) -> PdfSet:
    """The one set that a command was given, which must have replicas."""
    if len(sources) != 1:
        raise InputError(
            f"This command takes one run or set, not {len(sources)}. See `pdffit --help`."
        )
    pdf = read_set(locate_set(sources[0]))
    if not pdf.errors.is_replicas or pdf.replica_count < 2:
        raise InputError(f"{sources[0]} is not a set of Monte Carlo replicas.")
    return pdf


def write_derived(
    output: str | None,
    name: str,
    parent: PdfSet,
    members: Callable[[Array], Array],
    headers: Sequence[dict[str, Any]],
    summary: dict[str, Any],
    error_type: str = "replicas",
) -> Path:
    """Args:
    members: From the parent's replicas, on the first axis, to the new members.
    """
    replicas = [parent.errors.others(grid.xf) for grid in parent.subgrids]
    subgrids = [
        replace(grid, xf=members(xf)) for grid, xf in zip(parent.subgrids, replicas, strict=True)
    ]
    central = None if error_type == "replicas" else [np.mean(xf, axis=0) for xf in replicas]
    description = (
        f"{summary['method']} by pdffit, from {parent.name}: {parent.info.get('SetDesc', '')}"
    )
    info = {key: value for key, value in parent.info.items() if key != "ErrorConfLevel"}
    info |= {"SetDesc": description, "SetIndex": 0, "ErrorType": error_type}
    with new_folder(output, name) as (draft, folder):
        write_set(draft / "lhapdf" / name, info, subgrids, headers, central)
        whole = {
            "format_version": FORMAT_VERSION,
            "source": parent.name,
            "members": len(headers),
        } | summary
        write_summary(draft, whole)
    return folder
