"""A column, unit, qualifier, target or label is used only if all of it is understood."""

import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

import pdffit
from pdffit.errors import InputError
from pdffit.formats.commondata import _packaged
from pdffit.formats.units import Unit, parse_unit
from pdffit.measurements.catalogue import load_dataset
from pdffit.userdata import read_extra, read_template
from tests.userdata.test_files import card

G1 = {"observable": "g1", "target": "p", "x": 0.2, "Q2": 6, "value": -0.4}
SIA = {"observable": "dsigma/dz", "hadron": "K+-", "sqrt_s": 10.6, "z": 0.4}
JETS = {"observable": "A_LL", "sqrt_s": 200, "pT": 9, "eta_min": -1, "eta_max": 1, "value": 0.1}


@pytest.fixture
def read(tmp_path):
    """The set of a CSV file with these columns, through a card if it has any keys."""

    def read(columns, /, **keys):
        pd.DataFrame(columns, index=None if list in map(type, columns.values()) else [0]).to_csv(
            path := tmp_path / "mine.csv", index=False
        )
        return card(tmp_path, table=path.name, **keys) if keys else read_extra(str(path))[0]

    return read


def card_line(error):
    """The first line of a card that a refusal offers."""
    return yaml.safe_load(re.search("`(.*?)`", str(error.value))[1])


@pytest.mark.parametrize(
    ("label", "size", "correlation"),
    [
        ("Stat. error", 2, "UNCORR"),
        ("staterr", 2, "UNCORR"),
        ("sys12", 2, "UNCORR"),
        ("syst_beam_pol", 2, "UNCORR"),
        ("sys (JES) [%]", 0.008, "UNCORR"),
        ("stat [10^-3]", 0.002, "UNCORR"),
        ("corr_sys_3", 2, "CORR"),
        ("corr_rel%", -0.008, "CORR"),
        ("corr:rel_lumi", 2, "REL_LUMI"),
        ("sys_rel_lumi", 2, "UNCORR"),
        ("Normalisation", -2, "CORR"),
        ("norm:any name%", -0.008, "ANY NAME"),
    ],
)
def test_labels_that_are_understood(read, label, size, correlation):
    dataset = read(G1 | {label: 2})
    assert (dataset.errors.item(), *dataset.correlations) == (pytest.approx(size), correlation)


UNCLEAR = """
    stat+sys stat_sys stat_and_sys sys_c syst_corr_2 sys_squared stat^2 stat_var stat_x100
    stat*1000 stat_100 stat_1e-3 stat[0.5] stat_ppm stat[ppm] stat[pb] stat_rel_err relerr sys_frac
    stat/value sys_up corr_coefficient norm_factor sys_zork sys_abs% dg1 delta ± weight
"""


@pytest.mark.parametrize("label", UNCLEAR.split())
def test_labels_that_are_not(read, label):
    columns = G1 | {"stat2": 0.03, label: 2}
    with pytest.raises(InputError, match=rf"mine\.csv.*{re.escape(label.split('[')[0])}.*card"):
        read(columns)
    assert read(columns, errors={label: "skip"}).errors.tolist() == [[0.03]]


@pytest.mark.parametrize(
    ("units", "size"), [("relative", 0.04), ("%", 4e-4), ("absolute", 0.1), ("1e-3", 1e-4)]
)
def test_a_card_says_what_an_error_is_a_share_of(read, units, size):
    dataset = read(G1 | {"stat_rel_err": 0.1}, units={"stat_rel_err": units})
    assert dataset.errors.item() == pytest.approx(size)


def test_a_card_joins_the_two_sides_of_an_error(read):
    dataset = read(G1 | {"sys_up": 0.05, "sys_down": 0.01}, errors={"sys": "sys"})
    assert (*dataset.values, dataset.errors.item()) == pytest.approx((-0.38, 17e-4**0.5))


@pytest.mark.parametrize(
    "errors",
    [
        {"sys_total": 0.9, "sys_beam": 0.01},
        {"sys": 0.13, "sys1": 0.05, "sys2": 0.12},
        {"sys": 0.13, "sys1": 0.05, "corr": -0.12},
    ],
)
def test_a_total_beside_its_parts(read, errors):
    columns, (total, *parts) = G1 | {"stat": 0.02} | errors, errors.values()
    with pytest.raises(InputError, match="looks like a total") as error:
        read(columns)
    assert read(columns, **card_line(error)).errors.tolist() == [[0.02, *parts]]
    assert total in read(columns, errors={next(iter(errors)): "sys"}).errors


