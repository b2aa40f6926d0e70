import logging
import re
import shutil
from importlib.metadata import distribution

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.hepdata import read_hepdata
from pdffit.measurements.catalogue import load_dataset
from pdffit.measurements.data import Data
from pdffit.theory.selection import select_data
from pdffit.userdata import read_extra
from pdffit.userdata.columns import to_columns, to_dataset
from pdffit.userdata.layout import Layout

CLEAN = """\
observable,target,x,Q2,value,stat,sys%,corr:lumi,norm%
g1,p,0.01,2.5,0.4,0.03,5,0.01,2
g1/F1,d,0.2,1234.5,-0.1,0.02,10,-0.02,2
"""
ERRORS = [[0.03, 0.02, 0.01, 0.008], [0.02, 0.01, -0.02, -0.002]]


@pytest.fixture
def read(tmp_path):
    def read(text, name="mine.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_extra(str(tmp_path / name))[0]

    return read


def card(folder, **content):
    (folder / "card.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    return read_extra(str(folder / "card.yaml"))[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        CLEAN.replace("0.03", "3.0D-2").replace("0.4", "4d-1").replace(",0.02", ",+/- 0.02"),
        re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
        re.sub(r"\d+\.\d+", lambda m: f"{float(m[0]):E}", CLEAN)
        .replace(",", ";")
        .replace(".", ","),
        "# For each point: x, value, errors\n" + CLEAN.replace(",", "\t"),
        "The value of g1\n" + CLEAN.replace(",", " "),
        CLEAN.replace("sys%", "syst_percent").replace("norm%", "norm % (beam)"),
        CLEAN.replace("sys%", "sys_uncorr_rel%").replace("stat", "Statistical"),
        "My measurement, 2027\n\n" + CLEAN.replace("\n", ",,\n,,,\n") + "# the end\n",
        "# " + CLEAN.replace("Q2", "Q² [GeV²]").replace("-0.1", "−1E-1"),
        CLEAN.replace("sys%", "sys").replace(",5,", ",5%,").replace(",10,", ",10 %,"),
        CLEAN.replace("norm%", "norm")
        .replace("0.01,2\n", "0.01,0.008\n")
        .replace("02,2\n", "02,0.002\n"),
        "\n".join('"' + line.replace(",", '","') + '","a note"' for line in CLEAN.splitlines()),
    ],
)
def test_files_as_people_save_them(read, text):
    dataset = read(text)
    assert (dataset.name, dataset.process, dataset.values.tolist()) == ("mine", "dis", [0.4, -0.1])
    columns = dataset.kinematics[["observable", "target", "x", "Q2"]].to_numpy().tolist()
    assert columns == [["g1", "p", 0.01, 2.5], ["g1/F1", "d", 0.2, 1234.5]]
    np.testing.assert_allclose(dataset.errors, ERRORS)
    assert dataset.correlations.tolist() == ["UNCORR", "UNCORR", "LUMI", "CORR"]
    assert dataset.multiplicative.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Q2", "Q", " lacks the column 'Q2'"),
        ("value", "result", " lacks the column 'value'"),
        ("0.2,", "1.2,", ", row 3: x is '1.2', but it must be between 0 and 1"),
        ("0.01,2.5", "0,2.5", ", row 2: x is"),
        ("2.5", "-2.5", ", row 2: Q2 is"),
        ("0.03", "-0.03", ", row 2: stat is '-0.03', but an uncorrelated error cannot be negative"),
        ("0.03", "inf", ", row 2: stat is 'inf', but it must be a finite number"),
        ("0.03", "", ", row 2: stat is empty"),
        ("0.4", "n/a", ", row 2: value is 'n/a'"),
        (",d,", ",He3,", ", row 3: target is 'He3', but for g1/F1 it must be one of p, n, d"),
        ("g1/F1", "g5", ", row 3: observable is 'g5'"),
        ("g1/F1", "A_LL", ", row 3: y is empty"),
        ("1234.5", "1,234.5", ", row 3 has more cells"),
        ("0.03,5,0.01,2", "0,0,0,0", ", row 2: stat is '0', but a point needs some error"),
        ("sys%", "total error", ": is the column 'total error' an error"),
        ("sys%", "sys:beam", ".*must begin with corr or norm"),
        ("sys%", "status", ": is the column 'status' an error"),
        ("sys%", "correction", ": is the column 'correction' an error"),
        ("sys%", "sys_corr", ".*is 'sys_corr' correlated"),
        ("sys%", "sys (rel.)", ".*a share of the value"),
        ("stat,sys%,corr:lumi,norm%", "stat+,sys+,stat-,sys-", ".*two sides of one error"),
        ("0.03,5,", "0.03,", ", row 2 has fewer cells"),
        ("sys%", "X", " has two columns 'x'"),
        (CLEAN, "", " has no header row"),
        (CLEAN, CLEAN.splitlines()[0], " has 0 points"),
        (
            CLEAN,
            CLEAN + CLEAN.partition("\n")[2] * 10_000,
            " has 20002 points; it must have from 1 to 20000",
        ),
        (
            CLEAN,
            CLEAN.replace(",", ";").replace(".", ",").replace("1234,5", "1.234"),
            ", row 3: Q2 .*decimal commas",
        ),
    ],
    ids=lambda text: text[:12],
)
def test_mistakes_name_the_file_and_row(read, old, new, message):
    with pytest.raises(InputError, match=rf"mine\.csv{message}"):
        read(CLEAN.replace(old, new))


