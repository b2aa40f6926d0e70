"""The theory of the points that a set can be compared with."""

from dataclasses import replace

import numpy as np

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.theory.caveats import Caveat
from pdffit.theory.inputs import InputSet
from pdffit.theory.theory import Theory


def within_set(config: Config, theory: Theory, pdf: InputSet) -> tuple[Theory, list[Caveat]]:
    """Without the points that lie outside the set, and with what must be said of the set's use."""
    data, cuts = theory.data, theory.usage.outside(pdf)
    kept = np.ones(len(data.values), bool)
    for cut in cuts:
        kept[cut.rows] = False
    reasons = [cut.describe(data.points) for cut in cuts]
    if not kept.any():
        raise InputError(f"No point is left to predict: {'; '.join(reasons)}.")
    if cuts:
        sets = [dataset.select(kept[rows]) for dataset, rows in data.by_set() if kept[rows].any()]
        theory = Theory(config, replace(data, sets=sets), theory.kind)
    left_out = [Caveat("caution", f"Left out: {reason}.") for reason in reasons]
    return theory, left_out + theory.usage.on_predicted(pdf)
