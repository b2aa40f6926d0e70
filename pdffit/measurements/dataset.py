"""A set of measurements, with the sources of its errors."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.qcd.grid import Array

UNCORRELATED = "UNCORR"
CORRELATED = "CORR"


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
    """

    name: str
    process: str
    kinematics: pd.DataFrame
    values: Array
    errors: Array
    multiplicative: Array
    correlations: Array

    def __post_init__(self) -> None:
        if not len(self.values) == len(self.kinematics) == len(self.errors):
            raise InputError(
                f"{self.name} has {len(self.values)} values, but {len(self.kinematics)} rows of "
                f"kinematics and {len(self.errors)} rows of errors."
            )

    def __len__(self) -> int:
        return len(self.values)

    def select(self, keep: Array) -> "DataSet":
        kinematics = self.kinematics[keep].dropna(axis="columns", how="all")
        return replace(
            self, kinematics=kinematics, values=self.values[keep], errors=self.errors[keep]
        )

    def errors_at(self, t0: Array) -> Array:
        """The errors, with multiplicative ones scaled to a prediction (arXiv:0912.2276)."""
        scale = np.divide(t0, self.values, out=np.ones(len(self)), where=self.values != 0)
        return np.where(self.multiplicative, self.errors * scale[:, None], self.errors)