def test_the_suffixes_of_jam(read):
    columns = {"obs": "A1", "target": "d", "X": 0.1, "Q2": 4, "Elab": 160, "col": "mine"}
    columns |= {"units": 1, "value": -0.2, "stat_u": 0.01, "RC_u": 0.02, "K_c": -0.03, "%norm_c": 5}
    dataset = read(columns)
    np.testing.assert_allclose(dataset.errors, [[0.01, 0.02, -0.03, -0.01]])
    assert dataset.correlations.tolist() == ["UNCORR", "UNCORR", "CORR", "CORR"]
    assert dataset.multiplicative.tolist() == [False, False, False, True]
    with pytest.raises(InputError, match="is 'syst' an error of its own"):
        read(columns | {"syst": 0.04})


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("GEV**2", (1, 0, 2)),
        ("(MeV/c)²", (1e-6, 0, 2)),
        (r"$\mathrm{GeV}/c^{2}$", (1, 0, 1)),
        ("MUB*GEV**2/NUCLEON", (1e3, 1, 2)),
        ("10**-38 CM**2/GEV", (1e-5, 1, -1)),
        ("per cent", (0.01, 0, 0)),
        *((text, None) for text in ("x100", "*1000", "100", "pb/sr", "a.u.", "GeV x 10")),
    ],
)
def test_units(text, unit):
    assert parse_unit(text) == (unit and pytest.approx(Unit(*unit)))


def test_units_are_converted(read):
    point = {k: v for k, v in SIA.items() if k != "sqrt_s"} | {"sqrt_s [MeV]": 10600}
    dataset = read(point | {"value [pb]": 500, "stat": 20, "sys (fb)": 3e4, "norm%": 2})
    assert dataset.kinematics.sqrt_s.item() == pytest.approx(10.6)
    np.testing.assert_allclose([*dataset.values, *dataset.errors[0]], [0.5, 0.02, 0.03, 0.01])
    assert read(SIA | {"value": 500, "stat": 20, "units": "pb"}).values == pytest.approx(0.5)


@pytest.mark.parametrize("header", ["g1 [a.u.]", "g1 [pb]", "g1 (x100)", "10^2 g1"])
def test_scale_covers_what_cannot_be_converted(read, header):
    columns = {"observable": "g1", "target": "p", "x": 0.2, "Q2": 6, header: 30, "stat": 2}
    columns["sys%"] = 10
    with pytest.raises(InputError, match="`scale: FACTOR`"):
        read(columns, value=header)
    dataset = read(columns, value=header, scale=0.01)
    np.testing.assert_allclose([*dataset.values, *dataset.errors[0]], [0.3, 0.02, 0.03])


def test_units_are_never_converted_twice(read):
    columns = SIA | {"value [pb]": 500, "stat": 20}
    assert read(columns, scale=1e-3).values == pytest.approx(0.5)
    assert read(columns | {"factor": 1000}).values == 500
    for more, keys in [({}, {"scale": 2}), ({"factor": 3}, {})]:
        with pytest.raises(InputError, match="convert that already"):
            read(columns | more, **keys)
    assert read(columns, scale=2, units={"value": "pb"}).values == pytest.approx(1)


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        (G1 | {"target": "N", "observable": "F2"}, {}, "the nucleon, nitrogen or the neutron"),
        (G1 | {"observable": "F2", "denominator": "H2"}, {}, "hydrogen or the deuteron"),
        (JETS | {"lepton": "mu+"}, {}, "has no lepton. .* ep scattering"),
        (JETS | {"Q2": 30}, {}, "has no Q2. .* ep scattering"),
        (JETS | {"target": "Au197"}, {}, "has no target"),
        (G1 | {"observable": "A_LL", "hadron": "K-", "z": 0.4}, {}, "semi-inclusive DIS.*no A_LL"),
        (G1 | {"nucleus": "He3"}, {}, "'nucleus' is 'He3'"),
        (G1 | {"detected": "pi+"}, {}, "may change what is measured"),
        (G1 | {"note": "multiplied by 10"}, {}, "may scale the values"),
        (G1 | {"mean z": 0.4}, {}, "'mean z' is '0.4'"),
        (G1, {"constants": {"Q2": 10}}, "'Q2' is '6', but the card has Q2 = 10"),
        (G1, {"constants": {"target": "d"}}, "but the card has target = d"),
        (G1 | {"Q [GeV]": 3}, {"columns": {"Q2": "Q"}}, r"Q2 is in GeV\^2"),
        (G1 | {"x*g1": 3}, {"value": "x*g1"}, "x times the observable"),
        (SIA | {"value [%]": 3, "sys%": 1}, {"scale": 1}, "percent of the value, or in points"),
        (SIA | {"value [cm2]": 3}, {}, "cannot be in cm2"),
        (SIA | {"value": [0.001] * 5}, {}, "Are they in percent"),
        (G1, {"unused": ["colour"]}, "no column 'colour'"),
        (G1, {"scale": 0}, "scale=0"),
    ],
)
def test_what_could_bear_on_the_data_is_refused(read, columns, keys, message):
    with pytest.raises(InputError, match=message):
        read(columns | {"stat": 0.01}, **keys)


