"""Settings checked against a dataclass, with one-line messages that name the key."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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


def typed(schema: type[Schema], content: Any, where: str = "", interpolate: bool = False) -> Schema:
    """Text is taken as it stands, such as the LaTeX in a column's name, unless `interpolate`."""
    with _explained(schema, where):
        if not interpolate and (escaped := _replaced(content, r"\1\1\\${")) != content:
            merged(schema, _replaced(content, "$"))  # even escaped, ${...} passes for any type
            content = escaped
        return cast(Schema, OmegaConf.to_object(merged(schema, content)))


def merged(schema: type, content: Any, where: str = "") -> Any:
    """The content within its schema, perhaps with keys still missing."""
    with _explained(schema, where):
        whole = OmegaConf.structured(schema)
        for key, value in content.items():
            try:
                whole.merge_with({key: value})
            except OmegaConfBaseException as error:
                error.full_key = error.full_key or key
                raise
            except (TypeError, ValueError, AttributeError, AssertionError):
                raise InputError(f"{key}: a list, a section and a value are mixed up.") from None
        return whole


@contextmanager
def _explained(schema: type, where: str) -> Iterator[None]:
    try:
        yield
    except OmegaConfBaseException as error:
        raise InputError(where + explain(error, schema)) from None
    except InputError as error:
        raise InputError(f"{where}{error}") from None
    except RecursionError:
        raise InputError(f"{where}A setting contains itself.") from None


def _replaced(value: Any, new: str) -> Any:
    """With `new` for the start of each interpolation, and the backslashes before it."""
    if isinstance(value, Mapping):
        return {key: _replaced(entry, new) for key, entry in value.items()}
    if isinstance(value, list):
        return [_replaced(entry, new) for entry in value]
    return re.sub(r"(\\*)\$\{", new, value) if isinstance(value, str) else value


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
