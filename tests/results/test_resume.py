"""Runs that are killed, run out of room, or are split over jobs."""

import resource
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.results.resumable import lock, working_folder
from pdffit.training.checkpoints import plan_batches
from pdffit.training.module import Replicas, train
from pdffit.training.workers import Workers
from tests.small import SMALL, arguments, kill_when

AS_SMALL_FIT = {"experiment": "quick", "replicas": 4}


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("optimiser", ["nadam", "adam"])
def test_training_goes_on_from_every_checkpoint_bit_for_bit(small, tmp_path, optimiser):
    settings = replace(
        small.config.training,
        epochs=650,
        patience=0.05,
        learning_rate=0.01,
        chi2_threshold=100.0,
        optimiser=optimiser,
    )
    problem = replace(
        small.problem, config=replace(small.config, training=settings, checkpoint_seconds=0)
    )
    numbers, states = [1, 2, 3, 4, 5, 6], []
    (checkpoint,) = plan_batches(tmp_path, numbers, 1)

    def keep(state):
        checkpoint.save(state)
        states.append(checkpoint.load())

    whole = train(Replicas(problem, numbers, save=keep))
    unfinished = [state for state in states if len(state["running"])]
    assert len({len(state["running"]) for state in unfinished}) > 1  # some stop on the way
    for state in unfinished:
        np.testing.assert_equal(vars(train(Replicas(problem, numbers, saved=state))), vars(whole))


def test_finished_batches_are_not_trained_again(small, tmp_path):
    problem = replace(
        small.problem,
        config=replace(small.config, training=replace(small.config.training, epochs=200)),
    )
    with Workers("cpu", 2, 4) as workers:
        workers.train(problem, [1, 2, 3, 4], tmp_path, until=100)
        settled = []
        first = workers.train(problem, [1, 2, 3, 4], tmp_path, settled.append)
    assert settled == [200] * 4  # each batch of two reports the block it had, then trains one
    without_processes = Workers("cpu", 1, 4)
    np.testing.assert_equal(
        vars(without_processes.train(problem, [1, 2, 3, 4], tmp_path)), vars(first)
    )


@pytest.mark.slow
def test_a_fit_survives_kills_and_a_full_disk(small_fit, tmp_path):
    output = tmp_path / "run"
    command = arguments("fit", **AS_SMALL_FIT, output=output, resume=True, checkpoint_seconds=0)
    kill_when(lambda: any(output.glob("checkpoints/*.npz")), command)
    with pytest.raises(pdffit.InputError, match="Add resume=true"):
        pdffit.fit(**AS_SMALL_FIT, **SMALL, output=output)
    with pytest.raises(pdffit.InputError, match="seed is 0 there and 1 here"):
        pdffit.fit(**AS_SMALL_FIT, **SMALL, output=output, resume=True, seed=1)
    with lock(output), pytest.raises(pdffit.InputError, match="still going"):
        pdffit.fit(**AS_SMALL_FIT, **SMALL, output=output, resume=True)

    before = {path: path.read_bytes() for path in output.glob("checkpoints/*.npz")}
    full = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert (full.returncode, full.stderr.count("\n")) == (1, 1)
    assert f"Cannot write to {output}" in full.stderr
    assert before == {path: path.read_bytes() for path in output.glob("checkpoints/*.npz")}

    kill_when((output / "summary.json").exists, command)
    fit = pdffit.fit(**AS_SMALL_FIT, **SMALL, output=output, resume=True)
    assert files(output / "lhapdf") == files(small_fit.folder / "lhapdf")
    assert fit.curves.equals(small_fit.curves)
    assert (finished := files(output)).keys() == files(small_fit.folder).keys()
    pdffit.fit(**AS_SMALL_FIT, **SMALL, output=output, resume=True)
    config = load_config(None, AS_SMALL_FIT | SMALL | {"output": output, "resume": True})
    with pytest.raises(pdffit.InputError, match="just been finished"), working_folder(config, {}):
        pass
    assert files(output) == finished


