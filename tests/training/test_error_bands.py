"""Under the default method, the spread of the replicas is the error that the data imply."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import pdffit
from pdffit.distributions.helicity import Helicity
from pdffit.errors import FitError
from pdffit.model.form import Form
from pdffit.model.preprocessed import Preprocessed
from pdffit.processes.base import Ratio
from pdffit.processes.fonll import StructureFunction
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.fk import fk_tables, predict
from pdffit.training.module import Replicas, train
from tests.small import SETS, SMALL, build

FIVE_POINTS = pd.DataFrame(
    {
        "observable": "g1",
        "target": "p",
        "x": [0.01, 0.03, 0.1, 0.3, 0.5],
        "Q2": 10,
        "value": [0.5, 0.42, 0.3, 0.2, 0.08],
        "stat": [0.03, 0.02, 0.01, 0.01, 0.005],
    }
)


def trained(built, count):
    config = replace(built.config, replicas=count)
    setup = replace(built.setup, problem=replace(built.problem, config=config))
    ensemble = setup.judge(train(Replicas(setup.problem, range(1, count + 1))))
    assert len(ensemble.members) >= 0.9 * count
    return ensemble.predictions[ensemble.members], ensemble.outcome.targets[ensemble.members]


def test_five_points_keep_their_own_errors(tmp_path):
    """A network can pass through any five points, so the posterior is the likelihood.

    A replica whose noise is large in several points at once stops a little short of them.
    """
    FIVE_POINTS.to_csv(path := tmp_path / "five.csv", index=False)
    predictions, targets = trained(build(**{"data.sets": []}, extra_data=[path], mhou="none"), 60)
    np.testing.assert_allclose(predictions.std(axis=0), targets.std(axis=0), rtol=0.15)
    np.testing.assert_allclose(predictions.std(axis=0), FIVE_POINTS.stat, rtol=0.3)


def test_one_precise_moment_gives_the_fit_its_error(tmp_path):
    (path := tmp_path / "lattice.csv").write_text(
        "observable,flavour,n,x_min,x_max,Q2,value,stat\nmoment,g,1,0.002,1,8,0.4,0.03\n"
    )
    predictions, _ = trained(build(extra_data=[path], mhou="none"), 60)
    assert predictions[:, -1].mean() == pytest.approx(0.4, abs=0.015)
    assert predictions[:, -1].std() == pytest.approx(0.03, rel=0.3)


class Lines(Form):
    """ΔΣ and ΔT3 are a + b x times their preprocessing. The other functions vanish."""

    def initial(self, rng):
        return rng.normal(size=4)

    def __call__(self, parameters, inputs):
        a, b = parameters.view(-1, 2, 2, 1).unbind(2)
        return inputs.new_tensor(np.eye(6)[:, [0, 2]]) @ (a + b * inputs[0])


class Linear(Helicity):
    @classmethod
    def parametrisation(cls, model, seed, numbers, nuclei):
        return Preprocessed(model, cls.basis, seed, numbers, form=Lines())


def test_levenberg_marquardt_gives_the_posterior_of_a_linear_model():
    fixed = {"alpha": [0.2, 0.2], "beta": [3, 3]}
    model = {
        "positivity": None,
        "exponents": dict.fromkeys(Helicity.basis, fixed),
        "sum_rules": {"moments": {"T3": None, "T8": None}},
    }
    built = build(
        **{"data.sets": SETS[:4]},
        model=model,
        training="lm",
        mhou="none",
        **{"training.epochs": 30},
    )
    built.problem = replace(built.problem, distribution=Linear)
    predictions, targets = trained(built, 200)

    unit = built.problem.parametrisation(range(1, 5))
    unit.weights.data = torch.eye(4, dtype=torch.float64)
    xf = Helicity.to_partons @ unit().detach().numpy()
    design, covariance = predict(built.tables, xf, targets.shape[1]).T, built.problem.covariance
    inverse = np.linalg.inv(np.array(covariance))
    posterior = design @ np.linalg.inv(design.T @ inverse @ design) @ design.T
    errors = np.sqrt(np.diag(posterior))
    assert abs((predictions - targets @ inverse @ posterior) / errors).max() < 0.05
    np.testing.assert_allclose(predictions.std(axis=0), errors, rtol=0.15)


@pytest.mark.parametrize("target", ["p", "n"])
def test_no_member_has_g1_above_f1(small, small_fit, target):
    x, q2 = (a.ravel() for a in np.meshgrid([0.3, 0.55, 0.8, 0.92, 0.95], [5, 20, 100, 1e4]))
    x, q2 = (values[q2 * (1 - x) / x > 4] for values in (x, q2))
    theory, source = small.config.theory, small.theory.references["unpolarised"]
    points = pd.DataFrame({"target": target, "x": x, "Q2": q2})
    terms = StructureFunction({"F1": 1}, points, theory).fonll()
    beams = {"unpolarised": Beam(evolution("unpolarised", theory, source.q))}
    f1 = predict(fk_tables(Ratio(terms, []), len(x), beams), source.xf[:1], len(x))
    assert abs(pdffit.structure_function("g1", small_fit, x, q2, target) / f1).max() < 1.02


@pytest.mark.parametrize("flavour", ["g", "Sigma"])
def test_first_moments_converge(small_fit, flavour):
    lowest, next_lowest = (
        small_fit.moment(flavour, *limits, q=1.0).std() for limits in [(1e-9, 1e-7), (1e-7, 1e-5)]
    )
    assert 0 < lowest < next_lowest


def test_data_that_cannot_be_fitted_are_named(tmp_path):
    both = pd.concat([FIVE_POINTS, FIVE_POINTS.assign(value=-FIVE_POINTS.value)])
    both.to_csv(path := tmp_path / "torn.csv", index=False)
    settings = {"data.sets": SETS[:1], "training.epochs": 200, "extra_data": [path], "mhou": "none"}
    with pytest.raises(FitError, match=r"chi2/N = \d{3}, to which torn adds most.*training=lm"):
        pdffit.fit("quick", **settings, replicas=1, output=tmp_path / "run")


def test_broken_positivity_is_named_with_a_remedy(tmp_path):
    settings = {
        "model.positivity": {"initial": 1e-6, "final": 1e-6},
        "training.epochs": 500,
        **SMALL,
    }
    with pytest.raises(FitError, match=r"broken most often by .+ at x = .*positivity\.floor"):
        pdffit.fit("quick", **settings, replicas=1, output=tmp_path / "run")
