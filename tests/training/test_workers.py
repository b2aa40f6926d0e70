"""Training in the calling process."""

import logging
import random
import signal
import sys
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest
import torch

import pdffit
from pdffit.training.checkpoints import Checkpoint
from pdffit.training.module import train
from pdffit.training.workers import Workers
from tests.small import SMALL


def with_training(problem, **settings):
    training = replace(problem.config.training, **settings)
    return replace(problem, config=replace(problem.config, training=training))


@pytest.fixture
def two_threads():
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(1)


def test_a_thread_and_a_process_give_the_same_bits(small, tmp_path, two_threads):
    with Workers("cpu", 1, 3) as process, Workers("cpu", 1, 3, in_process=True) as thread:
        for optimiser, epochs in {"nadam": 300, "lm": 10}.items():
            problem = with_training(small.problem, optimiser=optimiser, epochs=epochs)
            here = thread.train(problem, [1, 2, 3], tmp_path / f"{optimiser}_here")
            there = process.train(problem, [1, 2, 3], tmp_path / f"{optimiser}_there")
            np.testing.assert_equal(vars(here), vars(there))


def test_only_a_small_job_for_one_worker_stays_in_the_process():
    jobs = [(None, 23), (1, 23), (1, 24), (2, 4)]
    stays = [Workers("cpu", *job, in_process=True).in_process for job in jobs]
    assert stays == [True, True, False, False]


def test_a_fit_from_python_starts_no_process_and_leaves_its_caller_as_it_was(
    tmp_path, monkeypatch, caplog, two_threads
):
    def state():
        return {
            "threads": torch.get_num_threads(),
            "denormals": (torch.tensor(1e-40) * 2).item(),
            "random": (torch.get_rng_state().numpy(), np.random.get_state(), random.getstate()),  # noqa: NPY002
            "logging": logging.getLogger("lightning.pytorch").level,
            "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        }

    def watched(*job):
        during.append(psutil.Process().children())
        return train(*job)

    monkeypatch.setattr("pdffit.training.module.train", watched)
    monkeypatch.setenv("PL_GLOBAL_SEED", "3")  # as after seed_everything: each Trainer reseeds
    caplog.set_level(logging.INFO, "lightning.pytorch")
    before, during, children = state(), [], psutil.Process().children()
    pdffit.fit("quick", **SMALL, replicas=1, report=False, output=tmp_path)
    assert during[0] == children
    np.testing.assert_equal(state(), before)
    assert not caplog.records


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_ends_training_and_it_resumes_bit_for_bit(small_fit, tmp_path, monkeypatch):
    def save_and_interrupt(checkpoint, state):
        save(checkpoint, state)
        if state["done"] == 200:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    save, threads = Checkpoint.save, set(threading.enumerate())
    settings = {"config": small_fit, "output": tmp_path, "resume": True, "report": False}
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Checkpoint, "save", save_and_interrupt)
        pdffit.fit(**settings, checkpoint_seconds=0)
    assert not [t for t in set(threading.enumerate()) - threads if not t.daemon]
    (saved,) = tmp_path.glob("checkpoints/*.npz")
    assert len(np.load(saved)["running"])
    assert pdffit.fit(**settings).curves.equals(small_fit.curves)
