"""Predictions against data: the contents of predictions.csv and summary.json."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from pdffit.formats.files import FORMAT_VERSION
from pdffit.measurements.covariance import chi2
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.repeats import measurements
from pdffit.theory.theory import Theory
from pdffit.training.ensemble import Ensemble


def summarise(ensemble: Ensemble, theory: Theory) -> tuple[pd.DataFrame, dict[str, Any]]:
    """`compare` for the members of a fit, and how they trained."""
    members = ensemble.members
    values = ensemble.predictions[members]
    table, summary = compare(theory, values.mean(0), values.std(0, ddof=len(values) > 1))
    training = {
        "replicas": len(members),
        "replicas_trained": len(ensemble.verdicts),
        "replica_epochs": int(ensemble.outcome.epochs.sum()),
        "vetoes": ensemble.vetoes,
        "compression_error": float(ensemble.compression_error[members].max()),
        "mean_compression_error": float(ensemble.compression_error[members].mean()),
    }
    return table, training | summary


def compare(theory: Theory, central: Array, spread: Array) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table of points, and χ² in total, by process and by data set."""
    data = theory.data
    experimental = data.covariance()
    total, residuals = experimental + theory.covariance, central - data.values

    pinned = data.covariance(pinned=True) if KINDS[theory.kind].is_timelike else None
    uncut = np.concatenate([[s.size / len(s)] * len(s) for s in data.sets])

    def quality(rows: Array) -> dict[str, Any]:
        figures = {
            "points": len(rows),
            "chi2": float(chi2(residuals[rows], total[rows])),
            "chi2_experimental": float(chi2(residuals[rows], experimental[rows])),
        }
        if pinned is not None:  # Table 1 of arXiv:2204.10331 divides by the rows before cuts
            figures["chi2_mapff"] = float(chi2(residuals[rows], pinned[rows]) / uncut[rows].mean())
        return figures

    summary = {
        "format_version": FORMAT_VERSION,
        **quality(np.arange(len(residuals))),
        "mhou": theory.mhou.prescription,
        **theory.reference_names,
        "caveats": list(map(asdict, theory.caveats)),
        "processes": {
            name: quality(rows) | theory.described(rows)
            for name, rows in data.rows("process").items()
        },
        "datasets": {name: quality(rows) for name, rows in data.rows("dataset").items()},
    }
    table = measurements(data).assign(
        error=experimental.errors,
        theory=central,
        theory_error=spread,
        mhou_error=theory.covariance.errors,
    )
    return table, summary
