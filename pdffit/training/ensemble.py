"""Training replicas until enough of them pass the vetoes."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pdffit.config import SPARE_OFFSET, Config
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import Array
from pdffit.training.outcome import Outcome
from pdffit.training.vetoes import PASSED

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

    @property
    def members(self) -> Array:
        """The positions of the replicas delivered: the first that passed."""
        return np.flatnonzero(self.verdicts == PASSED)[: self.wanted]

    @property
    def vetoes(self) -> dict[str, int]:
        return dict(Counter(self.verdicts[self.verdicts != PASSED]).most_common())


def tally(counts: Mapping[str, int]) -> str:
    """
    >>> tally({"diverged": 1, "broke positivity": 2})
    '2 broke positivity, 1 diverged'
    """
    return ", ".join(f"{count} {reason}" for reason, count in Counter(counts).most_common())


def replica_numbers(config: Config) -> Iterator[int]:
    """The job's own range, then spares, which the ranges of other jobs never share."""
    for lap in itertools.count():
        start = config.first_replica + SPARE_OFFSET * lap
        yield from range(start, start + config.replicas)


def first_round(config: Config) -> int:
    return math.ceil(config.replicas * (1 + SPARE))


def train_ensemble(
    config: Config,
    train: Callable[[list[int]], Outcome],
    judge: Callable[[Outcome], Ensemble],
    earlier: Outcome | None = None,
) -> Ensemble:
    """Train in rounds. The result has too few members if vetoes leave no hope within the limit.

    Args:
        earlier: Replicas trained elsewhere, which take the place of the first round.
    """
    limit = max(MOST_TRIES * config.replicas, 12)
    outcome = earlier or train(list(itertools.islice(replica_numbers(config), first_round(config))))
    taken = set(outcome.numbers.tolist())
    spares = (number for number in replica_numbers(config) if number not in taken)
    while True:
        ensemble, trained = judge(outcome), len(outcome.numbers)
        missing = config.replicas - len(ensemble.members)
        rate = (len(ensemble.members) + 0.5) / (trained + 0.5)
        if not missing or trained >= limit or (trained >= 12 and rate < 0.5 / MOST_TRIES):
            return ensemble
        count = min(math.ceil((missing + math.sqrt(missing)) / rate), limit - trained)
        outcome = Outcome.join([outcome, train(list(itertools.islice(spares, count)))])
