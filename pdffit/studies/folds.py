"""Which points each fold holds out, and how well an ensemble predicts them."""

from fnmatch import fnmatchcase

import numpy as np

from pdffit.config import SearchConfig
from pdffit.errors import InputError, suggestion
from pdffit.measurements.catalogue import catalogue
from pdffit.measurements.covariance import Covariance, chi2
from pdffit.measurements.data import Data
from pdffit.qcd.grid import Array


def held_out(data: Data, config: SearchConfig) -> Array:
    """Shape (fold, point). Sets that the config does not place are dealt to the folds."""
    sets = data.rows("dataset")
    folds = np.zeros((config.folds, len(data.values)), bool)
    for fold, names in zip(folds, config.held_out, strict=False):
        for name in names:
            if name not in sets and name not in catalogue():
                raise InputError(
                    f"hyperopt.held_out: unknown data set '{name}'.{suggestion(name, sets)}"
                )
            fold[sets.get(name, [])] = True
    free = [
        rows
        for name, rows in sets.items()
        if not folds[:, rows].any() and not any(fnmatchcase(name, p) for p in config.always_fitted)
    ]
    _deal(folds, free, data.points.process.to_numpy())
    for k in np.flatnonzero(~folds.any(axis=1) | folds.all(axis=1))[:1]:
        raise InputError(
            f"Fold {k + 1} would hold out {'all' if folds[k].any() else 'none'} of these data. "
            "Try hyperopt=auto, with fewer hyperopt.folds or with hyperopt.always_fitted=[]."
        )
    return folds


def _deal(folds: Array, sets: list[Array], process: Array) -> None:
    """Largest first, each set goes to the fold with the fewest points of its process.

    A set that is larger than a fold should be is cut into combs, which each span its kinematics.
    """
    count = len(folds)
    share = (folds.sum() + sum(map(len, sets))) / count
    pieces = []
    for rows in sets:
        pieces += (
            [rows[k::count] for k in range(min(count, len(rows)))] if len(rows) > share else [rows]
        )
    for rows in sorted(pieces, key=len, reverse=True):
        alike = folds[:, process == process[rows[0]]].sum(axis=1)
        folds[np.lexsort([folds.sum(axis=1), alike])[0], rows] = True


def merit(predictions: Array, values: Array, covariance: Covariance) -> dict[str, float]:
    """Eqs. (3.25) and (3.27) of arXiv:2503.11814, per point, for predictions (replica, point).

    `spread` is that of χ²_PDF among the replicas, and `chi2` is that of their mean.
    """
    residuals = predictions - values
    spread = (predictions - predictions.mean(axis=0)).T / np.sqrt(len(predictions) - 1)
    chi2_pdf = chi2(residuals, covariance + Covariance([], spread))
    central = chi2(residuals.mean(axis=0), covariance)
    return {
        "chi2_pdf": float(chi2_pdf.mean()),
        "spread": float(chi2_pdf.std(ddof=1)),
        "phi2": float(chi2(residuals, covariance).mean() - central),
        "chi2": float(central),
    }
