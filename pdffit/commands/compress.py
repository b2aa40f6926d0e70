"""`pdffit compress`: fewer replicas with the same statistics."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pdffit.commands.conversion import Conversion
from pdffit.display import say, say_each
from pdffit.ensembles.compression import beats_random, choose
from pdffit.results.family import Family, Recipe
from pdffit.results.pdf import PDF
from pdffit.schema import typed


def run(sources: Sequence[str], given: Mapping[str, Any]) -> PDF:
    settings = typed(Conversion, {"members": 100, **given})
    family = Family(sources)
    z, rng = settings.sample(family, fewest_members=3), np.random.default_rng(0)
    subset = choose(z, settings.members, rng)
    quality = beats_random(z, subset, rng)
    summary: dict[str, Any] = {
        "method": "Compressed",
        "chosen": (subset + 1).tolist(),
        "beats_random": quality,
    }
    summary["distinct_replicas"] = distinct = family.distinct(subset)
    repeats = f", of which {distinct} are distinct," if distinct < len(subset) else ""
    name = settings.name or f"{family.name}_{len(subset)}"
    folder = family.derive(Recipe.chosen(family.first, subset), settings.output, name, summary)
    shares = ", ".join(f"{statistic} {share:.0%}" for statistic, share in quality.items())
    say(
        f"Wrote {len(subset)} of {len(z)} replicas{repeats} to {folder}. Share of random subsets "
        f"that they beat: {shares}."
    )
    say_each((derived := PDF(folder)).summary.get("left_out", ()))
    return derived
