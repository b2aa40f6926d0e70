"""Hydra's composition of configs/, with overrides, into a checked Config."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException

from pdffit.config import Config
from pdffit.errors import InputError, suggestion
from pdffit.formats.files import read_yaml
from pdffit.paths import CONFIGS

PATH_KEYS = ("output", "pdf", "theory.unpolarised", "data.t0")
GROUPS = ("data", "theory", "mhou", "model", "training", "logger")

ConfigStore.instance().store("schema", Config)
OmegaConf.register_new_resolver(
    "sweep_folder",
    lambda output: str(
        Path(output or f"runs/sweep-{datetime.now():%Y%m%d-%H%M%S-%f}").expanduser()
    ),
    use_cache=True,
    replace=True,
)


def experiments() -> dict[str, str]:
    """Their names, and the line that describes each."""
    files = sorted((CONFIGS / "experiment").glob("*.yaml"))
    return {f.stem: f.read_text(encoding="utf-8").splitlines()[1].lstrip("# ") for f in files}


def load_config(experiment: str | None = None, settings: Mapping[str, Any] | None = None) -> Config:
    """The config of an experiment, with settings given by dotted keys or nested mappings."""
    overrides = [f"+experiment={experiment}"] if experiment else []
    overrides += [f"{key}={_text(value)}" for key, value in _flatten(settings or {})]
    outer = GlobalHydra.instance().hydra  # the caller may be a Hydra application itself
    GlobalHydra.instance().clear()
    try:
        with readable_errors(), initialize_config_dir(str(CONFIGS), version_base="1.3"):
            return checked(compose("config", prepare(overrides)))
    finally:
        GlobalHydra.instance().hydra = outer


def checked(composed: DictConfig) -> Config:
    # `+key=value` lets Hydra add what the schema lacks; merging again refuses it.
    plain = OmegaConf.to_container(composed, resolve=False)
    config = OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(Config), plain))
    assert isinstance(config, Config)
    return config


def prepare(arguments: Sequence[str], sweep: bool = False) -> list[str]:
    """Arguments as Hydra needs them: paths quoted, and config=FILE turned into an experiment."""
    prepared = []
    for argument in arguments:
        key, _, value = argument.partition("=")
        as_typed = value == "null" or value[:1] in "'\"" or (sweep and "," in value)
        if key == "config":
            if any(other.lstrip("+").startswith("experiment=") for other in arguments):
                raise InputError("config= takes the place of an experiment: give only one of them.")
            argument = f"+experiment={_store_saved(Path(value).expanduser())}"
        elif key == "experiment":
            argument = f"+{argument}"
        elif key in PATH_KEYS and not as_typed:
            argument = f"{key}={QuotedString(_literal(value), Quote.single).with_quotes()}"
        prepared.append(argument)
    return prepared


def _store_saved(path: Path) -> str:
    """Offer each section as an option of its group, so that `mhou=none` still overrides it."""
    saved = read_yaml(path / "config.yaml" if path.is_dir() else path)
    with readable_errors(f"{path}: "):
        OmegaConf.merge(OmegaConf.structured(Config), saved)
    store, defaults = ConfigStore.instance(), []
    for group in GROUPS:
        if set(saved.get(group, ())) == {f.name for f in fields(Config.__annotations__[group])}:
            store.store("saved", saved.pop(group), group=group)
            defaults.append({f"override /{group}": "saved"})
    store.store("saved", {"defaults": defaults, **saved}, group="experiment", package="_global_")
    return "saved"


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_text, value))}]"
    return "null" if value is None else str(value)


def _literal(text: str) -> str:
    return text.replace("${", r"\${")


@contextmanager
def readable_errors(where: str = "") -> Iterator[None]:
    """Turn Hydra's and OmegaConf's complaints into one line that names the key."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(where + _explain(error)) from None


def _explain(error: BaseException) -> str:
    if isinstance(error, OverrideParseException):
        return (
            f"Cannot read '{error.override}'. Settings are key=value, lists are key=[a,b], and a "
            "value with special characters is quoted twice: \"key='a (b)'\"."
        )
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        options = ", ".join(option for option in error.options if option != "saved")
        return f"Unknown {group} '{name}'.{suggestion(name, error.options)} Choose from {options}."
    cause = (
        error if isinstance(error, OmegaConfBaseException) else error.__cause__ or error.__context__
    )
    if isinstance(cause, ConfigAttributeError | ConfigKeyError):
        return f"Unknown key '{cause.full_key}'.{suggestion(str(cause.full_key), _known_keys())}"
    if isinstance(cause, OmegaConfBaseException):
        key = cause.full_key or re.sub(r"^Error merging override ", "", str(error).splitlines()[0])
        return f"{key}: {str(cause).splitlines()[0].rstrip('.')}."
    return " ".join(str(error).split("\n\n")[0].split())


def _known_keys() -> list[str]:
    files = [(group, file) for group in GROUPS for file in (CONFIGS / group).glob("*.yaml")]
    nested = [key for group, file in files for key, _ in _flatten(read_yaml(file), f"{group}.")]
    return [field.name for field in fields(Config)] + nested
