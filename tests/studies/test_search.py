from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.studies.crew import Crew
from pdffit.studies.folds import held_out, merit
from pdffit.studies.space import parameters_of
from pdffit.studies.trials import KFold, select
from pdffit.theory.selection import select_data
from pdffit.training.module import Replicas, train
from pdffit.training.workers import Workers
from tests.small import SMALL, arguments, build, kill_when

TINY = {
    "hyperopt": "auto",
    "hyperopt.folds": 2,
    "hyperopt.random_trials": 2,
    "hyperopt.space.learning_rate": [3e-3, 1e-2],
    "training.learning_rate": 5e-3,
    "training.epochs": 300,
    "training.chi2_threshold": 1e4,
    "training.veto_sigmas": 1e4,
    "model.positivity": "null",
    "replicas": 3,
    "workers": 1,
}


@pytest.fixture(scope="module")
def kfold():
    built = build(None, "hyperopt", **TINY)
    return KFold.build(built.config, built.setup)


@pytest.fixture(scope="module")
def workers():
    with Workers("cpu", 1, 6) as started:
        yield started


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    return pdffit.hyperopt(**SMALL, **TINY, trials=5, output=tmp_path_factory.mktemp("search"))


def folds_of(experiment="nnlo_mhou", **settings):
    config = load_config(experiment, settings, "hyperopt")
    data = select_data(config)
    return data.points, held_out(data, config.hyperopt)


def test_the_papers_folds():
    points, folds = folds_of()
    assert (folds.any(axis=0) != points.dataset.str.startswith("JLAB")).all()
    assert (folds.sum(axis=0) == 2).tolist() == (points.process == "w").tolist()
    assert points.dataset[folds[2]].nunique() == 11  # a column of Table 3.2
    assert folds_of("no_jets")[1].any(axis=1).all()


@pytest.mark.parametrize("count", [2, 3, 5])
def test_automatic_folds_are_even_and_mixed(count):
    points, folds = folds_of(hyperopt="auto", **{"hyperopt.folds": count})
    assert (folds.sum(axis=0) == ~points.dataset.str.startswith("JLAB")).all()
    assert folds.sum(axis=1).max() < 1.25 * folds.sum(axis=1).min()
    assert all({"dis", "jet", "dijet"} <= set(points.process[fold]) for fold in folds)


def test_users_data_are_dealt_to_the_folds(tmp_path):
    rows = [f"g1,p,{x},20,0.3,0.1" for x in np.linspace(0.01, 0.5, 10)]
    (mine := tmp_path / "mine.csv").write_text(
        "\n".join(["observable,target,x,Q2,value,stat", *rows])
    )
    assert folds_of(extra_data=[mine])[1][:, -10:].sum() == 10
    assert sorted(folds_of(extra_data=[mine], **{"data.sets": []})[1].sum(axis=1)) == [2, 2, 3, 3]
    with pytest.raises(pdffit.InputError, match="Fold 1 would hold out none"):
        folds_of(**{"data.sets": ["JLABE99_NC_3GEV_EN_G1F1RATIO"]})


def test_held_out_points_never_reach_the_loss(kfold):
    problem = kfold.setup.problem
    values, used = problem.cases[0].values, problem.cases[0].used
    assert np.array(problem.covariance)[
        np.ix_(used, ~used)
    ].any()  # they are correlated with the others

    def trained(values):
        return train(Replicas(replace(problem, cases=[problem.case_for(values, used)]), [1, 2]))

    plain, blinded = trained(values), trained(np.where(used, values, np.nan))
    np.testing.assert_equal([plain.weights, plain.curves], [blinded.weights, blinded.curves])
    assert not np.array_equal(plain.weights, trained(values + 0.01 * used).weights)
    assert not problem.sides(1)[:, ~used].any() and problem.sides(2)[:, ~used].any()


def test_the_figures_of_merit_of_a_gaussian_ensemble():
    """Two points with errors 1 and 2, predicted with spreads 3 and 1, and off by 2 and 0."""
    predictions = np.random.default_rng(0).normal([2, 0], [3, 1], (200_000, 2))
    found = merit(predictions, np.zeros(2), np.diag([1.0, 4.0]))
    assert found["chi2_pdf"] == pytest.approx(((4 + 9) / (1 + 9) + 1 / (4 + 1)) / 2, rel=0.01)
    assert found["phi2"] == pytest.approx((9 + 1 / 4) / 2, rel=0.01)
    assert found["chi2"] == pytest.approx(4 / 2, rel=0.02)


