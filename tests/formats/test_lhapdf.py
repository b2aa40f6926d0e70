import re
import sys
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats import sets
from pdffit.formats.lhapdf import Subgrid, read_set, write_set
from pdffit.formats.sets import locate_set
from pdffit.qcd.grid import GRID
from pdffit.theory.inputs import OUR_SETS, SHIPPED, read_input
from pdffit.theory.own import LARGEST_MISS
from tests.toys import helicity

X = np.array([1e-5, 0.013, 0.42])


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize("factor", [1e-25, 1, 1e60])
def test_written_values_keep_seven_digits(toy_set, factor):
    unit, scaled = (read_set(toy_set(factors=[f], name=n)) for f, n in ((1, "a"), (factor, "b")))
    expected = unit.subgrids[0].xf
    np.testing.assert_allclose(scaled.subgrids[0].xf / factor, expected, rtol=3e-7, atol=1e-19)


def test_a_set_that_lhapdf_could_not_read_is_not_written(toy_set, tmp_path):
    with pytest.raises(InputError, match="not finite"):
        toy_set(factors=[1, np.nan])
    assert not list(tmp_path.iterdir())


def test_round_trip(toy_set):
    pdf = read_set(toy_set())
    np.testing.assert_allclose(
        pdf.xf(X, 7.0), np.multiply.outer([1, 0.9, 1.1], helicity(X)), rtol=1e-4
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Note: déjà vu\n".encode() + text,
        lambda text: text.replace(b"---", b"  ---  "),
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b"---\n", b"---\n\n# a comment\n"),
        lambda text: text.replace(b" 5 21\n", b" 5 0\n").replace(b"e-", b"E-"),
        lambda text: text.rstrip(),
        lambda text: b"Note: d\xe9j\xe0 vu\n" + text,
        lambda text: text.replace(b" 3.0 5.0\n", b" 3.0 5.0  # the Q nodes\n"),
        lambda text: re.sub(rb"(?<=\d) (?=-0\.)", b"", text),
        lambda text: re.sub(rb"(?m)^", b"  ", text),
    ],
)
def test_layout_changes_no_value(toy_set, change):
    folder = toy_set()
    clean = read_set(folder).xf(X, 2.5)
    rewrite(folder / "toy_0001.dat", change)
    np.testing.assert_array_equal(read_set(folder).xf(X, 2.5), clean)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("toy_0002.dat", lambda text: text[: len(text) * 3 // 4], "cut short"),
        ("toy_0002.dat", lambda text: b"", "cut short"),
        ("toy_0002.dat", lambda text: text.replace(b"\n0.0 ", b"\nnan ", 1), "not finite"),
        ("toy_0002.dat", lambda text: text.replace(b"\n0.0 ", b"\noops ", 1), "oops"),
        ("toy_0002.dat", lambda text: text.replace(b"1.0 2.0 3.0", b"1.0 3.0"), "rows of"),
        ("toy_0002.dat", lambda text: text.replace(b"1.0 2.0 3.0", b"1.0 3.0 2.0"), "increase"),
        ("toy_0002.dat", lambda text: text.replace(b"1.0 2.0 3.0", b"1.5 2.0 3.0"), "covers less"),
        ("toy_0002.dat", lambda text: text.replace(b" 4 5 21\n", b" 4 4 21\n"), "twice"),
        ("toy.info", lambda text: text.replace(b"Members: 3", b"Members: 2.5"), "NumMembers"),
        ("toy.info", lambda text: text + b"ErrorType: hessian\nErrorConfLevel: 0", "ErrorConf"),
        ("toy.info", lambda text: b"a: [1", "YAML"),
        ("toy.info", lambda text: b"", "empty"),
    ],
)
def test_damage_is_named(toy_set, file, change, message):
    folder = toy_set()
    rewrite(folder / file, change)
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        read_set(folder)


def test_missing_member(toy_set):
    folder = toy_set()
    (folder / "toy_0002.dat").unlink()
    with pytest.raises(InputError, match=r"toy_0002\.dat"):
        read_set(folder)


