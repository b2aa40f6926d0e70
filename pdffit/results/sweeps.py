"""The jobs of a sweep, from its settings or from its folder."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from pdffit.errors import InputError
from pdffit.formats.files import read_yaml

SWEEP_LIST = "multirun.yaml"
"""Hydra records a sweep's settings here."""


def job_settings(settings: Sequence[str]) -> list[tuple[str, ...]]:
    """
    >>> job_settings(["seed=1,2", "data.sets=[A,B]"])
    [('seed=1', 'data.sets=[A,B]'), ('seed=2', 'data.sets=[A,B]')]
    """
    overrides = OverridesParser.create().parse_overrides(list(settings))
    choices = [
        [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
        if override.is_sweep_override()
        else [text]
        for override, text in zip(overrides, settings, strict=True)
    ]
    return list(product(*choices))


def is_sweep(folder: Path) -> bool:
    return (folder / SWEEP_LIST).is_file()


def job_folders(path: Path) -> list[Path]:
    """Those of a sweep, or else the path itself. Jobs that have not started count too."""
    if path.name == SWEEP_LIST:  # the shell has listed the sweep's folder
        return [job for job in job_folders(path.parent) if not job.exists()]
    if not is_sweep(path):
        return [path]
    try:
        jobs = job_settings(read_yaml(path / SWEEP_LIST)["hydra"]["overrides"]["task"])
    except (KeyError, TypeError, HydraException):
        raise InputError(f"{path / SWEEP_LIST} is damaged.") from None
    return [path / str(job) for job in range(len(jobs))]
