"""What the commands that train have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter

from pdffit.config import TrainedConfig
from pdffit.display import progress_bar, say
from pdffit.results.loggers import check_logger, logger
from pdffit.results.resumable import (
    CHECKPOINTS,
    check_output,
    is_finished,
    with_own_data,
    working_folder,
)
from pdffit.results.run import Closure, Result, Search
from pdffit.theory.theory import Theory
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers


class Stopwatch:
    """The seconds of each stage of a run."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = perf_counter()

    def lap(self, stage: str) -> None:
        started, self._last = self._last, perf_counter()
        self.seconds[stage] = self._last - started


def is_done(config: TrainedConfig) -> bool:
    """Whether the run is finished already. One that could not start is refused."""
    check_output(config)
    check_logger(config)
    if done := is_finished(config):
        say(f"{config.output} is finished already.")
    return done


def build(config: TrainedConfig) -> Setup:
    say("Building the theory.")
    return Setup.build(with_own_data(config))


@contextmanager
def running(
    config: TrainedConfig, inputs: Mapping[str, float]
) -> Iterator[tuple[Path, Callable[[Result], None]]]:
    """The run's folder, and the function that logs its result."""
    with working_folder(config, inputs) as folder, logger(config, folder) as record:
        yield folder, record


def report_study(study: Closure | Search, config: TrainedConfig, theory: Theory) -> None:
    if config.report:
        from pdffit.pages.study import study_page  # only a report needs matplotlib

        study_page(study, config, theory).write(study.folder / "report.html")


def where_to_look(config: TrainedConfig, folder: Path) -> str:
    """The sentence that leads to a finished run's report."""
    if config.report:
        return f"See {folder / 'report.html'}."
    return f"For the report: pdffit report {folder}"


def train_with_bar(workers: Workers, problem: Problem, folder: Path, numbers: list[int]) -> Outcome:
    with progress_bar() as bar:
        epochs = len(numbers) * problem.config.training.epochs
        task = bar.add_task(f"Training {len(numbers)} replicas on {workers.device}", total=epochs)
        return workers.train(problem, numbers, folder / CHECKPOINTS, partial(bar.advance, task))
