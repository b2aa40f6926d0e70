"""Ratios of F2 between nuclei, from the tables in yadism's repository."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.downloads import download
from pdffit.measurements.dataset import CORRELATED, UNCORRELATED, DataSet


def load_ratio(name: str, process: str, facts: dict[str, Any]) -> DataSet:
    return read_ratio(name, process, download("NNPDF/yadism", facts.pop("file")), facts)


def read_ratio(name: str, process: str, path: Path, facts: dict[str, Any]) -> DataSet:
    """Columns: perhaps an index; x, Q², y, the ratio and its statistical error; then pairs.

    A pair is a systematic error, absolute and in percent; only the percentages are kept up to
    date. The first is point by point, and the others are normalisations.
    """
    table = np.loadtxt(path, ndmin=2)
    table = table[:, 1 - table.shape[1] % 2 :]  # only the index makes the count even
    x, q2, _, values, statistical = table[:, :5].T
    errors = np.column_stack([statistical, table[:, 6::2] / 100 * values[:, None]])
    normalisation = np.arange(errors.shape[1]) > 1
    return DataSet(
        name=name,
        process=process,
        kinematics=pd.DataFrame({"x": x, "Q2": q2}).assign(**facts),
        values=values,
        errors=errors,
        multiplicative=normalisation,
        correlations=np.where(normalisation, CORRELATED, UNCORRELATED),
        size=len(values),
        proportional=np.tile(normalisation, (len(values), 1)),
    )
