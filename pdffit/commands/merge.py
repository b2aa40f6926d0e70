"""`pdffit merge`: one run from the parts of a fit, with the vetoes applied to the whole."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pdffit.commands import fit
from pdffit.config import FitConfig
from pdffit.display import say
from pdffit.errors import InputError
from pdffit.results.parts import Parts
from pdffit.results.run import Fit
from pdffit.schema import typed


@dataclass
class Settings:
    """`device` and `workers` train replacements, should the vetoes leave too few.

    `extra_data` says where the files are now, for parts of format 1, which have no copy of them.
    """

    output: str | None = None
    name: str | None = None
    nuclei: Any = None
    extra_data: Any = None
    resume: bool = False
    report: bool = True
    device: str = "auto"
    workers: int | None = None


def _listed(value: Any) -> list[str]:
    return re.findall(r"[\w.]+", value) if isinstance(value, str) else list(value)


def _paths(value: Any) -> list[str]:
    """
    >>> _paths("[a b.csv, c/d.yaml]"), _paths(None)
    (['a b.csv', 'c/d.yaml'], [])
    """
    if isinstance(value, str):
        value = [entry.strip() for entry in value.removeprefix("[").removesuffix("]").split(",")]
    return [str(entry) for entry in value or ()]


def run(sources: Sequence[str], given: Mapping[str, Any]) -> Fit:
    settings = typed(Settings, dict(given))
    parts = Parts.read(sources)
    here = asdict(settings) | {
        "name": settings.name or parts.settings["name"],
        "nuclei": parts.settings.get("nuclei", [])
        if settings.nuclei is None
        else _listed(settings.nuclei),
        "extra_data": _paths(settings.extra_data) or parts.settings["extra_data"],
        "logger": {"kind": "csv"},
    }
    config = typed(FitConfig, parts.settings | here)
    parts.check_files(config)
    say(f"Merging {len(parts.folders)} parts into {config.replicas} replicas.")
    merged = fit.run(config, parts)
    if set(merged.summary.get("merged", ())) != set(parts.facts["merged"]):
        raise InputError(
            f"output={config.output} is a finished run of other parts. Choose another."
        )
    return merged
