"""Settings checked against a dataclass, with one-line messages that name the key."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast, get_args, get_origin

from omegaconf import OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    MissingMandatoryValue,
    OmegaConfBaseException,
)

from pdffit.errors import InputError, suggestion

Schema = TypeVar("Schema")
_PLAIN = {
    "not Optional|non-optional|Non optional": "it needs a value",
    "not a ListConfig": "it needs a list, as [a,b]",
}
"""For OmegaConf's words."""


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
        for key, value in with_whole_numbers(content, schema).items():
            try:
                whole.merge_with({key: value})
            except OmegaConfBaseException as error:
                error.full_key = error.full_key or key
                raise
            except (TypeError, ValueError, AttributeError, AssertionError):
                raise InputError(f"{key}: a list, a section and a value are mixed up.") from None
        return whole


def with_whole_numbers(settings: Mapping[str, Any], schema: type) -> dict[str, Any]:
    """Nested settings, with 10000 in place of 1e4 under the keys that take integers."""
    counts = integer_keys(schema)

    def converted(value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return {k: converted(v, f"{key}.{k}".lstrip(".")) for k, v in value.items()}
        if key in counts and isinstance(value, list):
            return [converted(entry, key) for entry in value]
        if key in counts and isinstance(value, float | str):
            return int(text) if (text := as_integers(str(value))).isdecimal() else value
        return value

    return converted(settings, "")


def as_integers(text: str) -> str:
    """With each whole number written as an integer.

    >>> as_integers("[1e4,2.5E+1,3.0,1e-1]")
    '[10000,25,3,1e-1]'
    """

    def written(match: re.Match[str]) -> str:
        number = float(match[0])
        is_exact = number.is_integer() and number < 2**53
        return str(int(number)) if is_exact else match[0]

    return re.sub(r"(?<![\w.])\d+\.?\d*([eE][-+]?\d+)?(?![\w.])", written, text)


def integer_keys(schema: type) -> set[str]:
    kinds = (int, int | None, list[int], list[int] | None)
    return {key for key, kind in _typed_keys(schema) if kind in kinds}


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
        return f"Unknown key '{key}'.{_hint(key, schema)}"
    if isinstance(error, MissingMandatoryValue):
        return f"The key '{key}' needs a value."
    reason = str(error).splitlines()[0].rstrip(".")
    for jargon, plain in _PLAIN.items():
        reason = plain if re.search(jargon, reason) else reason
    return f"{key}: {reason}." if error.full_key else f"{reason}."


def _hint(key: str, schema: type) -> str:
    if not (entry := entry_of(key, schema)):
        nested = [known for known in keys(schema) if known.endswith(f".{key}")]
        return suggestion(nested[0] if nested else key, keys(schema))
    section, name = entry
    if key == f"{section}.{name}":
        return " To add it, put a + before the key."
    own = [known for known in keys(schema) if known.startswith(f"{section}.")]
    return suggestion(key, [known.replace(section, f"{section}.{name}") for known in own])


def keys(schema: type) -> list[str]:
    return [key for key, _ in _typed_keys(schema)]


def entry_of(key: str, schema: type) -> tuple[str, str] | None:
    """For a key within a section whose entries have any names: that section, and the name."""
    for section, kind in _typed_keys(schema):
        if get_origin(kind) is dict and (name := re.match(rf"{section}\.([\w-]+)", key)):
            return section, name[1]
    return None


def _typed_keys(schema: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(schema):
        yield prefix + field.name, field.type
        for inner in _sections_in(field.type):
            yield from _typed_keys(inner, f"{prefix}{field.name}.")


def _sections_in(kind: Any) -> list[Any]:
    return (
        [kind] if is_dataclass(kind) else [s for arg in get_args(kind) for s in _sections_in(arg)]
    )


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
