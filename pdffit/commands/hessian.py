"""`pdffit hessian`: a symmetric Hessian set from replicas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pdffit.commands.conversion import Conversion
from pdffit.config import within
from pdffit.display import say, say_each
from pdffit.ensembles.hessian import eigenvectors
from pdffit.results.family import Family, Recipe
from pdffit.results.pdf import PDF
from pdffit.schema import typed


def run(sources: Sequence[str], given: Mapping[str, Any]) -> PDF:
    settings = typed(Conversion, {"members": 40, **given})
    family = Family(sources)
    z = settings.sample(family, fewest_members=1)
    within("members", settings.members, 1, z.shape[1])
    weights, kept = eigenvectors(z, settings.members)
    summary = {
        "method": "Converted to Hessian",
        "error_kept": {"median": float(np.median(kept)), "least": float(kept.min())},
    }
    name = settings.name or f"{family.name}_hessian"
    folder = family.derive(Recipe.hessian(weights), settings.output, name, summary)
    say(
        f"Wrote {len(weights)} eigenvectors to {folder}. At every point they keep at least "
        f"{kept.min():.1%} of the error."
    )
    if (distinct := family.distinct()) <= len(weights):
        say(f"With {distinct} distinct replicas, only the first {distinct - 1} carry an error.")
    say_each((derived := PDF(folder)).summary.get("left_out", ()))
    return derived
