"""A run's own copy of the user's data."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.commondata import _packaged
from pdffit.userdata import read_extra
from pdffit.userdata.copies import copy_into, unlike_copy

TINY = {
    "data.sets": ["COMPASS15_NC_NOTFIXED_MUP_G1"],
    "extra_data": ["inputs/plain.csv", "inputs/cards/card.yaml"],
    "mhou": "none",
    "model.positivity": None,
    "training": {"epochs": 100, "chi2_threshold": 1e4, "compression": 0},
    "replicas": 2,
    "workers": 1,
    "resume": True,
}


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inputs/cards").mkdir(parents=True)
    Path("inputs/plain.csv").write_text("observable,target,x,Q2,value,stat\ng1,p,0.1,20,0.3,0.1\n")
    Path("inputs/table.csv").write_text("x,Q2,g1,stat\n0.2,20,0.08,0.05\n")
    Path("inputs/cards/card.yaml").write_text(
        "table: ../table.csv\nvalue: g1\nconstants: {observable: g1, target: d}\n"
    )
    return tmp_path / "inputs"


def change(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_run_outlives_its_files(inputs, caplog):
    fit = pdffit.fit("lo", **TINY, output="run")
    originals = [str(Path(entry).absolute()) for entry in TINY["extra_data"]]
    assert load_config(settings={"config": "run"}).extra_data == originals

    change(inputs / "table.csv", "0.08", "0.09")
    with pytest.raises(InputError, match=r"table\.csv has changed since the run began"):
        pdffit.fit("lo", **TINY, output="run")
    plain, card = load_config(settings={"config": "run"}).extra_data
    assert (plain, read_extra(card)[0].values) == (originals[0], [0.08])
    assert "table.csv has changed" in caplog.text

    expected = fit.predictions
    shutil.rmtree(inputs)
    run = Path("run").rename("elsewhere")
    merged = pdffit.merge(run, output="merged", workers=1)
    (run / "summary.json").unlink()  # as if it had been killed
    resumed = pdffit.fit("lo", **TINY, output=run)
    assert pdffit.fit(config=run, output=run, resume=True).summary == resumed.summary
    compared = pdffit.predict(config=run, pdf=run, output="compared")
    shutil.rmtree(run)
    for found in (merged, compared):
        np.testing.assert_allclose(found.predictions.theory, expected.theory, atol=1e-3)
        entries = pdffit.load(found.folder).settings.extra_data
        assert [read_extra(entry)[0].values for entry in entries] == [0.3, 0.08]
    assert resumed.summary["chi2"] == fit.summary["chi2"]


def test_folders_of_cards_and_of_commondata(inputs):
    shutil.copytree(_packaged("commondata") / "E155_NC_9GEV_EP", inputs / "MINE_EP")
    (inputs / "cards/folder.yaml").write_text(f"table: {inputs / 'MINE_EP'}\nvalue: G1F1RATIO\n")
    (inputs / "cards/named.yaml").write_text("table: E155_NC_9GEV_EN_G1F1RATIO\n")
    entries = [inputs / "cards", inputs / "MINE_EP"]
    copies = [copy_into(Path(f"copy{k}"), entry) for k, entry in enumerate(entries)]
    before = [s for entry in entries for s in read_extra(str(entry))]
    assert not [file for pair in zip(entries, copies, strict=True) for file in unlike_copy(*pair)]

    change(inputs / "MINE_EP/data.yaml", "0.0", "0.1")
    change(inputs / "cards/card.yaml", "target: d", "target: n")
    assert [file.name for file in unlike_copy(entries[0], copies[0])] == ["card.yaml", "data.yaml"]
    shutil.rmtree(inputs)
    after = [s for copy in copies for s in read_extra(str(copy))]
    assert [(s.name, *s.values) for s in after] == [(s.name, *s.values) for s in before]


def test_tables_of_one_name_stay_apart(inputs):
    names = ["up/table.lz4", "down/table.lz4", "factors.dat", "grids.npz"]
    for name in names:
        (inputs / name).parent.mkdir(exist_ok=True)
        (inputs / name).write_text(name)
    tables = {"numerator": names[:1], "denominator": names[1:2], "k_factors": names[2]}
    card = {"table": "table.csv", "constants": {"denominator": "d"}, "grids": names[3]}
    (inputs / "card.yaml").write_text(yaml.safe_dump(card | {"pineappl": tables}))
    copied = yaml.safe_load(copy_into(Path("copy"), inputs / "card.yaml").read_text())
    tables = copied["pineappl"]
    paths = [*tables["numerator"], *tables["denominator"], tables["k_factors"], copied["grids"]]
    assert [Path("copy", path).read_text() for path in paths] == names
    assert copied["constants"] == {"denominator": "d"}
