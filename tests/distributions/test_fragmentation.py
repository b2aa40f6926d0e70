import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.optimize import least_squares

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.covariance import chi2
from pdffit.qcd.uncertainty import ErrorModel
from pdffit.theory.inputs import read_compared
from pdffit.training.module import Replicas, train
from pdffit.training.setup import Setup
from pdffit.userdata import read_extra
from tests.generated import TEMPLATES, generate

TRUTH = "pdffit_pion_nlo"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    settings = generate(tmp_path_factory.mktemp("data"), "pion_nlo", TRUTH, "sia", "multiplicity")
    return settings | {"training.epochs": 100}


@pytest.fixture(scope="module")
def setup(generated):
    return Setup.build(load_config("pion_nlo", generated))


@pytest.fixture(scope="module")
def fit(generated, tmp_path_factory):
    return pdffit.fit(
        "pion_nlo", **generated, replicas=5, name="pi", output=tmp_path_factory.mktemp("fit")
    )


def exact(setup, **training):
    settings = replace(setup.problem.config.training, pseudodata=False, fraction=1.0, **training)
    return replace(setup.problem, config=replace(setup.problem.config, training=settings))


def test_closure_of_sia_and_multiplicities(generated, tmp_path):
    closure = pdffit.closure(
        "pion_nlo",
        **generated | {"training.epochs": 400},
        pdf=TRUTH,
        level=0,
        replicas=3,
        report=False,
        output=tmp_path,
    )
    assert closure.summary["chi2"] < 0.02
    assert set(closure.summary["processes"]) == {"sia", "sidis"}


def test_closure_of_a1_and_pi0(tmp_path, small_fit):
    settings = generate(tmp_path, "single_hadron", small_fit, "a1", "pi0")
    setup = Setup.build(
        load_config("single_hadron", settings | {"training": "lm", "model.positivity": None})
    )
    data, replicas = setup.theory.data, Replicas(exact(setup, epochs=300), [1, 2])
    before = replicas()[0][:, 0] / len(data.values)
    residuals = setup.judge(train(replicas)).predictions - data.values
    for rows in data.rows("process").values():
        assert chi2(residuals[:, rows], data.covariance()[rows]).max() < 0.1
    assert before.min() > 10
    # Each replica has its own pions and kaons, and the same again whenever it is asked for.
    first, second, again = (setup.problem.loadings(number) for number in (1, 2, 1))
    assert (first != second).any(axis=1).tolist() == (data.points.process == "sidis").tolist()
    assert np.array_equal(first, again)


def test_the_model_is_the_papers(setup):
    model = setup.problem.parametrisation([1, 2])
    assert model.weights.shape == (2, 187) and 0.9 < model.weights.abs().max() < 1
    zd = setup.distribution.to_partons @ model.at(np.array([0.3, 1]))
    g, d, dbar, u, ubar, s, sbar, c, cbar, b, bbar = zd[0, :, 0]
    assert (d, s, c, b) == (ubar, sbar, cbar, bbar) and len({g, d, dbar, u, s, c, b}) == 7
    assert zd[..., 0].min() > 0 and not zd[..., 1].any()


def test_a_replicas_own_pdf_gives_the_tables_of_that_pdf(setup):
    """The spread of the drawn theories is the Hessian error, computed without compression."""
    theory, problem = setup.theory, setup.problem
    truth = read_compared(TRUTH, "pion", theory.settings)
    functions = np.linalg.pinv(setup.distribution.to_partons) @ truth.xf[0]
    features = functions.ravel() @ problem.tables.linear[0]
    spread = np.std([problem.loadings(number) @ features for number in range(1, 401)], axis=0)
    error = theory.reference_error(truth)
    assert (error > 0).tolist() == (theory.data.points.process == "sidis").tolist()
    np.testing.assert_allclose(spread, error, rtol=0.15, atol=1e-9)


def test_replicas_of_a_reference_are_taken_in_turn():
    drawn = [ErrorModel().draw(4, k, np.random.default_rng(0)).argmax() for k in range(1, 6)]
    assert drawn == [1, 2, 3, 1, 2]


def test_levenberg_marquardt_reaches_scipys_minimum(generated):
    """With few enough weights for the minimum to be far from zero, and from ours as a start."""
    setup = Setup.build(load_config("pion_nlo", generated | {"model.network.hidden": [1]}))
    replicas = Replicas(exact(setup, precision=64, epochs=200, patience=1.0), [1])
    start = replicas()[0][0, 0].item()
    train(replicas)
    end = replicas()[0][0, 0].item()

    def residuals(weights):
        replicas.pdf.weights.data = torch.tensor(weights[None])
        return (replicas.optimiser.root[0] @ replicas.terms(replicas.pdf())[0]).detach().numpy()

    ours = replicas.pdf.weights.detach().numpy()[0]
    assert np.sum(residuals(ours) ** 2) == pytest.approx(end)
    assert 2 * least_squares(residuals, ours, max_nfev=20).cost == pytest.approx(end, rel=0.02)
    assert end < start / 5


