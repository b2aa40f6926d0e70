from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import simpson

import pdffit
from pdffit.errors import InputError
from pdffit.measurements.covariance import chi2
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.studies.closure import Truths, true_members, with_fake_data
from pdffit.studies.comparison import _moment_weights
from pdffit.studies.faithfulness import Faithfulness, conclusion
from pdffit.theory.inputs import read_compared
from tests.small import SMALL, arguments, build, kill_when
from tests.toys import TOYS


@pytest.mark.parametrize(("scale", "coverage"), [(1, 0.683), (0.5, 0.383), (2, 0.954)])
def test_the_estimators_on_gaussian_fits(scale, coverage):
    rng = np.random.default_rng(1)
    root = np.tril(rng.normal(size=(30, 30))) + 3 * np.eye(30)
    means = rng.normal(size=(200, 1, 30)) @ root.T
    ensembles = 7 + means + scale * rng.normal(size=(200, 200, 30)) @ root.T
    found = Faithfulness.of(ensembles, np.full(30, 7), root @ root.T).figures
    assert found["bias_variance"] == pytest.approx(1 / scale, rel=0.03)
    assert found["bias_variance_error"] == pytest.approx(1 / scale / np.sqrt(2 * 200 * 30), rel=0.2)
    assert found["coverage"] == pytest.approx(coverage, abs=0.025)
    verdict = conclusion(found["bias_variance"], found["bias_variance_error"], 200)
    assert {1: "faithful", 0.5: "too small", 2: "too large"}[scale] in verdict


def test_few_fits_seldom_raise_a_false_alarm():
    rng, alarms = np.random.default_rng(3), 0
    for _ in range(200):
        ensembles = rng.normal(size=(5, 1, 10)) + rng.normal(size=(5, 40, 10))
        found = Faithfulness.of(ensembles, np.zeros(10)).figures
        alarms += "too" in conclusion(found["bias_variance"], found["bias_variance_error"], 5)
    assert alarms < 5


def test_few_replicas_do_not_look_unfaithful():
    rng = np.random.default_rng(2)
    ensembles = rng.normal(size=(500, 1, 50)) + rng.normal(size=(500, 4, 50))
    found = Faithfulness.of(ensembles, np.zeros(50)).figures
    assert found["bias_variance"] == pytest.approx(1, abs=0.02)
    assert found["coverage"] == pytest.approx(found["coverage_expected"], abs=0.01)


def closure_problem(pdf, **settings):
    built = build("quick", "closure", pdf=pdf, **settings)
    source = read_compared(str(pdf), "helicity", built.config.theory)
    truths = Truths.of(source, true_members(source, built.config), built.setup)
    return with_fake_data(built.setup, truths, built.config).problem, truths


@pytest.mark.parametrize(
    ("level", "scale", "variance"), [(0, 1, 0), (1, 1, 1), (2, 1, 2), (2, 0.7, 1.49)]
)
def test_the_noise_of_each_level(small_fit, level, scale, variance):
    problem, truths = closure_problem(small_fit.folder, level=level, noise_scale=scale, fits=200)
    numbers = range(1, 201)
    noise = np.array([problem.targets(number)[0] for number in numbers]) - truths.predictions
    assert chi2(noise, problem.sampling).mean() == pytest.approx(variance, abs=0.05)
    a8 = problem.parametrisation(numbers).sum_rules.moments[:, 3].numpy()
    assert a8.std() == pytest.approx(0.176 * np.sqrt(variance), rel=0.15, abs=1e-9)
    assert a8.mean() == pytest.approx(
        small_fit.moment("T8", 1e-9, 1, q=1).mean(), abs=0.003 + 0.03 * level
    )


