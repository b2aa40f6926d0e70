"""A page of sections, each with tables and figures."""

import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from pdffit.formats.files import write_text
from pdffit.plots.style import Figure, render
from pdffit.results.verdict import Verdict


@dataclass(frozen=True)
class Picture:
    """`size` is "full", "half" or "third" of the page's width."""

    name: str
    figure: Figure
    caption: str = ""
    size: str = "full"


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """Its items are drawn one at a time, as the page is written."""

    title: str
    items: Iterable[Picture | Table]
    text: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Iterable[Section]
    verdicts: dict[str, Verdict] = field(default_factory=dict)

    def write(self, path: Path, figures: str | None = None) -> None:
        """Given a format, such as "pdf", each figure is also saved in figures/ beside the page."""
        saved: list[str] = []

        def embed(picture: Picture) -> str:
            if figures:
                stem = re.sub(r"[^\w.+-]", "_", picture.name)
                saved.append(f"{stem}_{len(saved)}" if stem in saved else stem)
                (folder := path.parent / "figures").mkdir(exist_ok=True)
                (folder / f"{saved[-1]}.{figures}").write_bytes(render(picture.figure, figures))
            return "data:image/svg+xml;base64," + b64encode(render(picture.figure, "svg")).decode()

        templates = Environment(
            loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
        )
        html = templates.get_template("page.html").render(
            page=self, sections=list(self.sections), embed=embed
        )
        write_text(path, html)
