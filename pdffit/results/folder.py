"""Writing a run folder. summary.json comes last, so a folder that has one is complete."""

import json
from dataclasses import asdict
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.formats.files import atomic


def check_output(config: Config) -> None:
    """Refuse an output that holds anything."""
    if config.output is None:
        return
    path = Path(config.output).expanduser()
    try:
        taken = path.exists() and (not path.is_dir() or any(path.iterdir()))
    except OSError as error:
        raise InputError(f"output={path} cannot be used: {error.strerror}.") from None
    if taken:
        raise InputError(
            f"output={path} already exists, and runs are never overwritten. Choose another."
        )


def open_run(config: Config) -> Path:
    """Claim the run folder by writing its config, which only one job can do."""
    stem = f"runs/{config.name}-{datetime.now():%Y%m%d-%H%M%S}"
    settings = {key: value for key, value in asdict(config).items() if key != "output"}
    for attempt in count(1):
        default = stem if attempt == 1 else f"{stem}-{attempt}"
        folder = Path(default if config.output is None else config.output).expanduser()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "config.yaml").open("x", encoding="utf-8") as file:
                yaml.safe_dump(settings, file, sort_keys=False, allow_unicode=True)
            break
        except OSError as error:
            if config.output is not None or not (folder / "config.yaml").is_file():
                raise InputError(f"output={folder} cannot be created: {error.strerror}.") from None
    return folder


def close_run(folder: Path, predictions: pd.DataFrame, summary: dict[str, Any]) -> None:
    predictions.to_csv(folder / "predictions.csv", index=False)
    with atomic(folder / "summary.json") as draft:
        draft.write_text(json.dumps(summary, indent=2) + "\n")
