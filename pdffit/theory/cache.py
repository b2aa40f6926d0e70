"""A cache of arrays, keyed by the content of everything that they depend on."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from pdffit import paths
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, write_arrays
from pdffit.qcd.grid import Array

log = logging.getLogger(__name__)


def cached(
    inputs: Sequence[str | bytes], compute: Callable[[], dict[str, Array]]
) -> dict[str, Array]:
    """What `compute` gives for these inputs. A damaged or read-only cache only costs time."""
    key = _digest([_code_and_tables(), *inputs])
    path = paths.cache() / "tables" / f"{key}.npz"
    with suppress(InputError):
        arrays = read_arrays(path, key)  # the archive's checksums catch damage
        del arrays[key]
        return arrays
    arrays = compute()
    try:
        write_arrays(path, {**arrays, key: True})  # the last entry shows that none is lost
    except OSError as error:
        _warn_once(f"Cannot write to the cache {paths.cache()}: {error.strerror}.")
    return arrays


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


@cache
def _code_and_tables() -> str:
    layers = [paths.PACKAGE / layer for layer in ("qcd", "formats", "processes", "theory")]
    code = [file for layer in layers for file in layer.glob("*.*")]
    files = sorted([*code, paths.PACKAGE / "shipped.py", *paths.DATA.glob("*.npz")])
    return _digest([file.read_bytes() for file in files])


def _digest(parts: Sequence[str | bytes]) -> str:
    hashes = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()
