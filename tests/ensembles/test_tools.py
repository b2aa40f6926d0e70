import json
import shutil

import numpy as np
import pytest
from neopdf.pdf import PDF

import pdffit
from pdffit.cli import main
from pdffit.ensembles.compression import beats_random, choose
from pdffit.errors import InputError
from pdffit.formats.lhapdf import Subgrid, read_set, write_set
from pdffit.results.exponents import next_exponents
from tests.small import SMALL

X = np.geomspace(1e-7, 1, 60)


@pytest.fixture
def replicas(tmp_path):
    """60 replicas with 8 degrees of freedom, and with a photon."""
    rng = np.random.default_rng(0)
    modes = np.einsum(
        "kx,kp->kxp",
        X ** rng.uniform(0.2, 1, (8, 1)) * (1 - X) ** rng.uniform(2, 5, (8, 1)),
        rng.normal(size=(8, 4)),
    )
    values = np.einsum("mk,kxp,q->mxqp", 1 + 0.3 * rng.normal(size=(60, 8)), modes, np.ones(4))
    headers = [{"Replica": 100 + k} for k in range(60)]
    write_set(
        tmp_path / "prior",
        {"SetDesc": "A prior"},
        [Subgrid(X, np.array([1.0, 5, 20, 99]), values, (21, 1, 2, 22))],
        headers,
    )
    return tmp_path / "prior"


def test_compression_beats_random_subsets():
    rng = np.random.default_rng(0)
    z = rng.gamma(4, size=(1000, 20)) @ rng.normal(size=(20, 100))
    z = (z - z.mean(axis=0)) / z.std(axis=0)
    subset = choose(z, 100, rng)
    assert len(set(subset)) == 100
    assert min(beats_random(z, subset, rng).values()) >= 0.95
    assert min(beats_random(z, np.arange(100), rng).values()) < 0.95


def test_compress(replicas, tmp_path):
    main(["compress", str(replicas), "members=12", f"output={tmp_path / 'out'}"])
    result, prior = pdffit.load(tmp_path / "out"), read_set(replicas)
    chosen = result.summary["chosen"]
    assert (result.set.name, len(chosen), result.set.info["Flavors"]) == (
        "prior_12",
        12,
        [1, 2, 21, 22],
    )
    np.testing.assert_array_equal(result.set.subgrids[0].xf[1:], prior.subgrids[0].xf[chosen])
    assert [int(header["Replica"]) for header in result.set.headers[1:]] == [99 + k for k in chosen]


def test_hessian_keeps_the_mean_and_the_covariance(replicas, tmp_path):
    result, prior = (
        pdffit.hessian(replicas, members=8, output=tmp_path / "out"),
        pdffit.load(replicas),
    )
    x = [1e-3, 0.05, 0.5]
    np.testing.assert_allclose(result.band("g", x, 3.0), prior.band("g", x, 3.0), rtol=1e-4)
    shifts = result.xf("u", x, 10.0) - result.band("u", x, 10.0)[0]
    np.testing.assert_allclose(shifts.T @ shifts, np.cov(prior.xf("u", x, 10.0).T), rtol=1e-3)
    assert result.set.info["ErrorType"] == "symmhessian"
    assert (
        pdffit.hessian(replicas, members=2, output=tmp_path / "two").summary["error_kept"]["least"]
        < 0.9
    )
    with pytest.raises(InputError, match="not a set of Monte Carlo replicas"):
        pdffit.compress(result, members=4)


def test_a_member_that_was_changed_in_place_is_read_anew(replicas, tmp_path):
    before = pdffit.hessian(replicas, members=2, output=tmp_path / "before")
    for member in sorted(replicas.glob("*.dat"))[2:-1]:
        member.write_bytes((replicas / "prior_0001.dat").read_bytes())
    after = pdffit.hessian(replicas, members=2, output=tmp_path / "after")
    assert before.summary["error_kept"]["least"] < 0.9
    assert after.summary["error_kept"]["least"] == pytest.approx(1)
    (replicas / "prior_0060.dat").write_bytes((replicas / "prior_0001.dat").read_bytes())
    with pytest.raises(InputError, match="are all the same"):
        pdffit.compress(replicas, members=3)


@pytest.fixture
def two_sets(toy_set, tmp_path):
    """A run whose sets have suffixes that none of our own fits has."""
    names = ["my_fit_in_gold", "my_fit_in_lead"]
    for name in names:
        shutil.move(toy_set(factors=(0.8, 1, 1.3), name=name), tmp_path / "run/lhapdf" / name)
    return tmp_path / "run", {"format_version": 1, "sets": names}


@pytest.mark.parametrize(
    ("stored", "expected"), [({"name": "my_fit"}, "my_fit_hessian_in"), ({}, "my_fit_in_hessian")]
)
def test_derived_sets_keep_their_suffixes(two_sets, stored, expected, tmp_path):
    run, summary = two_sets
    (run / "summary.json").write_text(json.dumps(summary | stored))
    result = pdffit.hessian(run, members=1, output=tmp_path / "out")
    assert result.summary["sets"] == [f"{expected}_gold", f"{expected}_lead"]


def test_the_sets_of_a_run_must_have_the_same_members(two_sets):
    run, summary = two_sets
    (run / "summary.json").write_text(json.dumps(summary))
    (info,) = run.glob("lhapdf/*lead/*.info")
    info.write_text(info.read_text().replace("NumMembers: 4", "NumMembers: 3"))
    with pytest.raises(InputError, match="my_fit_in_lead and my_fit_in_gold differ"):
        pdffit.hessian(run, members=1)


def test_a_converted_fit_is_read_by_neopdf(small_fit, tmp_path, monkeypatch):
    result = pdffit.hessian(small_fit, members=3, output=tmp_path)
    monkeypatch.setenv("NEOPDF_DATA_PATH", str(tmp_path / "lhapdf"))
    assert PDF.mkPDF(result.set.name, 0).xfxQ2(2, 0.2, 100) == pytest.approx(
        small_fit.xf("u", 0.2, 10).mean(), rel=1e-3
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["members=60"], "members=60 is impossible"),
        (["membrs=6"], "Did you mean 'members'"),
        (["members=6", "q=500"], "q=500"),
        (["another"], "takes one run or set"),
    ],
)
def test_refusals(replicas, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main(["compress", str(replicas), *arguments])


def test_ranges_follow_the_effective_exponents(tmp_path):
    x = np.unique(np.concatenate([X, np.linspace(0.5, 0.99, 50)]))
    alpha = np.linspace(0.3, 0.5, 101)[:, None, None, None]
    values = x[:, None, None] ** (1 - alpha) * np.ones((2, 1))
    write_set(tmp_path / "powers", {}, [Subgrid(x, np.array([1.0, 2]), values, (21,))], [{}] * 101)
    assert next_exponents(pdffit.load(tmp_path / "powers"), "g", 1.6).alpha == pytest.approx(
        [0.264, 0.536], abs=2e-3
    )
    assert next_exponents(pdffit.load(tmp_path / "powers"), "g", 0.45).alpha[1] == 0.45


def test_iterate(small_fit, tmp_path):
    fit = pdffit.fit("quick", **SMALL, replicas=2, iterate=small_fit, report=False, output=tmp_path)
    assert (fit.config["data"]["t0"], fit.config["iterate"]) == (str(small_fit.folder), None)
    assert fit.config["model"]["exponents"]["T3"] == vars(next_exponents(small_fit, "T3", 0.99))
    assert fit.summary["chi2"] < 1.5
