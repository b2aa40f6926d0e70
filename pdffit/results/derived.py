"""Sets made from the replicas of another, each in a folder with a summary."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import MISSING

from pdffit.config import MAX_REPLICAS, check_name, within
from pdffit.ensembles.sampling import deviations
from pdffit.errors import InputError
from pdffit.formats.files import FORMAT_VERSION, check_new, new_folder, write_arrays
from pdffit.formats.lhapdf import PdfSet, read_set, write_set
from pdffit.formats.sets import locate_sets
from pdffit.paths import user_path
from pdffit.qcd.grid import Array
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.results.folder import write_summary
from pdffit.theory.inputs import BOUND_PROTONS, read_bound_protons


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
    pdf = _read(locate_sets(sources[0])[0])
    if not pdf.errors.is_replicas or pdf.replica_count < 2:
        raise InputError(f"{sources[0]} is not a set of Monte Carlo replicas.")
    return pdf


def family_name(source: str) -> str:
    """The name of a set, or what the names of a run's sets share."""
    first, *others = (folder.resolve().name for folder in locate_sets(source))
    return re.sub("_(plus|A1_Z1)$", "", first) if others else first


def all_deviations(source: str, settings: Conversion) -> Array:
    """Over all the sets of a run, so that the correlations between nuclei count too."""
    sets = map(_read, locate_sets(source))
    return np.hstack([deviations(pdf, settings.q, settings.x_min) for pdf in sets])


def write_derived(
    output: str | None,
    name: str,
    source: str,
    members: Callable[[Array], Array],
    headers: Sequence[dict[str, Any]],
    summary: dict[str, Any],
    error_type: str = "replicas",
) -> Path:
    """One new set for each of the source's.

    Args:
        members: From the parent's replicas, on the first axis, to the new members.
    """
    family, names = family_name(source), []
    with new_folder(output, name) as (draft, folder):
        for parent in map(_read, locate_sets(source)):
            replicas = [parent.errors.others(grid.xf) for grid in parent.subgrids]
            subgrids = [
                replace(grid, xf=members(xf))
                for grid, xf in zip(parent.subgrids, replicas, strict=True)
            ]
            central = None if error_type == "replicas" else [np.mean(xf, axis=0) for xf in replicas]
            description = (
                f"{summary['method']} by pdffit, from {parent.name}: "
                f"{parent.info.get('SetDesc', '')}"
            )
            info = {key: value for key, value in parent.info.items() if key != "ErrorConfLevel"}
            info |= {"SetDesc": description, "SetIndex": 0, "ErrorType": error_type}
            names.append(name + parent.name.removeprefix(family))
            write_set(draft / "lhapdf" / names[-1], info, subgrids, headers, central)
        if bound := read_bound_protons(user_path(source)):
            if len(bound.xf) != len(parent.headers):
                raise InputError(f"{source}: {BOUND_PROTONS} and the sets differ in their members.")
            xf = members(bound.xf[1:])
            xf = with_mean(xf) if error_type == "replicas" else np.concatenate([bound.xf[:1], xf])
            write_arrays(
                draft / BOUND_PROTONS, replace(bound, xf=xf, errors=ErrorModel(error_type)).arrays
            )
        whole = {
            "format_version": FORMAT_VERSION,
            "source": family,
            "sets": names,
            "members": len(headers),
        }
        write_summary(draft, whole | summary)
    return folder


def _read(folder: Path) -> PdfSet:
    """The steps of a command share the last set that was read."""
    return _read_once(folder.resolve(), folder.stat().st_mtime_ns)


@lru_cache(1)
def _read_once(folder: Path, modified: int) -> PdfSet:
    return read_set(folder)