def test_a_refused_file_gets_no_warnings(read, caplog):
    with pytest.raises(InputError, match="lacks the column 'Q2'"):
        read(CLEAN.replace("Q2", "scale"))
    assert not caplog.text


def test_entries_that_are_no_data(read, tmp_path):
    read(CLEAN)
    (tmp_path / "summary.json").touch()
    for entry, message in [
        ("COMPASS_PI_PLUS", "a named set"),
        ("ATHENA_NC_105GEV_EP", "Did you mean 'ATHENA_NC_105GEV_EP_ALL'"),
        (tmp_path / "mine.cvs", "Did you mean .*mine.csv"),
        (tmp_path, "is a run"),
    ]:
        with pytest.raises(InputError, match=message):
            read_extra(str(entry))


def test_a_folder_has_its_cards_of_either_suffix(read, tmp_path):
    read(CLEAN)
    for name in ("a.yaml", "b.yml"):
        (tmp_path / name).write_text("table: mine.csv")
    assert [dataset.name for dataset in read_extra(str(tmp_path))] == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_the_encodings_of_excel(read, encoding):
    text = CLEAN.replace("Q2", "Q² [GeV²]").replace("0.03", "±0.03").replace(",", "\t")
    np.testing.assert_allclose(read(text.replace("\n", "\r\n").encode(encoding)).errors, ERRORS)


def test_binary_and_huge_files_are_refused(read):
    with pytest.raises(InputError, match="is not text"):
        read(bytes(range(256)))
    with pytest.raises(InputError, match="limit of 20 MB"):
        read(bytes(20_000_001))


