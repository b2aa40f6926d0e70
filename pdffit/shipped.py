"""The tables that ship in data/."""

import numpy as np
from numpy.typing import NDArray

from pdffit.paths import DATA


def load_table(name: str, errata: bool = True) -> dict[str, NDArray]:
    """The arrays of data/NAME.npz.

    Arrays taken from another program are stored as it gives them. Where it has a known
    mistake, KEY_erratum holds what must be added to KEY (see docs/errata.md).
    """
    with np.load(DATA / f"{name}.npz") as stored:
        table = dict(stored)
    for key in [key for key in table if key.endswith("_erratum")]:
        table[key.removesuffix("_erratum")] += errata * table.pop(key)
    return table
