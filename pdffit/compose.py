"""Hydra's composition of configs/, with overrides, into a checked config."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pdffit.config import METHODS, SCHEMAS, one_of
from pdffit.errors import InputError, suggestion
from pdffit.formats.files import read_settings
from pdffit.paths import CONFIGS, user_path
from pdffit.results.extra_data import as_in_run, changed_files, copies_in
from pdffit.results.migration import METHOD_OF_FORMAT_1, is_format_1, is_stored, is_whole, migrated
from pdffit.results.sweeps import job_folders
from pdffit.schema import (
    as_integers,
    entry_of,
    explain,
    flatten,
    integer_keys,
    keys,
    merged,
    typed,
    with_whole_numbers,
)

log = logging.getLogger(__name__)

TEXT_KEYS = (
    "name",
    "output",
    "pdf",
    "template",
    "iterate",
    "storage",
    "theory.unpolarised",
    "theory.pion",
    "theory.kaon",
    "data.t0",
)
"""Their values are taken as typed, whatever they hold. So are the entries of extra_data."""
GROUPS = ("data", "theory", "mhou", "model", "training", "logger", "hyperopt")

for _command, _schema in SCHEMAS.items():
    ConfigStore.instance().store(f"{_command}_schema", _schema)
OmegaConf.register_new_resolver(
    "sweep_folder",
    lambda output: str(user_path(output or f"runs/sweep-{datetime.now():%Y%m%d-%H%M%S-%f}")),
    use_cache=True,
    replace=True,
)


def experiments() -> dict[str, str]:
    """Their names, and the line that describes each."""
    files = sorted((CONFIGS / "experiment").glob("*.yaml"))
    return {f.stem: f.read_text(encoding="utf-8").splitlines()[1].lstrip("# ") for f in files}


def load_config(
    experiment: str | None = None, settings: Mapping[str, Any] | None = None, command: str = "fit"
) -> Any:
    """A command's config for an experiment, with settings under dotted keys or nested."""
    overrides = [f"+experiment={experiment}"] if experiment else []
    overrides += [f"{key}={_text(value)}" for key, value in flatten(settings or {})]
    return composed(command, prepare(overrides, command))


def composed(command: str, overrides: Sequence[str]) -> Any:
    """The checked config for overrides that `prepare` has passed."""
    outer = GlobalHydra.instance().hydra  # the caller may be a Hydra application itself
    GlobalHydra.instance().clear()
    try:
        with readable_errors(command), initialize_config_dir(str(CONFIGS), version_base="1.3"):
            config = compose(command, list(overrides))
    except (ValueError, AssertionError, AttributeError) as error:  # null groups and sections
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"Cannot apply {' '.join(overrides)}: a group cannot be null (mhou=none is off), "
            "and a null section has no keys."
        ) from None
    finally:
        GlobalHydra.instance().hydra = outer
    return checked(command, config)


def checked(command: str, config: DictConfig) -> Any:
    """`+key=value` lets Hydra add what the schema lacks; merging again refuses it."""
    return typed(SCHEMAS[command], OmegaConf.to_container(config), interpolate=True)


def prepare(arguments: Sequence[str], command: str, sweep: bool = False) -> list[str]:
    """Arguments as Hydra needs them: text quoted, and config=FILE turned into an experiment."""
    arguments = [*arguments, *_method_to_resume(_by_key(arguments))]
    prepared = []
    for argument in arguments:
        key, _, value = argument.partition("=")
        is_list = key == "pdf" and value[:1] + value[-1:] == "[]"
        quoted = value.lstrip("[")[:1] in ("'", '"')
        if "=" not in argument and argument in experiments():
            raise InputError(f"Cannot read '{argument}'. Did you mean +experiment={argument}?")
        if argument.startswith("--") and (own := key[2:]) in keys(SCHEMAS[command]):
            raise InputError(f"Cannot read '{argument}'. Settings are key=value, as {own}=...")
        if key == "config":
            if any(other.lstrip("+").startswith("experiment=") for other in arguments):
                raise InputError("config= takes the place of an experiment: give only one of them.")
            argument = f"+experiment={_store_saved(value, command, _by_key(arguments))}"
        elif key == "experiment":
            argument = f"+{argument}"
        elif value == "{}":
            raise InputError(
                f"{argument} would change nothing. Set each entry, or the section, to null."
            )
        elif key in TEXT_KEYS and not (
            is_list or quoted or value == "null" or (sweep and "," in value)
        ):
            argument = f"{key}={_quote(value)}"
        elif value and key.lstrip("+") in integer_keys(SCHEMAS[command]):
            argument = f"{key}={as_integers(value)}"
        elif (key == "extra_data" or is_list) and not quoted and not (sweep and "],[" in value):
            entries = value[1:-1].split(",") if value[:1] + value[-1:] == "[]" else [value]
            argument = f"{key}={_text([entry.strip() for entry in entries if entry])}"
        elif key.startswith("+") and (entry := entry_of(key.lstrip("+"), SCHEMAS[command])):
            section, name = entry
            if value.startswith("{") or not key.endswith(f"{section}.{name}"):
                # Hydra would add an untyped entry, which the schema refuses; a merge types it.
                prepared.append(f"+{section}={{{name}:{{}}}}")
        prepared.append(argument)
    return prepared


