"""Real processes share real storages. Their trials only sleep."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.studies.sharing import SharedStudy
from pdffit.studies.storage import open_study
from tests.small import SMALL

WORKER = """
import sys, time
from pdffit.compose import load_config
from pdffit.studies.sharing import SharedStudy
from pdffit.studies.storage import open_study

def run(place, drawn):
    print(place, drawn["learning_rate"], flush=True)
    time.sleep(float(sys.argv[2]))
    return {"fate": "complete", "chi2_pdf": drawn["learning_rate"]}

config = load_config(None, {"trials": 14, "hyperopt.lost_after": sys.argv[3]}, "hyperopt")
with open_study(sys.argv[1], "shared") as study:
    list(SharedStudy(study, config).work(run))
"""


def worker(storage, seconds, lost_after=60):
    return subprocess.Popen(
        [sys.executable, "-c", WORKER, storage, str(seconds), str(lost_after)],
        stdout=subprocess.PIPE,
        text=True,
    )


@pytest.fixture
def postgresql():
    programs = [p.parent for p in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not programs:
        pytest.skip("needs Debian's PostgreSQL")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *words):
            subprocess.run(
                [programs[0] / program, "-D", f"{folder}/data", *words],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        call("initdb", "--no-sync", "--auth=trust", "--username=pdffit")
        call("pg_ctl", "start", "--wait", "-o", f"-k {folder} -c listen_addresses=")
        yield f"postgresql://pdffit@/postgres?host={folder}"
        call("pg_ctl", "stop", "--mode=immediate")


def check_each_place_ran_once(storage, healthy, lost):
    ran = [
        line.split()
        for process in healthy
        for line in process.communicate(timeout=100)[0].splitlines()
    ]
    assert [process.returncode for process in healthy] == [0] * len(healthy)
    assert sorted(int(place) for place, _ in ran) == list(range(14))
    assert len({rate for _, rate in ran}) == 14 and lost in ran
    with open_study(storage, "shared") as study:
        records = SharedStudy(study, load_config(command="hyperopt")).records()
    assert [record["trial"] for record in records] == list(range(14))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["study.db", "journal.log", "postgresql"])
def test_two_workers_and_a_killed_third(kind, tmp_path, request):
    storage = request.getfixturevalue(kind) if kind == "postgresql" else str(tmp_path / kind)
    with worker(storage, 1000) as doomed:
        lost = doomed.stdout.readline().split()
        healthy = [worker(storage, 0.1) for _ in range(2)]
        time.sleep(3)
        doomed.kill()
        check_each_place_ran_once(storage, healthy, lost)


@pytest.mark.slow
def test_a_silent_worker_loses_its_trial_and_a_slow_one_does_not(tmp_path):
    storage = str(tmp_path / "study.db")
    with worker(storage, 1000, lost_after=3) as slow:
        lost = slow.stdout.readline().split()
        healthy = worker(storage, 0, lost_after=3)
        with pytest.raises(subprocess.TimeoutExpired):
            healthy.wait(8)
        with open_study(storage, "shared") as study:
            beats = study.trials[0].user_attrs["beats"]
            while study.trials[0].user_attrs["beats"] == beats:  # so that it stops between writes
                time.sleep(0.01)
        time.sleep(0.1)
        slow.send_signal(signal.SIGSTOP)  # as if its machine were gone
        try:
            check_each_place_ran_once(storage, [healthy], lost)
        finally:
            slow.kill()


def test_a_journal_outlives_half_a_line(tmp_path):
    path = tmp_path / "journal.log"
    with open_study(str(path), "a") as study:
        study.tell(study.ask(), 1.0)
        with path.open("a") as file:
            file.write('{"op_code":4,"wor')
        study.tell(study.ask(), 2.0)
    with open_study(str(path), "a") as study:
        assert [trial.value for trial in study.trials] == [1, 2]


def test_other_files_and_passwords_are_safe(tmp_path):
    for name in ("notes.txt", "notes.db"):
        (tmp_path / name).write_text("My notes, which are not a study at all.")
        with (
            pytest.raises(pdffit.InputError, match="cannot be opened"),
            open_study(str(tmp_path / name), "a"),
        ):
            pass
        assert (tmp_path / name).read_text() == "My notes, which are not a study at all."
    with (
        pytest.raises(pdffit.InputError) as error,
        open_study(f"postgresql://me:secret@/db?host={tmp_path}", "a"),
    ):
        pass
    assert "secret" not in str(error.value)


def test_a_worker_with_other_settings_is_turned_away(tmp_path):
    settings = {
        "storage": tmp_path / "first" / "journal.log",
        "trials": 1,
        "replicas": 2,
        "training.epochs": 1,
        "hyperopt": "auto",
        **SMALL,
    }
    with pytest.raises(pdffit.FitError, match="No trial gave a usable fit: 1 vetoed"):
        pdffit.hyperopt(**settings, output=tmp_path / "first")
    with pytest.raises(pdffit.InputError, match="seed is 0 there and 1 here"):
        pdffit.hyperopt(**settings, output=tmp_path / "second", seed=1)
    assert not (tmp_path / "second" / "config.yaml").exists()
