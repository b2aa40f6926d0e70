import numpy as np
import pytest
import torch
import yaml

import pdffit
from pdffit.compose import load_config
from pdffit.config import Exponents
from pdffit.distributions import distribution_of
from pdffit.errors import InputError
from pdffit.measurements.covariance import chi2
from pdffit.model.layers import FKLayer
from pdffit.pages.measurements import sections
from pdffit.qcd.grid import GRID
from pdffit.theory.fk import predict
from pdffit.training.setup import Setup
from tests.generated import generate
from tests.userdata.test_pineappl import UNPOLARISED, random_grid

TRUTH = "pdffit_nuclear_dis"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("data"), "nuclear_dis", TRUTH, "f2", "ratio")


@pytest.fixture(scope="module")
def fit(generated, tmp_path_factory):
    settings = {"training.epochs": 2500, "training.fraction": 1, "model.positivity": None}
    return pdffit.fit(
        "nuclear_dis",
        **generated,
        **settings,
        replicas=3,
        nuclei=["O16"],
        name="n",
        output=tmp_path_factory.mktemp("fit"),
    )


def test_the_fit_finds_the_nuclear_effects_of_its_data(fit):
    ratios = fit.predictions.query("dataset == 'ratio'")
    assert np.mean(((ratios.data - 1) / ratios.error) ** 2) > 50
    assert fit.summary["chi2"] < 1.5
    assert "Nuclear modifications" in (fit.folder / "report.html").read_text(encoding="utf-8")


def test_a_set_for_each_nucleus(fit):
    assert fit.summary["sets"] == [
        f"n_A{a}_Z{z}" for a, z in [(1, 1), (2, 1), (12, 6), (208, 82), (16, 8)]
    ]
    assert fit.set.name == "n_A1_Z1"
    assert fit.nucleus("Pb208").set.info["Particle"] == 1000822080


@pytest.mark.parametrize(
    ("nucleus", "share"), [("p", 1), ("Pb208", 82 / 208), ("O16", 0.5), ("Kr84", 36 / 84)]
)
def test_sum_rules_hold_whether_or_not_a_nucleus_was_fitted_or_written(fit, nucleus, share):
    pdf = fit.nucleus(nucleus)
    for q in (1.0, 10.0):
        momentum = sum(pdf.moment(f, 1e-9, n=2, q=q) for f in ("Sigma", "g"))
        np.testing.assert_allclose(momentum, 1, rtol=5e-3)
        np.testing.assert_allclose(pdf.moment("u-", 1e-9, q=q), 1 + share, rtol=5e-3)
        np.testing.assert_allclose(pdf.moment("d-", 1e-9, q=q), 2 - share, rtol=5e-3)


def test_a_nucleus_from_the_networks_is_like_a_written_one(fit):
    x = [0.01, 0.3]
    np.testing.assert_allclose(fit.xf("d", x, 10.0, nucleus="n"), fit.xf("u", x, 10.0), rtol=1e-5)


def test_a_ratio_is_labelled_as_one(fit):
    (*_, page) = sections({"fit": fit})
    labels = {picture.name: picture.figure.axes[0].get_ylabel() for picture in page.items}
    assert (labels["data_f2"], labels["data_ratio"]) == ("$F_2$", "$F_2$(A) / $F_2$(d)")


def test_a_run_predicts_its_own_nuclei(fit, generated, tmp_path):
    again = pdffit.predict("nuclear_dis", **generated, pdf=fit, mhou="seven_point", output=tmp_path)
    np.testing.assert_allclose(again.predictions.theory, fit.predictions.theory, rtol=1e-5)
    share = (again.predictions.mhou_error / again.predictions.theory).groupby(
        again.predictions.dataset
    )
    assert 0 < share.mean()["ratio"] < share.mean()["f2"] / 3


def test_the_protons_model_gives_nuclei_no_effects(generated, tmp_path):
    run = pdffit.predict("proton_dis", **generated, pdf=TRUTH, output=tmp_path)
    np.testing.assert_allclose(run.predictions.query("target == 'C12'").theory, 1, rtol=1e-12)


