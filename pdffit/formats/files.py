"""Reading text and YAML, and writing files so that no reader ever sees half of one."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, count
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np
import yaml

from pdffit.errors import InputError
from pdffit.paths import user_path

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

FORMAT_VERSION = 2
"""Of run folders."""
MAX_MEGABYTES = 20
SETTINGS_MEGABYTES = 0.2
"""What anchors may add to a card or a config, whose every entry is checked one by one."""
NODE_BYTES = 10
"""What a value, a list or a mapping counts for, beside its text, when anchors are expanded."""
SCRATCH = ".pdffit-"
"""Starts the names of locks and drafts, which a killed process may leave behind."""


def read_bytes(path: Path, megabytes: float = MAX_MEGABYTES) -> bytes:
    try:
        if path.stat().st_size > megabytes * 1e6:
            raise InputError(f"{path} is larger than the limit of {megabytes} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path, megabytes: float = MAX_MEGABYTES) -> str:
    """Text in UTF-8, or as Windows saves it: UTF-16 with its byte-order mark, or Windows-1252."""
    content = read_bytes(path, megabytes)
    is_utf16 = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    for encoding in ("utf-16",) if is_utf16 else ("utf-8-sig", "cp1252"):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := content.decode(encoding)):
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(
        f"{path} is not text. Save it as UTF-8; in a spreadsheet, as 'CSV UTF-8' or as xlsx."
    )


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file."""
    return parse_yaml(read_text(path), path)


def read_settings(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file that a user wrote, where a repeated key is a mistake."""
    return parse_yaml(read_text(path), path, _EachKeyOnce, SETTINGS_MEGABYTES)


class _EachKeyOnce(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = set()
        for key, _ in node.value:
            if str(key.value) in keys:
                raise ValueError(f"line {key.start_mark.line + 1} repeats the key '{key.value}'.")
            keys.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(
    text: str, path: Path, loader: Any = _LOADER, megabytes: float = MAX_MEGABYTES
) -> dict[str, Any]:
    """The mapping in a YAML text, to which its anchors may add so many megabytes."""
    try:
        parser = loader(text)
        root = parser.get_single_node()
        if root and "&" in text and _added_by_anchors(root) > megabytes * 1e6:
            raise InputError(
                f"{path} grows beyond the limit of {megabytes} MB when its anchors (&name and "
                "*name) are expanded."
            )
        content = root and parser.construct_document(root)
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{path} has lists or mappings that are nested too deeply.") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path} is not valid YAML: {line}{error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold 'key: value' lines.")
    return content


def _added_by_anchors(root: yaml.Node) -> float:
    """The bytes that the aliases stand for, counted without expanding any."""
    sizes: dict[yaml.Node, float] = {}
    added = 0.0

    def size(node: yaml.Node) -> float:
        nonlocal added
        if node in sizes:
            added += sizes[node]
        elif isinstance(node, yaml.ScalarNode):
            sizes[node] = float(NODE_BYTES + len(node.value))
        else:
            sizes[node] = inf  # for a node that holds itself
            inner = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
            sizes[node] = NODE_BYTES + sum(map(size, inner))
        return sizes[node]

    size(root)
    return added


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which takes the name `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=SCRATCH) as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def read_arrays(path: Path, *needed: str) -> dict[str, Any]:
    """Unlike np.load, this reads each array to its end, where its checksum is compared."""
    arrays, damaged = {}, InputError(f"{path} is missing or damaged.")
    try:
        with ZipFile(path) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as file:
                    array = np.lib.format.read_array(file, allow_pickle=False)
                    if file.read():
                        raise damaged
                arrays[entry.filename.removesuffix(".npy")] = array
    except Exception:  # zipfile and numpy meet damage with a dozen kinds
        raise damaged from None
    if not arrays.keys() >= set(needed):
        raise damaged
    return arrays


def discard(folder: Path) -> None:
    """Remove a folder, if it is there, so that nobody ever finds half of it."""
    with (
        suppress(FileNotFoundError),
        TemporaryDirectory(dir=folder.parent, prefix=SCRATCH) as trash,
    ):
        folder.rename(Path(trash) / folder.name)


def check_new(output: str | None) -> None:
    """Refuse an output folder that holds anything, or that could not be written."""
    path = user_path("runs" if output is None else output)
    try:
        if output is not None and path.exists():
            _check_empty(path)
        nearest = next(filter(Path.exists, [path, *path.absolute().parents]))
        TemporaryDirectory(dir=nearest, prefix=SCRATCH).cleanup()
    except OSError as error:
        raise InputError(f"output={path} cannot be created: {error.strerror}.") from None


def _check_empty(path: Path) -> None:
    if (path / "config.yaml").exists() and not (path / "summary.json").exists():
        raise InputError(
            f"output={path} holds an unfinished run. Add resume=true to go on with it, or "
            "choose another."
        )
    if not path.is_dir() or any(not entry.name.startswith(SCRATCH) for entry in path.iterdir()):
        raise InputError(f"output={path} already exists, and is never overwritten. Choose another.")


def output_folder(output: str | None, name: str) -> Path:
    """The folder asked for, or else one under runs/ that is ours alone."""
    if output is not None:
        return user_path(output)
    stem = f"runs/{name}-{datetime.now():%Y%m%d-%H%M%S}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in count(1):
        with suppress(FileExistsError):
            (folder := Path(stem if attempt == 1 else f"{stem}-{attempt}")).mkdir()
            break
    return folder


@contextmanager
def new_folder(output: str | None, name: str) -> Iterator[tuple[Path, Path]]:
    """A draft to fill, and the output folder that takes its content once it is whole.

    The folder itself is never replaced, since it may be the working directory or a mount point.
    """
    folder = output_folder(output, name)
    is_ours = output is None or not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(dir=folder, prefix=SCRATCH) as draft:
            yield Path(draft), folder
            _check_empty(folder)
            for entry in sorted(Path(draft).iterdir(), key=lambda e: e.name == "summary.json"):
                entry.rename(folder / entry.name)
    except BaseException:
        if is_ours:
            with suppress(OSError):  # another job has filled it
                folder.rmdir()
        raise
