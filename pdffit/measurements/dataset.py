"""A set of measurements, with the sources of its errors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.qcd.grid import Array

UNCORRELATED = "UNCORR"
CORRELATED = "CORR"
MAX_POINTS = 20_000
"""Of a user's data."""


@dataclass(frozen=True, eq=False)
class DataSet:
    """Points of one process.

    Attributes:
        kinematics: A row per point, indexed by its row in the source.
        values: Shape (point,).
        errors: Absolute and signed, shape (point, source).
        multiplicative: Whether each source scales with the value.
        correlations: Per source: UNCORRELATED, CORRELATED within this set, or a name that
            other sets may share.
        size: The number of rows in the source, before cuts.
        proportional: Which errors are a share of the value, shape (point, source).
        theory: A Process that takes the place of our own.
        uncut: The set that cuts made this one from.
    """

    name: str
    process: str
    kinematics: pd.DataFrame
    values: Array
    errors: Array
    multiplicative: Array
    correlations: Array
    size: int
    proportional: Array
    theory: Any = None
    uncut: "DataSet | None" = None

    def __post_init__(self) -> None:
        if not len(self.values) == len(self.kinematics) == len(self.errors):
            raise InputError(
                f"{self.name} has {len(self.values)} values, but {len(self.kinematics)} rows of "
                f"kinematics and {len(self.errors)} rows of errors."
            )

    def __len__(self) -> int:
        return len(self.values)

    def select(self, keep: Array) -> "DataSet":
        return replace(
            self,
            kinematics=self.kinematics[keep].dropna(axis="columns", how="all"),
            values=self.values[keep],
            errors=self.errors[keep],
            proportional=self.proportional[keep],
            uncut=self.uncut or self,
        )

    def without_errors(self, dropped: Array) -> "DataSet":
        """Without the sources that are marked."""
        return replace(
            self,
            errors=self.errors[:, ~dropped],
            multiplicative=self.multiplicative[~dropped],
            correlations=self.correlations[~dropped],
            proportional=self.proportional[:, ~dropped],
        )

    def errors_at(self, t0: Array) -> Array:
        """The errors, with multiplicative ones scaled to a prediction (arXiv:0912.2276)."""
        return self._scaled(t0, self.multiplicative)

    def with_values(self, values: Array) -> "DataSet":
        """The same measurement with another outcome."""
        return replace(self, values=values, errors=self._scaled(values, self.proportional))

    def made_multiplicative(self) -> "DataSet":
        """With every correlated error taken as a share of the true value."""
        multiplicative = self.multiplicative | (self.correlations != UNCORRELATED)
        return replace(
            self, multiplicative=multiplicative, proportional=self.proportional | multiplicative
        )

    def partly_correlated(self, share: float) -> "DataSet":
        """Each correlated error keeps this share. The rest, in quadrature, becomes uncorrelated."""
        split = self.correlations != UNCORRELATED
        rest = np.sqrt(1 - share**2) * self.errors[:, split]
        return replace(
            self,
            errors=np.hstack([self.errors * np.where(split, share, 1), rest]),
            multiplicative=np.append(self.multiplicative, self.multiplicative[split]),
            correlations=np.append(self.correlations, [UNCORRELATED] * split.sum()),
            proportional=np.hstack([self.proportional, self.proportional[:, split]]),
        )

    def pinned(self, errors: Array) -> Array:
        """What is left of errors once the rows that were cut count as perfectly described.

        The χ² of all rows, with no residual in those, is the χ² of the others with these errors.
        """
        whole, shared = self.uncut or self, self.correlations != UNCORRELATED
        cut = whole.errors[~whole.kinematics.index.isin(self.kinematics.index)]
        if not len(cut) or not shared.any():
            return errors
        shifts = cut[:, shared]
        covariance = shifts @ shifts.T + np.diag(np.sum(cut[:, ~shared] ** 2, axis=1))
        known = shifts.T @ np.linalg.pinv(covariance, hermitian=True) @ shifts
        shares, directions = np.linalg.eigh(known)
        errors = errors.copy()
        errors[:, shared] = (
            errors[:, shared] @ (directions * np.sqrt(abs(1 - shares))) @ directions.T
        )
        return errors

    def _scaled(self, values: Array, which: Array) -> Array:
        scale = np.divide(values, self.values, out=np.ones(len(self)), where=self.values != 0)
        return np.where(which, self.errors * scale[:, None], self.errors)