@given(st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    at, length = data.draw(st.integers(0, len(CLEAN))), data.draw(st.integers(0, 9))
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(
        CLEAN[:at] + data.draw(st.text(',;"\n%#-e 0:', max_size=4)) + CLEAN[at + length :]
    )
    try:
        (dataset,) = read_extra(str(path))
    except InputError as error:
        assert "damaged.csv" in str(error)
    else:
        assert np.isfinite(dataset.errors).all()


def test_named_sources_are_shared_between_files(read):
    covariance = Data(
        [read(CLEAN, "a.csv"), read(CLEAN.replace("lumi", "Lumi"), "b.csv")]
    ).covariance()
    np.testing.assert_allclose(
        np.array(covariance)[0], [0.03**2 + 0.02**2 + 1e-4 + 0.008**2, -2e-4 - 1.6e-5, 1e-4, -2e-4]
    )


def test_y_comes_from_the_energy(read):
    dataset = read("observable,target,x,Q2,sqrt_s,value,stat\nA_LL,p,0.01,50,100,0.1,0.01")
    assert dataset.kinematics.y.tolist() == [0.5]


def test_the_columns_choose_the_process(read):
    assert (
        read("observable,sqrt_s,pT,eta_min,eta_max,value,stat\nA_LL,200,9,-1,1,0.1,0.01").process
        == "jet"
    )
    with pytest.raises(InputError, match="row 2: eta_max"):
        read("observable,sqrt_s,pT,eta_min,eta_max,value,stat\nA_LL,200,9,1,-1,0.1,0.01")
    with pytest.raises(InputError, match="row 2: x_min"):
        read("observable,flavour,n,x_min,x_max,Q2,value,stat\nmoment,g,1,0,1,4,0.3,0.1")


@pytest.mark.parametrize("name", ["E155_NC_9GEV_EN_G1F1RATIO", "STAR-2012_2JET_510GEV_B-ALL"])
def test_our_columns_read_back(read, name):
    original = load_dataset(name)
    copy = read(to_columns(original).to_csv(index=False))
    np.testing.assert_allclose(Data([copy]).covariance(), Data([original]).covariance(), atol=1e-15)


def test_extra_data_are_added_and_cut(read, tmp_path, caplog):
    read(CLEAN.replace("2.5", "0.9"))
    with caplog.at_level(logging.WARNING):
        data = select_data(load_config(settings={"extra_data": [tmp_path / "mine.csv"]}))
    assert (len(data.values), data.points.point.iloc[-1]) == (952, 1)
    assert "leave 1 of the 2 points of mine" in caplog.text


def test_commondata_folder(tmp_path):
    packaged = distribution("nnpdf-data").locate_file("nnpdf_data/commondata/E155_NC_9GEV_EN")
    folder = shutil.copytree(packaged, tmp_path / "MINE_NC_9GEV_EN")
    (dataset,), original = read_extra(str(folder)), load_dataset("E155_NC_9GEV_EN_G1F1RATIO")
    assert (dataset.name, *dataset.kinematics.iloc[0][["observable", "target"]]) == (
        "MINE_NC_9GEV_EN_G1F1RATIO",
        "g1/F1",
        "n",
    )
    np.testing.assert_array_equal(Data([dataset]).covariance(), Data([original]).covariance())
    settings = {"table": folder.name, "value": "G1F1RATIO"}
    assert card(tmp_path, **settings, constants={"Target": "d"}).kinematics.target[0] == "d"
    with pytest.raises(InputError, match=r"'taget' is no column.*Did you mean 'target'"):
        card(tmp_path, **settings, constants={"taget": "d"})
    with pytest.raises(InputError, match="a card must say what the target is"):
        read_extra(str(shutil.copytree(folder, tmp_path / "MINE_PROTON")))
    (folder / "data.yaml").write_text("data_central: [1, 2]")
    with pytest.raises(InputError, match="2 values, but 24 rows"):
        read_extra(str(folder))
    (folder / "data.yaml").write_text("values: [1, 2]")
    with pytest.raises(InputError, match="lack the key 'data_central'"):
        read_extra(str(folder))


HEPDATA_YAML = """
independent_variables:
- {header: {name: X}, values: [{low: 0.1, high: 0.3}, {value: 0.4}, {value: 0.5}]}
dependent_variables:
- header: {name: G1}
  qualifiers: [{name: Q**2, units: GeV^2, value: 10}]
  values:
  - value: 0.2
    errors: [{label: stat, asymerror: {plus: 0.03, minus: -0.01}}, {label: beam, symerror: 5%}]
  - {value: '-'}
  - {value: '-1.0e-1', errors: [{label: stat, symerror: 0.01}, {label: beam, symerror: 5%}]}
"""
HEPDATA_CSV = """\
#: name: Table 1
#: Q**2 [GeV^2],,,10
X,X LOW,X HIGH,G1,stat +,stat -,beam +,beam -
0.2,0.1,0.3,0.2,0.03,-0.01,5%,-5%
0.4,0.4,0.4,-,0,0,0,0

#: Q**2 [GeV^2],,,9 TO 11
X,X LOW,X HIGH,G1,stat +,stat -,beam +,beam -
0.5,0.5,0.5,-0.1,0.01,-0.01,5%,-5%
"""
G1 = {
    "value": "g1",
    "columns": {"x": "X", "Q2": "Q**2"},
    "constants": {"observable": "g1", "target": "p"},
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("table.yaml", HEPDATA_YAML),
        ("table.csv", HEPDATA_CSV),
        ("table.csv", "A title\n" + HEPDATA_CSV.replace(",", ";").replace(".", ",")),
        (
            "table.csv",
            HEPDATA_CSV.replace(
                "G1,stat +,stat -,beam +,beam -", "g1,stat +,stat -,BEAM +,BEAM -", 1
            ),
        ),
    ],
    ids=["yaml", "csv", "spreadsheet", "cases"],
)
def test_hepdata(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    dataset = card(tmp_path, table=name, errors={"beam": "norm:POL"}, **G1)
    assert dataset.kinematics.index.tolist() == [0, 2]
    np.testing.assert_allclose(dataset.kinematics[["x", "Q2"]], [[0.2, 10], [0.5, 10]])
    np.testing.assert_allclose(dataset.values, [0.21, -0.1])
    np.testing.assert_allclose(dataset.errors, [[np.sqrt(6e-4), 0.01], [0.01, -0.005]])
    assert dataset.correlations.tolist() == ["UNCORR", "POL"]
    for change, message in [
        ({}, "(?i)say whether 'beam' is"),
        ({"errors": {"bean": "norm"}}, "no error 'bean'"),
        ({"value": "A1"}, "no variable 'A1'"),
        ({"columns": {"x": "XB", "Q2": "Q**2"}}, "no column 'XB'"),
        ({"colums": {}}, "Did you mean 'columns'"),
    ]:
        with pytest.raises(InputError, match=message):
            card(tmp_path, table=name, **G1 | change)
    with pytest.raises(InputError, match="Name a card"):
        read_extra(str(tmp_path / name))


@pytest.mark.parametrize("name", ["table.yaml", "table.csv"])
def test_hepdata_blocks_of_other_targets_are_not_joined(tmp_path, name):
    blocks = {"MU P --> MU X": 0.2, "MU DEUT --> MU X": 0.1}
    as_yaml = "independent_variables: [{header: {name: X}, values: [{value: 0.3}]}]\n"
    as_yaml, as_csv = as_yaml + "dependent_variables:\n", "#: description: g1, by target\n"
    for reaction, value in blocks.items():
        as_csv += f"#: RE,{reaction}\n#: Q**2,5\nX,G1,stat +,stat -\n0.3,{value},1,-1\n\n"
        as_yaml += f"""
- header: {{name: G1}}
  qualifiers: [{{name: RE, value: {reaction}}}, {{name: Q**2, value: 5}}]
  values: [{{value: {value}, errors: [{{symerror: 1}}]}}]"""
    (tmp_path / name).write_text(as_csv if name.endswith("csv") else as_yaml)
    for pattern, values in {"mu p*": [0.2], "*DEUT*": [0.1], "*": [0.2, 0.1]}.items():
        assert card(tmp_path, table=name, only={"re": pattern}, **G1).values.tolist() == values
    for only, message in [
        ({}, "differ in RE: MU P --> MU X; MU DEUT"),
        ({"RE": "E P*"}, "no block has RE.*It has: MU P"),
        ({"REACTION": "MU P*"}, "no such qualifier"),
    ]:
        with pytest.raises(InputError, match=message):
            card(tmp_path, table=name, only=only, **G1)


@pytest.mark.parametrize(
    ("old", "new", "message"), [("stat -", "stat", "its other side"), ("X LOW", "X", "two columns")]
)
def test_a_hepdata_header_that_was_edited(tmp_path, old, new, message):
    (tmp_path / "table.csv").write_text(HEPDATA_CSV.replace(old, new, 1))
    with pytest.raises(InputError, match=f"table.csv, row 3 .*{message}"):
        card(tmp_path, table="table.csv", errors={"beam": "norm"}, **G1)


def test_published_tables_are_the_packaged_sets(shared, tmp_path):
    tables = shared / "reference/hepdata"
    compass = card(tmp_path, table=str(tables / "COMPASS_g1p_Table2.yaml"), **G1)
    packaged = load_dataset("COMPASS15_NC_NOTFIXED_MUP_G1")
    np.testing.assert_allclose(compass.values, packaged.values)
    np.testing.assert_allclose(compass.errors[:, 0], packaged.errors[:, 0])
    settings = G1 | {"columns": {"x": "X", "Q2": "Q2"}, "errors": {"sys,Norm*": "norm"}}
    emc = card(tmp_path, table=str(tables / "ins280143_EMC_g1p_Table7.yaml"), **settings)
    np.testing.assert_allclose(emc.errors[0], [0.361, 0.106, 0.14 * 0.279])


@pytest.mark.parametrize(
    ("file", "value", "points", "first"),
    [
        ("BCDMS_F2p_Table10.csv", "F2(R=0)", 21, [0.09286, 0.00316, 0.0039, 0.0027858]),
        ("E605_DY_Table1.csv", "S*D2(SIG)/D(SQRT(TAU))/DYRAP", 17, [364, 106, 54.6, 18.2]),
        ("ins180921_EMC_F2c_Table1.csv", "F2(NAME=CHARM)", 21, [0.00543, 0.00035]),
        ("ins856131_CDF_Z_Table2.yaml", "D(SIG)/YRAP", 28, [69.46, 0.73, 0.49]),
        (
            "ins1496981_H1_jets_data1.yaml",
            r"$\sigma$",
            6,
            [1500 * (1 + (-0.13 + 1.5 + 0.65 + 0.74) / 200), 29.55, 15],
        ),
    ],
)
def test_published_tables_of_other_processes(shared, file, value, points, first):
    table = read_hepdata(shared / "reference/hepdata" / file, value, {"X": "*"})
    dataset = to_dataset(file, table, Layout(value, errors={"*": "corr"}), process="other")
    assert len(dataset) == points
    np.testing.assert_allclose([dataset.values[0], *dataset.errors[0]][: len(first)], first, 1e-6)
