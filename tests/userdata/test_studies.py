"""Pseudodata, moments as data, and reweighting."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import pdffit
from pdffit.cli import main
from pdffit.errors import FitError, InputError
from pdffit.measurements.catalogue import load_dataset
from pdffit.training.module import Replicas, train
from tests.small import SMALL, build


def predicted(pdf, file, folder):
    return pdffit.predict("nnlo", pdf=pdf, data={"sets": []}, extra_data=[file], output=folder)


@pytest.mark.parametrize("template", ["ATHENA_NC_105GEV_EP_ALL", "EIC_NC_67GEV_EP_G1F1CHARMRATIO"])
def test_projections_as_templates(small_fit, tmp_path, template):
    exact, noisy = (
        pdffit.pseudodata(
            "nnlo", pdf=small_fit, template=template, noise=noise, output=tmp_path / f"{noise}.csv"
        )
        for noise in (False, True)
    )
    assert predicted(small_fit, exact, tmp_path / "a").summary["chi2"] < 1e-12
    run = predicted(small_fit, noisy, tmp_path / "b")
    assert abs(run.summary["chi2"] - 1) < 3 * np.sqrt(2 / run.summary["points"])
    source = load_dataset(template)
    np.testing.assert_allclose(
        pd.read_csv(exact).stat, source.errors[source.kinematics.eval("Q2 * (1 - x) / x > 4"), 0]
    )


def test_a_template_needs_no_values(toy_set, tmp_path):
    (tmp_path / "plan.csv").write_text(
        "observable,target,x,Q2,stat%,sys,norm%\ng1,n,0.1,5,2,0.01,3"
    )
    arguments = [
        "pseudodata",
        f"pdf={toy_set()}",
        f"template={tmp_path / 'plan.csv'}",
        "noise=false",
        f"output={tmp_path / 'out.csv'}",
    ]
    main(arguments)
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    g1 = pdffit.structure_function("g1", tmp_path / "toy", 0.1, 5, "n")[0, 0]
    assert (row.value, row.stat, row.sys2, row["norm3%"]) == pytest.approx(
        (g1, -0.02 * g1, 0.01, 3), rel=1e-5
    )
    with pytest.raises(SystemExit, match="never overwritten"):
        main(arguments)


def test_moments_as_data(small_fit, tmp_path):
    file = tmp_path / "lattice.csv"
    file.write_text(
        "observable,flavour,n,x_min,x_max,Q2,value,stat\nmoment,g,1,0.05,0.8,100,0.1,0.005\nmoment,V3,2,0,1,4,0.19,0.02"
    )
    expected = [
        small_fit.moment("g", 0.05, 0.8, 1, 10).mean(),
        small_fit.moment("V3", 1e-9, 1, 2, 2).mean(),
    ]
    np.testing.assert_allclose(
        predicted(small_fit, file, tmp_path / "a").predictions.theory, expected, rtol=3e-4
    )
    fit = pdffit.fit(
        "quick",
        **SMALL,
        extra_data=[file],
        replicas=4,
        training={"fraction": 1},
        output=tmp_path / "b",
    )
    assert fit.moment("g", 0.05, 0.8).mean() == pytest.approx(0.1, abs=0.015)


def test_a_replica_passes_through_the_pseudodata_that_it_records(tmp_path):
    """Two sets of one point each can be fitted exactly."""
    files = [tmp_path / "g.csv", tmp_path / "u.csv"]
    for file in files:
        header = "observable,flavour,n,x_min,x_max,Q2,value,stat"
        file.write_text(f"{header}\nmoment,{file.stem},1,0.1,0.8,1,0.2,0.02")
    settings = {"training.fraction": 1, "training.epochs": 40, "training.patience": 1}
    free = {"positivity": None, "integrability": None}
    settings |= {"data.sets": [], "extra_data": files}
    setup = build("lo", training="lm", model=free, **settings).setup
    outcome = train(replicas := Replicas(setup.problem, [1, 2]))
    outcome.weights[:] = replicas.pdf.weights.detach().numpy()  # the last, not the validated
    assert np.ptp(outcome.targets, axis=0).min() > 2e-3
    np.testing.assert_allclose(setup.judge(outcome).predictions, outcome.targets, atol=1e-4)


def test_unpolarised_data_are_predicted_but_not_fitted(toy_set, tmp_path):
    (tmp_path / "f2.csv").write_text(
        "observable,target,x,Q2,value,stat\nF2,p,0.55,24.5,0.0863,0.003"
    )
    assert predicted(toy_set(), tmp_path / "f2.csv", tmp_path / "a").predictions.theory[
        0
    ] == pytest.approx(0.0863, rel=0.06)  # BCDMS
    with pytest.raises(InputError, match="f2 does not depend on the helicity"):
        pdffit.fit("quick", **SMALL, extra_data=[tmp_path / "f2.csv"], output=tmp_path / "b")
    with pytest.raises(InputError, match="f2 does not depend on the helicity"):
        pdffit.reweight(tmp_path / "toy", extra_data=[tmp_path / "f2.csv"], output=tmp_path / "b")


def test_reweighting_is_bayes_theorem(toy_set, tmp_path):
    """A Gaussian prior on one normalisation, and one measurement of it."""
    prior = toy_set(factors=norm.ppf((np.arange(300) + 0.5) / 300, 1, 0.1))
    g1 = pdffit.structure_function("g1", prior, 0.2, 10)[0, 0]

    def reweighted(error, folder):
        (tmp_path / "new.csv").write_text(
            f"observable,target,x,Q2,value,stat\ng1,p,0.2,10,{1.1 * g1},{error * g1}"
        )
        return pdffit.reweight(
            prior, experiment="nnlo", extra_data=[tmp_path / "new.csv"], output=tmp_path / folder
        )

    after = reweighted(0.1, "mild")
    factors = after.xf("u", 0.2, 2.0)[:, 0] / pdffit.load(prior).xf("u", 0.2, 2.0).mean()
    assert (factors.mean(), factors.std()) == pytest.approx((1.05, 0.1 / 2**0.5), abs=1e-3)
    # exp(-KL) of the two Gaussians.
    assert after.summary["effective_replicas"] == pytest.approx(
        300 * np.exp(1 / 8 - np.log(2) / 2), rel=0.01
    )
    with pytest.raises(FitError, match="Fit them instead"):
        reweighted(1e-3, "strong")
    assert not (tmp_path / "strong").exists()


def test_fitted_data_cannot_reweight(small_fit):
    with pytest.raises(InputError, match="count twice"):
        pdffit.reweight(small_fit, data={"sets": SMALL["data.sets"][:1]})
