"""Where the shipped files and the cache are."""

import os
import re
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
# A wheel holds configs/ and data/ inside the package, a clone beside it.
_ROOT = PACKAGE if (PACKAGE / "configs").is_dir() else PACKAGE.parent
CONFIGS = _ROOT / "configs"
DATA = _ROOT / "data"


def cache() -> Path:
    """The folder for FK tables and downloads. It is always safe to delete."""
    return user_path(os.environ.get("PDFFIT_CACHE") or user_cache_path("pdffit"))


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded, or left as it is if it names no user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def without_password(url: str) -> str:
    """
    >>> without_password("postgresql://me@lab:a@b@host/db?password=c&port=1")
    'postgresql://me@lab@host/db?port=1'
    """
    return re.sub(r"(?<=[?&])\w*password=[^&]*&?", "", re.sub(r"(://[^:/]*):.*@", r"\1@", url))
