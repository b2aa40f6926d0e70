"""A run: independent batches, whose spread gives the errors, saved after each one."""

import logging
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, write_arrays
from pdffit.nlo.integration import Generator
from pdffit.nlo.lattice import X_MAX
from pdffit.processes.base import Ratio
from pdffit.processes.born import Events
from pdffit.processes.grids import NF, Grids, labels
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.fk import fk_tables
from pdffit.theory.inputs import read_input

log = logging.getLogger(__name__)


def generate(
    generator: Generator, points: pd.DataFrame, output: Path, batches: int, size: int
) -> Grids:
    """Write the grids. NAME.sums.npz keeps the batches, so a later call only adds to them."""
    names = np.array(labels(generator.born, points))
    for name, point in zip(names, points.itertuples(), strict=True):
        if _is_near_threshold(generator.born.events(point, NF)):
            raise InputError(
                f"{name} needs a parton with x above {X_MAX}, where grids are not accurate. "
                "Leave it out, or keep it at Born level in a file of its own."
            )
    saved = output.parent / f"{output.stem}.sums.npz"
    if output.exists() and not (saved.exists() and _has_grids(output, names)):
        raise InputError(f"{output} already exists, and is never overwritten. Choose another.")
    settings: dict[str, Any] = {"labels": names, "size": size, "x": GRID.x.astype(np.float32)}
    sums: dict[str, Any] = settings | {"total": 0.0, "asymmetries": np.zeros((0, len(points)))}
    if saved.exists():
        sums = read_arrays(saved)
    if not all(np.array_equal(sums.get(key, []), value) for key, value in settings.items()):
        raise InputError(
            f"{saved} has other points or another size, or is from another version. Remove it, "
            "or choose another output."
        )
    for seed in range(len(sums["asymmetries"]), batches):
        batch = generator.batch(points, size, seed)
        asymmetries = predicted(batch.ratio(generator.born, points))
        for name in names[~np.isfinite(asymmetries)][:1]:
            raise InputError(f"A batch had no event for {name}. Check its cuts, or raise --size.")
        sums["total"] = sums["total"] + batch.weights
        sums["asymmetries"] = np.vstack([sums["asymmetries"], asymmetries])
        write_arrays(saved, sums)
        log.info("Batch %d of %d is done.", seed + 1, batches)
    done = len(sums["asymmetries"])
    errors = sums["asymmetries"].std(axis=0, ddof=1) / np.sqrt(done)
    grids = Grids(names, sums["total"] / done, generator.channels(points), errors)
    grids.write(output)
    return grids


def _is_near_threshold(born: Events) -> bool:
    harder = np.maximum(born.x1, born.x2)[born.unpolarised.any(axis=0)]
    return harder.size > 0 and harder.min() > X_MAX


def _has_grids(path: Path, names: Array) -> bool:
    with suppress(InputError):
        return np.array_equal(Grids.read(path).labels, names)
    return False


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
