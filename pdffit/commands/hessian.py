"""`pdffit hessian`: a symmetric Hessian set from replicas."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pdffit.config import within
from pdffit.display import say
from pdffit.ensembles.hessian import eigenvectors
from pdffit.results.derived import (
    Conversion,
    all_deviations,
    family_name,
    read_replicas,
    write_derived,
)
from pdffit.results.pdf import PDF
from pdffit.schema import typed


def run(sources: Sequence[str], given: Mapping[str, Any]) -> PDF:
    settings = typed(Conversion, {"members": 40, **given})
    read_replicas(sources)
    z = all_deviations(sources[0], settings)
    within("members", settings.members, 1, min(len(z) - 1, z.shape[1]))
    weights, kept = eigenvectors(z, settings.members)
    summary = {
        "method": "Converted to Hessian",
        "error_kept": {"median": float(np.median(kept)), "least": float(kept.min())},
    }
    name, combine = (
        settings.name or f"{family_name(sources[0])}_hessian",
        partial(np.tensordot, weights, axes=1),
    )
    folder = write_derived(
        settings.output, name, sources[0], combine, [{}] * len(weights), summary, "symmhessian"
    )
    say(
        f"Wrote {len(weights)} eigenvectors to {folder}. At every point they keep at least "
        f"{kept.min():.1%} of the error."
    )
    return PDF(folder)
