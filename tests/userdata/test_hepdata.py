"""HEPData's YAML, HEPData's CSV and a plain CSV file of one table give one data set."""

import sys
from functools import cache
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pdffit.errors import InputError
from tests.userdata.test_files import card

UNITS = {"": 1, "PCT": 0.01, "10**-3": 0.001}
G1 = {
    "value": "G1",
    "columns": {"x": "X"},
    "constants": {"observable": "g1", "target": "p", "Q2": 4},
}


def variable(name, values, units="", **qualifiers):
    return {
        "header": {"name": name} | ({"units": units} if units else {}),
        "values": [value if isinstance(value, dict) else {"value": value} for value in values],
    } | (
        {"qualifiers": [{"name": k, "value": v} for k, v in qualifiers.items()]}
        if qualifiers
        else {}
    )


def measured(value, **errors):
    return {"value": value, "errors": [{"label": k, "symerror": v} for k, v in errors.items()]}


@cache
def converter():
    """It imports ROOT and YODA, which it does not install, and which writing CSV does not use."""
    sys.modules.update(ROOT=MagicMock(), yoda=MagicMock())
    import hepdata_converter

    del sys.modules["ROOT"], sys.modules["yoda"]
    return hepdata_converter


def write_hepdata(folder, independent, dependent, name="table"):
    """Returns the names of a YAML table, and of the CSV file that hepdata-converter makes of it."""
    content = {"independent_variables": independent, "dependent_variables": dependent}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(content))
    entry = {"name": "T", "description": 'Two lines,\nwith a, "quote', "data_file": f"{name}.yaml"}
    entry["keywords"] = [{"name": "observables", "values": ["G1"]}]
    (folder / "submission.yaml").write_text(yaml.safe_dump_all([{"comment": "Invented"}, entry]))
    options = {"input_format": "yaml", "output_format": "csv", "table": "T"}
    converter().convert(str(folder), str(folder / f"{name}.csv"), options)
    return f"{name}.yaml", f"{name}.csv"


@pytest.mark.slow
@given(st.data())
def test_three_formats_give_one_data_set(tmp_path_factory, data):
    folder, size = tmp_path_factory.mktemp("table"), data.draw(st.integers(1, 3))

    def drawn(strategy):
        return np.array(data.draw(st.lists(strategy, min_size=size, max_size=size)))

    values = drawn(st.integers(-900, 900).filter(bool)) / 100
    units, x_is = (
        data.draw(st.sampled_from(list(UNITS))),
        data.draw(st.sampled_from(["X", "MEAN X"])),
    )
    kinds = [
        "stat",
        *data.draw(st.lists(st.sampled_from(["sys", "corr", "norm", "norm:B"]), max_size=3)),
    ]
    cells, expected = {}, []
    for k, kind in enumerate(kinds):
        is_signed = kind == "corr"
        sizes = drawn(st.integers(-40 if is_signed else 1, 40)) / 10
        in_percent = drawn(st.booleans())
        cells[f"source {k}"] = [
            f"{s}%" if p else float(s) for s, p in zip(sizes, in_percent, strict=True)
        ]
        sign = np.sign(values) if kind.startswith("norm") else 1
        whole = values if is_signed else abs(values)
        expected.append(sign * sizes * np.where(in_percent, whole / 100, 1) * UNITS[units])
    low = 0.1 * np.arange(1, size + 1)
    x = low + (0.05 if x_is == "X" else 0.03)
    points = [
        measured(float(value), **{label: column[k] for label, column in cells.items()})
        for k, value in enumerate(values)
    ]
    qualifiers = {"RE": "E- P --> E- X", "Q**2": 4} if data.draw(st.booleans()) else {}
    dependent = [variable("G1", points, units, **qualifiers), variable("A1", points)]
    dependent += [variable("MEAN X", x.tolist())] * (x_is != "X")
    bins = variable("X", [{"low": edge, "high": edge + 0.1} for edge in low.tolist()])
    names = write_hepdata(folder, [bins], data.draw(st.permutations(dependent)))
    plain = {x_is: x, f"G1 [{units}]" if units else "G1": values, **cells}
    pd.DataFrame(plain).to_csv(folder / "plain.csv", index=False)

    keys = G1 | {"columns": {"x": x_is}, "errors": dict(zip(cells, kinds, strict=True))}
    first, *others = (card(folder, table=name, **keys) for name in (*names, "plain.csv"))
    for dataset in (first, *others):
        np.testing.assert_allclose(dataset.kinematics.x, x)
        np.testing.assert_allclose(dataset.values, values * UNITS[units])
        np.testing.assert_allclose(dataset.errors.T, expected)
        for field in ("correlations", "multiplicative", "proportional"):
            np.testing.assert_array_equal(getattr(dataset, field), getattr(first, field))


def test_repeated_and_missing_errors_in_both_layouts(tmp_path):
    twice = [{"label": "sys", "symerror": 0.02}, {"label": "sys", "symerror": 0.03}]
    one_sided = {"label": "beam", "asymerror": {"plus": "10%", "minus": ""}}
    points = [{"value": -0.5, "errors": [*twice, one_sided]}, "-", {"value": 1, "errors": twice}]
    for name in write_hepdata(tmp_path, [variable("X", [0.1, 0.2, 0.3])], [variable("G1", points)]):
        dataset = card(tmp_path, table=name, errors={"sys_2": "corr", "beam": "corr"}, **G1)
        np.testing.assert_allclose(dataset.values, [-0.525, 1])
        np.testing.assert_allclose(dataset.errors, [[0.02, 0.03, -0.025 * 3**0.5], [0.02, 0.03, 0]])