def test_each_fit_can_have_a_truth_of_its_own(toy_set):
    pdf = toy_set(factors=(0.5, 1.0, 0.25))
    problem, truths = closure_problem(pdf, member="each", fits=3, level=0, mhou="none")
    g1 = np.array([problem.targets(number)[0, 0] for number in (1, 2, 3, 4)])
    np.testing.assert_allclose(g1 / g1[1], [0.5, 1, 0.25, 0.5], rtol=1e-4)
    np.testing.assert_array_equal(g1[:3], truths.predictions[:, 0])
    a3 = problem.parametrisation([1, 2, 3]).sum_rules.moments[:, 2].numpy()
    log_x = np.linspace(-80, 0, 8001)
    whole = simpson(combination("T3") @ TOYS["helicity"](np.exp(log_x)), x=log_x)
    np.testing.assert_allclose(a3, whole * np.array([0.5, 1, 0.25]), rtol=3e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"member": "each", "fits": 3}, "fits=3.*at most 2"), ({"member": "all"}, "member=all")],
)
def test_truths_that_the_set_lacks_are_refused(toy_set, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        pdffit.closure(**SMALL, pdf=toy_set(), **settings, output=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_summary_of_many_truths(toy, toy_set, tmp_path):
    pdf = toy_set(factors=(0.6, 0.8, 1.0, 1.2), name="truths")
    settings = toy | {"pdf": pdf, "member": "each", "fits": 4, "replicas": 5, "report": False}
    closure = pdffit.closure("quick", **SMALL, **settings, output=tmp_path / "run")
    summary, arrays = closure.summary, np.load(closure.folder / "closure.npz")
    assert 0.5 < summary["bias_variance"] < 1.5 and len(summary["each_moment"]) == 9
    assert all(0.2 < summary[key]["bias_variance"] < 2 for key in ("x", "moments"))
    assert arrays["x"][[0, -1]] == pytest.approx([1e-4, 0.7])
    gluon = TOYS["helicity"](arrays["x"])[0]
    np.testing.assert_allclose(arrays["true_xf"][:, 1], np.outer([0.6, 0.8, 1, 1.2], gluon), 2e-3)
    assert "Δg + ½ΔΣ, 0.02 to 0.5" in pdffit.report(closure).read_text()


def test_moments_are_those_of_the_written_set(small, small_fit):
    nodes = np.stack([small_fit.xf(f, GRID.x, 1.0) for f in small.problem.basis], axis=1)
    weights = _moment_weights(small.setup)["Δg + ½ΔΣ, 0.02 to 0.5"]
    expected = small_fit.moment("g", 0.02, 0.5) + small_fit.moment("Sigma", 0.02, 0.5) / 2
    np.testing.assert_allclose(np.tensordot(nodes, weights), expected, atol=1e-3)


@pytest.fixture
def toy(toy_set):
    """The toy breaks positivity. So few data need more momentum to settle."""
    return {"pdf": toy_set(), "model.positivity": "null", "training.momentum": 0.99, "mhou": "none"}


@pytest.mark.slow
def test_level_0_finds_the_truth_also_after_a_kill(toy, tmp_path):
    settings = toy | {"level": 0, "replicas": 4, "training.compression": 0}
    whole = pdffit.closure(**SMALL, **settings, output=tmp_path / "whole")
    assert whole.summary["chi2"] < 0.01 and whole.summary["fits"] == 1
    assert (whole.folder / "report.html").read_text().count("<img") == 3

    settings |= {"output": tmp_path / "killed", "resume": True, "checkpoint_seconds": 1}
    kill_when(
        lambda: any(tmp_path.glob("killed/checkpoints/*.npz")), arguments("closure", **settings)
    )
    assert pdffit.closure(**SMALL, **settings).fits.equals(whole.fits)


@pytest.mark.slow
def test_errors_scaled_by_one_half_are_detected(toy, tmp_path):
    settings = {"replicas": 5, "training.fraction": 1, "training.epochs": 2000, **toy, **SMALL}
    found = pdffit.closure("quick", **settings, error_scale=0.5, output=tmp_path / "half").summary
    assert found["fits"] == 25 and "too small" in found["conclusion"]
    assert found["bias_variance"] == pytest.approx(2, rel=0.25)
    assert found["coverage"] == pytest.approx(0.38, abs=0.1)


def test_the_mirror_image_is_independent_of_the_training_data(small_fit):
    problem, truths = closure_problem(small_fit.folder, fits=200)
    trains, validates = (
        problem.sampling.whiten(
            ([problem.targets(k)[side] for k in range(1, 201)] - truths.predictions).T,
        )
        for side in range(2)
    )
    np.testing.assert_allclose(np.cov(trains.ravel(), validates.ravel()), 2 * np.eye(2), atol=0.06)


@pytest.mark.parametrize("fits", [1, 5, 10])
def test_the_replicas_of_a_fit_take_different_members_of_a_reference(small, fits):
    drawn = [(ErrorModel(), np.array([0]), np.arange(11.0).reshape(-1, 1, 1))]
    tables = replace(small.problem.tables, drawn=drawn)
    problem = replace(small.problem, tables=tables, cases=[*small.problem.cases] * fits)
    for first in range(1, fits + 1):
        taken = [problem.loadings(first + fits * k)[0, 0] for k in range(10)]
        assert taken == list(range(1, 11))