def _by_key(arguments: Sequence[str]) -> dict[str, str]:
    return dict(argument.split("=", 1) for argument in arguments if "=" in argument)


def _store_saved(name: str, command: str, chosen: Mapping[str, str]) -> str:
    """Make an experiment of a config file, for a command line with these keys and values.

    Its sections take the place of their groups' options, and are laid over the method's values as
    well. A group that the command line replaces, as `mhou=none` does, gets the method's values.
    """
    path = user_path(name) / "config.yaml" if user_path(name).is_dir() else user_path(name)
    schema = SCHEMAS[command]
    names = {c: {field.name for field in fields(schema)} for c, schema in SCHEMAS.items()}
    of_other_commands = set().union(*names.values()) - names[command]
    saved = {k: value for k, value in read_settings(path).items() if k not in of_other_commands}
    merged(schema, saved, f"{path}: ")
    saved = with_whole_numbers(saved, schema)
    if stored := is_stored(saved, schema):
        saved = migrated(saved, schema)
    if "extra_data" not in chosen and (copies := copies_in(path.parent)):
        saved["extra_data"] = [_kept(e, copies.get(str(e))) for e in saved.get("extra_data", [])]
    store, defaults = ConfigStore.instance(), []
    if (method := saved.pop("method", None)) is not None:
        one_of(f"{path}: method", method, METHODS)
        if stored and chosen.get("method", method) != method:
            raise InputError(
                f"{path} holds every value of method={method}, so method={chosen['method']} would "
                "change nothing. Give +experiment=NAME in place of this config."
            )
        defaults.append({"override /method": method})
    groups = {f.name: f.type for f in fields(schema) if f.name in GROUPS}
    whole = [group for group, section in groups.items() if is_whole(saved.get(group), section)]
    for group in whole:
        store.store("saved", saved.pop(group) if group in chosen else saved[group], group=group)
        defaults.append({f"override /{group}": "saved"})
    if "model" in whole and "model" not in chosen and (not stored or groups.keys() & chosen):
        # The method's values for a model are filed under the name of its option.
        defaults.append({"override /method/models": "${method}_" + saved["model"]["distribution"]})
    store.store("saved", {"defaults": defaults, **saved}, group="experiment", package="_global_")
    return "saved"


def _kept(entry: str, copy: Path | None) -> str:
    """An entry of a saved config's extra_data, with the content that its run read."""
    for file in changed_files(entry, copy)[:1] if copy else ():
        log.warning(
            "%s has changed since the run, whose own copy is used. extra_data=[%s] takes the new.",
            file,
            entry,
        )
    return as_in_run(entry, copy)


def _method_to_resume(chosen: Mapping[str, str]) -> list[str]:
    """The command line that began a run of format 1, which names no method, goes on with it."""
    if chosen.get("resume", "").lower() != "true" or "method" in chosen or "output" not in chosen:
        return []
    begun = any(map(is_format_1, job_folders(user_path(chosen["output"].strip("'\"")))))
    return [f"method={METHOD_OF_FORMAT_1}"] if begun else []


def _text(value: Any, in_list: bool = False) -> str:
    """A Python value in the grammar of overrides."""
    if isinstance(value, str | os.PathLike):
        return _quote(os.fspath(value)) if in_list else os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return f"[{','.join(_text(entry, in_list=True) for entry in value)}]"
    return "null" if value is None else str(value)


def _quote(text: str) -> str:
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


@contextmanager
def readable_errors(command: str) -> Iterator[None]:
    """Turn Hydra's and OmegaConf's complaints into one line that names the key."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_explain(error, SCHEMAS[command])) from None


def _explain(error: BaseException, schema: type) -> str:
    if isinstance(error, OverrideParseException):
        return (
            f"Cannot read '{error.override}'. Settings are key=value, lists are key=[a,b], and a "
            "value with special characters is quoted twice: \"key='a (b)'\"."
        )
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        options = ", ".join(option for option in error.options if option != "saved")
        return f"Unknown {group} '{name}'.{suggestion(name, error.options)} Choose from {options}."
    first_lines = " ".join(str(error).split("\n\n")[0].split())
    for cause in (error, error.__cause__, error.__context__):
        if isinstance(cause, OmegaConfBaseException):
            return ("" if cause.full_key else f"{first_lines}: ") + explain(cause, schema)
    return first_lines