def test_a_changed_data_file_is_not_resumed(tmp_path):
    data = tmp_path / "mine.csv"
    settings = {
        "extra_data": [data],
        "output": tmp_path / "run",
        "replicas": 1,
        "mhou": "none",
        "training.epochs": 1,
        **SMALL,
    }
    data.write_text("observable,target,x,Q2,value,stat\ng1,p,0.1,20,0.3,0.1")
    with pytest.raises(pdffit.FitError):
        pdffit.fit(**settings)
    data.write_text("observable,target,x,Q2,value,stat\ng1,p,0.1,20,0.31,0.1")
    with pytest.raises(pdffit.InputError, match=r"mine\.csv has changed"):
        pdffit.fit(**settings, resume=True)


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    output = tmp_path_factory.mktemp("parts")
    sweep = {
        "first_replica": "1,3",
        "report": False,
        "hydra/launcher": "submitit_local",
        "hydra.launcher.cpus_per_task": 1,
    }
    subprocess.run(
        [*arguments("fit", experiment="quick", replicas=2, output=output, **sweep), "-m"],
        check=True,
    )
    return output


@pytest.mark.slow
def test_parts_from_submitit_merge_into_one_fit(parts, tmp_path):
    merged = pdffit.merge(parts, output=tmp_path / "whole")
    jobs = [pdffit.load(parts / job) for job in "01"]
    assert merged.replicas.replica.tolist() == sorted(
        k for job in jobs for k in job.replicas.replica
    )
    assert (merged.summary["replicas"], merged.config["replicas"]) == (4, 4)
    by_number = {
        number: xf
        for job in jobs
        for number, xf in zip(
            job.replicas.dropna().replica, job.xf("g", [0.1, 0.3], 10), strict=True
        )
    }
    members = merged.replicas.dropna().replica
    known = members.isin(by_number).to_numpy()  # the whole may pass what a part vetoed
    assert known.sum() >= 2
    expected = [by_number[number] for number in members[known]]
    np.testing.assert_allclose(merged.xf("g", [0.1, 0.3], 10)[known], expected, rtol=1e-6)
    assert (merged.folder / "report.html").exists()
    elsewhere = shutil.copytree(parts, tmp_path / "elsewhere")
    with pytest.raises(pdffit.InputError, match="of other parts"):
        pdffit.merge(elsewhere, output=merged, resume=True)
    shutil.rmtree(elsewhere / "1")
    for sources in ([elsewhere], elsewhere.glob("[!.]*")):
        with pytest.raises(pdffit.InputError, match="1 is not a fit"):
            pdffit.merge(*sources, output=tmp_path / "half")


@pytest.mark.slow
def test_the_whole_vetoes_what_a_part_let_pass_and_replaces_it(parts, tmp_path):
    spoilt = shutil.copytree(parts / "1", tmp_path / "spoilt")
    arrays = dict(np.load(spoilt / "replicas.npz"))
    arrays["weights"] *= 1.5
    np.savez(spoilt / "replicas.npz", **arrays)
    merged = pdffit.merge(parts / "0", spoilt, output=tmp_path / "whole", report=False)
    verdicts = merged.replicas.set_index("replica").verdict
    assert (verdicts[[3, 4, 1_000_003]] != "passed").all()
    assert verdicts.index.is_unique and merged.summary["replicas"] == 4
    assert pd.notna(merged.replicas.member[6:]).any()


@pytest.mark.slow
def test_merge_refuses_overlaps_and_other_settings(parts, small_fit, tmp_path):
    with pytest.raises(pdffit.InputError, match="both have replica 3"):
        pdffit.merge(parts / "1", small_fit, output=tmp_path / "whole")
    other = shutil.copytree(parts / "1", tmp_path / "other")
    (other / "config.yaml").write_text(
        (other / "config.yaml").read_text().replace("alphas: 0.118", "alphas: 0.12")
    )
    with pytest.raises(pdffit.InputError, match=r"theory\.alphas is 0\.118 there and 0\.12 here"):
        pdffit.merge(parts / "0", other, output=tmp_path / "whole")
    with pytest.raises(pdffit.InputError, match="not a fit"):
        pdffit.merge(parts / "0", tmp_path, output=tmp_path / "whole")
    assert not (tmp_path / "whole").exists()


def test_the_slurm_config_composes():
    command = [*arguments("fit", **{"hydra/launcher": "slurm"}), "--cfg", "hydra"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "SlurmLauncher" in shown and "max_num_timeout: 10" in shown
