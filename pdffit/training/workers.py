"""Processes that train batches of replicas, each on one core or on the GPU.

Single-threaded processes beat threads on these small tensors, and do not collapse when another
program shares the cores. They are fresh interpreters, so a script needs no `__main__` guard, and
they end when their pipes to the parent close. The pickles on those pipes are our own.

A new process spends seconds on imports, which a Python session would pay for each fit. So a small
job from Python trains in a thread of the calling process. The command line always starts processes,
whose imports overlap with building the theory, and so does a search, which must outlive a trial
that runs out of memory.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from signal import strsignal
from threading import Event
from typing import IO, Any, Self

import cloudpickle
import torch

from pdffit.errors import FitError, InputError
from pdffit.threads import one_thread
from pdffit.training.checkpoints import Checkpoint, State, plan_batches
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem

BATCH = {"cpu": 128, "cuda": 4096}
"""The most replicas that train together. On a CPU, more no longer fit in its caches."""
SMALL = 4096
"""Replicas with more derivatives by x f than this train in batches that much smaller."""
LEAST_BATCH = 12
"""Below this an epoch costs about the same, so that another worker would not help."""

Job = tuple[Problem, list[int], str, State | None, int | None]
"""The problem, the replicas' numbers, the device, a saved state, and the epoch to stop at."""


class Workers:
    """A context in which batches can be trained. Enter it early: the imports take seconds.

    Args:
        count: By default one for a GPU, or one per core as far as the replicas keep them busy.
        in_process: Whether a single worker on the CPU may be a thread of this process. It is one
            if the replicas are too few for a second worker.
    """

    def __init__(
        self, device: str, count: int | None, replicas: int, in_process: bool = False
    ) -> None:
        self.device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        if device == "cuda" != self.device:
            raise InputError(
                "device=cuda is impossible: PyTorch finds no CUDA GPU. Use device=cpu."
            )
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        useful = 1 if self.device == "cuda" else min(cores or 1, replicas // LEAST_BATCH)
        self.count = min(count or useful or 1, replicas)
        self.in_process = (
            in_process and self.device == "cpu" and self.count == 1 and replicas < 2 * LEAST_BATCH
        )
        self._closed = Event()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(self.count)

    def __enter__(self) -> Self:
        single = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        # Else glibc hands each large tensor back to the system, and faults its pages in again.
        keep = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
        for _ in range(0 if self.in_process else self.count):
            process = subprocess.Popen(
                [sys.executable, "-c", start, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=keep | os.environ | single,
                process_group=0 if os.name == "posix" else None,  # Ctrl-C is the parent's to handle
            )
            self._processes.append(process)
            self._idle.put(process)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(BrokenPipeError), process:
                pass
        self._processes.clear()

    def train(
        self,
        problem: Problem,
        numbers: Sequence[int],
        checkpoints: Path,
        report: Callable[[int], object] = int,
        until: int | None = None,
    ) -> Outcome:
        """Train to the end or to an epoch, from wherever the checkpoints have got to.

        The batches, and so the result, depend on the worker count but never on timing.
        """
        most = max(BATCH[self.device] * SMALL // max(problem.derivatives, SMALL), 1)
        rounds = -(-len(numbers) // (self.count * most))
        limit = problem.config.training.epochs

        def train_batch(batch: Checkpoint) -> Outcome:
            if state := batch.load():
                done, running = int(state["done"]), len(state["running"])
                report(len(batch.numbers) * limit - running * (limit - done))
                if not running or done >= (until or limit):
                    return Outcome.of(state)
            work = self._train_here if self.in_process else self._ask
            return work((problem, batch.numbers, self.device, state, until), report, batch.save)

        batches = plan_batches(checkpoints, numbers, min(rounds * self.count, len(numbers)))
        return Outcome.join(list(self._threads.map(train_batch, batches)))

    @one_thread
    def _train_here(
        self, job: Job, report: Callable[[int], object], save: Callable[[State], None]
    ) -> Outcome:
        """Off the main thread, Lightning leaves the signal handlers alone, and the caller keeps
        its own handling of denormals. After Ctrl-C, training ends with its block of epochs."""
        from lightning.pytorch.utilities.seed import isolate_rng

        def report_unless_closed(epochs: int) -> None:
            if self._closed.is_set():
                raise CancelledError
            report(epochs)

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with isolate_rng(include_cuda=False):
                return _train(job, report_unless_closed, save)
        finally:
            torch.set_num_threads(threads)

    def _ask(
        self, job: Job, report: Callable[[int], object], save: Callable[[State], None]
    ) -> Outcome:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            _send(job, process.stdin)
            while not isinstance(answer := pickle.load(process.stdout), Outcome):
                (report if isinstance(answer, int) else save)(answer)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise FitError(self._fate(process.wait())) from None
        except OSError:  # nobody reads its answers any more
            process.kill()
            raise
        finally:
            self._idle.put(process)
        return answer

    def _fate(self, status: int) -> str:
        if status < 0 and status != -9:  # Linux ends the largest process with signal 9, SIGKILL
            return f"A training process was ended by signal {-status} ({strsignal(-status)})."
        fewer = f"set workers below {self.count} or " * (self.count > 1)
        return (
            f"A training process ended with status {status}. If memory ran out, "
            f"{fewer}make the network smaller."
        )


def _train(job: Job, report: Callable[[int], object], save: Callable[[State], None]) -> Outcome:
    from pdffit.training.module import Replicas, train

    torch.set_flush_denormal(True)  # in this thread alone
    problem, numbers, device, saved, until = job
    return train(Replicas(problem, numbers, device, report, save, saved), until)


def _send(message: Any, pipe: IO[bytes]) -> None:
    cloudpickle.dump(message, pipe)  # a user's own classes travel whole
    pipe.flush()


def serve() -> None:
    """A worker's life: train each batch that arrives, until the parent is gone."""
    answer = partial(_send, pipe=os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    import_module("pdffit.training.module")  # while the parent builds the theory
    gc.freeze()  # collections need not walk through all that was imported
    try:
        while True:
            answer(_train(pickle.load(sys.stdin.buffer), answer, answer))
            gc.collect()  # a Trainer and its module refer to each other
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)
