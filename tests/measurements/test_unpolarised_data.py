import numpy as np
import pytest
import yaml

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats import commondata
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.nuclear import read_ratio
from pdffit.theory.selection import select_data
from pdffit.userdata import read_extra
from pdffit.userdata.columns import to_columns


def selected(group="proton_dis", **settings):
    settings = {f"data.{key}": value for key, value in settings.items()}
    return select_data(load_config(settings={"data": group, **settings}))


def test_the_points_of_nnpdf40():
    sizes = [121, 204, 33, 34, 333, 248, 416, 416, 39, 37, 204, 254, 70, 377, 159, 39, 42, 47, 26]
    assert [len(dataset) for dataset in selected().sets] == sizes
    assert sum(sizes) == 3099


def test_points_without_a_k_factor_are_always_cut():
    (nutev,) = selected(sets=["NUTEV_CC_NOTFIXED_FE_NU-SIGMARED"], q2_min=0.5, w2_min=0).sets
    assert len(nutev) == 39
    assert nutev.kinematics.k_nnlo.between(0.8, 1).all()


def test_dropped_errors(caplog):
    sets = ["SLAC_NC_NOTFIXED_D_EM-F2", "BCDMS_NC_NOTFIXED_D_EM-F2"]
    kept, dropped = selected(sets=sets), selected(sets=sets, drop_errors=["DEUTERON*", "TYPO"])
    shifts = np.vstack([s.errors[:, np.char.startswith(s.correlations, "DEU")] for s in kept.sets])
    assert shifts.shape == (282, 100)
    np.testing.assert_allclose(
        np.subtract(kept.covariance(), dropped.covariance()), shifts @ shifts.T, atol=1e-15
    )
    assert "'TYPO' matches no source" in caplog.text


@pytest.mark.parametrize(
    "bins",
    [
        "- a: 0.5\n  b: -1e-05\n- a: 2\n  b: 3.0\n",
        "- a: 0.5  # a note\n  b: -1e-05\n- a: 2\n  b: 3.0\n",
        "- {a: 0.5, b: -1e-05}\n- {a: 2, b: 3.0}\n",
        "- a: .5\n  b: -1e-05\n- a: 2\n  b: 3.0\nmore: 7\n",
    ],
)
def test_uncertainties_are_read_as_yaml_would(tmp_path, bins):
    definitions = {"a": {"type": "UNCORR"}, "b": {"type": "CORR"}}
    (tmp_path / "u.yaml").write_text(yaml.dump({"definitions": definitions}) + "bins:\n" + bins)
    found, errors = commondata._uncertainties(tmp_path / "u.yaml")
    assert (found, errors.tolist()) == (definitions, [[0.5, -1e-5], [2, 3]])


@pytest.mark.parametrize("index", ["", "1 "])
def test_a_ratio_file_is_read_by_its_percentages(tmp_path, index):
    (tmp_path / "r.data").write_text(f"{index}0.1 5 0 0.8 0.03 0.016 2 0.008 1 0.008 0\n")
    dataset = read_ratio("R", "dis", tmp_path / "r.data", {"target": "C12"})
    assert dataset.kinematics.iloc[0].tolist() == [0.1, 5, "C12"]
    np.testing.assert_allclose(dataset.errors_at(np.array([1.6])), [[0.03, 0.016, 0.016, 0]])
    assert dataset.correlations.tolist() == ["UNCORR", "UNCORR", "CORR", "CORR"]


def test_the_nuclear_ratios(mirror):
    data = selected("nuclear_dis", keep_repeats=True)
    ratios = [dataset for dataset in data.sets if dataset.name.endswith("_F2RATIO")]
    assert (len(data.values), sum(map(len, ratios))) == (3540, 441)
    assert sum(dataset.size for dataset in ratios) == 752
    assert not any(n.startswith(("DEUTERON", "NUCLEAR")) for s in data.sets for n in s.correlations)
    point = load_dataset("NMC_C_LI_F2RATIO").kinematics.iloc[0]
    assert (point.target, point.denominator) == ("A12Z6", "A6Z3")


