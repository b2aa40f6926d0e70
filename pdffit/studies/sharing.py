"""Workers that share an Optuna study, and finish each of its places exactly once.

An Optuna trial is an attempt at a place, 0 to n - 1. Attempts take the lowest free place in the
order of their own numbers, which the storage hands out atomically. The attempt of a worker that
has died is failed by whoever notices, and that frees its place. Optuna's own heartbeat does not
serve, since journals have none.
"""

import os
import socket
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from threading import Event, Thread
from time import monotonic, sleep

import numpy as np
import psutil
from optuna import Study, Trial
from optuna.exceptions import UpdateFinishedTrialError
from optuna.importance import get_param_importances
from optuna.samplers import PartialFixedSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from pdffit.config import HyperoptConfig
from pdffit.studies.space import Parameters, draw, parameters_of
from pdffit.studies.trials import COMPLETE, Record

FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
POLL_SECONDS = 0.5


class SharedStudy:
    def __init__(self, study: Study, config: HyperoptConfig) -> None:
        self.study, self.config = study, config
        self._last_beats: dict[int, tuple[object, float]] = {}

    def records(self) -> list[Record]:
        """Those of the finished trials, by place."""
        found = (
            {"trial": trial.user_attrs["place"], **trial.user_attrs["record"], **trial.params}
            for trial in self.study.get_trials(deepcopy=False, states=FINISHED)
        )
        return sorted(found, key=lambda record: record["trial"])

    def importances(self) -> dict[str, float]:
        """None can be told from fewer than three different losses."""
        losses = {trial.value for trial in self.study.get_trials(deepcopy=False)} - {None}
        with warnings.catch_warnings(action="ignore"):
            return get_param_importances(self.study) if len(losses) > 2 else {}

    def work(self, run: Callable[[int, Parameters], Record]) -> Iterator[Record]:
        """Run trials, or wait for other workers, until all are finished. Yields those run here."""
        while len(attempts := self._live()) < self.config.trials or any(
            t.state not in FINISHED for t in attempts
        ):
            if len(attempts) >= self.config.trials:
                sleep(POLL_SECONDS)
                continue
            with self._attempt() as trial:
                if (place := self._take_place(trial)) is None:
                    continue
                record = run(place, drawn := self._draw(trial, place))
                trial.set_user_attr("record", record)
                state = TrialState.COMPLETE if record["fate"] == COMPLETE else TrialState.PRUNED
                self.study.tell(trial, record.get("chi2_pdf"), state, skip_if_finished=True)
                yield {"trial": place, **record, **drawn}

    @contextmanager
    def _attempt(self) -> Iterator[Trial]:
        """A new trial with a heartbeat, which fails unless it is finished in the context."""
        trial, ended = self.study.ask(), Event()

        def beat() -> None:
            with suppress(Exception):  # the main thread meets the same error, and reports it
                for beats in count():
                    if ended.wait(self.config.hyperopt.lost_after / 6):
                        return
                    trial.set_user_attr("beats", beats)

        heart = Thread(target=beat, daemon=True)
        heart.start()
        try:
            with suppress(UpdateFinishedTrialError):  # we were taken for dead
                trial.set_user_attr("worker", _identity(os.getpid()))
                yield trial
        finally:
            ended.set()
            heart.join()
            self._fail(trial.number)

    def _take_place(self, trial: Trial) -> int | None:
        while True:
            earlier = [t.user_attrs.get("place") for t in self._live() if t.number < trial.number]
            if None not in earlier:
                break
            sleep(POLL_SECONDS / 10)
        place = min(set(range(self.config.trials)) - set(earlier), default=None)
        if place is not None:
            trial.set_user_attr("place", place)
        return place

    def _draw(self, trial: Trial, place: int) -> Parameters:
        """Place 0 is the config's own model. A lost trial's parameters are taken over."""
        search = self.config.hyperopt
        fixed = parameters_of(self.config, search.space) if place == 0 else {}
        for lost in self.study.get_trials(deepcopy=False, states=[TrialState.FAIL]):
            if lost.user_attrs.get("place") == place and lost.user_attrs.get("drawn"):
                fixed = lost.params
        seed = int(np.random.SeedSequence([self.config.seed, place]).generate_state(1)[0])
        with warnings.catch_warnings(action="ignore"):  # that PartialFixedSampler is experimental
            sampler = TPESampler(n_startup_trials=search.random_trials, seed=seed)
            self.study.sampler = PartialFixedSampler(fixed, sampler)
            drawn = draw(trial, search.space)
        trial.set_user_attr("drawn", True)
        return drawn

    def _live(self) -> list[FrozenTrial]:
        """The attempts that are finished or running, once those of the dead have been failed."""
        for trial in self.study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            if self._is_lost(trial):
                self._fail(trial.number)
        return self.study.get_trials(deepcopy=False, states=[TrialState.RUNNING, *FINISHED])

    def _is_lost(self, trial: FrozenTrial) -> bool:
        """Silence is timed by our own clock, so that the machines' clocks need not agree."""
        worker, beats = trial.user_attrs.get("worker"), trial.user_attrs.get("beats")
        if worker and worker[0] == socket.gethostname() and worker != _identity(worker[1]):
            return True
        seen = self._last_beats.get(trial.number)
        if seen is None or seen[0] != beats:
            seen = self._last_beats[trial.number] = (beats, monotonic())
        return monotonic() - seen[1] > self.config.hyperopt.lost_after

    def _fail(self, number: int) -> None:
        with suppress(UpdateFinishedTrialError):
            self.study.tell(number, state=TrialState.FAIL, skip_if_finished=True)


def _identity(pid: int) -> list[object] | None:
    """Of a process that is alive on this machine."""
    with suppress(psutil.NoSuchProcess):
        if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            return [socket.gethostname(), pid]
    return None
