"""`pdffit compress`: fewer replicas with the same statistics."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pdffit.config import within
from pdffit.display import say
from pdffit.ensembles.compression import beats_random, choose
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
    settings = typed(Conversion, {"members": 100, **given})
    pdf = read_replicas(sources)
    within("members", settings.members, 3, pdf.replica_count - 1)
    z, rng = all_deviations(sources[0], settings), np.random.default_rng(0)
    subset = choose(z, settings.members, rng)
    quality = beats_random(z, subset, rng)
    summary = {"method": "Compressed", "chosen": (subset + 1).tolist(), "beats_random": quality}
    name, headers = (
        settings.name or f"{family_name(sources[0])}_{len(subset)}",
        [pdf.headers[k + 1] for k in subset],
    )
    folder = write_derived(
        settings.output, name, sources[0], lambda xf: xf[subset], headers, summary
    )
    shares = ", ".join(f"{statistic} {share:.0%}" for statistic, share in quality.items())
    say(
        f"Wrote {len(subset)} of {len(z)} replicas to {folder}. Share of random subsets that "
        f"they beat: {shares}."
    )
    return PDF(folder)
