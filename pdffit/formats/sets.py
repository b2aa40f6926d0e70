"""Finding the LHAPDF set that a user names."""

import gzip
import os
import re
import tarfile
import zlib
from os.path import isdir  # unlike Path.is_dir, it passes over folders that are closed to us
from pathlib import Path
from typing import IO, cast

from pdffit import paths
from pdffit.errors import InputError
from pdffit.formats.files import atomic
from pdffit.formats.stored import read_summary
from pdffit.paths import user_path

LHAPDF_URL = "https://lhapdfsets.web.cern.ch/current"
_MISSING = "The set '{}' is not a folder, nor in LHAPDF_DATA_PATH or the cache"


def locate_set(name: str) -> Path:
    """The folder of a set: a run, a folder, or a name in LHAPDF_DATA_PATH, the cache or online."""
    return locate_sets(name)[0]


def locate_sets(name: str) -> list[Path]:
    """All the sets of a run, of which the first stands for it; or else the one set."""
    path = user_path(name)
    if (path / "config.yaml").is_file() or (path / "summary.json").is_file():
        return _sets_of_run(path)
    return [_lhapdf_folder(name)]


def _lhapdf_folder(name: str) -> Path:
    path = user_path(name)
    if path.is_dir():
        if not (path / (info := f"{path.resolve().name}.info")).is_file():
            raise InputError(f"{path} is neither a run folder nor an LHAPDF folder, with {info}.")
        return path
    if not re.fullmatch(r"\w[\w.+-]*", name, re.ASCII) or path.exists():
        raise InputError(f"{name} is neither a run folder nor an LHAPDF folder.")
    cached = paths.cache() / "lhapdf"
    searched = os.environ.get("LHAPDF_DATA_PATH", "").split(os.pathsep)
    for folder in [*map(user_path, filter(None, searched)), cached]:
        if isdir(folder / name):  # noqa: PTH112
            return folder / name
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
            f"{missing}, and {url} could not be downloaded ({type(error).__name__}). Check the "
            "name, or unpack the set into a folder of LHAPDF_DATA_PATH."
        ) from None
    return archive
