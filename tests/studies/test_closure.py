from dataclasses import replace

import numpy as np
import pytest

import pdffit
from pdffit.measurements.covariance import chi2
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.studies.closure import Truth, with_fake_data
from pdffit.studies.faithfulness import Faithfulness, conclusion
from pdffit.theory.inputs import read_compared
from tests.small import SMALL, arguments, build, kill_when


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


@pytest.mark.parametrize("level", [0, 1, 2])
def test_the_noise_of_each_level(small_fit, level):
    built = build("quick", "closure", pdf=small_fit.folder, level=level, fits=200)
    truth = Truth.of(
        read_compared(str(small_fit.folder), "helicity", built.config.theory), 0, built.setup
    )
    problem = with_fake_data(built.setup, truth, built.config).problem
    numbers = range(1, 201)
    noise = np.array([problem.targets(number)[0] for number in numbers]) - truth.predictions
    assert chi2(noise, built.problem.sampling).mean() == pytest.approx(level, abs=0.05)
    a8 = problem.parametrisation(numbers).sum_rules.moments[:, 3].numpy()
    assert a8.std() == pytest.approx(0.176 * np.sqrt(level), rel=0.15, abs=1e-9)
    assert a8.mean() == pytest.approx(
        small_fit.moment("T8", 1e-4, 1, q=1).mean(), abs=0.001 + 0.03 * level
    )


@pytest.fixture
def toy(toy_set):
    """The toy breaks positivity. So few data need more momentum to settle."""
    return {"pdf": toy_set(), "model.positivity": "null", "training.momentum": 0.99, "mhou": "none"}


@pytest.mark.slow
def test_level_0_finds_the_truth_also_after_a_kill(toy, tmp_path):
    settings = toy | {"level": 0, "replicas": 4}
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
    built = build("quick", "closure", pdf=small_fit.folder, fits=200, **{"training.fraction": 1})
    truth = Truth.of(
        read_compared(str(small_fit.folder), "helicity", built.config.theory), 0, built.setup
    )
    problem = with_fake_data(built.setup, truth, built.config).problem
    trains, validates = (
        problem.sampling.whiten(
            np.transpose([problem.targets(k)[side] - truth.predictions for k in range(1, 201)]),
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
