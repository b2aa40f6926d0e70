"""Writing a run folder. summary.json marks a finished run, so it comes after all the results."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import yaml

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.formats.files import output_folder, read_yaml, write_text
from pdffit.formats.sheet import write_sheet
from pdffit.paths import user_path, without_password
from pdffit.results.extra_data import as_in_run, copies_in
from pdffit.schema import typed
from pdffit.theory.inputs import REFERENCES, SHIPPED

Schema = TypeVar("Schema", bound=Config)


def make_folder(config: Config) -> Path:
    try:
        (folder := output_folder(config.output, config.name)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"output={config.output or 'runs'} cannot be created: {error.strerror}."
        ) from None
    return folder


def claim(folder: Path, config: Config) -> None:
    write_settings(folder / "config.yaml", settings_in(folder, config))


def settings_in(folder: Path, config: Config) -> dict[str, Any]:
    """`saved_settings`, with extra_data as the run first named them, wherever they are now."""
    settings = saved_settings(config)
    return settings | {"extra_data": list(copies_in(folder)) or settings["extra_data"]}


def write_settings(path: Path, settings: dict[str, Any]) -> None:
    write_text(path, yaml.safe_dump(settings, sort_keys=False, allow_unicode=True))


def saved_settings(config: Config) -> dict[str, Any]:
    """Without the output, and with paths that hold from any folder."""

    def absolute(name: str) -> str:
        return str(user_path(name).absolute()) if user_path(name).exists() else name

    settings = asdict(config)
    del settings["output"]
    settings.pop("resume", None)
    if storage := settings.get("storage"):
        settings["storage"] = (
            without_password(storage) if "://" in storage else str(user_path(storage).absolute())
        )
    settings["extra_data"] = list(map(absolute, config.extra_data))
    if "pdf" in settings:
        pdf = settings["pdf"]
        settings["pdf"] = absolute(pdf) if isinstance(pdf, str) else list(map(absolute, pdf))
    for section, key in [
        (settings["data"], "t0"),
        *((settings["theory"], kind) for kind in REFERENCES),
    ]:
        if section[key] not in (*SHIPPED, "auto", None):
            section[key] = absolute(section[key])
    return settings


def read_config(folder: Path, schema: type[Schema], **unsaved: Any) -> Schema:
    """With the run's copy in place of any extra_data that have moved or changed."""
    path = folder / "config.yaml"
    config = typed(schema, read_yaml(path) | {"output": None, **unsaved}, f"{path}: ")
    copies = copies_in(folder)
    return replace(config, extra_data=[as_in_run(e, copies.get(e)) for e in config.extra_data])


def close_run(folder: Path, predictions: pd.DataFrame, summary: dict[str, Any]) -> None:
    write_sheet(predictions, folder / "predictions.csv")
    write_summary(folder, summary)


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    write_text(folder / "summary.json", json.dumps(summary, indent=2) + "\n")
