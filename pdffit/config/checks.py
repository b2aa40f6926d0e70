"""Checks on one value, whose messages name its key."""

import math
import re
from collections.abc import Collection, Sequence

from pdffit.errors import InputError


def require(holds: bool, key: str, value: object, rule: str) -> None:
    if not holds:
        raise InputError(f"{key}={value} is impossible: it must be {rule}.")


def within(key: str, value: float, low: float, high: float = math.inf) -> None:
    rule = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
    require(low <= value <= high and value != math.inf, key, value, rule)


def positive(key: str, value: float) -> None:
    require(0 < value < math.inf, key, value, "above 0")


def one_of(key: str, value: object, choices: Collection[object]) -> None:
    require(value in choices, key, value, "one of " + ", ".join(map(str, choices)))


def words(key: str, values: list[str]) -> None:
    require(all(isinstance(value, str) for value in values), key, values, "a flat list")


def interval(key: str, span: Sequence[float], low: float, high: float) -> None:
    pair = [isinstance(end, int | float) for end in span] == [True, True]
    rule = f"a range [low, high] between {low:g} and {high:g}"
    require(pair and low <= span[0] <= span[1] <= high, key, span, rule)


def check_name(name: str) -> None:
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}", name) is not None
    require(plain, "name", name, "up to 100 ASCII letters, digits and _ . + -")
