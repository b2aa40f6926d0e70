import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import wandb
from matplotlib.mathtext import MathTextParser
from nbclient import NotebookClient

import pdffit
from pdffit.cli import main
from pdffit.errors import InputError
from pdffit.pages.page import Page
from pdffit.pages.report import report
from pdffit.plots.labels import OBSERVABLES
from pdffit.processes import PROCESSES
from pdffit.results.verdict import Level, judge
from tests.small import SETS, SMALL

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page.read_text())
    return found


def pictures(page):
    return {
        item.name: item.figure
        for section in page.sections
        for item in section.items
        if hasattr(item, "figure")
    }


def test_every_fit_has_a_whole_offline_report(small_fit):
    page = small_fit.folder / "report.html"
    found = tags(page)
    assert {attributes["alt"] for tag, attributes in found if tag == "img"} == {
        *("flavour_basis", "fit_basis", "spin_budget", "quark_moments", "coverage", "training"),
        *("positivity", "mhou_correlations", "mhou_shift", "effective_alpha", "effective_beta"),
        *(f"data_{name}" for name in SETS),
    }
    links = [
        value
        for _, attributes in found
        for key, value in attributes.items()
        if key in ("src", "href")
    ]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert page.read_text().index(small_fit.verdict.headline) < page.read_text().index("<h2")


def test_figures_show_the_run_s_numbers(small_fit, small):
    figures = pictures(report([small_fit]))
    budget = figures["spin_budget"].axes[2].lines[-1]
    x_min, value = budget.get_xydata()[30]
    assert value == pytest.approx(
        np.mean(small_fit.moment("g", x_min) + small_fit.moment("Sigma", x_min) / 2), rel=1e-4
    )
    rows = small_fit.predictions.query(f"dataset == '{SETS[4]}'")
    pulls = figures[f"data_{SETS[4]}"].axes[1].lines[0].get_ydata()
    np.testing.assert_allclose(
        pulls, (rows.theory - rows.data) / np.hypot(rows.error, rows.mhou_error)
    )
    errors = np.sqrt(np.diag(small.theory.covariance))
    shown = figures["mhou_correlations"].axes[0].images[0].get_array()
    np.testing.assert_allclose(shown, small.theory.covariance / np.outer(errors, errors), atol=1e-5)
    for axes in figures["positivity"].axes:
        assert abs(axes.collections[0].get_paths()[0].vertices[:, 1]).max() < 1.01


def test_comparison_scales_hessian_errors_to_one_sigma(toy_set):
    replicas, hessian = (
        toy_set(factors=(0.9, 1, 1.1), name="replicas"),
        toy_set(factors=(1.2 + 0.1645, 1.2 - 0.1645), name="hessian"),
    )
    info = hessian / "hessian.info"
    info.write_text(
        info.read_text().replace("ErrorType: replicas", "ErrorType: hessian\nErrorConfLevel: 90")
    )
    figures = pictures(report([pdffit.load(replicas), pdffit.load(hessian)]))
    for name, expected in {"ratios": 1.2, "errors": 1, "distances": 2**0.5}.items():
        np.testing.assert_allclose(figures[name].axes[0].lines[-1].get_ydata(), expected, rtol=1e-3)


@pytest.mark.slow
def test_report_command_on_runs_and_sets(small_fit, toy_set, tmp_path):
    prediction = pdffit.predict(
        "nlo", pdf=toy_set(), data={"sets": SETS[1:]}, output=tmp_path / "prediction"
    )
    sources = [small_fit.folder, prediction.folder, tmp_path / "toy", small_fit.folder]
    main(["report", *map(str, sources), "figures=pdf", "q=5", f"output={tmp_path / 'out'}"])
    names = {
        attributes["alt"] for tag, attributes in tags(tmp_path / "out/report.html") if tag == "img"
    }
    assert "distances" in names
    assert {
        path.stem for path in tmp_path.glob("out/figures/*.pdf") if path.read_bytes()[:4] == b"%PDF"
    } == names
    with pytest.raises(InputError, match="never overwritten"):
        pdffit.report(small_fit, output=tmp_path / "out")


