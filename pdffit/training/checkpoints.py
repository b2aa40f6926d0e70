"""The saved states of batches: plain arrays, from which training goes on bit for bit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, write_arrays
from pdffit.qcd.grid import Array

State = dict[str, Array]
"""The fields of an Outcome, the epochs "done", the rows still "running", and what they learnt."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    numbers: list[int]

    def load(self) -> State | None:
        try:
            return read_arrays(self.path) if self.path.exists() else None
        except InputError:
            raise InputError(
                f"{self.path} is damaged. Delete it to train its replicas anew."
            ) from None

    def save(self, state: State) -> None:
        write_arrays(self.path, state)


def plan_batches(folder: Path, numbers: Sequence[int], count: int) -> list[Checkpoint]:
    """`count` batches, or as many as were begun, so that other workers can take them over."""
    stem = f"{numbers[0]}-{numbers[-1]}"
    for begun in folder.glob(f"{stem}_*_of_*.npz"):
        count = int(begun.stem.rpartition("_")[2])
    return [
        Checkpoint(folder / f"{stem}_{k}_of_{count}.npz", batch.tolist())
        for k, batch in enumerate(np.array_split(numbers, count), 1)
    ]
