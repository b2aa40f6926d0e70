"""`python -m pdffit.nlo`: NLO grids for the points of some data sets."""

import argparse
import logging
import sys
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.dataset import DataSet
from pdffit.nlo.integration import GENERATORS
from pdffit.nlo.run import generate
from pdffit.paths import user_path
from pdffit.processes.jets import RADII
from pdffit.userdata import read_template

LARGEST_ETA = 6


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m pdffit.nlo", description=__doc__)
    parser.add_argument(
        "data",
        nargs="+",
        help="a file as in extra_data, the name of a data set, or w, jet or dijet for all of ours",
    )
    parser.add_argument("--output", required=True, help="the file of grids to write")
    parser.add_argument("--batches", type=int, default=16, help="at least 2 (default: 16)")
    parser.add_argument(
        "--size", type=int, default=16, help="a batch has 2^SIZE events, from 4 to 22 (default: 16)"
    )
    options = parser.parse_args(arguments)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        if options.batches < 2 or not 4 <= options.size <= 22:
            raise InputError("--batches must be at least 2, and --size from 4 to 22.")
        sets = [dataset for entry in options.data for dataset in _read(entry)]
        generator, points = GENERATORS[_process(sets)], pd.concat([s.kinematics for s in sets])
        output = user_path(options.output)
        grids = generate(generator, points, output, options.batches, 2**options.size)
    except (InputError, OSError) as error:
        sys.exit(f"pdffit.nlo: {error}")
    except KeyboardInterrupt:
        sys.exit("pdffit.nlo: interrupted. The same command goes on from the last batch.")
    measured = np.concatenate([np.linalg.norm(dataset.errors, axis=1) for dataset in sets])
    print(
        f"Wrote {len(points)} grids to {output}. The Monte Carlo error of an asymmetry is at most "
        f"{np.max(grids.errors / measured):.2%} of its experimental error."
    )


def _read(entry: str) -> list[DataSet]:
    if entry in GENERATORS:
        return [load_dataset(n) for n, facts in catalogue().items() if facts["process"] == entry]
    return read_template(entry)


def _process(sets: Sequence[DataSet]) -> str:
    """The one process of the sets, if they say all that it needs at NLO."""
    first = sets[0].process
    for dataset in sets:
        if dataset.process != first or first not in GENERATORS:
            raise InputError(
                f"{dataset.name}: the sets of a run must all be of one process, out of "
                f"{', '.join(GENERATORS)}."
            )
        if "observable" not in dataset.kinematics:
            raise InputError(f"{dataset.name} has no kinematics, only tables of its own.")
        if (dataset.kinematics.filter(regex="^eta").abs() > LARGEST_ETA).any(axis=None):
            raise InputError(f"{dataset.name}: |η| must be at most {LARGEST_ETA}.")
        given = dataset.kinematics.reindex(columns=[*RADII, "pT_2_min"]).notna()
        if first != "w" and not given[list(RADII)].any(axis=1).all():
            raise InputError(f"{dataset.name}: each point needs {' or '.join(RADII)}.")
        if first == "dijet" and not given.pT_2_min.all():
            raise InputError(f"{dataset.name}: each point needs pT_2_min, the softer jet's cut.")
    return first


if __name__ == "__main__":
    main()