def test_the_selection_takes_the_widest_within_one_spread_of_the_lowest():
    trials = pd.DataFrame(
        {
            "chi2_pdf": [1.2, 1.0, np.nan, 1.05, 1.09],
            "spread": [9, 0.1, np.nan, 0, 0],
            "phi2": [5, 1, np.nan, 3, 2],
        }
    )
    assert select(trials) == (3, (1.0, 1.1))


def test_hopeless_and_diverged_trials_end_early(kfold, workers, tmp_path):
    own = parameters_of(kfold.config, kfold.config.hyperopt.space)
    good = kfold.run(own, workers, tmp_path / "good", list)
    slow, wild, again = (
        kfold.run(own | {"learning_rate": rate}, workers, tmp_path / str(rate), lambda: [good] * 3)
        for rate in (1e-6, 1e30, 5e-3)
    )
    assert [r["fate"] for r in (good, slow, wild, again)] == [
        "complete",
        "pruned",
        "diverged",
        "complete",
    ]
    assert slow["replica_epochs"] == 6 * 100
    assert again["chi2_pdf"] == good["chi2_pdf"]


def test_a_trial_that_keeps_killing_its_process_fails_and_the_next_one_runs():
    def killing(count):
        def trial(dead):
            assert not dead
            if next(deaths, None):
                dead.append(True)
                raise pdffit.FitError("A training process ended with status -9.")
            return {"fate": "complete"}

        deaths = iter([True] * count)
        return trial

    with Crew(lambda: nullcontext([])) as crew:
        fates = [crew.run(killing(count))["fate"] for count in (9, 9, 1, 9, 0, 9, 9, 9)]
        assert fates == ["failed"] * 2 + ["complete", "failed", "complete"] + ["failed"] * 3
        with pytest.raises(pdffit.FitError, match=r"3 trials in a row .* status -9"):
            crew.run(killing(0))


def test_memory_does_not_grow_with_the_trials(kfold, workers, tmp_path):
    config = replace(kfold.config, training=replace(kfold.config.training, epochs=20))
    own, sizes, process = parameters_of(config, config.hyperopt.space), [], psutil.Process()
    for trial in range(20):
        replace(kfold, config=config).run(
            own | {"width_1": 40 - trial}, workers, tmp_path / str(trial), list
        )
        sizes.append([p.memory_info().rss for p in [process, *process.children()]])
    assert np.all(np.divide(sizes[19], sizes[4]) < 1.1)


def test_the_best_model_is_a_config_for_a_fit(search):
    best, config = (
        search.trials.loc[search.summary["best"]["trial"]],
        load_config(None, {"config": search.best}),
    )
    assert config.training.learning_rate == pytest.approx(best.learning_rate)
    assert config.model.network.hidden == best.filter(like="width_").dropna().tolist()
    assert (config.replicas, config.training.epochs, config.data.sets) == (
        100,
        300,
        SMALL["data.sets"],
    )
    assert search.trials.learning_rate[0] == 5e-3 and search.trials.learning_rate.is_unique
    assert (search.folder / "report.html").read_text().count("<img") == 3
    assert repr(pdffit.load(search)) == repr(search)


@pytest.mark.slow
def test_a_trial_run_alone_gives_its_recorded_loss(search, tmp_path):
    alone = pdffit.hyperopt(
        config=search.best,
        **{"hyperopt": "auto", "hyperopt.folds": 2, "hyperopt.space.learning_rate": [1e-3, 1]},
        replicas=3,
        workers=1,
        trials=1,
        output=tmp_path,
    )
    assert alone.trials.chi2_pdf[0] == pytest.approx(search.summary["best"]["chi2_pdf"], rel=1e-12)


@pytest.mark.slow
def test_a_killed_and_extended_study_gives_the_uninterrupted_one(search, tmp_path):
    settings = TINY | {"output": tmp_path, "resume": True, "checkpoint_seconds": 0}
    kill_when(
        lambda: any(tmp_path.glob("checkpoints/trial_2/*.npz")),
        arguments("hyperopt", trials=3, **settings),
    )
    with pytest.raises(pdffit.InputError, match="seed is 0 there and 1 here"):
        pdffit.hyperopt(**SMALL, **settings, trials=3, seed=1)
    assert len(pdffit.hyperopt(**SMALL, **settings, trials=3).trials) == 3
    resumed = pdffit.hyperopt(**SMALL, **settings, trials=5)
    pd.testing.assert_frame_equal(
        resumed.trials.drop(columns="seconds"),
        search.trials.drop(columns="seconds"),
        check_exact=True,
    )
    assert resumed.best.read_text() == search.best.read_text()
