"""All the data of a fit, and their covariance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import lapack, solve_triangular

from pdffit.errors import InputError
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

    def covariance(self, t0: Array | None = None, pinned: bool = False) -> Array:
        """The experimental covariance: Eq. (8) of arXiv:1211.5142, or Eq. (9) given t0.

        Args:
            pinned: Whether the rows that were cut pin the correlated errors, as in MAPFF1.0.
        """
        size = len(self.values)
        if t0 is not None and len(t0) != size:
            raise InputError(f"The data have {size} points, but the theory has {len(t0)} rows.")
        variance = np.zeros(size)
        sources: dict[object, Array] = {}
        for dataset, rows in zip(self.sets, self.rows("dataset").values(), strict=True):
            errors = dataset.errors if t0 is None else dataset.errors_at(t0[rows])
            errors = dataset.pinned(errors) if pinned else errors
            for k, (name, column) in enumerate(zip(dataset.correlations, errors.T, strict=True)):
                if name == UNCORRELATED:
                    variance[rows] += column**2
                else:
                    label = (dataset.name, k) if name == CORRELATED else name
                    sources.setdefault(label, np.zeros(size))[rows] += column
        shifts = np.reshape(list(sources.values()), (-1, size))
        return np.diag(variance) + shifts.T @ shifts

    def cholesky(self, covariance: Array) -> Array:
        """L with L Lᵀ = covariance, or an error that names the set where there is none."""
        root, failed = lapack.dpotrf(covariance, lower=True, clean=True)
        # A point whose error follows from those before it has no independent part.
        dependent = np.flatnonzero(~(np.diag(root) ** 2 > 1e-12 * np.diag(covariance)))
        if failed or len(dependent):
            point = self.points.iloc[failed - 1 if failed else dependent[0]]
            raise InputError(
                f"The covariance of {point.dataset} is singular at point {point.point}: "
                "it needs an uncorrelated error."
            )
        return root


def chi2(residuals: Array, covariance: Array) -> Array:
    """χ² per point, for residuals of shape (..., point).

    >>> float(chi2(np.array([2.0, 4.0]), 4 * np.eye(2)))
    2.5
    """
    pulls = solve_triangular(
        np.linalg.cholesky(covariance), residuals.T, lower=True, check_finite=False
    )
    return np.mean(pulls**2, axis=0)
