"""Put the default reference sets on our x grid, at their lowest scale.

Writes data/reference_*.npz. The sets are found as everywhere else: in LHAPDF_DATA_PATH, the
cache, PDFFIT_MIRROR or online.
"""

import numpy as np

from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_set
from pdffit.paths import DATA
from pdffit.qcd.grid import GRID
from pdffit.theory.inputs import SHIPPED, InputSet


def main() -> None:
    for name in SHIPPED:
        source = InputSet.of(read_set(locate_set(name)), q0=0)
        members = source.xf if source.kind == "unpolarised" else source.xf[:1]
        np.savez_compressed(
            DATA / f"reference_{name}.npz",
            x=GRID.x,
            q=source.q,
            xf=members.astype(np.float32),
            error_type=source.errors.kind,
            confidence=source.errors.confidence,
        )


if __name__ == "__main__":
    main()
