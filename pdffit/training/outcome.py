"""How trained replicas ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from pdffit.qcd.grid import Array

BLOCK = 100
"""The epochs between changes of the multipliers, records of the curves and drops from a batch."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """Every field has the replicas on its first axis.

    Attributes:
        weights: Those of the best epoch, or else of the last.
        best_epoch: -1 where no epoch met the constraints and the χ² threshold.
        feasible: Whether the strict constraints held when training ended.
        targets, trains_on: The data fitted, and which of them trained.
        curves: Training and validation χ²/N after each block, shape (replica, block, 2);
            NaN once a replica has stopped.
    """

    numbers: Array
    weights: Array
    epochs: Array
    best_epoch: Array
    diverged: Array
    feasible: Array
    targets: Array
    trains_on: Array
    curves: Array

    def __getitem__(self, rows: Array) -> "Outcome":
        return Outcome(**{name: array[rows] for name, array in vars(self).items()})

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "Outcome":
        return cls(*(arrays[field.name] for field in fields(cls)))

    @classmethod
    def join(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(
            *(np.concatenate([getattr(p, field.name) for p in parts]) for field in fields(cls))
        )