def test_each_block_has_its_own_mean(tmp_path):
    dependent = [
        variable(name, [cell], **{"Q**2": q2})
        for q2, mean in ((3, 0.21), (9, 0.27))
        for name, cell in (("<X>", mean), ("G1", measured(0.3, stat=0.1)))
    ]
    keys = G1 | {"constants": {"observable": "g1", "target": "p"}}
    for name in write_hepdata(tmp_path, [variable("X", [{"low": 0.1, "high": 0.7}])], dependent):
        means, middles = ({"table": name, "columns": {"x": x, "Q2": "Q**2"}} for x in ("<X>", "X"))
        assert card(tmp_path, **keys | means).kinematics.x.tolist() == [0.21, 0.27]
        with pytest.raises(InputError, match=r"`columns: \{'x': '<X>'\}` to take the mean"):
            card(tmp_path, **keys | middles)
        assert card(tmp_path, **keys | middles, unused=["<X>"]).kinematics.x[0] == pytest.approx(
            0.4
        )


@pytest.mark.parametrize(
    ("qualifier", "cell", "message"),
    [
        ("RE", "MU+ DEUT --> MU+ X", "read as those of the target p"),
        ("RE", "E- HE3 --> E- X", "read as those of the target p"),
        ("RE", "E- P --> E- PI+ X", "read as inclusive DIS"),
        ("RE", "P P --> JET X", "read as inclusive DIS"),
        ("RE", "E- P --> NUE X", "a neutral current"),
        ("Q**2", "10 TO 20", "but the card has Q2 = 4"),
        ("Z", "0.2-0.8", "'Z' is '0.2-0.8'"),
        ("SYS", "5 PCT", "may be an error"),
        ("NOTE", "Values are multiplied by 100", "may scale the values"),
    ],
)
def test_qualifiers_that_say_otherwise_than_the_card(tmp_path, qualifier, cell, message):
    harmless = {"PLAB": "160", "W**2": ">4", "METHOD": "Unfolded, at Born level"}
    block = variable("G1", [measured(0.3, stat=0.1)], **harmless, **{qualifier: cell})
    for name in write_hepdata(tmp_path, [variable("X", [0.1])], [block]):
        with pytest.raises(InputError, match=f"{message}.*`unused: "):
            card(tmp_path, table=name, **G1)
        assert card(tmp_path, table=name, unused=[qualifier], **G1).values == 0.3


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (
            [{"value": 1, "errors": [{"asymerror": {"minus": -1}}]}],
            "point 1: .* lacks the key 'plus'",
        ),
        ([{"value": 1, "errors": {"symerror": 1}}], "point 1: 'errors' must be a list"),
        ([{"value": 1, "errors": [0.1]}], "point 1: an error must be a mapping"),
        ([{"value": [1]}], "point 1: 'value' must be a number"),
        ([1, 2], "2 values of G1, but 1 of X"),
        ([measured(1, stat=0.3, sys=0.4, error=0.5)], "'error' looks like a total"),
        (
            [{"value": 1, "errors": [{"asymerror": {"plus": 2, "minus": 1}, "label": "stat"}]}],
            "sign",
        ),
    ],
)
def test_a_faulty_table_is_named_in_plain_words(tmp_path, points, message):
    table = {"independent_variables": [variable("X", [0.1])]}
    table["dependent_variables"] = [variable("G1", points)]
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(table))
    with pytest.raises(InputError, match=rf"t\.yaml.*{message}"):
        card(tmp_path, table="t.yaml", **G1)


def test_blocks_are_told_apart_by_a_qualifier_with_a_name(tmp_path):
    blocks = [
        variable("G1", [measured(0.3, stat=0.1)], **{"": f"On {t}", "RE": f"E- {t} --> E- X"})
        for t in "PN"
    ]
    for name in write_hepdata(tmp_path, [variable("X", [0.1])], blocks):
        with pytest.raises(InputError, match="differ in RE: E- P"):
            card(tmp_path, table=name, **G1)


def test_errors_from_a_qualifier_a_variable_and_the_card(tmp_path):
    dependent = [variable("G1", [-0.5], BEAM="4%"), variable("DG1", [0.1])]
    keys = G1 | {"columns": {"x": "X", "stat": "DG1"}, "errors": {"BEAM": "norm"}}
    keys["constants"] = G1["constants"] | {"sys%": 10}
    for name in write_hepdata(tmp_path, [variable("X", [0.1])], dependent):
        errors = card(tmp_path, table=name, **keys).errors
        np.testing.assert_allclose(np.sort(errors), [[-0.02, 0.05, 0.1]])


def test_a_table_that_went_through_a_spreadsheet(tmp_path):
    text = "#: Q**2;;4.5\nX;G1;stat +;stat -\n0,1;0,5;0,1;-0,1\n0,2;0,4;0,1;-0,1\n"
    keys = {"columns": {"x": "X", "Q2": "Q**2"}, "constants": {"observable": "g1", "target": "p"}}
    (tmp_path / "t.csv").write_text(text)
    assert card(tmp_path, table="t.csv", **G1 | keys).kinematics.Q2.tolist() == [4.5, 4.5]
    (tmp_path / "t.csv").write_text(text.replace("0,2", "#DIV/0!"))
    with pytest.raises(InputError, match="row 4: x is '#DIV/0!'"):
        card(tmp_path, table="t.csv", **G1 | keys)
