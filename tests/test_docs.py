"""The manual agrees with the product."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import pdffit
from pdffit.compose import GROUPS, experiments
from pdffit.config import SCHEMAS
from pdffit.paths import CONFIGS
from pdffit.schema import keys

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


def test_the_reference_has_every_key_and_option():
    named = set(re.findall("`([^`]+)`", PAGES[ROOT / "docs/config.md"]))
    every = {key for schema in SCHEMAS.values() for key in keys(schema)}
    leaves = {key for key in every if not any(other.startswith(f"{key}.") for other in every)}
    inner = (
        "model.exponents.",
        "model.exponents_in_lead.",
        "model.extrapolation.",
        "model.sum_rules.moments.",
    )
    assert not {key for key in leaves if not key.startswith(inner)} - named
    assert not {name for name in named if name.partition(".")[0] in GROUPS} - every
    assert not {path.stem for group in GROUPS for path in (CONFIGS / group).glob("*.yaml")} - named
    assert all(f"`{name}`" in PAGES[ROOT / "docs/running.md"] for name in experiments())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / (target or page.name)).resolve()
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.slow
def test_the_page_on_extending_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs/extending.md"], re.DOTALL)
    assert max(block.count("\n") for block in blocks) < 50
    (tmp_path / "mine.py").write_text("\n".join(blocks), encoding="utf-8")
    subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, check=True)
    fit = pdffit.load(*tmp_path.glob("runs/*"))
    assert fit.summary["chi2"] < 1.2
    expected = fit.moment("T3", 0.0025, q=3**0.5).mean() / 6 * (1 - 0.32 / 3.1416)  # αs(3 GeV²)
    assert fit.predictions.theory.iloc[-1] == pytest.approx(expected, rel=0.01)
