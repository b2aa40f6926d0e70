"""Training replicas until enough of them pass the vetoes."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pdffit.config import SPARE_OFFSET, Config
from pdffit.distributions.base import Distribution
from pdffit.measurements.data import chi2
from pdffit.model.layers import FKLayer
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.fk import FKTable, predict
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem
from pdffit.training.vetoes import ARC_X, PASSED, arc_lengths, verdicts

SPARE = 0.08
"""The share of replicas trained beyond the need, since a second round costs more than they do."""
MOST_TRIES = 4
"""Training ends at this many replicas per member asked for."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Every replica trained, at its best weights, judged with the exact tables.

    Attributes:
        predictions: Shape (replica, point).
        chi2: Per point, to the central data, with the covariance of the loss.
        compression_error: The Δχ² between these predictions and those used in training.
    """

    outcome: Outcome
    model: Parametrisation
    predictions: Array
    chi2: Array
    compression_error: Array
    verdicts: Array
    wanted: int

    @classmethod
    def judge(
        cls,
        outcome: Outcome,
        problem: Problem,
        distribution: Distribution,
        tables: Sequence[FKTable],
    ) -> "Ensemble":
        model = problem.parametrisation(outcome.numbers.tolist())
        model.weights.data = torch.tensor(outcome.weights)
        xf = model.at(GRID.x)
        predictions = predict(tables, distribution.to_partons @ xf, len(problem.values))
        low_rank = problem.tables
        layer = FKLayer(low_rank.linear, low_rank.projection, low_rank.forms)
        in_training = layer(torch.tensor(xf).flatten(1)).numpy() @ low_rank.loadings.T
        quality = chi2(predictions - problem.values, problem.covariance)
        error = chi2(predictions - in_training, problem.covariance) * len(problem.values)
        smooth = np.array([combination(name) for name in distribution.smooth])
        arcs = arc_lengths(smooth @ distribution.to_partons @ model.at(ARC_X))
        verdict = verdicts(outcome, quality, arcs, problem.config.training.veto_sigmas)
        return cls(outcome, model, predictions, quality, error, verdict, problem.config.replicas)

    @property
    def members(self) -> Array:
        """The positions of the replicas delivered: the first that passed."""
        return np.flatnonzero(self.verdicts == PASSED)[: self.wanted]

    @property
    def vetoes(self) -> dict[str, int]:
        return dict(Counter(self.verdicts[self.verdicts != PASSED]).most_common())


def replica_numbers(config: Config, start: int, count: int) -> list[int]:
    """The job's own range, then spares, which the ranges of other jobs never share."""
    places = (divmod(k, config.replicas) for k in range(start, start + count))
    return [config.first_replica + place + SPARE_OFFSET * lap for lap, place in places]


def first_round(config: Config) -> int:
    return math.ceil(config.replicas * (1 + SPARE))


def train_ensemble(
    config: Config, train: Callable[[list[int]], Outcome], judge: Callable[[Outcome], Ensemble]
) -> Ensemble:
    """Train in rounds. The result has too few members if vetoes leave no hope within the limit."""
    limit = max(MOST_TRIES * config.replicas, 12)
    parts: list[Outcome] = []
    trained, count = 0, first_round(config)
    while True:
        parts.append(train(replica_numbers(config, trained, count)))
        ensemble = judge(Outcome.join(parts))
        trained += count
        missing = config.replicas - len(ensemble.members)
        rate = (len(ensemble.members) + 0.5) / (trained + 0.5)
        if not missing or trained >= limit or (trained >= 12 and rate < 0.5 / MOST_TRIES):
            return ensemble
        count = min(math.ceil((missing + math.sqrt(missing)) / rate), limit - trained)