def test_exponents_may_depend_on_the_nucleus():
    config = load_config("nuclear_dis")
    config.model.exponents_in_lead = {"V": Exponents([0.5, 0.5], [9, 9])}
    model = distribution_of(config).parametrisation(config.model, 0, [1], [1, 208])
    proton, lead = model.envelope[0, :, :, -5].T
    assert (proton != lead).tolist() == [name == "V" for name in distribution_of(config).basis]
    assert lead[2].item() == pytest.approx(GRID.x[-5] ** 0.5 * (1 - GRID.x[-5]) ** 9)


def test_a_ratio_of_proton_lead_to_proton_proton_collisions(tmp_path, generated):
    """In training and in the exact tables; and without nuclear effects or neutrons it is 1."""
    random_grid(tmp_path / "pp.lz4", [UNPOLARISED] * 2, 0)
    (tmp_path / "values.csv").write_text("value,stat\n" + "1,0.01\n" * 3)
    tables = {"numerator": ["pp.lz4"], "denominator": ["pp.lz4"], "denominator_targets": []}
    card = {"table": "values.csv", "pineappl": tables | {"targets": ["p", "A208Z208"]}}
    (tmp_path / "ppb.yaml").write_text(yaml.safe_dump(card))
    setup = Setup.build(
        load_config("nuclear_dis", generated | {"extra_data": [tmp_path / "ppb.yaml"]})
    )
    xf, to_partons = setup.theory.t0_set.bound_in([1, 208]), setup.distribution.to_partons
    exact, tables = predict(setup.tables, xf, 3), setup.problem.tables
    features = FKLayer(tables)(torch.tensor(np.linalg.pinv(to_partons) @ xf).flatten(2)).numpy()
    assert 3 * chi2(features @ tables.loadings.T - exact, setup.problem.covariance) < 0.1
    np.testing.assert_allclose(exact[0], setup.theory.t0, rtol=1e-5)
    assert abs(exact - 1).min() > 1e-3
    np.testing.assert_allclose(predict(setup.tables, xf[:, [0, 0]], 3), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("experiment", "settings", "message"),
    [
        ("nuclear_dis", {"nuclei": ["Xx5"]}, "nuclei: 'Xx5' is no nucleus"),
        ("proton_dis", {"nuclei": ["Fe56"]}, "except in a fit with nuclei"),
        ("proton_dis", {"data.sets": ["E155_NC_9GEV_EP_G1F1RATIO"]}, "needs helicity PDFs"),
    ],
)
def test_bad_settings(experiment, settings, message):
    with pytest.raises(InputError, match=message):
        Setup.build(load_config(experiment, settings))


def test_structure_functions_have_a_fits_nuclear_effects(fit):
    point = fit.predictions.query("dataset == 'ratio' and target == 'Pb208'").iloc[0]
    lead, deuteron = (
        pdffit.structure_function("F2", fit, point.x, point.Q2, target, damping=2)[1:]
        for target in ("Pb208", "d")
    )
    assert np.mean(lead / deuteron) == pytest.approx(point.theory, rel=1e-3)


def test_a_nucleus_without_a_folder_does_not_pass_for_its_run(fit):
    with pytest.raises(InputError, match="n_A84_Z36 has no folder"):
        pdffit.report(fit.nucleus("Kr84"))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("model.sum_rules.moments", "{g:{value:9,error:0}}"),
        ("model.exponents_in_lead", "{V:{alpha:[0.5,0.5],beta:[3,3]}}"),
    ],
)
def test_settings_that_a_proton_fit_could_not_honour_are_refused(key, value):
    with pytest.raises(InputError, match=f"{key}.* is impossible"):
        distribution_of(load_config("proton_dis", {"+" + key: value}))


@pytest.mark.slow
def test_a_set_of_lead_beside_the_fit(fit, generated, tmp_path):
    lead = fit.folder / "lhapdf" / "n_A208_Z82"
    page = pdffit.report(fit, lead, output=tmp_path / "page").read_text(encoding="utf-8")
    assert "Ratios and distances in Pb208" in page and "modifications of each nucleus" in page
    each = [fit.folder / "lhapdf" / name for name in fit.summary["sets"]]
    run = pdffit.predict("nuclear_dis", **generated, pdf=each, output=tmp_path / "run")
    np.testing.assert_allclose(run.predictions.theory, fit.predictions.theory, rtol=1e-3)
