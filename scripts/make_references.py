"""Put the default reference sets on our grids, at the scale where we take them over.

    python scripts/make_references.py          the sets of other groups
    python scripts/make_references.py RUN ...  our own, from finished fits of their experiments,
                                               for the method that they were fitted with

Writes data/reference_*.npz. The sets of others are found as everywhere else: in LHAPDF_DATA_PATH,
the cache, PDFFIT_MIRROR or online. The theory and the range of each are in theory/inputs.py.
"""

import sys
from dataclasses import replace

import numpy as np

import pdffit
from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_set
from pdffit.paths import DATA
from pdffit.theory.inputs import OUR_SETS, SHIPPED, InputSet


def save(name: str, source: InputSet, central: bool) -> None:
    source = replace(source, xf=source.xf[:1]) if central else source
    np.savez_compressed(DATA / f"reference_{name}.npz", **source.arrays)


def main(runs: list[str]) -> None:
    for fit in map(pdffit.load, runs):
        name = fit.config["name"]
        q0 = fit.config["theory"]["q0"]
        source = fit.bound_protons or InputSet.of(fit.set, q0, OUR_SETS[name])
        save(f"{name}_{fit.config['method']}", source, central=OUR_SETS[name] == "unpolarised")
    for name in () if runs else SHIPPED.keys() - OUR_SETS.keys():
        source = InputSet.of(read_set(locate_set(name)), q0=0)
        save(name, source, central=source.kind == "helicity")


if __name__ == "__main__":
    main(sys.argv[1:])
