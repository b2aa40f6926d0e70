"""What the scripts that fill the docs' tables share.

Each takes a folder for its fits, by default runs/paper. Those finished there are not done again.
"""

import re
import sys
from pathlib import Path

import pdffit

DOCS = Path(__file__).parents[1] / "docs"
RUNS = Path(sys.argv[1] if sys.argv[1:] else "runs/paper")


def fitted(name: str, experiment: str | None = None, **settings):
    if (RUNS / name / "summary.json").exists():
        return pdffit.load(RUNS / name)
    return pdffit.fit(experiment or name, output=RUNS / name, resume=True, **settings)


def published(name: str, experiment: str | None = None, **settings):
    """The same with each paper's own method."""
    return fitted(f"published_{name}", experiment or name, method="published", **settings)


def fill(name: str, header: list[str], rows: list[list[str]], doc: str = "results") -> None:
    """Put a table between <!-- name --> and <!-- end -->."""
    table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["-"] * len(header), *rows])
    page, pattern = DOCS / f"{doc}.md", rf"(<!-- {name} -->\n).*?(<!-- end -->)"
    text = re.sub(
        pattern, rf"\1{table}\2", page.read_text(encoding="utf-8"), count=1, flags=re.DOTALL
    )
    page.write_text(text, encoding="utf-8")


def passed(fit) -> str:
    return f"{(fit.replicas.verdict == 'passed').sum()} of {len(fit.replicas)}"


def with_error(replicas, digits: int = 3) -> str:
    return f"{replicas.mean():.{digits}f} ± {replicas.std(ddof=1):.{digits}f}"
