from dataclasses import replace

import pdffit
from pdffit.distributions import DISTRIBUTIONS
from pdffit.measurements.catalogue import catalogue
from pdffit.pages.citations import data_reference, section, with_citations
from pdffit.pages.page import Page
from tests.small import SETS


def test_every_named_set_has_its_own_reference():
    found = {name: data_reference(name) for name in catalogue()}
    assert found["E143_NC_NOTFIXED_EP_G1"] != found["E154_NC_9GEV_EN_G1"]
    assert found["HERA_NC_318GEV_EP-SIGMARED"] == "arXiv:1506.06042"
    assert found["COMPASS_KA_PLUS"] == "arXiv:1608.06760"
    assert data_reference("mine") not in found.values()


def test_a_report_cites_what_its_run_used(small_fit, toy_set):
    theory, data = (table.frame for table in section([small_fit, pdffit.load(toy_set())]).items)
    assert {"arXiv:2503.11814", "arXiv:1906.10698", "arXiv:1912.10053"} <= set(theory.index)
    assert not {"arXiv:2204.10331", "arXiv:2008.12789"} & set(theory.index)
    assert theory["for"]["toy names no paper"] == "the set toy"
    assert sorted(", ".join(data.sets).split(", ")) == sorted(SETS)
    page = (small_fit.folder / "report.html").read_text(encoding="utf-8")
    assert "inspirehep.net/literature/530798" in page


def test_a_study_cites_what_a_fit_of_its_data_does(small, small_fit):
    (cited,) = with_citations(Page("", "", []), small.config, small.theory).sections
    for ours, fits in zip(cited.items, section([small_fit]).items, strict=True):
        assert ours.frame.equals(fits.frame)


def test_a_users_distribution_cites_the_papers_of_its_kind(small, monkeypatch):
    monkeypatch.setitem(DISTRIBUTIONS, "mine", DISTRIBUTIONS["helicity"])
    config = replace(small.config, model=replace(small.config.model, distribution="mine"))
    (cited,) = with_citations(Page("", "", []), config, small.theory).sections
    assert {"arXiv:2503.11814", "arXiv:2401.10127"} <= set(cited.items[0].frame.index)
