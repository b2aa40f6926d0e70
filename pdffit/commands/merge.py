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
    """`device` and `workers` train replacements, should the vetoes leave too few."""

    output: str | None = None
    name: str | None = None
    nuclei: Any = None
    resume: bool = False
    report: bool = True
    device: str = "auto"
    workers: int | None = None


def _listed(value: Any) -> list[str]:
    return re.findall(r"[\w.]+", value) if isinstance(value, str) else list(value)


def run(sources: Sequence[str], given: Mapping[str, Any]) -> Fit:
    settings = typed(Settings, dict(given))
    parts = Parts.read(sources)
    here = asdict(settings) | {
        "name": settings.name or parts.settings["name"],
        "nuclei": parts.settings.get("nuclei", [])
        if settings.nuclei is None
        else _listed(settings.nuclei),
        "logger": {"kind": "csv"},
    }
    config = typed(FitConfig, parts.settings | here)
    say(f"Merging {len(parts.folders)} parts into {config.replicas} replicas.")
    merged = fit.run(config, parts)
    if set(merged.summary.get("merged", ())) != set(parts.facts["merged"]):
        raise InputError(
            f"output={config.output} is a finished run of other parts. Choose another."
        )
    return merged
