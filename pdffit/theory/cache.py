"""A cache of arrays, keyed by the content of everything that they depend on."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from functools import cache
from zipfile import BadZipFile

import numpy as np

from pdffit import paths
from pdffit.formats.files import atomic
from pdffit.qcd.grid import Array

log = logging.getLogger(__name__)


def cached(
    inputs: Sequence[str | bytes], compute: Callable[[], dict[str, Array]]
) -> dict[str, Array]:
    """What `compute` gives for these inputs. A damaged or read-only cache only costs time."""
    key = _digest([_code_and_tables(), *inputs])
    path = paths.cache() / "tables" / f"{key}.npz"
    try:
        with path.open("rb") as file:
            return dict(np.lib.npyio.NpzFile(file))  # the archive's checksums catch damage
    except (OSError, ValueError, EOFError, BadZipFile, NotImplementedError):
        arrays = compute()
    try:
        with atomic(path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
    except OSError as error:
        log.warning("Cannot write to the cache %s: %s.", paths.cache(), error.strerror)
    return arrays


@cache
def _code_and_tables() -> str:
    layers = [paths.PACKAGE / layer for layer in ("qcd", "formats", "processes", "theory")]
    code = [file for layer in layers for file in layer.glob("*.py")]
    files = sorted([*code, paths.PACKAGE / "shipped.py", *paths.DATA.glob("*.npz")])
    return _digest([file.read_bytes() for file in files])


def _digest(parts: Sequence[str | bytes]) -> str:
    hashes = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()
