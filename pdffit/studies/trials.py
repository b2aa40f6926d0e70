"""A trial trains one model on all folds together. Section 3.3 of arXiv:2503.11814."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import HyperoptConfig
from pdffit.measurements.covariance import Covariance
from pdffit.studies.folds import held_out, merit
from pdffit.studies.space import Parameters, with_parameters
from pdffit.training.outcome import BLOCK, Outcome
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers

COMPLETE = "complete"
LEAST_TO_PRUNE = 3
"""The complete trials that it takes to call another one hopeless."""

Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class KFold:
    """The tables and the folds, which all trials share.

    Attributes:
        covariances: The experimental one of each fold's held-out points.
    """

    config: HyperoptConfig
    setup: Setup
    covariances: list[Covariance]

    @classmethod
    def build(cls, config: HyperoptConfig, setup: Setup) -> "KFold":
        data, problem = setup.theory.data, setup.problem
        folds, covariance = held_out(data, config.hyperopt), data.covariance()
        problem = replace(problem, cases=[problem.case_for(data.values, ~fold) for fold in folds])
        return cls(config, replace(setup, problem=problem), [covariance[f] for f in folds])

    @property
    def held_out_counts(self) -> list[dict[str, int]]:
        """For each fold, the number of points that it holds out of each set."""
        names, cases = self.setup.theory.data.points.dataset, self.setup.problem.cases
        return [names[~case.used].value_counts(sort=False).to_dict() for case in cases]

    def run(
        self,
        drawn: Parameters,
        workers: Workers,
        checkpoints: Path,
        others: Callable[[], Sequence[Record]],
    ) -> Record:
        """The trial's fate, and its figures of merit if it is complete."""
        started, config = perf_counter(), with_parameters(self.config, drawn)
        setup = replace(self.setup, problem=replace(self.setup.problem, config=config))
        search = config.hyperopt
        numbers = range(config.first_replica, config.first_replica + search.folds * config.replicas)
        early: list[float] = []
        for share in sorted(search.prune_at):
            epoch = max(int(share * config.training.epochs), 1)
            outcome = workers.train(setup.problem, numbers, checkpoints, until=epoch)
            early.append(validation_chi2(outcome, epoch))
            usual = [r["early"][len(early) - 1] for r in others() if r["fate"] == COMPLETE]
            limit = np.median(usual) if len(usual) >= LEAST_TO_PRUNE else np.inf
            if early[-1] > (1 + search.prune_margin) * limit:
                record = _given_up(outcome, "pruned")
                break
        else:
            outcome = workers.train(setup.problem, numbers, checkpoints)
            record = self._figures(setup, outcome)
        cost = {"replica_epochs": int(outcome.epochs.sum()), "seconds": perf_counter() - started}
        return record | cost | {"early": early}

    def _figures(self, setup: Setup, outcome: Outcome) -> Record:
        """Eqs. (3.24) and (3.26) average over the folds. Vetoed replicas do not count."""
        ensembles = setup.judge_cases(outcome)
        passed = [len(ensemble.members) for ensemble in ensembles]
        if min(passed) < max(2, self.config.replicas / 2):
            return _given_up(outcome, "vetoed")
        folds = pd.DataFrame(
            merit(
                ensemble.predictions[ensemble.members][:, ~case.used],
                case.values[~case.used],
                covariance,
            )
            for ensemble, case, covariance in zip(
                ensembles, setup.problem.cases, self.covariances, strict=True
            )
        )
        by_fold = {
            f"{name}_fold_{k + 1}": v
            for name in ("chi2_pdf", "phi2")
            for k, v in folds[name].items()
        }
        return {
            "fate": COMPLETE,
            **folds.mean(),
            "passed": sum(passed) / len(outcome.numbers),
            **by_fold,
        }


def _given_up(outcome: Outcome, fate: str) -> Record:
    return {"fate": "diverged" if outcome.diverged.mean() > 0.5 else fate}


def validation_chi2(outcome: Outcome, epoch: int) -> float:
    """The median of the replicas' lowest so far. It is finite, since studies are stored as JSON."""
    curves = np.fmin(outcome.curves[:, : -(-epoch // BLOCK), 1], 1e30)
    return float(np.median(curves.min(axis=1)))


def select(trials: pd.DataFrame) -> tuple[int, tuple[float, float]]:
    """Eq. (3.28): the largest φ² within one replica spread of the lowest χ²_PDF; and that range."""
    lowest = trials.loc[trials.chi2_pdf.idxmin()]
    limits = (float(lowest.chi2_pdf), float(lowest.chi2_pdf + lowest.spread))
    return int(trials[trials.chi2_pdf <= limits[1]].phi2.idxmax()), limits
