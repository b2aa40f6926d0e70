"""The keys of a card that say what a table's columns mean."""

import math
from dataclasses import dataclass, field
from typing import Any

from pdffit.config import require, words
from pdffit.errors import InputError


@dataclass
class Layout:
    """docs/data.md explains the keys. A table without a card has their defaults."""

    value: str = "value"
    columns: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    only: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    scale: float | None = None
    correlation: str | None = None
    covariance: str | None = None
    matrix_of: Any = None

    def __post_init__(self) -> None:
        for key in ("columns", "constants", "errors", "only", "units"):
            words(key, list(getattr(self, key).values()))
        words("unused", self.unused)
        if self.scale is not None:
            is_sound = math.isfinite(self.scale) and 1e-50 <= abs(self.scale) <= 1e50
            require(is_sound, "scale", self.scale, "a finite number other than 0")
        if self.correlation and self.covariance:
            raise InputError("it has both a correlation and a covariance. Keep one.")
        if self.matrix_of is not None:
            if not (self.correlation or self.covariance):
                raise InputError("matrix_of needs a correlation or a covariance.")
            if not isinstance(self.matrix_of, list):
                self.matrix_of = [self.matrix_of]
            words("matrix_of", self.matrix_of)


def line(key: str, name: str, entry: str) -> str:
    """A line of a card, for a message.

    >>> line("errors", "stat+sys", "skip")
    "`errors: {'stat+sys': skip}`"
    """
    return f"`{key}: {{{quoted(name)}: {entry}}}`"


def quoted(name: str) -> str:
    """As YAML reads it back, backslashes included."""
    return "'" + name.replace("'", "''") + "'"
