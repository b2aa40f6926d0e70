"""Hydra's composition of configs/, with overrides, into a checked config."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, fields
from datetime import datetime
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pdffit.config import SCHEMAS
from pdffit.errors import InputError, suggestion
from pdffit.formats.files import read_settings
from pdffit.paths import CONFIGS, user_path
from pdffit.schema import entry_of, explain, flatten, keys, merged, typed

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
    except (ValueError, AssertionError) as error:  # Hydra's way with null groups and sections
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
    prepared = []
    for argument in arguments:
        key, _, value = argument.partition("=")
        quoted = value.lstrip("[")[:1] in ("'", '"')
        if "=" not in argument and argument in experiments():
            raise InputError(f"Cannot read '{argument}'. Did you mean +experiment={argument}?")
        if argument.startswith("--") and (own := key[2:]) in keys(SCHEMAS[command]):
            raise InputError(f"Cannot read '{argument}'. Settings are key=value, as {own}=...")
        if key == "config":
            if any(other.lstrip("+").startswith("experiment=") for other in arguments):
                raise InputError("config= takes the place of an experiment: give only one of them.")
            argument = f"+experiment={_store_saved(value, command)}"
        elif key == "experiment":
            argument = f"+{argument}"
        elif value == "{}":
            raise InputError(
                f"{argument} would change nothing. Set each entry, or the section, to null."
            )
        elif key in TEXT_KEYS and not (quoted or value == "null" or (sweep and "," in value)):
            argument = f"{key}={_quote(value)}"
        elif key == "extra_data" and not quoted and not (sweep and "],[" in value):
            entries = value[1:-1].split(",") if value[:1] + value[-1:] == "[]" else [value]
            argument = f"{key}={_text([entry.strip() for entry in entries if entry])}"
        elif key.startswith("+") and (entry := entry_of(key.lstrip("+"), SCHEMAS[command])):
            section, name = entry
            if value.startswith("{") or not key.endswith(f"{section}.{name}"):
                # Hydra would add an untyped entry, which the schema refuses; a merge types it.
                prepared.append(f"+{section}={{{name}:{{}}}}")
        prepared.append(argument)
    return prepared


def _store_saved(name: str, command: str) -> str:
    """Offer each section as an option of its group, so that `mhou=none` still overrides it."""
    path = user_path(name) / "config.yaml" if user_path(name).is_dir() else user_path(name)
    names = {c: {field.name for field in fields(schema)} for c, schema in SCHEMAS.items()}
    of_other_commands = set().union(*names.values()) - names[command]
    saved = {k: value for k, value in read_settings(path).items() if k not in of_other_commands}
    merged(SCHEMAS[command], saved, f"{path}: ")
    store, defaults = ConfigStore.instance(), []
    groups: dict[str, Any] = {f.name: f.type for f in fields(SCHEMAS[command]) if f.name in GROUPS}
    for group, schema in groups.items():
        # An older run lacks the keys that came later, but must not inherit the default's entries.
        required = {f.name for f in fields(schema) if f.default is f.default_factory is MISSING}
        if required <= set(saved.get(group, ())):
            store.store("saved", saved.pop(group), group=group)
            defaults.append({f"override /{group}": "saved"})
    store.store("saved", {"defaults": defaults, **saved}, group="experiment", package="_global_")
    return "saved"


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
