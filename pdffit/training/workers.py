"""Processes that train batches of replicas, each on one core or on the GPU.

Single-threaded processes beat threads on these small tensors, and do not collapse when another
program shares the cores. They are fresh interpreters, so a script needs no `__main__` guard, and
they end when their pipes to the parent close. The pickles on those pipes are our own.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from signal import strsignal
from typing import IO, Any, Self

import cloudpickle
import torch

from pdffit.errors import FitError, InputError
from pdffit.training.checkpoints import Checkpoint, State, plan_batches
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem

BATCH = {"cpu": 128, "cuda": 4096}
"""The most replicas that train together. On a CPU, more no longer fit in its caches."""
SMALL = 4096
"""Replicas with more derivatives by x f than this train in batches that much smaller."""
LEAST_BATCH = 12
"""Below this an epoch costs about the same, so that another worker would not help."""


class Workers:
    """A context in which batches can be trained. Enter it early: the imports take seconds.

    Args:
        count: By default one for a GPU, or one per core as far as the replicas keep them busy.
    """

    def __init__(self, device: str, count: int | None, replicas: int) -> None:
        self.device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        if device == "cuda" != self.device:
            raise InputError(
                "device=cuda is impossible: PyTorch finds no CUDA GPU. Use device=cpu."
            )
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        useful = 1 if self.device == "cuda" else min(cores or 1, replicas // LEAST_BATCH)
        self.count = min(count or useful or 1, replicas)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(self.count)

    def __enter__(self) -> Self:
        single = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        # Else glibc hands each large tensor back to the system, and faults its pages in again.
        keep = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
        for _ in range(self.count):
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
            return self._ask(
                (problem, batch.numbers, self.device, state, until), report, batch.save
            )

        batches = plan_batches(checkpoints, numbers, min(rounds * self.count, len(numbers)))
        return Outcome.join(list(self._threads.map(train_batch, batches)))

    def _ask(
        self, job: object, report: Callable[[int], object], save: Callable[[State], None]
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


def _send(message: Any, pipe: IO[bytes]) -> None:
    cloudpickle.dump(message, pipe)  # a user's own classes travel whole
    pipe.flush()


def serve() -> None:
    """A worker's life: train each batch that arrives, until the parent is gone."""
    answer = partial(_send, pipe=os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    from pdffit.training.module import Replicas, train

    torch.set_flush_denormal(True)
    gc.freeze()  # collections need not walk through all that was imported
    try:
        while True:
            problem, numbers, device, saved, until = pickle.load(sys.stdin.buffer)
            answer(train(Replicas(problem, numbers, device, answer, answer, saved), until))
            gc.collect()  # a Trainer and its module refer to each other
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)
