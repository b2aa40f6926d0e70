"""A run's own copy of its extra_data, which stands in for files that have moved or changed."""

import json
from collections.abc import Sequence
from os.path import exists  # unlike Path.exists, it passes over folders that are closed to us
from pathlib import Path

from pdffit.errors import InputError
from pdffit.formats.files import atomic, read_yaml
from pdffit.paths import user_path
from pdffit.userdata.copies import copy_into, unlike_copy

COPIES = "extra_data"
INDEX = "index.json"
"""In COPIES. It maps each entry of the run's config.yaml to its copy."""


def keep_copies(folder: Path, entries: Sequence[str]) -> None:
    """For a run that has its config.yaml, unless it has the copies already."""
    if not entries or (folder / COPIES).exists():
        return
    with atomic(folder / COPIES) as draft:
        saved = read_yaml(folder / "config.yaml")["extra_data"]
        index = {
            name: copy_into(draft / str(k), user_path(entry)).relative_to(draft).as_posix()
            for k, (name, entry) in enumerate(zip(saved, entries, strict=True))
        }
        (draft / INDEX).write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")


def copies_in(folder: Path) -> dict[str, Path]:
    """The copy of each entry of a run's extra_data. A run of format 1 has none."""
    if not (path := folder / COPIES / INDEX).is_file():
        return {}
    index = read_yaml(path)
    if not all(isinstance(text, str) for pair in index.items() for text in pair):
        raise InputError(f"{path} is damaged.")
    return {entry: (folder / COPIES / copy).absolute() for entry, copy in index.items()}


def changed_files(entry: str, copy: Path) -> list[Path]:
    """Those of an entry that are still there, but differ from the run's copy."""
    return list(filter(exists, unlike_copy(user_path(entry), copy)))


def as_in_run(entry: str, copy: Path | None) -> str:
    """The entry if it is still what the run read, and otherwise the run's copy."""
    return str(copy) if copy and any(unlike_copy(user_path(entry), copy)) else entry
