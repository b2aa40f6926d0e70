"""`pdffit report`: one page on any runs and sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdffit.config import one_of, within
from pdffit.display import say
from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder
from pdffit.pages.report import report
from pdffit.results.pdf import PDF
from pdffit.results.run import Run, load
from pdffit.schema import typed


@dataclass
class Settings:
    output: str | None = None
    q: float = 10.0
    figures: str | None = None

    def __post_init__(self) -> None:
        if self.figures is not None:
            one_of("figures", self.figures, ("pdf", "svg", "png"))
        check_new(self.output)


def _shown(source: str) -> Run | PDF:
    if not isinstance(found := load(source), Run | PDF):
        raise InputError(f"{source} is a study, and has a page of its own: report.html.")
    return found


def run(sources: Sequence[str], given: Mapping[str, Any]) -> Path:
    settings = typed(Settings, given)
    if not sources:
        raise InputError("report needs a run or a set: pdffit report RUN_OR_SET [RUN_OR_SET ...]")
    loaded = [_shown(source) for source in sources]
    for pdf in loaded:
        if isinstance(pdf, PDF):
            within("q", settings.q, *pdf.set.q_range)
    with new_folder(settings.output, "report") as (draft, folder):
        report(loaded, settings.q).write(draft / "report.html", settings.figures)
    say(f"Wrote {folder / 'report.html'}.")
    return folder / "report.html"
