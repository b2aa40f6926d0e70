"""`pdffit report`: one page on any runs and sets."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdffit.config import ClosureConfig, HyperoptConfig, one_of, within
from pdffit.display import say
from pdffit.distributions import kind_of
from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder
from pdffit.pages.page import Page
from pdffit.pages.report import report
from pdffit.results.folder import read_config
from pdffit.results.pdf import PDF
from pdffit.results.run import Closure, Fit, Result, Run, Search, load
from pdffit.schema import typed
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory


@dataclass
class Settings:
    output: str | None = None
    q: float = 10.0
    figures: str | None = None

    def __post_init__(self) -> None:
        if self.figures is not None:
            one_of("figures", self.figures, ("pdf", "svg", "png"))


def run(sources: Sequence[str], given: Mapping[str, Any]) -> Path:
    """A run that was made with report=false gets the page in its own folder."""
    settings = typed(Settings, given)
    if not sources:
        raise InputError("report needs a run or a set: pdffit report RUN_OR_SET [RUN_OR_SET ...]")
    loaded = [load(source) for source in sources]
    if len(loaded) == 1 and settings.output is None and _lacks_its_report(loaded[0]):
        folder = loaded[0].folder
        _page(loaded, settings.q).write(folder / "report.html", settings.figures)
    else:
        check_new(settings.output)
        page = _page(loaded, settings.q)
        with new_folder(settings.output, "report") as (draft, folder):
            page.write(draft / "report.html", settings.figures)
    say(f"Wrote {folder / 'report.html'}.")
    return folder / "report.html"


def _lacks_its_report(source: Result | PDF) -> bool:
    return (
        isinstance(source, Fit | Closure | Search)
        and not (source.folder / "report.html").exists()
        and os.access(source.folder, os.W_OK)
    )


def _page(sources: Sequence[Result | PDF], q: float) -> Page:
    for source in sources:
        if isinstance(source, PDF):
            within("q", q, *source.set.q_range)
        elif isinstance(source, Closure | Search):
            if len(sources) > 1 or (source.folder / "report.html").exists():
                raise InputError(
                    f"{source.folder} is a study, and has a page of its own: report.html."
                )
            if isinstance(source, Closure) and source.summary["format_version"] == 1:
                raise InputError(
                    f"{source.folder} has lost its report.html, and a closure test of format 1 "
                    "lacks the figures for a new one. Its summary.json and fits.csv are whole."
                )
            return _study_page(source)
    return report([source for source in sources if isinstance(source, Run | PDF)], q)


def _study_page(study: Closure | Search) -> Page:
    from pdffit.pages.study import study_page  # it imports Optuna, which other reports do not need

    schema = ClosureConfig if isinstance(study, Closure) else HyperoptConfig
    config = read_config(study.folder, schema, resume=False)
    return study_page(study, config, Theory(config, select_data(config), kind_of(config)))
