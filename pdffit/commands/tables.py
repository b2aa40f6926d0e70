"""`pdffit tables`: our FK tables in PineAPPL's format, each with a card that reads it back."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import yaml

from pdffit.config import Config
from pdffit.display import say
from pdffit.distributions import kind_of
from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder
from pdffit.formats.pineappl import write_fk_table
from pdffit.measurements.catalogue import catalogue
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.fk import FKTable
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.threads import one_thread

ONE_BEAM = len(PARTONS) * GRID.size


@one_thread
def run(config: Config) -> Path:
    check_new(config.output)
    if KINDS[kind_of(config)].is_timelike:
        raise InputError("`pdffit tables` writes tables of PDFs, not of fragmentation functions.")
    theory = Theory(config, select_data(config), kind_of(config))
    tables, q0 = theory.tables(config.theory.q0), config.theory.q0
    settings = yaml.safe_dump(asdict(config.theory))
    with new_folder(config.output, f"{config.name}-tables") as (draft, folder):
        for dataset, rows in theory.data.by_set():
            found = [table for table in tables if np.isin(rows, table.rows).any()]
            if len(found) != 1 or not found[0].degree or found[0].inputs[-1] >= ONE_BEAM:
                raise InputError(
                    f"{dataset.name} is not linear or quadratic in the proton's {theory.kind} PDFs "
                    "alone, so it has no such table."
                )
            weights = {
                bin: _dense(found[0], row)
                for bin, row in zip(dataset.kinematics.index, rows, strict=True)
            }
            described = theory.described(rows)
            metadata = described | theory.reference_names | {"theory": settings}
            file = f"{dataset.name}.pineappl.lz4"
            write_fk_table(
                draft / file, dataset.size, weights, KINDS[theory.kind].is_polarised, q0, metadata
            )
            if dataset.name in catalogue():
                card = {
                    "table": dataset.name,
                    "pineappl": {"numerator": [file], "order": described["order"]},
                }
                (draft / f"{dataset.name}.yaml").write_text(yaml.safe_dump(card, sort_keys=False))
    say(f"Wrote the FK tables of {len(theory.data.sets)} data sets to {folder}.")
    return folder


def _dense(table: FKTable, row: int) -> Array:
    weights = np.zeros([ONE_BEAM] * table.degree)
    weights[np.ix_(*[table.inputs] * table.degree)] = table.weights[table.rows == row][0]
    return weights.reshape([len(PARTONS), GRID.size] * table.degree)
