"""Copying an entry of extra_data with all the files that it names, and comparing with the copy."""

import shutil
from collections.abc import Callable, Iterator
from os.path import exists  # unlike Path.exists, it passes over folders that are closed to us
from pathlib import Path
from typing import Any

import yaml

from pdffit.errors import InputError
from pdffit.formats.files import is_yaml, read_yaml
from pdffit.measurements.catalogue import catalogue
from pdffit.paths import user_path

PATH_KEYS = (
    *("table", "grids", "numerator", "denominator", "k_factors", "correlation", "covariance"),
    *("data_central", "data_uncertainties", "file"),
)
"""The keys that hold paths: those of a card, and those of a commondata folder's metadata."""
COLUMN_KEYS = ("columns", "constants", "errors", "only", "units")
"""The sections of a card whose keys are names of columns, such as "denominator"."""


def copy_into(folder: Path, path: Path, is_table: bool = False) -> Path:
    """Returns the copy. It has the same name, since a data set is named after its file.

    Args:
        is_table: Whether a card names the file, which then is no card itself.
    """
    folder.mkdir(parents=True, exist_ok=True)
    copy = folder / _name(path)
    if path.is_dir():
        for member in _members(path):
            copy_into(copy, member)
    elif is_table or not is_yaml(path):
        shutil.copyfile(path, copy)
    else:
        copies: dict[Path, Path] = {}

        def copied(named: Path) -> str:
            if not named.exists():  # metadata may list a variant that was left out
                return named.name
            if named not in copies:
                own_folder = folder / f"{path.name}_files" / str(len(copies))
                copies[named] = copy_into(own_folder, named, is_table=True)
            return copies[named].relative_to(folder).as_posix()

        copy.write_text(_with_paths(path, copied), encoding="utf-8")
    return copy


def unlike_copy(path: Path, copy: Path, is_table: bool = False) -> Iterator[Path]:
    """The files of an entry that have changed since `copy_into` made the copy, or are gone."""
    if not copy.exists():
        return
    try:
        if not exists(path):  # noqa: PTH110
            yield path
        elif copy.is_dir():
            if [m.name for m in _members(path)] != [m.name for m in _members(copy)]:
                yield path
            for member in _members(copy):
                yield from unlike_copy(path / member.name, member)
        elif is_table or not is_yaml(copy):
            if path.read_bytes() != copy.read_bytes():
                yield path
        else:
            (text, named), (copied_text, copied) = _apart(path), _apart(copy)
            if text != copied_text:
                yield path
                return
            for table, its_copy in zip(named, copied, strict=True):
                yield from unlike_copy(table, its_copy, is_table=True)
    except (InputError, OSError):
        yield path


def _name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.name


def _members(folder: Path) -> list[Path]:
    """The metadata of a commondata folder, or else the cards in it."""
    metadata = folder / "metadata.yaml"
    return [metadata] if metadata.is_file() else sorted(filter(is_yaml, folder.iterdir()))


def _apart(card: Path) -> tuple[str, list[Path]]:
    """A card's text without its paths, and those."""
    named: list[Path] = []

    def noted(path: Path) -> str:
        named.append(path)
        return ""

    return _with_paths(card, noted), named


def _with_paths(card: Path, new_path: Callable[[Path], str]) -> str:
    """The text of a card or of metadata, with each path in it replaced."""

    def replaced(value: Any, key: str) -> Any:
        if isinstance(value, dict) and key not in COLUMN_KEYS:
            return {inner: replaced(entry, inner) for inner, entry in value.items()}
        if isinstance(value, list):
            return [replaced(entry, key) for entry in value]
        is_path = isinstance(value, str) and key in PATH_KEYS and value not in ("", *catalogue())
        return new_path(card.parent / user_path(value)) if is_path else value

    return yaml.safe_dump(replaced(read_yaml(card), ""), sort_keys=False, allow_unicode=True)
