"""The fits of a closure test against their truth, in data space and in x."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import ClosureConfig
from pdffit.errors import FitError
from pdffit.formats.files import FORMAT_VERSION
from pdffit.measurements.covariance import chi2
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import Array, Grid
from pdffit.qcd.kinds import KINDS
from pdffit.studies.closure import Truths
from pdffit.studies.faithfulness import Faithfulness, conclusion
from pdffit.theory.beams import evolution
from pdffit.training.ensemble import Ensemble, tally
from pdffit.training.outcome import Outcome
from pdffit.training.setup import Setup

log = logging.getLogger(__name__)

X_EDGES = (1e-4, 0.01, 0.5, 0.7)
"""The functions are compared with the truth in three ranges of x. Data fix the middle one."""
X_POINTS = (12, 24, 4)
MOMENTS_Q = 10.0
"""In GeV."""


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

    truths: Truths
    figures: dict[str, Any]
    fits: pd.DataFrame
    arrays: dict[str, Array]

    @classmethod
    def of(
        cls, setup: Setup, truths: Truths, ensembles: Mapping[int, Ensemble], error_scale: float
    ) -> "Comparison":
        """The ensembles go by the number of their case. With nuclei, x is that of the proton."""

        def scaled(replicas: Array) -> Array:
            return replicas + (error_scale - 1) * (replicas - replicas.mean(axis=0))

        problem, grid, kept = setup.problem, KINDS[setup.theory.kind].grid, list(ensembles)
        true_predictions, true_nodes = truths.predictions[kept], truths.xf[kept, 0]
        predictions = [scaled(e.predictions[e.members]) for e in ensembles.values()]
        nodes = [scaled(e.model.at(grid.x)[e.members]) for e in ensembles.values()]
        means = np.array([values.mean(axis=0) for values in predictions])
        fake = np.array([problem.cases[k].values for k in kept])

        def in_data(rows: Array) -> Faithfulness:
            own = [values[:, rows] for values in predictions]
            return Faithfulness.of(own, true_predictions[:, rows], problem.covariance[rows])

        def of_functions(weights: Array) -> Faithfulness:
            """For quantities with weights of shape (quantity, function, node)."""
            return Faithfulness.of(
                [np.tensordot(xf, weights, ([1, 2], [1, 2])) for xf in nodes],
                np.tensordot(true_nodes, weights, ([1, 2], [1, 2])),
            )

        ranges, moments = _x_ranges(grid), _moment_weights(setup)
        x, unit = np.concatenate(list(ranges.values())), np.eye(len(problem.basis))

        def in_x(x: Array, functions: Array = unit) -> Faithfulness:
            weights = np.einsum("fg,xn->fxgn", functions, grid.at(x))
            return of_functions(weights.reshape(-1, *weights.shape[2:]))

        def of_function(k: int) -> dict[str, float | None]:
            own = in_x(x, unit[[k]])
            worst = own.by_point.argmax()
            return own.figures | {"largest": float(own.by_point[worst]), "largest_at": x[worst]}

        all_data, all_x = in_data(np.arange(len(problem.covariance))), in_x(x)
        fits = all_data.fits.assign(chi2=chi2(means - fake, problem.covariance))
        fits.index = pd.Index([k + 1 for k in kept], name="fit")
        processes = setup.theory.data.rows("process")
        figures = {
            "chi2": float(fits.chi2.mean()),
            **all_data.figures,
            "processes": {name: in_data(rows).figures for name, rows in processes.items()},
            "x": all_x.figures,
            "x_ranges": {name: in_x(own).figures for name, own in ranges.items()},
            "functions": {name: of_function(k) for k, name in enumerate(problem.basis)},
            "moments": of_functions(np.array(list(moments.values()))).figures,
            "each_moment": {name: of_functions(w[None]).figures for name, w in moments.items()},
        }
        functions = [xf @ grid.at(x).T for xf in nodes]
        arrays = {
            "truth": true_predictions,
            "data": fake,
            "predictions": means,
            "pulls": all_data.pulls,
            "x": x,
            "true_xf": true_nodes @ grid.at(x).T,
            "xf": np.array([xf.mean(axis=0) for xf in functions]),
            "xf_errors": np.array([xf.std(axis=0, ddof=1) for xf in functions]),
            "xf_pulls": all_x.pulls.reshape(len(fits), len(unit), -1),
            "xf_bias_variance": all_x.by_point.reshape(len(unit), -1),
        }
        return cls(truths, figures, fits, arrays)

    def summary(self, config: ClosureConfig, outcome: Outcome) -> dict[str, Any]:
        ratio, error = self.figures["bias_variance"], self.figures["bias_variance_error"]
        partial = "Below level 2 the replicas' spread is only a part of the errors."
        return {
            "format_version": FORMAT_VERSION,
            "pdf": self.truths.name,
            "fits": len(self.fits),
            "fits_left_out": config.fit_count - len(self.fits),
            "points": self.truths.predictions.shape[1],
            "replicas_trained": len(outcome.numbers),
            "replicas_passed": int(self.fits.replicas.sum()),
            "replica_epochs": int(outcome.epochs.sum()),
            "level": config.level,
            "member": config.member,
            "noise_scale": config.noise_scale,
            "error_scale": config.error_scale,
            "conclusion": conclusion(ratio, error, len(self.fits))
            if config.level == 2
            else partial,
            **self.figures,
        }


def _x_ranges(grid: Grid) -> dict[str, Array]:
    """The points of each range of X_EDGES that the grid reaches, by the range's name."""
    edges = np.maximum(X_EDGES, 3 * grid.x_min)
    return {
        f"{low:g} to {high:g}": np.geomspace(low, high, count, endpoint=high == edges[-1])
        for (low, high), count in zip(pairwise(edges), X_POINTS, strict=True)
        if low < high
    }


def _moment_weights(setup: Setup) -> dict[str, Array]:
    """Each of the distribution's moments, as weights on (function, node) at the starting scale."""
    distribution, settings = setup.distribution, setup.theory.settings
    evolve = evolution(distribution.kind, settings, settings.q0)
    operator = evolve.operator(MOMENTS_Q**2)
    to_partons = distribution.to_partons[: operator.shape[2]]
    return {
        m.label: np.einsum(
            "p,i,piqn,qf->fn",
            sum(weight * combination(flavour) for flavour, weight in m.flavours.items()),
            evolve.grid.integral(m.x_min, m.x_max, m.n),
            operator,
            to_partons,
            optimize=True,
        )
        for m in distribution.moments
    }
