import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from results_helicity import MOMENTS, moment

import pdffit
from pdffit.cli import main
from pdffit.compose import experiments, load_config
from tests.small import SETS, SMALL

ROOT = Path(__file__).parents[1]
ONE_SET = f"data.sets=[{SETS[0]}]"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def refusal(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    assert "\n" not in exit.value.code
    return exit.value.code


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("replcas=3", "Unknown key 'replcas'. Did you mean 'replicas'?"),
        ("training.epoch=3", "Did you mean 'training.epochs'?"),
        ("+training.epoch=3", "Unknown key 'training.epoch'"),
        ("+nonsense=3", "Unknown key 'nonsense'"),
        ("+experiment=nnlo_mohu", "Did you mean 'nnlo_mhou'?"),
        ("mhou=nine_point", "Unknown mhou 'nine_point'"),
        ("mhou.processes=[jets]", "mhou.processes=jets"),
        ("data.sets=[EMC_NC_NOTFIXED_MUP]", "Did you mean 'EMC_NC_NOTFIXED_MUP_G1'?"),
        ("data.sets=[]", "is empty"),
        ("data.sets=EMC_NC_NOTFIXED_MUP_G1", "data.sets: it needs a list"),
        ("replicas=null", "replicas: it needs a value"),
        ("order=nlo", "Did you mean 'theory.order'?"),
        ("nnlo_mhou", "Did you mean +experiment=nnlo_mhou?"),
        ("--replicas", "as replicas="),
        (f"data.sets=[{SETS[0]},{SETS[0]}]", "twice"),
        ("data.exclude=[CLEO*]", "matches no data set"),
        ("data.q2_min=1000", "leave no data points"),
        ("replicas=0", "replicas=0 is impossible"),
        ("replicas=many", "replicas: Value 'many'"),
        ("replicas=1,2", "--multirun"),
        ("seed=-1", "seed=-1"),
        ("name=a/b", "name=a/b"),
        ("training.fraction=1.5", "training.fraction=1.5"),
        ("training.learning_rate=nan", "training.learning_rate=nan"),
        ("theory.order=n3lo", "one of lo, nlo, nnlo"),
        ("theory.q0=1.51", "theory.q0=1.51"),
        ("theory.alphas=0.15", "theory.alphas=0.15"),
        ("theory.unpolarised=NoSuchSet", "theory.unpolarised: The set 'NoSuchSet'"),
        ("model.exponents.g.alpha=[2,1]", "model.exponents.g.alpha"),
        ("model.network.hidden=[0]", "model.network.hidden"),
        ("pdf=NNPDFpol11_100", "Unknown key 'pdf'"),
        ("mhou=null", "mhou=none is off"),
        ("data.exclude=[[a]]", "a flat list"),
        ("model.sum_rules.moments={}", "would change nothing"),
        ("model.sum_rules.moments.V.value=1", "put a + before the key"),
        ("+model.sum_rules.moments.V.value=1", "'model.sum_rules.moments.V.error' needs a value"),
        ("model.sum_rules.moments.T3.valeu=1", "Did you mean 'model.sum_rules.moments.T3.value'?"),
        ("config=~nobody-at-all/x", "Cannot read"),
        ("extra_data=[absent file.csv]", "absent file.csv"),
        ("config=absent.yaml", "absent.yaml"),
        ("replicas", "Cannot read 'replicas'"),
        pytest.param(
            "device=cuda",
            "no CUDA GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="has a GPU"),
        ),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(setting, message):
    assert message in refusal("fit", ONE_SET, setting)
    assert not list(Path().iterdir())


def test_an_error_is_all_that_is_printed():
    done = subprocess.run(
        [sys.executable, ROOT / "train.py", "replicas=0"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_a_sweep_is_checked_before_its_first_job(small_fit):
    assert "theory.order=nnnlo" in refusal("fit", "-m", "theory.order=lo,nnnlo")
    assert "never overwritten" in refusal("fit", "-m", "seed=1,2", f"output={small_fit.folder}")
    assert "never overwritten" in refusal("fit", "-m", "resume=true", f"output={small_fit.folder}")
    assert "PGPASSWORD" in refusal("hyperopt", "-m", "storage=postgresql://me:secret@/db")
    assert not list(Path().iterdir())


def test_python_values_arrive_as_they_are():
    settings = {
        "name": "2024_01",
        "data.exclude": pd.Index(["STAR-201[23]*"]),
        "model.sum_rules.moments.T8": None,
    }
    config = load_config("quick", settings | {"extra_data": [Path("a, b.csv")]})
    assert (config.name, config.data.exclude, config.extra_data) == (
        "2024_01",
        ["STAR-201[23]*"],
        ["a, b.csv"],
    )
    assert config.model.sum_rules.moments["T8"] is None


def test_an_entry_is_added_key_by_key():
    added = {
        "+model.sum_rules.moments.T8": {"value": 0.5, "error": 0.1},
        "+model.exponents_in_lead.g": "{alpha:[0,1],beta:[2,3]}",
    }
    model = asdict(load_config("nuclear_dis", added).model)
    assert list(model["sum_rules"]["moments"]) == ["V", "V3", "V8", "T8"]
    assert model["sum_rules"]["moments"]["T8"] == {"value": 0.5, "error": 0.1}
    assert model["exponents_in_lead"] == {"g": {"alpha": [0, 1], "beta": [2, 3]}}


def test_other_refusals(toy_set, small_fit):
    assert "Did you mean 'predict'?" in refusal("predcit")
    assert "Cannot read '--output'" in refusal("report", small_fit.folder, "--output", "x")
    assert "takes no arguments" in refusal("list", "sets")
    assert "+experiment=pion_nlo" in refusal("report", "pdffit_pion_nlo")
    assert "'pdf' needs a value" in refusal("predict")
    assert "holds helicity PDFs" in refusal(
        "fit", "+experiment=proton_dis", f"iterate={small_fit.folder}"
    )
    made = ["pseudodata", f"pdf={small_fit.folder}", f"template={SETS[0]}"]
    assert "the CSV file" in refusal(*made, "output=new.yaml")
    assert "cannot be created" in refusal(*made, f"output={small_fit.folder}/summary.json/a.csv")
    before = (small_fit.folder / "summary.json").read_bytes()
    assert "never overwritten" in refusal("fit", f"output={small_fit.folder}")
    assert (small_fit.folder / "summary.json").read_bytes() == before
    damaged = toy_set() / "toy_0001.dat"
    damaged.write_text(damaged.read_text()[:5000])
    assert f"{damaged} is damaged" in refusal("fit", f"data.t0={damaged.parent}")
    Path("mine.yaml").write_text("training: {epoks: 3}")
    assert "mine.yaml: Unknown key 'training.epoks'" in refusal("fit", "config=mine.yaml")


def test_help_imports_nothing_heavy():
    code = "import sys, pdffit.cli as c; c.main(['-h']); assert 'numpy' not in sys.modules"
    assert (
        b"usage: pdffit"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    )


def test_list(capsys):
    main(["list"])
    words = capsys.readouterr().out.split()
    assert {"nnlo_mhou", "no_jlab", "quick", *load_config().data.sets} <= set(words)


def test_experiments():
    configs = {name: load_config(name) for name in experiments()}
    for order in ("lo", "nlo", "nnlo"):
        plain, full = configs[order], configs[f"{order}_mhou"]
        assert plain.theory.order == full.theory.order == order
        assert (plain.mhou.prescription, full.mhou.prescription) == (
            "three_point" if order == "nnlo" else "none",
            "seven_point",
        )
    assert configs["no_positivity"].model.positivity is None
    assert len({config.name for config in configs.values()}) == len(configs)


def test_cfg_job_prints_the_config(capsys):
    main(["fit", "+experiment=nlo", "--cfg", "job", "seed=4"])
    printed = yaml.safe_load(capsys.readouterr().out)
    assert (printed["theory"]["order"], printed["seed"]) == ("nlo", 4)


@pytest.mark.parametrize("experiment", ["no_positivity", "nnlo"])
def test_a_saved_config_comes_back_and_takes_overrides(experiment):
    config = load_config(experiment, {"seed": 3})
    Path("my config.yaml").write_text(yaml.safe_dump(asdict(config)))
    assert load_config(settings={"config": "my config.yaml"}) == config
    changed = load_config(
        settings={"config": "my config.yaml", "mhou": "none", "training.epochs": 7}
    )
    assert (changed.mhou.prescription, changed.training.epochs, changed.seed) == ("none", 7, 3)


@pytest.mark.parametrize("name", ["my run (é) [1]", "a,b='c' ${d}", "2024", "~/run"])
def test_awkward_paths(toy_set, name, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    main(["predict", "+experiment=lo", ONE_SET, f"pdf={toy_set(name='my sét')}", f"output={name}"])
    assert [path.name for path in Path().iterdir()] == [name.removeprefix("~/")]
    assert pdffit.load(name).summary["pdf"] == "my sét"


def test_default_folders_are_always_new(toy_set):
    pdf = toy_set()
    folders = {pdffit.predict("lo", pdf=pdf, data={"sets": SETS[:1]}).folder for _ in range(3)}
    assert folders == set(Path.cwd().glob("runs/*")) and len(folders) == 3


def test_multirun(toy_set):
    main(
        [
            "predict",
            "-m",
            ONE_SET,
            "mhou=none",
            f"pdf={toy_set()}",
            "theory.order=lo,nlo",
            "output=scan",
        ]
    )
    assert [pdffit.load(f"scan/{k}").config["theory"]["order"] for k in (0, 1)] == ["lo", "nlo"]
    assert [path.name for path in Path().iterdir()] == ["scan"]


@pytest.mark.slow
def test_the_saved_config_repeats_the_fit_from_a_plain_script(small_fit):
    config = str(small_fit.folder / "config.yaml")
    Path("script.py").write_text(f"import pdffit; pdffit.fit(config={config!r}, output='again')")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, check=True, text=True)
    assert done.stdout.count("Wrote 4 replicas") == 1 and not done.stderr
    for first in (small_fit.folder / "lhapdf").glob("*/*"):
        assert Path("again", first.relative_to(small_fit.folder)).read_bytes() == first.read_bytes()


def test_too_few_replicas_stop_the_run_and_are_kept():
    message = refusal("fit", ONE_SET, "training.epochs=3", "replicas=2", "output=run")
    assert "Only 0 of the 2" in message and "has chi2/N = " in message
    assert set(pd.read_csv("run/replicas.csv").epochs) == {3}
    assert not Path("run/summary.json").exists()


def test_a_partial_set_is_named_so(monkeypatch):
    def only_the_first(outcome, *_):
        return np.where(outcome.numbers == 1, "passed", "diverged")

    monkeypatch.setattr("pdffit.training.setup.training_verdicts", only_the_first)
    with pytest.raises(pdffit.FitError, match="Only 1 of the 12 replicas"):
        pdffit.fit("quick", **SMALL, replicas=12, training={"epochs": 3}, output="run")
    assert [path.name for path in Path("run/lhapdf").iterdir()] == ["pdffit_quick_partial"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_parent(how):
    command = [
        sys.executable,
        ROOT / "train.py",
        ONE_SET,
        "training.epochs=9000000",
        "training.patience=1",
        "replicas=2",
        "workers=2",
        "output=run",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as parent:
        while not Path("run/config.yaml").exists():
            assert parent.poll() is None
            time.sleep(0.1)
        assert len(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()) == 2
        parent.send_signal(how)
        _, errors = parent.communicate(timeout=120)  # the workers hold this pipe while they live
    assert b"Traceback" not in errors


def test_the_wheel_works_from_an_empty_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).extractall(tmp_path / "site")
    for folder, inside in {"pdffit": "", "configs": "configs", "data": "data"}.items():
        for path in (ROOT / folder).rglob("[!.]*.*"):
            installed = tmp_path / "site/pdffit" / inside / path.relative_to(ROOT / folder)
            assert installed.is_file() or "__pycache__" in path.parts
    code = (
        "import pdffit.paths as p, pdffit.cli as c, pdffit.shipped as t; "
        "assert 'site' in p.CONFIGS.parts; t.load_table('kernels_helicity'); c.main(['list'])"
    )
    subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )


def test_the_dependencies_agree_on_a_current_optuna():
    """hydra-optuna-sweeper would hold Optuna below 3."""
    done = subprocess.run([sys.executable, "-m", "pip", "check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert int(version("optuna").partition(".")[0]) >= 5


def test_the_citation_file_names_this_version(capsys):
    main(["--version"])
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert capsys.readouterr().out.split() == [cited["title"], cited["version"]]


@pytest.mark.slow
def test_the_main_job():
    """What the README promises, on all the data."""
    subprocess.run([sys.executable, ROOT / "train.py", "+experiment=nnlo_mhou"], check=True)
    (folder,) = Path("runs").iterdir()
    summary, fit = json.loads((folder / "summary.json").read_text()), pdffit.load(folder)
    assert (summary["points"], summary["replicas"]) == (951, 100)
    assert 0.82 < summary["chi2"] < 0.89
    for process, paper in {"dis": 0.93, "jet": 1.03, "dijet": 1.07}.items():  # Table 4.1
        assert paper - 0.15 < summary["processes"][process]["chi2"] < paper + 0.05
    assert summary["processes"]["w"]["chi2"] < 1.4
    assert fit.replicas.dropna().chi2.max() < 1.3
    assert (fit.replicas.verdict == "passed").mean() >= 0.9
    assert 0 < fit.moment("g", 1e-9, 1e-7, q=1).std() < fit.moment("g", 1e-7, 1e-5, q=1).std()
    # Tables 5.1 and 5.2. docs/results.md says why our Δu⁺ is larger, and our errors smaller.
    for name, x_min, x_max, q, value, error in MOMENTS:
        ours = moment(fit, name, x_min, x_max, q)
        is_known_to_differ = name.startswith("x(") or "ΔΣ" in name
        assert abs(ours.mean() - value) < (2.5 if is_known_to_differ else 1.5) * error, name
        assert 1 / 3 < ours.std() / error < 2, name
    shutil.rmtree(folder)
