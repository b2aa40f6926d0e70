"""Every shipped kind of fit, on its real data."""

import pytest

import pdffit

DOWNLOADED = ("helicity_sidis", "pion_nlo", "kaon_nnlo", "nuclear_dis")

INCLUSIVE = {
    "dis": (704, 1.5564234),
    "w": (12, 9.7461203),
    "jet": (97, 2.0370469),
    "dijet": (138, 1.6527974),
}
RELEASED = {
    "nnlo_mhou": INCLUSIVE,
    "helicity_sidis": INCLUSIVE | {"sidis": (142, 1.5744509)},
    "pion_nlo": {"sia": (377, 52.705041), "sidis": (322, 15.343244)},
    "kaon_nnlo": {"sia": (339, 0.65203587), "sidis": (320, 1.2406174)},
    "proton_dis": {"dis": (3099, 12.683451)},
    "nuclear_dis": {"dis": (3540, 11.582198)},
}
"""Points and χ²/N of the toys by process, as `pdffit.predict` of commit f226bd0 gives them."""
CORRECTED = 3e-4
"""The tolerance where both methods have a correction that f226bd0 lacked. The cut on |Δη| of STAR's
2013 dijets moves their χ² by 1.3e-4 of itself, and the massive a² tables that of DIS by 2e-5."""
RELEASED_AS_IN_MAPFF = {"pion_nlo": 43.379361, "kaon_nnlo": 0.52409363}
TOYS = {
    "nnlo_mhou": {"pdf": "helicity"},
    "helicity_sidis": {"pdf": "helicity"},
    "pion_nlo": {"pdf": "pion"},
    "kaon_nnlo": {},
    "proton_dis": {"pdf": "unpolarised", "data.t0": "unpolarised"},
    "nuclear_dis": {"pdf": "unpolarised", "data.t0": "unpolarised"},
}
"""The toy for each key. Without one, the kaons are our own fit, as f226bd0 shipped it."""

SHORT = {
    "nnlo_mhou": {"training.epochs": 3000, "training.learning_rate": 3e-3},
    "helicity_sidis": {"training.epochs": 3000, "training.learning_rate": 3e-3},
    "pion_nlo": {"training.epochs": 300},
    "kaon_nnlo": {"training.epochs": 300},
    "proton_dis": {"training.epochs": 2000},
    "nuclear_dis": {"training.epochs": 2000},
}


@pytest.fixture(params=RELEASED)
def experiment(request):
    if request.param in DOWNLOADED:
        request.getfixturevalue("mirror")
    return request.param


def test_the_published_method_keeps_its_data_and_theory(experiment, toy_set, tmp_path):
    sets = {kind: toy_set(kind, name=kind) for kind in set(TOYS[experiment].values())}
    settings = {"pdf": "pdffit_kaon_nnlo"} | {k: sets[toy] for k, toy in TOYS[experiment].items()}
    run = pdffit.predict(experiment, method="published", **settings, output=tmp_path / "run")
    found = run.summary["processes"]
    assert found.keys() == RELEASED[experiment].keys()
    for process, (points, chi2) in RELEASED[experiment].items():
        is_corrected = process == "dijet" or experiment in ("proton_dis", "nuclear_dis")
        tolerance = CORRECTED if is_corrected else 1e-5
        assert found[process]["points"] == points, process
        assert found[process]["chi2"] == pytest.approx(chi2, rel=tolerance), process
    if experiment in RELEASED_AS_IN_MAPFF:
        assert run.summary["chi2_mapff"] == pytest.approx(RELEASED_AS_IN_MAPFF[experiment], 1e-5)


@pytest.mark.parametrize("method", ["faithful", pytest.param("published", marks=pytest.mark.slow)])
def test_a_short_fit_describes_the_data(experiment, method, tmp_path):
    fit = pdffit.fit(
        experiment, method=method, **SHORT[experiment], replicas=2, report=False, output=tmp_path
    )
    released = sum(points for points, _ in RELEASED[experiment].values())
    assert 0.95 * released < fit.summary["points"] <= released
    assert 0.6 < fit.summary["chi2"] < 1.5
    assert fit.summary["processes"].keys() == RELEASED[experiment].keys()
    for process, found in fit.summary["processes"].items():
        assert found["chi2"] < 1.5 + 3 * (2 / found["points"]) ** 0.5, process
    gluon = fit.xf("g", [0.1, 0.3], 10.0)
    assert gluon.shape == (2, 2) and (gluon.std(axis=0) > 0).all()


@pytest.mark.slow
def test_levenberg_marquardt_does_not_outrun_its_tables(tmp_path):
    settings = {"training": "lm", "training.epochs": 150, "replicas": 2, "report": False}
    summary = pdffit.fit("nnlo_mhou", **settings, output=tmp_path).summary
    assert summary["chi2"] < 1 and summary["mean_compression_error"] < 1