def test_the_rows_that_are_left_out_are_repeats(mirror):
    copper = load_dataset("EMC_CU_D_F2RATIO")
    pulls = (copper.values[9:18] - copper.values[:9]) / copper.errors[:9, 0]
    assert pulls @ pulls < 1  # independent measurements would give about 18
    ca_c, ca_li, c_li = (load_dataset(f"NMC_{n}_F2RATIO").values for n in ("CA_C", "CA_LI", "C_LI"))
    np.testing.assert_allclose(ca_c[15:], ca_li / c_li, atol=0.003)

    def rows(**settings):
        points = selected("nuclear_dis", sets=[], drop_errors=[], **settings).points
        return set(zip(points.dataset, points.point + 1, strict=True))

    assert rows(keep_repeats=True) - rows() == {
        *(("EMC_CU_D_F2RATIO", row) for row in range(10, 19)),
        *(("NMC_CA_C_F2RATIO", row) for row in range(31, 40)),  # the others are cut
    }
    assert ("NMC_CA_C_F2RATIO", 31) in rows(exclude=["NMC_C_LI_*"])


def test_a_measurement_in_two_sets_counts_once(monkeypatch, caplog):
    first, second = "SMC_NC_NOTFIXED_MUP_G1", "EMC_NC_NOTFIXED_MUP_G1"

    def sizes(last, **settings):
        monkeypatch.setitem(catalogue()[second], "repeats", {"rows": [1, last], "of": [first]})
        return [len(dataset) for dataset in selected("nnpdfpol20", **settings).sets]

    assert sizes(4, sets=[first, second]) == [12, 6]
    assert sizes(4, sets=[second]) == [10]
    assert sizes(4, sets=[first, second], keep_repeats=True) == [12, 10]
    assert sizes(10, sets=[first, second]) == [12]
    assert f"{second} is left out" in caplog.text


MINE = """\
observable,target,denominator,lepton,current,x,Q2,y,value,stat
F2,fe56,D,,,0.3,10,,0.98,0.01
sigma_r,p,,E+,cc,0.1,3000,0.3,0.3,0.02
sigma_nu,Pb208,,nubar,,0.2,8,0.5,0.4,0.02
"""


def read(folder, text):
    (folder / "mine.csv").write_text(text)
    return read_extra(str(folder / "mine.csv"))[0]


def test_a_users_unpolarised_file(tmp_path):
    first = read(tmp_path, MINE)
    for dataset in (first, read(tmp_path, to_columns(first).to_csv(index=False))):
        words = dataset.kinematics[["target", "denominator", "lepton", "current"]].fillna("")
        assert words.to_numpy().tolist() == [
            ["Fe56", "d", "", ""],
            ["p", "", "e+", "CC"],
            ["Pb208", "", "nubar", ""],
        ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fe56", "iron", "2: target is 'iron', but it must be p, n, d, a nuclide"),
        ("fe56", "", "2: target is empty"),
        (",D,", ",Fe2,", "2: denominator is 'Fe2'"),
        ("F2,fe56", "g1,p", "2: denominator is 'd', but g1 cannot be a ratio"),
        ("E+", "", "3: lepton is empty, but a charged current needs"),
        ("E+", "tau", "3: lepton is 'tau', but it must be one of"),
        ("3000,0.3", "3000,", "3: y is empty, but sigma_r needs"),
        ("nubar,", "e-,EM", "4: current is 'EM', but sigma_nu needs CC"),
        ("E+,cc", "nu,NC", "3: current is 'NC', but a neutrino needs CC"),
    ],
)
def test_mistakes_name_the_row(tmp_path, old, new, message):
    with pytest.raises(InputError, match=rf"mine\.csv, row {message}"):
        read(tmp_path, MINE.replace(old, new))
