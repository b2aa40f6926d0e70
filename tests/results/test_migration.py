"""Saved configs of both methods, and the runs of format 1 from scripts/make_stored_runs.py."""

import json
import tarfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pytest
import yaml

import pdffit
from pdffit.cli import main
from pdffit.compose import load_config, prepare
from pdffit.config import METHODS
from pdffit.errors import InputError
from pdffit.results.folder import saved_settings, write_settings
from pdffit.results.iteration import iterated
from pdffit.results.migration import migrated
from pdffit.schema import flatten
from pdffit.userdata import read_extra

ARCHIVE = Path(__file__).parents[1] / "stored/format_1.tar.xz"


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Unpacks the runs into the working folder, and gives the command line that made each."""
    monkeypatch.chdir(tmp_path)
    with tarfile.open(ARCHIVE) as archive:
        for entry in archive:
            content = archive.extractfile(entry).read()
            (path := Path(entry.name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.replace(b"@FOLDER@", bytes(tmp_path)))
    made = json.loads(Path("commands.json").read_text())
    return {name: [*command, f"output={name}"] for name, command in made.items()}


def saved(tmp_path, experiment, **settings):
    config = load_config(experiment, settings)
    write_settings(tmp_path / "config.yaml", saved_settings(config))
    return config


def test_new_keys_get_their_defaults_at_every_depth():
    @dataclass
    class Inner:
        old: int
        new: list[int] = field(default_factory=list)

    @dataclass
    class Outer:
        optional: Inner | None
        off: Inner | None
        named: dict[str, Inner | None]
        section: Inner = field(default_factory=lambda: Inner(3))

    stored = {"optional": {"old": 1}, "off": None, "named": {"a": {"old": 2}, "b": None}}
    expected = Outer(Inner(1), None, {"a": Inner(2), "b": None})
    assert migrated(stored, Outer) == asdict(expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("experiment", ["no_positivity", "pion_nlo"])
def test_a_saved_config_comes_back_exactly(tmp_path, experiment, method):
    own = {"training.fraction": 0.7, "data.cut_rows_pin": True, "data.t0": None}
    config = saved(tmp_path, experiment, method=method, **own)
    assert load_config(settings={"config": tmp_path}) == config
    assert load_config(settings={"config": tmp_path, "method": method}) == config
    (other,) = set(METHODS) - {method}
    with pytest.raises(InputError, match=f"method={other} would change nothing"):
        load_config(settings={"config": tmp_path, "method": other})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("experiment", "groups"),
    [
        ("nnlo_mhou", {"mhou": "none", "training": "lm", "replicas": 10}),
        ("pion_nlo", {"data": "pion"}),
        ("pion_nlo", {"data": "kaon", "model": "kaon"}),
    ],
)
def test_a_replaced_group_has_the_values_of_the_saved_method(tmp_path, method, experiment, groups):
    own = {"method": method, "theory.alphas": 0.12}
    saved(tmp_path, experiment, **own, **{"data.q2_min": 3} if "data" in groups else {})
    expected = load_config(experiment, own | groups)
    assert load_config(settings={"config": tmp_path, **groups}) == expected


def test_a_partial_config_is_laid_over_a_method(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("training: {epochs: 7}\n")
    epochs = {"training.epochs": 7}
    published = load_config(settings=epochs | {"method": "published"})
    assert load_config(settings={"config": path}) == load_config(settings=epochs) != published
    assert load_config(settings={"config": path, "method": "published"}) == published
    path.write_text("method: published\ntraining: {epochs: 7}\n")
    assert load_config(settings={"config": path}) == published
    assert load_config(settings={"config": path, "method": "faithful"}).training.fraction == 1
    path.write_text("method: best\n")
    with pytest.raises(InputError, match=r"mine\.yaml: method=best is impossible"):
        load_config(settings={"config": path})


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("fit/config.yaml", "fit"),
        ("closure/config.yaml", "closure"),
        ("search/config.yaml", "hyperopt"),
        ("search/best.yaml", "fit"),
    ],
)
def test_a_config_of_format_1_means_the_published_method(commands, path, command):
    stored = dict(flatten(yaml.safe_load(Path(path).read_text())))
    published = load_config("quick", {"method": "published"})
    now = dict(flatten(asdict(load_config(None, {"config": path}, command))))
    assert "method" not in stored and now["method"] == "published"
    assert {key: now[key] for key in stored} == stored
    later = {key: value for key, value in flatten(asdict(published)) if key not in stored}
    later = {k: v for k, v in later.items() if "." in k and k in now}
    assert {key: now[key] for key in later} == later


def test_runs_of_format_1_open(commands):
    fit, closure, search = map(pdffit.load, ("fit", "closure", "search"))
    assert (fit.config["method"], fit.config["training"]["fraction"]) == ("published", 0.6)
    assert (len(fit.predictions), fit.replicas.member.count()) == (fit.summary["points"], 12)
    assert fit.verdict.headline in fit._repr_html_() and len(fit.curves)
    assert (len(closure.fits), len(search.trials)) == (2, 1)
    assert closure.config["method"] == search.config["method"] == "published"
    compressed = pdffit.load("compressed")
    chosen = np.array(compressed.summary["chosen"]) - 1
    np.testing.assert_allclose(compressed.xf("g", 0.1, 10), fit.xf("g", 0.1, 10)[chosen])
    assert "COMPASS15_NC_NOTFIXED_MUP_G1" in pdffit.report(fit, output="page").read_text()
    again = iterated(load_config(settings={"config": "fit", "iterate": "fit"}))
    assert (again.method, again.data.t0) == ("published", str(fit.folder))


def test_a_fit_of_format_1_is_merged_and_reweighted(commands):
    main(commands["fit"])
    Path("moved").mkdir()
    Path("mine.csv").rename("moved/mine.csv")
    with pytest.raises(InputError, match=r"mine\.csv, which is gone"):
        pdffit.merge("fit", output="merged")
    fit = pdffit.load("fit")
    merged = pdffit.merge(fit, extra_data=["moved/mine.csv"], output="merged", workers=1)
    assert (merged.config["method"], merged.summary["format_version"]) == ("published", 2)
    change = (merged.predictions.theory - fit.predictions.theory) / fit.predictions.error
    assert abs(change[fit.predictions.process == "dis"]).max() < 1e-3
    Path("new.csv").write_text("observable,target,x,Q2,value,stat\ng1,p,0.3,20,0.1,5\n")
    assert pdffit.reweight(fit, extra_data=["new.csv"], output="new").summary["points"] == 1
    Path("moved/mine.csv").rename("renamed.csv")
    for source in (fit, pdffit.compress(fit, members=11, output="fewer")):
        with pytest.raises(InputError, match="2 points of renamed would count twice"):
            pdffit.reweight(source, extra_data=["renamed.csv"])


def test_a_fit_of_format_1_opens_though_its_data_file_is_now_refused(commands):
    main(commands["fit"])
    Path("mine.csv").write_text(Path("mine.csv").read_text().replace("stat", "stat_rel_err"))
    with pytest.raises(InputError, match="a share of the value"):
        read_extra("mine.csv")
    fit = pdffit.load("fit")
    assert "mine" in set(fit.predictions.dataset) and fit.verdict.headline
    assert "mine" in pdffit.report(fit, output="page").read_text()


def test_a_derived_set_of_format_1_says_that_it_knows_no_data(commands, caplog):
    assert pdffit.hessian("compressed", members=3, output="hessian").summary["members"] == 3
    assert "no record of its data" in caplog.text


@pytest.mark.parametrize("name", ["unfinished_fit", "unfinished_closure"])
def test_the_original_command_line_resumes_a_run_of_format_1(commands, name):
    with pytest.raises(SystemExit, match="method=published, so add that"):
        main([*commands[name], "method=faithful"])
    main(commands[name])
    run = pdffit.load(name)
    assert run.config["method"] == "published"
    if name == "unfinished_closure":
        assert run.summary["chi2"] == pytest.approx(pdffit.load("closure").summary["chi2"], rel=0.1)


def test_a_search_of_format_1_is_taken_further(commands):
    first = pdffit.load("search").trials
    command = [word.replace("trials=1", "trials=2") for word in commands["search"]]
    with pytest.raises(SystemExit, match=r"The study .* method=published, so add that"):
        main([*command[:-1], "output=worker", "storage=search/study.db"])
    main(command)
    main(command)
    trials = pdffit.load("search").trials
    assert len(trials) == 2 and trials.chi2_pdf[0] == first.chi2_pdf[0]
    assert load_config(settings={"config": "search/best.yaml"}).method == "published"


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [("0.35", "0.3501", "data values"), ("p,0.1,", "p,0.2,", "theory predictions")],
)
def test_changed_inputs_of_format_1_are_refused(commands, old, new, changed):
    Path("mine.csv").write_text(Path("mine.csv").read_text().replace(old, new))
    with pytest.raises(SystemExit, match=rf"{changed} .* mine\.csv"):
        main(commands["unfinished_fit"])
    with pytest.raises(SystemExit, match=r"mine\.csv has changed"):
        main(commands["fit"])
    with pytest.raises(InputError, match="fit was fitted with other"):
        pdffit.merge("fit", output="merged", workers=1)


def test_every_job_of_a_sweep_of_format_1_keeps_its_method(commands):
    settings = ["+experiment=quick", "first_replica=1,3", "resume=true", "output=sweep"]
    assert "method=published" not in prepare(settings, "fit", sweep=True)
    Path("sweep").mkdir()
    Path("unfinished_fit").rename("sweep/0")
    write_settings(Path("sweep/multirun.yaml"), {"hydra": {"overrides": {"task": settings}}})
    assert "method=published" in prepare(settings, "fit", sweep=True)
