"""Settings checked against a dataclass, with one-line messages that name the key."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

from omegaconf import OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    MissingMandatoryValue,
    OmegaConfBaseException,
)

from pdffit.errors import InputError, suggestion

Schema = TypeVar("Schema")


def typed(schema: type[Schema], content: Any, where: str = "") -> Schema:
    try:
        return cast(
            Schema, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), content))
        )
    except OmegaConfBaseException as error:
        raise InputError(where + explain(error, schema)) from None


def explain(error: OmegaConfBaseException, schema: type) -> str:
    key = str(error.full_key)
    if isinstance(error, ConfigAttributeError | ConfigKeyError):
        return f"Unknown key '{key}'.{suggestion(key, keys(schema))}"
    if isinstance(error, MissingMandatoryValue):
        return f"The key '{key}' needs a value."
    reason = str(error).splitlines()[0].rstrip(".")
    return f"{key}: {reason}." if error.full_key else f"{reason}."


def keys(schema: Any, prefix: str = "") -> Iterator[str]:
    for field in fields(schema):
        yield prefix + field.name
        for inner in filter(is_dataclass, getattr(field.type, "__args__", [field.type])):
            yield from keys(inner, f"{prefix}{field.name}.")


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings under dotted keys.

    >>> dict(flatten({"a": {"b": 1, "c": {}}, "d": {}}))
    {'a.b': 1, 'a.c': {}}
    """
    for key, value in settings.items():
        if isinstance(value, Mapping) and (value or "." not in prefix + key):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
