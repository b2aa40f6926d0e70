"""`python -m pdffit.nlo` as a user meets it, and the grids' way into a fit."""

from pathlib import Path

import numpy as np
import pytest

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import load_dataset
from pdffit.nlo.__main__ import main
from pdffit.nlo.integration import Generator
from pdffit.processes.grids import Grids
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.userdata import read_extra

JETS = """\
observable,sqrt_s,pT,eta_min,eta_max,R_antikt,value,stat
A_LL,200,25,-1.1,1.1,0.4,0.02,0.01
A_LL,200,12,-1.1,1.1,0.4,0.005,0.002
"""
DIJETS = """\
observable,sqrt_s,m_jj,pT_min,pT_2_min,eta_1_min,eta_1_max,eta_2_min,eta_2_max,sides,R_cone,stat
A_LL,200,30,8,6,0,1,0,1,same,0.7,0.01
"""
W_BOSONS = """\
observable,sqrt_s,charge,eta,ET_min,ET_max,stat
A_L,510,1,2.7,25,50,0.1
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text(JETS)


def generate(data="mine.csv", output="mine.npz", batches=2, size=10):
    main([*data.split(), "--output", output, "--batches", str(batches), "--size", str(size)])
    return Grids.read(Path(output))


def test_new_bins_go_from_born_level_to_nlo(capsys):
    generate(size=12)
    assert "Wrote 2 grids" in capsys.readouterr().out
    Path("card.yaml").write_text("table: mine.csv\ngrids: mine.npz\n")
    settings = {"data.sets": [], "extra_data": ["mine.csv", "card.yaml"], "pdf": "unused"}
    config = load_config("nlo_mhou", settings, "predict")
    theory = Theory(config, select_data(config), "helicity")
    born, nlo = (theory.described(rows) for rows in theory.data.rows("dataset").values())
    assert (born["order"], nlo["order"]) == ("lo", "nlo")
    assert "Born" in born["accuracy"]
    ratios = theory.t0[2:] / theory.t0[:2]
    assert np.all((ratios > 0.5) & (ratios < 0.9))  # as for the catalogued jets
    assert np.all(np.diag(theory.covariance) > 0)


def test_an_interrupted_run_goes_on_to_the_same_grids(monkeypatch):
    whole, batch, seeds = generate(output="whole.npz", batches=3), Generator.batch, []

    def once_interrupted(self, points, size, seed):
        seeds.append(seed)
        if seeds == [0, 1, 2]:
            raise KeyboardInterrupt
        return batch(self, points, size, seed)

    monkeypatch.setattr(Generator, "batch", once_interrupted)
    with pytest.raises(SystemExit, match="interrupted"):
        generate(batches=3)
    np.testing.assert_equal(vars(generate(batches=3)), vars(whole))
    assert seeds == [0, 1, 2, 2]
    with pytest.raises(SystemExit, match="other points or another size"):
        generate(size=11)


def test_a_run_overwrites_nothing_but_its_own_grids():
    generate()
    Path("other.csv").write_text(JETS.replace(",12,", ",13,"))
    generate("other.csv", "other.npz")
    Path("other.npz").replace("mine.npz")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for output in ("mine.csv", "mine.npz"):
        with pytest.raises(SystemExit, match="never overwritten"):
            generate(output=output)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (JETS.replace("R_antikt", "note"), {}, "needs R_antikt or R_cone"),
        (JETS.replace("0.4", "1.5"), {}, "R_antikt is '1.5', but it must be above 0 and at most 1"),
        (JETS.replace("value", "R_cone"), {}, "empty where R_antikt is given"),
        (JETS.replace("-1.1", "-7"), {}, "must be at most 6"),
        (JETS.replace(",25,", ",150,"), {}, "no event for .*pT=150"),
        (JETS.replace(",25,", ",65,"), {}, "pT=65.* x above 0.6"),
        (JETS.replace("-1.1,1.1", "1.7,3"), {}, "pT=25.* x above 0.6"),
        (DIJETS.replace(",30,", ",130,"), {}, "m_jj=130.* x above 0.6"),
        (W_BOSONS, {}, "eta=2.7.* x above 0.6"),
        (DIJETS.replace("8,6", "8,8"), {}, "must be below pT_min"),
        (DIJETS.replace("8,6", "8,"), {}, "needs pT_2_min"),
        (JETS, {"data": "mine.csv w"}, "all be of one process"),
        (JETS, {"data": "EMC_NC_NOTFIXED_MUP_G1"}, "out of w, jet, dijet"),
        (JETS, {"data": "missing.csv"}, "Cannot read"),
        (JETS, {"output": "mine.csv"}, "never overwritten"),
        (JETS, {"output": "."}, "never overwritten"),
        (JETS, {"data": "sia"}, "Cannot read sia"),
        (JETS, {"batches": 1}, "at least 2"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_input_gets_one_message(text, options, message):
    Path("mine.csv").write_text(text)
    with pytest.raises(SystemExit, match=message):
        generate(**options)
    assert list(Path().iterdir()) == [Path("mine.csv")]  # so that the mended command can run


def test_a_card_refuses_grids_that_do_not_fit():
    generate()
    Path("other.csv").write_text(JETS.replace(",12,", ",13,"))
    for card, message in {
        "table: other.csv\ngrids: mine.npz": "has no grid for .*pT=13",
        "table: mine.csv\ngrids: mine.sums.npz": "is not a file that this version",
        "table: mine.csv\ngrids: mine.csv": "missing or damaged",
        "table: EMC_NC_NOTFIXED_MUP_G1\ngrids: mine.npz": "only W, jet and dijet",
        "table: mine.csv\ngrids: mine.npz\npineappl: {numerator: [a]}": "Keep one",
    }.items():
        Path("card.yaml").write_text(card)
        with pytest.raises(InputError, match=message):
            read_extra("card.yaml")


def test_grids_made_without_a_cut_on_the_gap_in_eta(caplog):
    """They serve a named set that has gained the cut since, but no file that asks for it."""
    name = "STAR-2013_2JET_510GEV_D-ALL"
    points = load_dataset(name).kinematics.assign(value=0.01, stat=0.01)
    points.drop(columns="delta_eta_max").to_csv("mine.csv", index=False)
    points.to_csv("cut.csv", index=False)
    assert generate().labels[0] == (  # as pdffit wrote it before it had the cut
        "observable=A_LL, sqrt_s=510, m_jj=18.2, pT_min=7, eta_1_min=0.3, eta_1_max=0.9, "
        "eta_2_min=0.3, eta_2_max=0.9, sides=opposite, pT_2_min=5, R_antikt=0.5"
    )
    for table in ("mine.csv", name):
        Path("card.yaml").write_text(f"table: {table}\ngrids: mine.npz")
        (dataset,) = read_extra("card.yaml")
        assert not dataset.theory.lacking(dataset.kinematics)
        assert ("without the set's cut" in caplog.text) == (table == name)
    Path("card.yaml").write_text("table: cut.csv\ngrids: mine.npz")
    with pytest.raises(InputError, match=r"has no grid for .*delta_eta_max=1\.6"):
        read_extra("card.yaml")
