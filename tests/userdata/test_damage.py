"""Whatever is wrong with a user's file, it is read as finite numbers or refused by name."""

import shutil
from importlib.metadata import distribution

import numpy as np
import pytest
import yaml

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.processes import PROCESSES
from pdffit.userdata import read_extra
from tests.damage import survivors, texts, yaml_texts
from tests.userdata.test_files import CLEAN, G1, HEPDATA_CSV, HEPDATA_YAML, card
from tests.userdata.test_pineappl import POLARISED, random_grid

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SHEETS = {
    "dis": "observable,target,denominator,lepton,current,x,Q2,sqrt_s,k_nnlo,value,stat\n"
    "sigma_r,Fe56,d,e+,CC,0.1,300,318,1.1,0.3,0.02\n",
    "sia": "observable,hadron,sqrt_s,z,tag,factor,value,stat\ndN/dz,pi+-,91.2,0.3,uds,2,1.5,0.1\n",
    "sidis": "observable,target,hadron,x_min,x_max,y_min,y_max,z_min,z_max,Q2,W2_min,sqrt_s,value,"
    "stat\nmultiplicity,d,K+,0.1,0.14,0.2,0.3,0.2,0.3,9,25,17.3,0.4,0.01\n",
    "pi0": "observable,hadron,sqrt_s,pT,eta_min,eta_max,value,stat\nA_LL,pi0,200,4,-1,1,0.1,0.1\n",
}


def sets_in(path):
    return lambda: read_extra(str(path))[0]


def assert_finite(sets):
    for dataset in sets:
        assert np.isfinite(dataset.values**2).all() and np.isfinite(dataset.errors**2).all()


@pytest.mark.parametrize("process", SHEETS)
def test_sheets_that_pass_have_a_finite_theory(tmp_path, process):
    (path := tmp_path / "mine.csv").write_text(SHEETS[process])
    config, clean = load_config("lo"), sets_in(path)()
    assert clean.process == process
    for dataset in [clean, *survivors(path, texts(SHEETS[process], 40), sets_in(path))]:
        assert_finite([dataset])
        own = PROCESSES[dataset.process]
        if own.passes(dataset.kinematics, config.data).all():
            terms = own.terms(dataset.kinematics, config.theory).numerator
            assert all(np.isfinite(term.weights).all() for term in terms)


@pytest.mark.parametrize("name", ["card.yaml", "table.yaml", "table.csv"])
def test_hepdata_and_cards(tmp_path, name):
    (tmp_path / "table.yaml").write_text(HEPDATA_YAML)
    (tmp_path / "table.csv").write_text(HEPDATA_CSV)
    card(tmp_path, table=name.replace("card", "table"), errors={"beam": "norm"}, **G1)
    text = (tmp_path / name).read_text()
    damaged = (texts if name.endswith("csv") else yaml_texts)(text, 30)
    read = sets_in(tmp_path / "card.yaml")
    assert_finite(survivors(tmp_path / name, damaged, read, str(tmp_path)))


@pytest.fixture
def commondata(tmp_path):
    packaged = distribution("nnpdf-data").locate_file("nnpdf_data/commondata/E142_NC_NOTFIXED_EN")
    return shutil.copytree(packaged, tmp_path / "MINE_EN")


@pytest.mark.parametrize("name", ["metadata", "data", "kinematics", "uncertainties"])
def test_commondata(commondata, name):
    path = commondata / f"{name}.yaml"
    damaged = yaml_texts(path.read_text(), 20)
    assert_finite(survivors(path, damaged, sets_in(commondata), "MINE_EN"))


def test_commondata_errors_follow_their_names(commondata):
    clean, path = sets_in(commondata)(), commondata / "uncertainties.yaml"
    content = yaml.safe_load(path.read_text())
    content["bins"][1] = dict(reversed(content["bins"][1].items()))
    path.write_text(text := yaml.safe_dump(content, sort_keys=False))
    np.testing.assert_array_equal(sets_in(commondata)().errors, clean.errors)
    for word in ("ADD", "UNCORR"):
        path.write_text(text.replace(word, word.lower()))
        with pytest.raises(InputError, match=f"MINE_EN.*{word.lower()}"):
            sets_in(commondata)()


