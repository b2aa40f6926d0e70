import logging
import os
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import load_dataset
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.data import Data
from pdffit.qcd.grid import GRID
from pdffit.results.summary import compare
from pdffit.theory.beams import Beam, Scales, evolution
from pdffit.theory.cache import cached
from pdffit.theory.fk import predict
from pdffit.theory.inputs import read_t0
from pdffit.theory.mhou import VARIATIONS, theory_covariance
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from tests.small import SETS, build
from tests.toys import helicity


def theory_of(experiment="nnlo_mhou", **settings):
    config = load_config(experiment, settings)
    return Theory(config, select_data(config), "helicity")


def test_tables_agree_with_evolving_first(small):
    theory = small.theory
    from_tables = predict(small.tables, theory.t0_set.xf, len(theory.t0))[0]
    np.testing.assert_allclose(from_tables, theory.t0, rtol=1e-5)
    assert {table.degree for table in small.tables} == {1, 2}


def test_interpolation_between_scales():
    evolve, xf = evolution("helicity", load_config().theory, 1.0), helicity(GRID.x)
    shares, values = Beam(evolve, xf).at(np.array([7.3]), 4, 0.5, 2)
    np.testing.assert_allclose(
        np.tensordot(shares, values, 1)[0, ..., 0], evolve(xf, 7.3, 4, 0.5), atol=1e-6
    )


def test_order_of_sets_does_not_matter():
    def chi2(sets):
        theory = theory_of(**{"data.sets": sets})
        return compare(theory, theory.t0, 0 * theory.t0)[1]["chi2"]

    assert chi2(SETS) == pytest.approx(chi2(SETS[::-1]), abs=1e-10)


def test_reported_chi2_includes_the_theory_covariance():
    theory = theory_of(**{"data.sets": ["JLABE99_NC_3GEV_EN_G1F1RATIO"]})
    variance = np.array(theory.data.covariance())
    theory.covariance = Covariance([], np.linalg.cholesky(variance))
    _, summary = compare(theory, theory.data.values + 2 * np.sqrt(variance[0]), np.zeros(1))
    assert (summary["chi2"], summary["chi2_experimental"]) == pytest.approx((2, 4))


def test_a_set_emptied_by_cuts_is_named_and_dropped(caplog):
    kept = ["COMPASS15_NC_NOTFIXED_MUP_G1"]
    with caplog.at_level(logging.WARNING):
        both = theory_of(data={"sets": [*kept, "JLABE97_NC_NOTFIXED_EN_G1"], "q2_min": 2})
    assert "JLABE97_NC_NOTFIXED_EN_G1" in caplog.text
    alone = theory_of(data={"sets": kept, "q2_min": 2})
    assert compare(both, both.t0, both.t0)[1] == compare(alone, alone.t0, alone.t0)[1]


def test_a_point_without_theory_is_refused():
    dijets = load_dataset("STAR-2009_2JET_200GEV_A-ALL")
    impossible = replace(dijets, kinematics=dijets.kinematics.assign(pT_min=10))
    with pytest.raises(InputError, match="2JET_200GEV_A-ALL, point 0, is zero"):
        Theory(load_config(), Data([impossible]), "helicity").tables(1.0)


def test_seven_point_is_the_mean_over_the_scales_of_two_processes():
    rng, process = np.random.default_rng(0), np.array(["a", "a", "b"])
    shifts = {scales: rng.normal(size=3) for scales in VARIATIONS}
    covariance = np.array(theory_covariance("seven_point", shifts, process, np.zeros(3, bool)))
    assert covariance[0, 1] == pytest.approx(sum(d[0] * d[1] for d in shifts.values()) / 3)
    # Eq. (4.15) of arXiv:1906.10698.
    f = sum(shifts[Scales(xi, 1)][0] * shifts[Scales(xi, 1)][2] for xi in (2, 0.5))
    r = sum(
        shifts[Scales(1, i)][0] * shifts[Scales(1, j)][2] for i, j in product((2, 0.5), repeat=2)
    )
    both = sum(
        shifts[Scales(i, i)][0] * shifts[Scales(j, j)][2] for i, j in product((2, 0.5), repeat=2)
    )
    assert covariance[0, 2] == pytest.approx((2 * f + r + both) / 6)

    three = np.array(theory_covariance("three_point", shifts, process, np.zeros(3, bool)))
    up, down = shifts[Scales(1, 2)], shifts[Scales(1, 0.5)]
    assert three[0, 1] == pytest.approx((up[0] * up[1] + down[0] * down[1]) / 2)
    assert three[0, 2] == pytest.approx(r / 4)


def test_three_point_covers_jets_alone():
    theory = theory_of("nnlo", **{"data.sets": SETS})
    jets = theory.data.points.process.isin(["jet", "dijet"])
    np.testing.assert_array_equal(np.diag(theory.covariance) > 1e-12, jets)


def test_nlo_uncertainty_is_of_the_size_of_the_nnlo_shift():
    """As in Figure 2.4 of the paper."""
    nlo, nnlo = (theory_of(f"{order}_mhou", **{"data.sets": SETS[:4]}) for order in ("nlo", "nnlo"))
    ratio = abs(nnlo.t0 - nlo.t0) / np.sqrt(np.diag(nlo.covariance))
    assert 0.2 < np.median(ratio) < 2


