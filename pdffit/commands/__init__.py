"""One module per command, each with a `run` from a checked config to a run folder."""

from importlib import import_module
from typing import Any


def execute(command: str, *arguments: Any, **options: Any) -> Any:
    """A command's module is imported only now, so that none pays for the imports of another."""
    return import_module(f"{__name__}.{command}").run(*arguments, **options)