def test_pineappl_files_and_their_cards(tmp_path):
    random_grid(path := tmp_path / "grid.lz4", [POLARISED], 0)
    (tmp_path / "t.csv").write_text("value,stat\n1,1\n2,1\n3,1\n")
    tables = {"numerator": [path.name], "denominator": [], "k_factors": [1, 2, 3], "order": "nlo"}
    card(tmp_path, table="t.csv", pineappl=tables | {"process": "jet", "targets": []})
    own, whole = tmp_path / "card.yaml", path.read_bytes()
    cut = [whole[:end] for end in range(0, len(whole) - 8, len(whole) // 5)]
    assert not survivors(path, cut, sets_in(own))
    for dataset in survivors(own, yaml_texts(own.read_text(), 30), sets_in(own), str(tmp_path)):
        assert dataset.theory is None or np.isfinite(dataset.theory.k_factors).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("g1/F1", "#N/A"), "row 3: observable is '#N/A'"),
        (CLEAN.replace("%\n", "%,note\n").replace(",2\n", ',2,"5 cm\n', 1), "row 2 opens a quote"),
        (CLEAN.replace(",", " ").replace(" 5 ", " "), "row 2 has fewer cells"),
        (CLEAN.replace("stat,sys%", "stat+,stat-"), "two sides of one error"),
        (CLEAN.replace("stat,sys%", "sys_up,sys_down"), "two sides of one error"),
        (CLEAN.replace("0.03", "1e200"), "row 2: stat .* at most 1e"),
        ("observable,target,hadron,x,Q2,value,stat\ng1,p,pi+,0.1,5,1,1", "row 2: hadron"),
        (SHEETS["dis"].replace("k_nnlo", "factor"), "row 2: factor"),
        (SHEETS["sidis"].replace("W2_min", "denominator"), "row 2: denominator"),
        (SHEETS["pi0"].replace("200,4,-1,1", "1e5,1,3,9"), "row 2: sqrt_s .* x below"),
    ],
    ids=lambda text: text[-12:],
)
def test_what_would_be_misread_is_refused(tmp_path, text, message):
    (path := tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=f"mine.csv.*{message}"):
        sets_in(path)()


def test_columns_that_the_process_does_not_use(tmp_path, caplog):
    path = tmp_path / "mine.csv"
    path.write_text("observable,target,hadron,x,Q2,x_min,value,stat\nA1,p,,0.1,5,0.05,0.2,0.1")
    assert sets_in(path)().process == "dis"
    assert "'x_min' is not used" in caplog.text and "hadron" not in caplog.text
    sets_in(path.rename(tmp_path / "COMPASS_PI_PLUS.csv"))()
    assert "one of our data sets, and takes its place" in caplog.text


def test_a_card_for_a_table_from_numpy(tmp_path):
    header = r"xB Q2 ${\rm{g}}_1$ dA dB(%) dC"
    np.savetxt(tmp_path / "t.txt", [[0.1, 5, 0.4, 0.03, 10, 7]], header=header)
    errors = {"da": "stat", "dB(%)": "stat", "dC": "skip"}
    settings = G1 | {"table": "t.txt", "value": header.split()[2], "columns": {"x": "xB"}}
    dataset = card(tmp_path, **settings, errors=errors)
    np.testing.assert_allclose([*dataset.values, *dataset.errors[0]], [0.4, 0.03, 0.04])
    with pytest.raises(InputError, match="no column 'dD'"):
        card(tmp_path, **settings, errors=errors | {"dD": "sys"})
    with pytest.raises(InputError, match="'constants' cannot change a named set"):
        card(tmp_path, table="EMC_NC_NOTFIXED_MUP_G1", constants={"target": "d"})
    (tmp_path / "card.yaml").write_text("table: t.txt\nerrors: {dA: stat}\nerrors: {dC: sys}")
    with pytest.raises(InputError, match="line 3 repeats the key 'errors'"):
        sets_in(tmp_path / "card.yaml")()