def test_levenberg_marquardt_keeps_replicas_apart_and_resumes(setup):
    problem, states = exact(setup, precision=64, epochs=110), []
    alone, together = (Replicas(problem, numbers) for numbers in ([2], [1, 2, 3]))
    for _ in range(5):
        alone.advance(), together.advance()
    torch.testing.assert_close(alone.pdf.weights[0], together.pdf.weights[1])
    problem = exact(setup, epochs=110, patience=1.0)
    train(Replicas(problem, [1], save=states.append), until=100)
    resumed = train(Replicas(problem, [1], saved=states[-1]))
    assert np.array_equal(resumed.weights, train(Replicas(problem, [1])).weights)


def test_three_sets(fit, generated, tmp_path):
    plus, minus, both = (
        pdffit.load(fit.folder / "lhapdf" / f"pi_{s}") for s in ("plus", "minus", "sum")
    )
    z = [0.02, 0.3, 0.7]
    np.testing.assert_allclose(minus.xf("ubar", z, 2.0), fit.xf("u", z, 2.0), rtol=1e-5)
    np.testing.assert_allclose(both.xf("u", z, 91.2), plus.xf("u+", z, 91.2), rtol=1e-5)
    assert [s.set.info["Particle"] for s in (plus, minus)] == [211, -211]
    assert fit.set.q_range[0] == 1 and fit.moment("b", n=2, q=1.0).min() > 0
    again = pdffit.predict("pion_nlo", **generated, pdf=fit, output=tmp_path / "again")
    np.testing.assert_allclose(again.predictions.theory, fit.predictions.theory, rtol=1e-3)
    for wrong in (minus, both):
        with pytest.raises(InputError, match="positive hadron"):
            pdffit.predict("pion_nlo", **generated, pdf=wrong, output=tmp_path / "wrong")
    with pytest.raises(InputError, match="must hold kaon"):
        load = load_config("single_hadron", {"theory.kaon": fit} | generated)
        Setup.build(load)


def test_summary_and_report(fit):
    assert fit.summary["chi2_mapff"] == pytest.approx(fit.summary["chi2"])  # nothing is cut
    assert fit.summary["sets"] == ["pi_plus", "pi_minus", "pi_sum"]
    assert "coverage of fragmentation" in (fit.folder / "report.html").read_text(encoding="utf-8")


def test_nnlo_says_what_it_lacks(generated, tmp_path):
    run = pdffit.predict("pion_nnlo", **generated, pdf="pdffit_pion_nnlo", output=tmp_path)
    sia, sidis = run.summary["processes"].values()
    assert (sia["order"], sidis["order"]) == ("nnlo", "annlo") and "thresholds at NLO" in sidis[
        "accuracy"
    ]


def test_tools_keep_all_three_sets(fit, tmp_path):
    hessian = pdffit.hessian(fit, members=4, output=tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["sets"][2] == "pi_hessian_sum"
    np.testing.assert_allclose(hessian.band("u", [0.3], 5.0), fit.band("u", [0.3], 5.0), rtol=1e-4)


def test_a_set_that_calls_itself_a_proton_is_known_by_its_bottom_quark(toy_set):
    assert [pdffit.load(toy_set(kind, name=kind)).kind for kind in ("pion", "unpolarised")] == [
        "pion",
        "unpolarised",
    ]


def test_a_search_keeps_the_optimiser():
    space = load_config("kaon_nlo", command="hyperopt").hyperopt.space
    assert space.optimiser == ["lm"] and "uniform" in space.initialiser


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("sia", {"z": 1.2}, "z is '1.2'"),
        ("sia", {"sqrt_s": 4}, "from 10 to"),
        ("sia", {"hadron": "p"}, "one of pi"),
        ("a1", {"hadron": None}, "lacks the column 'hadron'"),
        ("a1", {"z_max": 0.1}, "above z_min"),
        ("a1", {"z_min": None, "z_max": None}, "give it, or z_min"),
        ("a1", {"z": 0.9}, "not in its bin"),
        ("multiplicity", {"sqrt_s": None}, "need it"),
        ("multiplicity", {"sqrt_s": 3}, "no phase space"),
        ("multiplicity", {"x_min": 0.05, "x_max": 0.2, "y_min": 0.01, "y_max": 0.5}, "give Q2_min"),
        ("pi0", {"pT": 150}, "too low"),
    ],
)
def test_bad_kinematics(tmp_path, name, change, message):
    table = TEMPLATES[name].assign(value=1.0, **change).dropna(axis="columns")
    table.to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_extra(str(tmp_path / "bad.csv"))