def test_what_only_describes_a_point_is_passed_over(read, caplog):
    others = {"bin": 3, "W2 [GeV^2]": 25, "xmin": 0.1, "E_beam": 27.6, "colour": "red"}
    assert read(G1 | {"stat": 0.01} | others).values == -0.4
    assert len(caplog.records) == len(others)
    assert read(JETS | {"stat": 0.01, "target": "p", "pT_min": 8}).process == "jet"
    caplog.clear()
    assert read(G1 | {"stat": 0.01, "dilution": 0.2}, unused=["dilution"]).values == -0.4
    assert not caplog.text


def test_an_xfitter_file_needs_its_errors_placed(tmp_path):
    (tmp_path / "t.dat").write_text(
        '! mine\n&Data\n ColumnName = "Q2","x",\n "Sigma","stat","sysA"\n Percent = 2*true\n&End\n'
        "* Q2 x\n 9.0 0.1\t0.5 4.0 -2.0\n"
    )
    keys = {"table": "t.dat", "value": "Sigma", "constants": {"observable": "F2", "target": "p"}}
    for errors in ({}, {"stat": "stat", "*": "corr"}):
        with pytest.raises(InputError, match="xFitter's"):
            card(tmp_path, **keys, errors=errors)
    dataset = card(tmp_path, **keys, errors={"stat": "stat%", "*": "corr%"})
    np.testing.assert_allclose(dataset.errors, [[0.02, -0.01]])
    text, keys["errors"] = (tmp_path / "t.dat").read_text(), {"stat": "stat%", "*": "corr%"}
    info = " CInfo = 'sqrt(S)', 'e charge', 'reduced'\n DataInfo = 0.3E+03, -1., {}\n&End"
    (tmp_path / "t.dat").write_text(text.replace("&End", info.format(1)))
    assert card(tmp_path, **keys).kinematics.loc[0, ["sqrt_s", "lepton"]].tolist() == [300, "e-"]
    (tmp_path / "t.dat").write_text(text.replace("&End", info.format(0)))
    with pytest.raises(InputError, match="'reduced' is '0'"):
        card(tmp_path, **keys)


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "mine.xlsx"
    book.active.append(["Notes, and no table"])
    sheet = book.create_sheet("proton")
    for row in (["A title"], [], [*G1, "stat", "sys", "corr"], [*G1.values(), "0.03", 0.05]):
        sheet.append(row)
    sheet["G4"].number_format = "0.0%"
    book.save(path)
    np.testing.assert_allclose(read_extra(str(path))[0].errors, [[0.03, 0.02, 0]])
    book.copy_worksheet(sheet)["E4"] = 0.7
    book.save(path)
    with pytest.raises(InputError, match="`sheet: proton`"):
        read_extra(str(path))
    assert card(tmp_path, table=path.name, sheet="proton Copy").values == 0.7
    sheet["H4"] = "=E4/10"
    book.save(path)
    with pytest.raises(InputError, match="formula in cell H4 of proton has no stored result"):
        read_extra(str(path))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"mine\.xlsx is damaged"):
        read_extra(str(path))


def test_commondata_variants_and_units(tmp_path):
    folder = shutil.copytree(_packaged("commondata") / "SLAC_NC_NOTFIXED_D", tmp_path / "MINE")
    keys = {"table": "MINE", "value": "EM-F2", "constants": {"observable": "F2", "target": "d"}}
    for variant in ({}, {"variant": "newest"}):
        with pytest.raises(InputError, match=r"variant.*legacy_dw"):
            card(tmp_path, **keys, **variant)
    named, keys = load_dataset("SLAC_NC_NOTFIXED_D_EM-F2"), keys | {"variant": "legacy_dw"}
    np.testing.assert_array_equal(card(tmp_path, **keys).errors, named.errors)
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())
    metadata["implemented_observables"][0]["observable"]["units"] = "%"
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    np.testing.assert_allclose(card(tmp_path, **keys).errors, named.errors / 100)


@pytest.mark.parametrize("noise", [False, True])
def test_an_absolute_normalisation_of_a_template_stays(toy_set, tmp_path, noise):
    (plan := tmp_path / "plan.csv").write_text(
        "observable,target,x,Q2,stat,norm\ng1,p,0.1,5,0.001,0.004\ng1,n,0.1,5,0.001,0.004\n"
    )
    assert read_template(str(plan))[0].multiplicative[1]
    made = pdffit.pseudodata(
        "lo", pdf=toy_set(), template=plan, noise=noise, output=tmp_path / "made.csv"
    )
    (dataset,) = read_extra(str(made))
    assert np.sign(dataset.values).tolist() == [1, -1] and dataset.multiplicative[1]
    np.testing.assert_allclose(dataset.errors[:, 1], [0.004, -0.004])