def test_theory_covariance_enters_sampling_and_loss(small):
    data, added = small.theory.data, small.theory.covariance
    assert np.all(np.diag(added) > 0)
    root = small.problem.sampling.colour(np.eye(len(added)))
    np.testing.assert_allclose(root @ root.T, data.covariance() + added, atol=1e-12)
    np.testing.assert_allclose(small.problem.covariance, data.covariance(small.theory.t0) + added)


@pytest.mark.parametrize(
    "setting",
    [
        {"order": "nlo"},
        {"alphas": 0.117},
        {"mc": 1.4},
        {"mb": 4.5},
        {"q0": 1.1},
        {"solution": "exact"},
        {"target_mass": 0},
        {"unpolarised": "CT18NLO"},
        {"errata": False},
    ],
    ids=str,
)
def test_every_theory_key_reaches_the_cached_tables(setting):
    def values(**theory):
        built = theory_of(data={"sets": SETS[2:3]}, theory=theory)
        return predict(built.tables(built.settings.q0), helicity(GRID.x)[None], 24)

    assert abs(values(**setting) / values() - 1).max() > 1e-5


def test_the_cache_follows_a_set_s_content_not_its_name(toy_set, tmp_path):
    def t0(factor):
        folder = toy_set(factors=[factor])
        values = theory_of(data={"sets": SETS[:1], "t0": folder}).t0
        folder.rename(tmp_path / str(factor))
        return values

    np.testing.assert_allclose(t0(2.0), 2 * t0(1.0), rtol=1e-4)


def test_cache_survives_damage_and_refusal(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PDFFIT_CACHE", str(tmp_path))
    calls = []

    def get():
        return cached(["key"], lambda: calls.append(1) or {"a": np.arange(1000.0)})["a"].sum()

    assert (get(), get(), len(calls)) == (499500, 499500, 1)
    (file,) = (tmp_path / "tables").iterdir()
    whole = file.read_bytes()
    for damaged in (whole[:100], b"", whole[:4000] + b"\xff" + whole[4001:]):
        file.write_bytes(damaged)
        assert get() == 499500
    assert len(calls) == 4
    monkeypatch.setenv("PDFFIT_CACHE", os.devnull)
    assert get() == 499500
    assert "Cannot write to the cache" in caplog.text


def test_a_set_of_the_wrong_kind_is_refused(toy_set):
    with pytest.raises(InputError, match=r"theory\.unpolarised=.*must hold unpolarised"):
        build(**{"theory.unpolarised": toy_set()})
    with pytest.raises(InputError, match=r"data\.t0=CT18NLO must hold helicity"):
        build(**{"data.t0": "CT18NLO"})


@pytest.mark.parametrize("hadron", ["pion", "kaon"])
@pytest.mark.parametrize("order", ["nlo", "nnlo"])
def test_t0_of_fragmentation_is_our_fit_of_that_hadron_and_order(hadron, order):
    config = load_config(f"{hadron}_{order}")
    assert read_t0(config.data.t0, hadron, config.theory).name == f"pdffit_{hadron}_{order}"
    assert load_config(f"{hadron}_{order}", {"method": "published"}).data.t0 is None


def test_only_fragmentation_has_an_automatic_t0():
    with pytest.raises(InputError, match="t0=auto is for fits of pion or kaon"):
        theory_of(**{"data.t0": "auto", "data.sets": SETS[:1]})


def test_structure_function(toy_set):
    values = pdffit.structure_function("g1", toy_set(), x=0.3, q2=1.0, order="lo", target_mass=0)
    _, d, dbar, u, ubar, s, sbar, *_ = helicity(np.array([0.3]))
    expected = (4 * (u + ubar) + d + dbar + s + sbar) / 9 / 0.6
    np.testing.assert_allclose(values, np.outer([1, 0.9, 1.1], expected), rtol=1e-4)


def test_nnpdfpol11_describes_the_data(mirror, tmp_path):
    """It was fitted to many of these points, with independent theory."""
    run = pdffit.predict("nlo", pdf="NNPDFpol11_100", output=tmp_path)
    assert "replicas" not in run.summary
    for process in ("dis", "jet", "dijet"):
        assert 0.8 < run.summary["processes"][process]["chi2"] < 1.2
    assert (run.predictions.theory_error > 0).all()


def test_unpolarised_sets_agree(mirror):
    """NNPDF4.0 starts above the charm mass, so three-flavour pieces need evolution downwards."""
    ours, other = (
        theory_of(data={"sets": SETS[2:]}, theory={"unpolarised": name})
        for name in ("auto", "NNPDF40_nnlo_as_01180")
    )
    assert 1e-3 < np.median(abs(other.t0 / ours.t0 - 1)) < 0.05


@pytest.mark.parametrize("name", ["EPPS21nlo_CT18Anlo_Pb208", "JAM20-SIDIS_FF_pion_nlo"])
def test_sets_of_other_particles_are_refused(mirror, name):
    with pytest.raises(InputError, match=r"holds the PDFs of Pb208|holds pion fragmentation"):
        theory_of(theory={"unpolarised": name})


def test_a_set_that_starts_at_a_threshold_is_not_matched_again():
    assert evolution("helicity", load_config().theory, 1.51).nf0 == 4
