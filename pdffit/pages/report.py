"""The report on one run, or on several runs and sets side by side."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

import pandas as pd

from pdffit.pages import citations, distributions, measurements, method, nuclei
from pdffit.pages.page import Page, Section, Table
from pdffit.results.pdf import PDF
from pdffit.results.run import Fit, Run
from pdffit.results.verdict import caveats


def report(sources: Sequence[Run | PDF], q: float = 10.0) -> Page:
    named = dict(zip(_labels(sources), sources, strict=True))
    verdicts = {name: fit.verdict for name, fit in named.items() if isinstance(fit, Fit)}
    subtitle = f"Made by pdffit {version('pdffit')}. Bands are one standard deviation."
    return Page(" · ".join(named), subtitle, list(_sections(named, q)), verdicts)


def _sections(sources: Mapping[str, Run | PDF], q: float) -> Iterator[Section]:
    """Those that the sources have the content for. The method is that of the first fit."""
    runs = {name: run for name, run in sources.items() if isinstance(run, Run)}
    sets = {name: pdf for name, pdf in sources.items() if isinstance(pdf, PDF)}
    for suffix, alike in nuclei.by_nucleus(sets).items():
        yield from distributions.sections(alike, q, suffix)
    fits = {name: fit for name, fit in sets.items() if isinstance(fit, Fit)}
    suffixes = {name: f" ({name})" * (len(sources) > 1) for name in fits}
    for name, fit in fits.items():
        yield from nuclei.sections(fit, q, suffixes[name])
    yield from nuclei.comparison(sets, q)
    said = [(n, c.text) for n, run in runs.items() if n not in fits for c in caveats(run.summary)]
    if said:  # a fit has them in its verdict
        table = pd.DataFrame(said, columns=["run", "caveat"]).set_index("run")
        yield Section("How the sets were used", [Table(table)])
    if runs:
        yield from measurements.sections(runs)
    for name in list(fits)[:1]:
        yield from method.sections(fits[name], suffixes[name])
    yield citations.section(sources.values())


def _labels(sources: Sequence[Run | PDF]) -> list[str]:
    """The sets' names; where those repeat, the folders'; and numbers if those do too."""
    names = [s.set.name if isinstance(s, PDF) else s.summary["pdf"] for s in sources]
    for labels in (names, [source.folder.name for source in sources]):
        if len(set(labels)) == len(labels):
            return labels
    return [f"{name} ({number})" for number, name in enumerate(names, 1)]
