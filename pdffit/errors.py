"""Errors that are the user's to act on: the command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PdffitError(Exception):
    """Base of the errors below. A message is one line, whatever it quotes."""

    def __str__(self) -> str:
        return super().__str__().replace("\n", "\\n")


class InputError(PdffitError, ValueError):
    """A setting or a file is wrong. The message names it."""


class FitError(PdffitError, RuntimeError):
    """The fit ran, but could not deliver what was asked for."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint to end a message with, if a known word is close.

    >>> suggestion("replica", ["replicas", "seed"])
    " Did you mean 'replicas'?"
    """
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""
