"""Finding the LHAPDF set that a user names."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from os.path import isdir, isfile  # unlike Path's, they pass over folders that are closed to us
from pathlib import Path
from typing import IO, cast

from pdffit import paths
from pdffit.errors import InputError
from pdffit.formats.downloads import failure
from pdffit.formats.files import atomic
from pdffit.formats.stored import read_summary
from pdffit.paths import user_path

LHAPDF_URL = "https://lhapdfsets.web.cern.ch/current"
_MISSING = "The set '{}' is not a folder, nor in LHAPDF_DATA_PATH, LHAPDF's own folder or the cache"


def locate_set(name: str) -> Path:
    """The folder of a set: a run, a folder, or a name where LHAPDF looks, cached or online."""
    return locate_sets(name)[0]


def locate_sets(name: str) -> list[Path]:
    """All the sets of a run, of which the first stands for it; or else the one set."""
    path = user_path(name)
    if (path / "config.yaml").is_file() or (path / "summary.json").is_file():
        return _sets_of_run(path)
    return [_lhapdf_folder(name)]


def set_name(folder: Path) -> str:
    """What the files in a set's folder are called after. The folder may be a link, or "."."""
    is_own = (folder / f"{folder.name}.info").is_file()
    return folder.name if is_own else folder.resolve().name


def _search_path() -> Iterator[Path]:
    """The folders of LHAPDF's variables and, unless the variable ends in "::", its own."""
    given = [os.environ[key] for key in ("LHAPDF_DATA_PATH", "LHAPATH") if key in os.environ]
    first, *others = [
        list(map(user_path, filter(None, v.split(os.pathsep)))) for v in given or [""]
    ]
    yield from first
    if not (given and given[0].endswith("::")):
        yield from _installations()
    yield from (folder for folders in others for folder in folders)


def _installations() -> Iterator[Path]:
    """Where `lhapdf install` puts sets: beside the LHAPDF that is on the PATH, or a usual one."""
    if program := shutil.which("lhapdf-config"):
        with suppress(OSError, subprocess.SubprocessError):
            asked = subprocess.run([program, "--datadir"], capture_output=True, timeout=10)
            yield from map(Path, os.fsdecode(asked.stdout).splitlines()[:1])
    beside = [Path(found).resolve().parents[1] for found in [shutil.which("lhapdf")] if found]
    for prefix in (*beside, sys.prefix, os.environ.get("CONDA_PREFIX"), "/usr/local", "/usr"):
        if prefix:
            yield Path(prefix) / "share" / "LHAPDF"


def _lhapdf_folder(name: str) -> Path:
    path = user_path(name)
    if path.is_dir():
        if not (path / (info := f"{set_name(path)}.info")).is_file():
            raise InputError(f"{path} is neither a run folder nor an LHAPDF folder, with {info}.")
        return path
    if not re.fullmatch(r"\w[\w.+-]*", name, re.ASCII) or path.exists():
        raise InputError(f"{name} is neither a run folder nor an LHAPDF folder.")
    cached = paths.cache() / "lhapdf"
    for folder in _search_path():
        if isfile(folder / name / f"{name}.info"):  # noqa: PTH113
            return folder / name
    if isdir(cached / name):  # noqa: PTH112
        return cached / name
    if name.startswith("pdffit_") and (paths.DATA / f"reference_{name}_faithful.npz").is_file():
        raise InputError(
            f"{name} ships at one scale only, for pdf=, data.t0= and theory. For its LHAPDF set, "
            f"run pdffit fit +experiment={name.removeprefix('pdffit_')}."
        )
    _install(name, cached / name)
    return cached / name


def _sets_of_run(run: Path) -> list[Path]:
    found = sorted(info.parent for info in run.glob("lhapdf/*/*.info"))
    if not (run / "summary.json").is_file() or not found:
        raise InputError(f"{run} is not the folder of a finished fit with an LHAPDF set.")
    there = {folder.name: folder for folder in found}
    names = read_summary(run).get("sets", list(there))
    if not (isinstance(names, list) and names):
        raise InputError(f"{run / 'summary.json'} is damaged: 'sets' must list the run's sets.")
    for name in map(str, names):
        if name not in there:
            raise InputError(f"{run / 'lhapdf'} lacks the set '{name}', which summary.json lists.")
    return [there[str(name)] for name in names]


def _install(name: str, destination: Path) -> None:
    try:
        with atomic(destination) as draft:  # a cache that refuses does so before the download
            _unpack(_archive(name, draft.parent), draft)
    except OSError as error:
        if not isdir(destination):  # noqa: PTH112 (another job may have got there first)
            raise InputError(
                f"{_MISSING.format(name)}, and cannot be put in {destination.parent}: "
                f"{error.strerror}. PDFFIT_CACHE can move the cache."
            ) from None


def _unpack(archive: Path, folder: Path) -> None:
    """The plain files of the archive's folder of this name."""
    folder.mkdir()
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                path = Path(member.name)
                if path.parent == Path(folder.name) and member.isfile():
                    content = cast(IO[bytes], tar.extractfile(member)).read()
                    (folder / path.name).write_bytes(content)
            stream.read()  # tarfile stops short of the checksum
        if not (folder / f"{folder.name}.info").is_file():
            raise tarfile.ReadError(f"it has no {folder.name}/{folder.name}.info")
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"Cannot unpack the set {folder.name} from {archive.name}: {error}."
        ) from None


def _archive(name: str, scratch: Path) -> Path:
    missing = _MISSING.format(name)
    if mirror := os.environ.get("PDFFIT_MIRROR"):
        archive = user_path(mirror) / "lhapdf" / f"{name}.tar.gz"
        if not archive.is_file():
            raise InputError(f"{missing}, and the mirror has no {archive}.")
        return archive

    from pooch import HTTPDownloader

    url, archive = f"{LHAPDF_URL}/{name}.tar.gz", scratch / f"{name}.tar.gz"
    try:
        HTTPDownloader()(url, str(archive), None)
    except OSError as error:
        raise InputError(
            f"{missing}, and {url} could not be downloaded ({failure(error)}). Check the "
            "name, or unpack the set into a folder of LHAPDF_DATA_PATH."
        ) from None
    return archive
