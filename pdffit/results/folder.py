"""Writing a run folder. summary.json marks a finished run, so it comes after all the results."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.formats.files import atomic, output_folder
from pdffit.formats.sheet import write_sheet
from pdffit.paths import user_path
from pdffit.theory.inputs import SHIPPED


def open_run(config: Config) -> Path:
    """Claim the run folder by writing its config, which only one job can do."""
    folder = output_folder(config.output, config.name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "config.yaml").open("x", encoding="utf-8") as file:
            yaml.safe_dump(saved_settings(config), file, sort_keys=False, allow_unicode=True)
    except OSError as error:
        raise InputError(f"output={folder} cannot be created: {error.strerror}.") from None
    return folder


def saved_settings(config: Config) -> dict[str, Any]:
    """Without the output, and with paths that hold from any folder."""

    def absolute(name: str) -> str:
        return str(user_path(name).absolute()) if user_path(name).exists() else name

    settings = asdict(config)
    del settings["output"]
    settings["extra_data"] = list(map(absolute, config.extra_data))
    for section, key in [
        (settings, "pdf"),
        (settings["data"], "t0"),
        (settings["theory"], "unpolarised"),
    ]:
        if key in section and section[key] not in (*SHIPPED, "auto"):
            section[key] = absolute(section[key])
    return settings


def close_run(folder: Path, predictions: pd.DataFrame, summary: dict[str, Any]) -> None:
    write_sheet(predictions, folder / "predictions.csv")
    write_summary(folder, summary)


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    with atomic(folder / "summary.json") as draft:
        draft.write_text(json.dumps(summary, indent=2) + "\n")
