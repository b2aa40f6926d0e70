"""The section of a report that lists the papers to cite. It needs no network."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from pdffit.config import Config
from pdffit.distributions import DISTRIBUTIONS
from pdffit.formats.commondata import packaged_reference
from pdffit.formats.files import read_yaml
from pdffit.measurements.catalogue import catalogue
from pdffit.pages.page import Page, Section, Table
from pdffit.results.pdf import PDF
from pdffit.results.run import Fit, Run
from pdffit.theory.inputs import OUR_SETS, REFERENCES
from pdffit.theory.theory import Theory


def section(sources: Iterable[Run | PDF]) -> Section:
    papers: dict[str, str] = {}
    datasets: list[str] = []
    for source in sources:
        if isinstance(source, Run):
            papers |= _papers(source.summary, source.settings, isinstance(source, Fit))
            datasets += source.summary["datasets"]
        else:
            stated = source.set.info.get("Reference") or f"{source.set.name} names no paper"
            papers.setdefault(str(stated), f"the set {source.set.name}")
    return _section(papers, datasets)


def with_citations(page: Page, config: Config, theory: Theory) -> Page:
    """For a study, whose summary does not say what it used."""
    papers = _papers(theory.summary, config, trained=True)
    return replace(page, sections=[*page.sections, _section(papers, theory.data.rows("dataset"))])


def _section(papers: Mapping[str, str], datasets: Iterable[str]) -> Section:
    data: dict[str, list[str]] = {}
    for name in dict.fromkeys(datasets):
        data.setdefault(data_reference(name), []).append(name)
    sets = {paper: ", ".join(names) for paper, names in data.items()}
    tables = [
        Table(pd.DataFrame({column: rows}).rename_axis("paper"), caption)
        for caption, column, rows in [("Theory and method", "for", papers), ("Data", "sets", sets)]
        if rows
    ]
    return Section("Papers to cite", tables, "Please cite these, and pdffit itself.")


def data_reference(name: str) -> str:
    if name not in catalogue():
        return "the source of your own data"
    if "source" not in catalogue()[name]:
        return packaged_reference(name)
    (paper,) = (paper for pattern, paper in _known()["data"].items() if fnmatchcase(name, pattern))
    return paper


@cache
def _known() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


def _papers(summary: Mapping[str, Any], config: Config, trained: bool) -> dict[str, str]:
    found = (_known()["theory"].get(topic, {}) for topic in _topics(summary, config, trained))
    return {paper: use for papers in found for paper, use in papers.items()}


def _topics(summary: Mapping[str, Any], config: Config, trained: bool) -> Iterator[str]:
    """The keys of citations.yaml that apply."""
    known = DISTRIBUTIONS.get(config.model.distribution)  # a run holds no user's class
    kind, processes = known.kind if known else "", summary["processes"]
    varied, t0 = config.mhou.prescription != "none", config.data.t0
    if trained:
        yield kind
    yield "always"
    for name, process in processes.items():
        yield from (name, f"{name} {process['order']}", f"{name} {kind}")
        if "PineAPPL" in process["accuracy"]:
            yield "PineAPPL"
    if "dis" in processes and config.theory.target_mass:
        yield "target mass"
    if varied:
        yield "mhou"
    if t0 and trained:
        yield "t0"
    if t0 and (trained or varied):
        yield t0
    for name in (str(summary.get(key)) for key in (*REFERENCES, "pdf")):
        yield OUR_SETS.get(name, name)  # our own fits rest on the method of their kind