def test_users_text_stays_text(toy_set, tmp_path):
    name = "=1+<img onerror=alert(1)> $x_$"
    (tmp_path / f"{name}.csv").write_text("observable,target,x,Q2,value,stat\ng1,p,0.1,5,0.3,0.1")
    run = pdffit.predict(
        "lo",
        pdf=toy_set(name="_<b>$^$"),
        data={"sets": []},
        extra_data=[tmp_path / f"{name}.csv"],
        output=tmp_path / "run",
    )
    assert pd.read_csv(run.folder / "predictions.csv").dataset[0] == f"'{name}"
    assert run.predictions.dataset[0] == name
    found = tags(pdffit.report(run, output=tmp_path / "out"))
    assert not any("onerror" in attributes or tag == "b" for tag, attributes in found)
    assert "<img" not in run._repr_html_()


def test_a_fit_is_shown_in_its_own_basis_at_its_own_scale(small_fit):
    fit = pdffit.load(small_fit)
    fit.settings.model.distribution, fit.settings.theory.q0 = "helicity_with_strange", 1.3
    figure = pictures(Page("", "", [report([fit]).sections[0]]))["fit_basis"]
    assert "s^{-}" in figure.axes[-1].get_ylabel()
    assert figure.texts[0].get_text() == "Q = 1.3 GeV"


def test_every_observable_has_a_label_that_can_be_drawn():
    for process in PROCESSES.values():
        for name in process.choices["observable"]:
            assert MathTextParser("path").parse(OBSERVABLES[name]).width > 0


def test_verdict(small_fit):
    summary = json.loads(json.dumps(small_fit.summary)) | {"replicas": 100, "chi2": 1.0}
    config, replicas = small_fit.settings, small_fit.replicas.assign(verdict="passed", epochs=1)
    summary["datasets"] = {"A": {"points": 10, "chi2": 1.0}}
    assert judge(summary, config, replicas, small_fit.predictions).level == Level.LIMIT
    for changed, level, reason in [
        ((summary | {"chi2": 3.0}, config, replicas), Level.BAD, "χ²/N is 3.000"),
        ((summary | {"replicas": 5}, config, replicas), Level.CAUTION, "5 replicas"),
        (
            (summary | {"datasets": {"A": {"points": 10, "chi2": 4.0}}}, config, replicas),
            Level.CAUTION,
            "is A",
        ),
        ((summary, config, replicas.assign(verdict="diverged")), Level.BAD, "vetoed"),
        (
            (
                summary,
                replace(config, training=replace(config.training, pseudodata=False)),
                replicas,
            ),
            Level.BAD,
            "central",
        ),
    ]:
        verdict = judge(*changed, small_fit.predictions)
        assert verdict.level == level and reason in verdict.checks[0].text


@pytest.mark.slow
def test_wandb_offline(tmp_path, monkeypatch):
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    settings = {"logger": "wandb", "logger.offline": True, "replicas": 2, "mhou": "none", **SMALL}
    fits = [pdffit.fit("quick", output=tmp_path / name, **settings) for name in "ab"]
    wandb.teardown()
    records = [next(fit.folder.glob("wandb/offline-run-*/*.wandb")) for fit in fits]
    assert records[0].name != records[1].name
    for word in (
        b"clipnorm",
        b"chi2_validation",
        b"chi2_by_dataset",
        b"report.html",
        b"pdffit_quick_0002.dat",
    ):
        assert word in records[1].read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any(output.get("name") == "stderr" for output in outputs)


def test_the_verdict_claims_no_more_than_was_checked(small_fit):
    summary = small_fit.summary | {"replicas": 100, "chi2": 1.0}
    replicas = small_fit.replicas.assign(verdict="passed", epochs=1)
    verdict = judge(summary, small_fit.settings, replicas, small_fit.predictions)
    assert verdict.headline.startswith("This fit passed its numerical checks.")
    assert any("from x = 0.0036 to 0.75" in check.text for check in verdict.reservations)

    settings = replace(small_fit.settings, theory=replace(small_fit.settings.theory, errata=False))
    worst = judge(summary, settings, replicas, small_fit.predictions).checks[0]
    assert worst.level == Level.CAUTION and "theory.errata=false" in worst.text


@pytest.mark.slow
def test_vetoed_replicas_are_shown(tmp_path):
    settings = {"method": "published", "training.veto_sigmas": 1.8, "replicas": 6, **SMALL}
    fit = pdffit.fit("quick", **settings, output=tmp_path)
    lost = fit.replicas[fit.replicas.verdict != "passed"].sort_values("chi2")
    assert len(lost) and fit.diagnostics["vetoed_replicas"].tolist() == lost.replica[:5].tolist()
    page = (tmp_path / "report.html").read_text()
    assert "Vetoed replicas" in page and f"{lost.chi2.iloc[0]:.3f}" in page
