"""All the data of a fit, and their covariance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pdffit.errors import InputError
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.dataset import CORRELATED, UNCORRELATED, DataSet
from pdffit.qcd.grid import Array


@dataclass(frozen=True, eq=False)
class Data:
    """Data sets, one after the other. Every array over points is in this order."""

    sets: Sequence[DataSet]

    @cached_property
    def values(self) -> Array:
        return np.concatenate([dataset.values for dataset in self.sets])

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row per point: its data set, row in the source, process and kinematics."""
        frames = {(s.name, s.process): s.kinematics for s in self.sets}
        table = pd.concat(frames, names=["dataset", "process", "point"])
        return table.swaplevel().reset_index()

    def rows(self, by: str) -> dict[str, Array]:
        """The positions of the points of each "dataset" or "process"."""
        labels = self.points[by]
        return {label: np.flatnonzero(labels == label) for label in labels.unique()}

    def by_set(self) -> Iterator[tuple[DataSet, Array]]:
        """Each set, with the positions of its points."""
        return zip(self.sets, self.rows("dataset").values(), strict=True)

    def covariance(self, t0: Array | None = None, pinned: bool = False) -> Covariance:
        """The experimental covariance: Eq. (8) of arXiv:1211.5142, or Eq. (9) given t0.

        Args:
            pinned: Whether the rows that were cut pin the correlated errors, as in MAPFF1.0.
        """
        size = len(self.values)
        if t0 is not None and len(t0) != size:
            raise InputError(f"The data have {size} points, but the theory has {len(t0)} rows.")
        variance, entries = np.zeros(size), [np.zeros((3, 0))]
        sources: dict[object, int] = {}
        for dataset, rows in self.by_set():
            errors = dataset.errors if t0 is None else dataset.errors_at(t0[rows])
            errors = dataset.pinned(errors) if pinned else errors
            for k, (name, column) in enumerate(zip(dataset.correlations, errors.T, strict=True)):
                if name == UNCORRELATED:
                    variance[rows] += column**2
                else:
                    label = (dataset.name, k) if name == CORRELATED else name
                    source = np.full(len(rows), sources.setdefault(label, len(sources)))
                    entries.append(np.array([column, rows, source])[:, column != 0])
        shifts, *where = np.hstack(entries)
        covariance = Covariance.of(
            variance, csr_array((shifts, np.array(where, int)), (size, len(sources)))
        )
        if (row := covariance.singular_point()) is not None:
            point = self.points.iloc[row]
            raise InputError(
                f"The covariance of {point.dataset} is singular at point {point.point}: "
                "it needs an uncorrelated error."
            )
        return covariance
