"""Stored runs, sets and configs that are damaged, from another version, or oddly named."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import yaml

import pdffit
from pdffit.compose import load_config
from pdffit.config import FitConfig
from pdffit.errors import InputError
from pdffit.formats.files import FORMAT_VERSION, write_arrays
from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_sets
from pdffit.pages import citations
from pdffit.qcd.grid import GRID
from pdffit.results.folder import read_config, saved_settings
from pdffit.results.iteration import iterated
from pdffit.results.parts import Parts
from pdffit.results.resumable import check_output
from pdffit.theory.inputs import BOUND_PROTONS, read_compared, read_input
from tests.damage import structures, survivors, texts, yaml_texts


@pytest.fixture
def run(small_fit, tmp_path):
    return shutil.copytree(small_fit.folder, tmp_path / "run")


def test_a_run_has_a_version_and_no_pickles(run):
    suffixes = {path.suffix for path in run.rglob("[!.]*") if path.is_file()}
    assert suffixes == {".yaml", ".json", ".csv", ".npz", ".html", ".info", ".dat"}
    for path in run.glob("*.npz"):
        with np.load(path, allow_pickle=False) as arrays:
            assert all(array.dtype != object for array in arrays.values())
    for name, read in [("inputs.json", lambda r: Parts.read([r])), ("summary.json", locate_sets)]:
        content = json.loads((run / name).read_text())
        assert content["format_version"] == FORMAT_VERSION
        (run / name).write_text(json.dumps(content | {"format_version": FORMAT_VERSION + 1}))
        with pytest.raises(InputError, match="newer pdffit"):
            read(str(run))
    np.savez(run / "replicas.npz", numbers=np.array([Path()]))
    (run / "inputs.json").write_text("{}")
    with pytest.raises(InputError, match=r"replicas\.npz is missing or damaged"):
        Parts.read([str(run)])


@pytest.mark.parametrize("name", ["summary.json", "replicas.csv", "predictions.csv"])
def test_run_folders(run, small_fit, name):
    def read():
        fit = pdffit.load(run)
        fit.__dict__["settings"] = small_fit.settings  # which takes the longest
        assert fit._repr_html_() and citations.section([fit]) and locate_sets(str(run))
        return len(fit.predictions), fit.replicas.member.count()

    text = (run / name).read_text()
    damaged = (f"{text}\n" for text in texts(text, 15))
    if name == "summary.json":
        damaged = map(json.dumps, structures(json.loads(text), 40))
    assert set(survivors(run / name, damaged, read, str(run))) == {(len(small_fit.predictions), 4)}


def test_saved_configs(run):
    path = run / "config.yaml"
    damaged = yaml_texts(path.read_text(), 15)
    survivors(path, damaged, lambda: read_config(run, FitConfig, resume=False))
    hopeless = ["model: {exponents: [1]}", "a: &a [*a]", "seed: 2020-13-45", "seed: 1\nseed: 2"]
    assert not survivors(path, hopeless, lambda: load_config(settings={"config": run}))


def test_a_config_from_before_a_key_was_added_inherits_nothing(tmp_path):
    config = load_config("pion_nlo")
    del (saved := asdict(config))["model"]["exponents_in_lead"]
    (path := tmp_path / "old.yaml").write_text(yaml.safe_dump(saved))
    assert load_config(settings={"config": path}) == config


def test_lhapdf_sets(toy_set):
    folder, x = toy_set(factors=[1], x=np.array([1e-3, 0.1, 1])), np.array([0.01, 0.5])
    info, member = folder / "toy.info", folder / "toy_0000.dat"
    for path, damaged in [
        (info, yaml_texts(info.read_text(), 50)),
        (member, texts(member.read_text(), 150, " ")),
    ]:
        values = survivors(path, damaged, lambda: read_set(folder).xf(x, 3.0), str(folder))
        assert values and all(np.isfinite(xf).all() for xf in values)
    member.write_text(member.read_text().replace("5.0 10.0", "4.0 10.0"))
    with pytest.raises(InputError, match="starts below the Q"):
        read_set(folder)


def test_a_run_of_nuclei_that_has_lost_a_part(toy_set, tmp_path):
    names, theory = ["n_A1_Z1", "n_A12_Z6"], load_config().theory
    (run := tmp_path / "run").joinpath("lhapdf").mkdir(parents=True)
    for name in names:
        toy_set("unpolarised", [1], name, GRID.x).rename(run / "lhapdf" / name)
    (run / "summary.json").write_text(json.dumps({"format_version": 1, "sets": names}))
    whole = read_input("key", "pdffit_nuclear_dis", "nuclear", theory).arrays
    write_arrays(path := run / BOUND_PROTONS, whole)
    assert read_compared(str(run), "nuclear", theory).nuclei is not None
    for damage in (
        lambda: write_arrays(path, whole | {"nuclei": whole["nuclei"][1:]}),
        lambda: write_arrays(path, {"xf": whole["xf"]}),
        path.unlink,
    ):
        damage()
        with pytest.raises(InputError, match=BOUND_PROTONS):
            read_compared(str(run), "nuclear", theory)
    shutil.rmtree(run / "lhapdf" / names[0])
    with pytest.raises(InputError, match="lacks the set 'n_A1_Z1'"):
        pdffit.load(run)


def test_a_folder_with_the_name_of_a_shipped_set(run, toy_set, monkeypatch, caplog):
    monkeypatch.chdir(run.parent)
    name, config = toy_set("unpolarised", name="pdffit_proton_dis").name, load_config("quick")
    assert len(read_compared(name, "unpolarised", config.theory).xf) == 3
    assert len(read_input("data.t0", name, "unpolarised", config.theory).xf) == 1
    assert f"For the folder, write ./{name}" in caplog.text
    saved = saved_settings(load_config("proton_dis", {"pdf": name}, "predict"))
    assert (saved["pdf"], saved["data"]["t0"]) == (str(Path.cwd() / name), name)
    run.rename("NNPDFpol11_100")
    again = iterated(replace(config, iterate="NNPDFpol11_100"))
    assert again.data.t0 == str(Path.cwd() / "NNPDFpol11_100")


def test_a_working_folder_with_a_copy_of_a_config_is_not_resumed(small_fit, tmp_path):
    shutil.copy(small_fit.folder / "config.yaml", tmp_path)
    config = replace(small_fit.settings, output=str(tmp_path), resume=True)
    check_output(config)
    (tmp_path / "lhapdf").mkdir()
    with pytest.raises(InputError, match="holds lhapdf, and is no run"):
        check_output(config)
