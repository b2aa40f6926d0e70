"""Training processes that outlast a trial which kills one of them, as by running out of memory."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from time import perf_counter
from typing import Self

from pdffit.errors import FitError
from pdffit.studies.trials import Record
from pdffit.training.workers import Workers

log = logging.getLogger(__name__)

TRIES = 2
"""The first death need not be the trial's doing."""
MOST_IN_A_ROW = 3
"""When so many trials fail one after the other, the machine is the likelier cause."""


class Crew(ExitStack):
    """A context, to enter as early as that of the Workers which `new` makes."""

    def __init__(self, new: Callable[[], Workers]) -> None:
        super().__init__()
        self._new = new
        self._failures: list[FitError] = []

    def __enter__(self) -> Self:
        self._renew()
        return self

    def run(self, trial: Callable[[Workers], Record]) -> Record:
        """The trial's record, or that of a failed one."""
        if len(self._failures) == MOST_IN_A_ROW:
            raise FitError(
                f"{MOST_IN_A_ROW} trials in a row have failed. {self._failures[-1]} "
                "resume=true goes on with the next."
            )
        started = perf_counter()
        for _ in range(TRIES):
            try:
                record = trial(self._workers)
            except FitError as error:
                log.warning("%s", failure := error)
                self._renew()
            else:
                self._failures.clear()
                return record
        self._failures.append(failure)
        seconds = perf_counter() - started
        return {"fate": "failed", "replica_epochs": 0, "seconds": seconds, "early": []}

    def _renew(self) -> None:
        self.close()
        self._workers = self.enter_context(self._new())
