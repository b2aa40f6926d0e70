"""Why replicas were vetoed, and what a user can try."""

from collections import Counter

import numpy as np
import torch

from pdffit.measurements.covariance import chi2
from pdffit.model.constraints import Bounded
from pdffit.training.ensemble import Ensemble
from pdffit.training.setup import Setup
from pdffit.training.vetoes import ABOVE_THRESHOLD, BROKE_POSITIVITY, DIVERGED

NOTABLE = 0.1
"""The share of the trained replicas that a cause must cost before it is explained."""


def advice(ensemble: Ensemble, setup: Setup) -> list[str]:
    """A few sentences for each notable cause of vetoes."""
    causes = {ABOVE_THRESHOLD: _on_chi2, BROKE_POSITIVITY: _on_positivity, DIVERGED: _on_divergence}
    return [
        explain(ensemble, setup, lost)
        for cause, explain in causes.items()
        if len(lost := np.flatnonzero(ensemble.verdicts == cause)) > NOTABLE * len(ensemble.chi2)
    ]


def _on_chi2(ensemble: Ensemble, setup: Setup, lost: np.ndarray) -> str:
    best, data = lost[ensemble.chi2[lost].argmin()], setup.theory.data
    residuals, covariance = ensemble.predictions[best] - data.values, setup.problem.covariance
    by_set = {
        name: len(rows) * chi2(residuals[rows], covariance[rows])
        for name, rows in data.rows("dataset").items()
    }
    return (
        f"The best replica above training.chi2_threshold="
        f"{setup.problem.config.training.chi2_threshold:g} has chi2/N = {ensemble.chi2[best]:.3g}, "
        f"to which {max(by_set, key=by_set.__getitem__)} adds most. Check the values, errors and "
        "units of that set. If they are right, try more training.epochs or, for very precise "
        "data, training=lm."
    )


@torch.no_grad()
def _on_positivity(ensemble: Ensemble, setup: Setup, lost: np.ndarray) -> str:
    bounds, settings = (
        setup.problem.constraints["positivity"],
        setup.problem.config.model.positivity,
    )
    assert isinstance(bounds, Bounded) and settings
    excess = bounds.excess(ensemble.model()[lost].flatten(2)).amax(dim=1)
    ((point, _),) = Counter(excess.argmax(dim=1).tolist()).most_common(1)
    return (
        f"Positivity is broken most often by {bounds.labels[point]}, at "
        f"model.positivity.q2={settings.q2:g}. Keep that scale at 5 GeV² or above, since a lower "
        "one can make the unpolarised gluon negative. Or raise model.positivity.final or "
        "model.positivity.floor, or see what the data prefer with model.positivity=null."
    )


def _on_divergence(ensemble: Ensemble, setup: Setup, lost: np.ndarray) -> str:
    return "Against divergence, lower training.learning_rate, or set training.precision=64."
