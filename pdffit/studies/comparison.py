"""The fits of a closure test against their truth, in data space and in x."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import ClosureConfig
from pdffit.errors import FitError
from pdffit.formats.files import FORMAT_VERSION
from pdffit.measurements.covariance import chi2
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.studies.closure import Truth
from pdffit.studies.faithfulness import Faithfulness, conclusion
from pdffit.training.ensemble import Ensemble, tally
from pdffit.training.outcome import Outcome
from pdffit.training.setup import Setup

log = logging.getLogger(__name__)

X_RANGE = (0.003, 0.7)
"""Where the functions are compared with the truth: about the range that has data."""


def usable_fits(setup: Setup, outcome: Outcome) -> dict[int, Ensemble]:
    """By the number of their case, those that have a spread. They must be half of all."""
    judged = setup.judge_cases(outcome)
    kept = {k: ensemble for k, ensemble in enumerate(judged) if len(ensemble.members) > 1}
    if lost := len(judged) - len(kept):
        vetoes = sum((Counter(ensemble.vetoes) for ensemble in judged), Counter[str]())
        message = (
            f"{lost} of {len(judged)} fits are left out, with fewer than 2 good replicas: "
            f"{tally(vetoes)}."
        )
        if lost > len(kept):
            raise FitError(message)
        log.warning(message)
    return kept


@dataclass(frozen=True, eq=False)
class Comparison:
    """The figures for the summary, a row for each fit by its number, and arrays for plots."""

    truth: Truth
    figures: dict[str, Any]
    fits: pd.DataFrame
    arrays: dict[str, Array]

    @classmethod
    def of(
        cls, setup: Setup, truth: Truth, ensembles: Mapping[int, Ensemble], error_scale: float
    ) -> "Comparison":
        """The ensembles go by the number of their case. With nuclei, x is that of the proton."""

        def scaled(replicas: Array) -> Array:
            return replicas + (error_scale - 1) * (replicas - replicas.mean(axis=0))

        problem, grid = setup.problem, KINDS[setup.theory.kind].grid
        x = np.geomspace(max(X_RANGE[0], 3 * grid.x_min), X_RANGE[1], 40)
        predictions = [scaled(e.predictions[e.members]) for e in ensembles.values()]
        functions = [scaled(e.model.at(x)[e.members]) for e in ensembles.values()]
        true_xf = truth.xf[0] @ grid.at(x).T
        means = np.array([values.mean(axis=0) for values in predictions])
        fake = np.array([problem.cases[k].values for k in ensembles])

        def on(rows: Array) -> Faithfulness:
            own = [values[:, rows] for values in predictions]
            return Faithfulness.of(own, truth.predictions[rows], problem.covariance[rows])

        in_data = on(np.arange(len(truth.predictions)))
        in_x = Faithfulness.of([xf.reshape(len(xf), -1) for xf in functions], true_xf.ravel())
        fits = in_data.fits.assign(chi2=chi2(means - fake, problem.covariance))
        fits.index = pd.Index([k + 1 for k in ensembles], name="fit")
        figures = {
            "chi2": float(fits.chi2.mean()),
            **in_data.figures,
            "processes": {
                name: on(rows).figures for name, rows in setup.theory.data.rows("process").items()
            },
            "x": in_x.figures,
            "functions": {
                name: Faithfulness.of([xf[:, k] for xf in functions], true_xf[k]).figures
                for k, name in enumerate(problem.basis)
            },
        }
        arrays = {
            "truth": truth.predictions,
            "data": fake,
            "predictions": means,
            "pulls": in_data.pulls,
            "x": x,
            "true_xf": true_xf,
            "xf": np.array([xf.mean(axis=0) for xf in functions]),
            "xf_errors": np.array([xf.std(axis=0, ddof=1) for xf in functions]),
            "xf_pulls": in_x.pulls.reshape(len(fits), *true_xf.shape),
        }
        return cls(truth, figures, fits, arrays)

    def summary(self, config: ClosureConfig, outcome: Outcome) -> dict[str, Any]:
        ratio, error = self.figures["bias_variance"], self.figures["bias_variance_error"]
        partial = "Below level 2 the replicas' spread is only a part of the errors."
        return {
            "format_version": FORMAT_VERSION,
            "pdf": self.truth.name,
            "fits": len(self.fits),
            "fits_left_out": config.fit_count - len(self.fits),
            "points": len(self.truth.predictions),
            "replicas_trained": len(outcome.numbers),
            "replicas_passed": int(self.fits.replicas.sum()),
            "replica_epochs": int(outcome.epochs.sum()),
            "level": config.level,
            "error_scale": config.error_scale,
            "conclusion": conclusion(ratio, error, len(self.fits))
            if config.level == 2
            else partial,
            **self.figures,
        }
