"""report=false, and the page that is made afterwards."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import pdffit
from pdffit.cli import main
from tests.small import SMALL, arguments

BRIEF = {
    "training.epochs": 100,
    "training.chi2_threshold": 1e4,
    "training.veto_sigmas": 1e4,
    "model.positivity": "null",
    "mhou": "none",
    "replicas": 3,
    "workers": 1,
    **SMALL,
}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def without_figures(page):
    return re.sub(r'src="data:[^"]*"', "", page.read_text(encoding="utf-8"))


def test_a_fit_without_a_report_gives_its_verdict_and_needs_no_matplotlib():
    command = arguments("fit", experiment="quick", replicas=2, report=False, output="run")
    command[2] += "; import sys; assert 'matplotlib' not in sys.modules"
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert f"{pdffit.load('run').verdict.headline} For the report: pdffit report run" in printed
    again = pdffit.fit("quick", **SMALL, replicas=2, output="run", resume=True)
    assert not (again.folder / "report.html").exists()


def test_the_page_goes_into_the_run_that_lacks_it_and_is_never_overwritten(small_fit):
    run = shutil.copytree(small_fit.folder, Path("run"))
    (run / "report.html").unlink()
    main(["report", "run"])
    assert without_figures(run / "report.html") == without_figures(small_fit.folder / "report.html")
    assert list(Path().iterdir()) == [run]
    (run / "report.html").write_text("mine")
    assert pdffit.report(run).parents[1] == Path("runs")
    assert (run / "report.html").read_text() == "mine"


def test_a_closure_test_gets_its_page_later(toy_set):
    closure = pdffit.closure(**BRIEF, pdf=toy_set(), fits=2, report=False, output="closure")
    assert pdffit.report(closure, output="elsewhere") == Path("elsewhere/report.html")
    assert not (closure.folder / "report.html").exists()
    page = pdffit.report(closure)
    assert page == closure.folder / "report.html" and "Papers to cite" in without_figures(page)
    with pytest.raises(pdffit.InputError, match="is a study"):
        pdffit.report(closure)


@pytest.mark.slow
def test_a_search_that_is_taken_further_keeps_no_outdated_page():
    settings = BRIEF | {"hyperopt": "auto", "hyperopt.folds": 2, "output": "search", "resume": True}
    pdffit.hyperopt(**settings, trials=1)
    assert "1 trials on 2 folds" in without_figures(Path("search/report.html"))
    search = pdffit.hyperopt(**settings, trials=2, report=False)
    assert not (search.folder / "report.html").exists()
    assert "2 trials on 2 folds" in without_figures(pdffit.report(search))
