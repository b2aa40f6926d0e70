"""Running a command whose settings Hydra composes: once, or as a sweep through its launchers."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from pdffit.commands import execute
from pdffit.compose import checked, composed, prepare, readable_errors
from pdffit.errors import InputError, PdffitError
from pdffit.formats.files import check_new
from pdffit.paths import CONFIGS, user_path, without_password
from pdffit.results.sweeps import is_sweep, job_settings

SWEEP = {"-m", "--multirun", "hydra.mode=MULTIRUN"}


def launch(command: str, arguments: Sequence[str]) -> None:
    sweep = bool(SWEEP & set(arguments))
    prepared = prepare(arguments, command, sweep)
    if not sweep and not any(argument.startswith("-") for argument in arguments):
        execute(command, composed(command, prepared))
        return

    settings = [a for a in prepared if "=" in a and not a.startswith("-")]
    if sweep:
        _check_sweep(command, settings)

    @hydra.main(str(CONFIGS), command, version_base="1.3")
    def job(raw: DictConfig) -> None:
        try:
            config = checked(command, raw)
            if HydraConfig.get().mode == RunMode.MULTIRUN:
                config.output = HydraConfig.get().runtime.output_dir
            execute(command, config)
        except PdffitError as error:  # the other jobs go on, and Hydra raises the first at the end
            print(f"pdffit: {error}", file=sys.stderr)
            output = HydraConfig.get().runtime.output_dir
            raise type(error)(f"The job in {output} failed: {error}") from None

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, to be put in one line
    # Hydra takes its flags only before or after all settings.
    sys.argv = [f"pdffit {command}", *(a for a in prepared if a not in settings), *settings]
    # Python 3.14's argparse refuses the lazy help text of one of Hydra 1.3's flags.
    with readable_errors(command), patch.object(ArgumentParser, "_check_help", create=True):
        job()


def _check_sweep(command: str, settings: list[str]) -> None:
    """Check every job before the first one starts."""
    with readable_errors(command):
        jobs = job_settings(settings)
    for job in jobs:
        config = composed(command, job)
        storage = getattr(config, "storage", None) or ""
        if storage != without_password(storage):
            raise InputError(
                "A sweep records its settings, so storage= cannot hold a password. Set PGPASSWORD."
            )
        begun = is_sweep(user_path(config.output or ""))
        if not (begun and getattr(config, "resume", False)):
            check_new(config.output)
