"""A cache that is damaged, shared between jobs, or cannot be written."""

import gzip
import io
import os
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier

import numpy as np
import pandas as pd
import pooch
import pytest

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats import downloads
from pdffit.formats.files import write_text
from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_set
from pdffit.processes.base import Ratio
from pdffit.processes.moment import Moment
from pdffit.theory.cache import cached
from pdffit.theory.parts import Part

ARRAYS = {"a": np.arange(999.0), "b": np.ones((2, 1))}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PDFFIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PDFFIT_MIRROR", str(tmp_path))


def together(job, count=4):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: job(), range(count)))


def test_no_flipped_bit_changes_a_table(tmp_path):
    cached(["key"], lambda: ARRAYS)
    (path,) = tmp_path.glob("cache/tables/*")
    whole = path.read_bytes()
    values = range(start := whole.index(ARRAYS["a"].tobytes()) + 8, start + 7980)
    for at in [at for at in range(len(whole)) if at not in values][::3]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        np.testing.assert_equal(cached(["key"], lambda: ARRAYS), ARRAYS)
    path.write_bytes(whole.replace(b"(999,)", b"(199,)"))  # np.load would not reach the checksum
    np.testing.assert_equal(cached(["key"], lambda: ARRAYS), ARRAYS)


def test_jobs_that_compute_the_same_table_at_once(tmp_path, caplog):
    all_missed = Barrier(4)

    def compute():
        all_missed.wait(60)
        return ARRAYS

    np.testing.assert_equal(together(lambda: cached(["key"], compute)), [ARRAYS] * 4)
    np.testing.assert_equal(cached(["key"], dict), ARRAYS)
    assert len(list(tmp_path.glob("cache/tables/*"))) == 1 and not caplog.text


@pytest.fixture
def archive(toy_set, tmp_path):
    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as tar:
        tar.add(toy_set(name="far", x=np.array([1e-3, 0.1, 1])), "far")
    (path := tmp_path / "lhapdf/far.tar.gz").parent.mkdir()
    path.write_bytes(gzip.compress(plain.getvalue() + bytes(50_000), compresslevel=0))
    return path


def test_jobs_that_fetch_the_same_set_at_once(archive, tmp_path):
    assert together(lambda: read_set(locate_set("far")).replica_count) == [2] * 4
    assert [path.name for path in (tmp_path / "cache/lhapdf").iterdir()] == ["far"]


def test_an_archive_with_one_wrong_digit_is_not_cached(archive, tmp_path):
    archive.write_bytes(archive.read_bytes().replace(b"\n0.0 ", b"\n0.1 ", 1))
    with pytest.raises(InputError, match=r"Cannot unpack the set far .*CRC"):
        locate_set("far")
    assert not list((tmp_path / "cache/lhapdf").iterdir())


@pytest.fixture
def cache(monkeypatch):
    """A folder that any user can reach, unlike pytest's own."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("PDFFIT_CACHE", folder)
        yield Path(folder)


@contextmanager
def read_only(folder, mode=0o555):
    """Permissions do not bind root, who therefore acts as nobody."""
    for path in [*folder.rglob("*"), folder]:
        path.chmod(mode)
    os.seteuid((user := os.geteuid()) or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_warm_cache_is_read_without_writing(archive, cache, monkeypatch, caplog):
    key = "owner/repo/commit/a.yaml"
    write_text(cache / "github" / key, "whole")
    monkeypatch.setattr(downloads, "checksums", lambda: {key: sha256(b"whole").hexdigest()})
    cached(["key"], lambda: ARRAYS)
    locate_set("far")
    monkeypatch.delenv("PDFFIT_MIRROR")
    monkeypatch.setattr(pooch, "HTTPDownloader", None)
    with read_only(cache):
        np.testing.assert_equal(cached(["key"], dict), ARRAYS)
        assert read_set(locate_set("far")).replica_count == 2
        assert downloads.download("owner/repo", "a.yaml").read_text() == "whole"
        assert not caplog.text
        assert cached(["another"], lambda: {"a": 1}) == {"a": 1}


@pytest.mark.parametrize("mode", [0o555, 0], ids=["read-only", "closed"])
def test_an_empty_cache_that_cannot_be_written(cache, mode, monkeypatch, caplog):
    """Tables are computed each time, and downloads are refused before they begin."""
    monkeypatch.delenv("PDFFIT_MIRROR")
    monkeypatch.setattr(pooch, "HTTPDownloader", None)
    cached(["warms what the process keeps"], dict)
    downloads.checksums()
    shutil.rmtree(cache / "tables")
    with read_only(cache, mode):
        np.testing.assert_equal([cached([key], lambda: ARRAYS) for key in "ab"], [ARRAYS] * 2)
        with pytest.raises(InputError, match=r"'far'.*Permission denied. PDFFIT_CACHE can move"):
            locate_set("far")
        with pytest.raises(InputError, match="PDFFIT_CACHE names another folder"):
            downloads.download("NNPDF/yadism", "nmc_c_d.data")
    assert caplog.messages == [f"Cannot write to the cache {cache}: Permission denied."]


def test_a_users_process_is_known_by_its_terms():
    def content(factor):
        class Mine(Moment):
            def terms(self, points, theory):
                (term,) = super().terms(points, theory).numerator
                return Ratio([replace(term, weights=factor * term.weights)], [])

        points = pd.DataFrame([{"flavour": "g", "n": 1, "x_min": 0.1, "x_max": 1, "Q2": 10}])
        return Part(Mine(), np.arange(1), points, load_config().theory).content

    assert content(1) == content(1) != content(2)