def test_edges(toy_set):
    x = np.geomspace(1e-3, 0.993, 30)
    pdf = read_set(toy_set(x=x))
    for q in (1.0, 100.0):
        np.testing.assert_allclose(pdf.xf(x[[0, -1]], q)[0], helicity(x[[0, -1]]), rtol=1e-5)
    outside = pdf.xf(np.array([1e-5, 0.9965, 1.0]), 3.0)[0]
    np.testing.assert_allclose(outside, helicity(x[[0, -1, -1]]) * [1, 0.5, 0], rtol=1e-5)
    with pytest.raises(InputError, match="q=101"):
        pdf.xf(x, 101)


def test_sets_are_found_by_path_and_name(toy_set, monkeypatch, tmp_path):
    folder = toy_set()
    assert locate_set(str(folder)) == folder
    with pytest.raises(InputError, match="mirror has no"):
        locate_set("toy")
    monkeypatch.setenv("LHAPDF_DATA_PATH", f"{tmp_path / 'nothing'}:{tmp_path}")
    assert locate_set("toy") == folder
    with pytest.raises(InputError, match="neither"):
        locate_set("../no/such/folder")
    with pytest.raises(InputError, match=r"neither.* with renamed\.info"):
        locate_set(str(folder.rename(tmp_path / "renamed")))


