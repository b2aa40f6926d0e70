"""A run: independent batches, whose spread gives the errors, saved after each one."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, write_arrays
from pdffit.nlo.integration import Generator
from pdffit.processes.base import Ratio
from pdffit.processes.grids import Grids
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.fk import fk_tables
from pdffit.theory.inputs import read_input

log = logging.getLogger(__name__)


def generate(
    generator: Generator, points: pd.DataFrame, output: Path, batches: int, size: int
) -> Grids:
    """Write the grids. NAME.sums.npz keeps the batches, so a later call only adds to them."""
    saved = output.with_name(f"{output.stem}.sums.npz")
    grids = generator.batch(points, 1, 0)  # for its labels and shapes
    total, asymmetries = 0 * grids.weights, np.zeros((0, len(points)))
    if saved.exists():
        sums = read_arrays(saved)
        if not np.array_equal(sums.get("labels", []), grids.labels) or sums["size"] != size:
            raise InputError(
                f"{saved} has other points or another size. Remove it, or choose another output."
            )
        total, asymmetries = sums["total"], sums["asymmetries"]
    elif output.exists():
        raise InputError(f"{output} already exists, and is never overwritten. Choose another.")
    for seed in range(len(asymmetries), batches):
        batch = generator.batch(points, size, seed)
        total += batch.weights
        asymmetries = np.vstack([asymmetries, predicted(batch.ratio(generator.born, points))])
        sums = {"labels": grids.labels, "size": size, "total": total, "asymmetries": asymmetries}
        write_arrays(saved, sums)
        log.info("Batch %d of %d is done.", seed + 1, batches)
    done = len(asymmetries)
    errors = asymmetries.std(axis=0, ddof=1) / np.sqrt(done)
    for label in grids.labels[~np.isfinite(errors)][:1]:
        raise InputError(f"Some batches had no event for {label}. Check its cuts, or raise --size.")
    grids = replace(grids, weights=total / done, errors=errors)
    grids.write(output)
    return grids


def predicted(ratio: Ratio) -> Array:
    """With the reference sets of an NLO fit."""
    size = sum(len(term.rows) for term in ratio.numerator)
    (table,) = fk_tables(ratio, size, reference_beams())
    return table.weights


@cache
def reference_beams(order: str = "nlo") -> dict[str, Beam]:
    config = load_config(order)
    beams = {}
    for kind, name in {"helicity": config.data.t0, "unpolarised": "CT18NLO"}.items():
        source = read_input(kind, name, kind, config.theory)
        beams[kind] = Beam(evolution(kind, config.theory, source.q), source.xf[0])
    return beams
