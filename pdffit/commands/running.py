"""What the commands that train have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pdffit.config import TrainedConfig
from pdffit.display import progress_bar
from pdffit.results.loggers import logger
from pdffit.results.resumable import CHECKPOINTS, working_folder
from pdffit.results.run import Result
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem
from pdffit.training.workers import Workers


@contextmanager
def running(
    config: TrainedConfig, inputs: Mapping[str, float]
) -> Iterator[tuple[Path, Callable[[Result], None]]]:
    """The run's folder, and the function that logs its result."""
    with working_folder(config, inputs) as folder, logger(config, folder) as record:
        yield folder, record


def train_with_bar(workers: Workers, problem: Problem, folder: Path, numbers: list[int]) -> Outcome:
    with progress_bar() as bar:
        epochs = len(numbers) * problem.config.training.epochs
        task = bar.add_task(f"Training {len(numbers)} replicas on {workers.device}", total=epochs)
        return workers.train(problem, numbers, folder / CHECKPOINTS, partial(bar.advance, task))