@pytest.mark.parametrize("place", ["LHAPATH", "lhapdf-config", "prefix"])
def test_sets_are_found_where_lhapdf_keeps_them(toy_set, monkeypatch, tmp_path, place):
    (data := tmp_path / "share" / "LHAPDF").mkdir(parents=True)
    folder = toy_set(name="installed").rename(data / "installed")
    if place == "LHAPATH":
        monkeypatch.setenv("LHAPATH", str(data))
    elif place == "prefix":
        monkeypatch.setattr(sys, "prefix", str(tmp_path))
    else:
        (program := tmp_path / "lhapdf-config").write_text(f"#!/bin/sh\necho {data}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
    assert locate_set("installed") == folder
    (tmp_path / "empty" / "installed").mkdir(parents=True)  # a folder without a set is passed over
    monkeypatch.setenv("LHAPDF_DATA_PATH", str(tmp_path / "empty"))
    assert locate_set("installed") == folder
    monkeypatch.setenv("LHAPDF_DATA_PATH", f"{tmp_path / 'empty'}::")
    if place != "LHAPATH":
        with pytest.raises(InputError, match="mirror has no"):
            locate_set("installed")


def test_a_link_may_have_the_name_of_the_set_or_any_other(toy_set, tmp_path):
    (tmp_path / "latest").symlink_to(toy_set())
    (tmp_path / "old").symlink_to(toy_set(name="old").rename(tmp_path / "version_1"))
    names = [read_set(locate_set(str(tmp_path / link))).name for link in ("latest", "old")]
    assert names == ["toy", "old"]


def smooth(x, q):
    """Shape (x, Q, parton)."""
    return np.einsum("px,q->xqp", helicity(x), 1 + 0.3 * np.log(q) - 0.02 * np.log(q) ** 2)


def write_smooth(folder, blocks, x=GRID.x):
    grids = [Subgrid(x, np.array(q, float), smooth(x, np.array(q))[None]) for q in blocks]
    write_set(folder, {}, grids, [{}])
    return folder


@pytest.mark.parametrize(
    "blocks",
    [[[1, 2, 3, 5], [8, 12, 30, 100]], [[1, 2, 3, 5, 5, 8, 30, 100]]],
    ids=["a gap between subgrids", "a threshold within a block"],
)
def test_subgrids_as_lhapdf_joins_them(tmp_path, blocks):
    pdf = read_set(write_smooth(tmp_path / "set", blocks))
    for q in (4.0, 5.0, 6.5, 20.0):
        expected = smooth(GRID.x, np.array([q]))[:, 0].T
        np.testing.assert_allclose(pdf.xf(GRID.x, q)[0], expected, rtol=1e-5, atol=1e-12)


def test_a_member_may_have_a_grid_of_its_own(tmp_path):
    folder = write_smooth(tmp_path / "set", [[1, 2, 3, 5], [5, 8, 30, 100]])
    other = write_smooth(tmp_path / "other", [[1, 1.5, 4, 9, 40, 100]], np.geomspace(1e-7, 1, 400))
    (other / "other_0001.dat").rename(folder / "set_0001.dat")
    first, second = read_set(folder).xf(X, 7.0)
    np.testing.assert_allclose(second, first, rtol=2e-4)


@pytest.mark.parametrize(
    ("stated", "error"),
    [("ErrorType: hessian", 0.1), ("ErrorType: as_scan", 0), ("ErrorType: replicas+as", 0)],
)
def test_members_that_stand_for_no_uncertainty_are_read(toy_set, stated, error):
    folder = toy_set(factors=[0.9, 1.1, 1.0])  # a Hessian set's last member has no partner
    rewrite(folder / "toy.info", lambda text: text + stated.encode())
    pdf = read_set(folder)
    values = pdf.xf(X, 2.0)[:, 0]
    assert len(values) == 4
    np.testing.assert_allclose(pdf.errors.error(values), error * values[0], rtol=1e-5)


def test_download(toy_set, monkeypatch, tmp_path):
    with tarfile.open(tmp_path / "online.tar.gz", "w:gz") as tar:
        tar.add(toy_set(name="online"), "online")
    (tmp_path / "broken.tar.gz").write_bytes((tmp_path / "online.tar.gz").read_bytes()[:999])
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(sets, "LHAPDF_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("PDFFIT_MIRROR")
        assert read_set(locate_set("online")).info["NumMembers"] == 3
        for name, message in [("absent", "the server answered 404"), ("broken", "Cannot unpack")]:
            with pytest.raises(InputError, match=message):
                locate_set(name)
        server.shutdown()
    with pytest.raises(InputError, match=r"downloaded \(no connection\)"):
        locate_set("absent")
    assert locate_set("online").is_dir()


@pytest.mark.parametrize("name", sorted(SHIPPED.keys() - OUR_SETS.keys()))
def test_shipped_sets_are_their_sources(mirror, name):
    kind = "helicity" if "pol" in name else "unpolarised"
    ours, source = (
        read_input("key", where, kind, load_config().theory)
        for where in (name, str(locate_set(name)))
    )
    assert (ours.q, ours.errors) == (source.q, source.errors)
    inside = ours.covers.x_min <= GRID.x
    theirs = source.xf[: len(ours.xf), :, inside]
    np.testing.assert_allclose(ours.xf[..., inside], theirs, rtol=1e-6, atol=1e-12)
    assert max(source.covers.x_min, GRID.x_min) == max(ours.covers.x_min, GRID.x_min)
    assert ours.own.values.keys() == source.own.values.keys()
    assert not ours.own.differences(source.own.over(load_config().theory))
    assert source.own.miss < LARGEST_MISS


def test_shipped_unpolarised_sets_obey_sum_rules():
    xf = read_input("key", "CT18NNLO", "unpolarised", load_config().theory).xf[0]
    assert xf.sum(axis=0) * GRID.x @ GRID.integral(GRID.x_min) == pytest.approx(1, abs=2e-3)
    assert (xf[3] - xf[4]) @ GRID.integral(GRID.x_min) == pytest.approx(2, rel=0.01)


def test_force_positive_cuts_off_each_parton(toy_set):
    folder = toy_set()
    free = read_set(folder).xf(X, 7.0)
    assert free.min() < -0.01
    rewrite(folder / "toy.info", lambda text: text + b"ForcePositive: 1\n")
    rewrite(folder / "toy_0001.dat", lambda text: b"ForcePositive: 0\n" + text)
    rewrite(folder / "toy_0002.dat", lambda text: b"ForcePositive: 2\n" + text)
    expected = np.maximum(free, np.reshape([0, -np.inf, 1e-10], (3, 1, 1)))
    np.testing.assert_allclose(read_set(folder).xf(X, 7.0), expected)
    np.testing.assert_allclose(read_set(folder).xf(X, 7.0, np.ones(11)), expected.sum(axis=1))
    rewrite(folder / "toy.info", lambda text: text.replace(b"Positive: 1", b"Positive: 3"))
    with pytest.raises(InputError, match="ForcePositive: 3"):
        read_set(folder).xf(X, 7.0)
