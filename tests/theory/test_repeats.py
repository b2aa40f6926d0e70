"""The same measurement is recognised by its content, and independent ones are not."""

import numpy as np
import pandas as pd
import pytest

from pdffit.compose import experiments, load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import load_dataset
from pdffit.measurements.data import Data
from pdffit.theory.repeats import measurements, refuse_repeats
from pdffit.theory.selection import select_data

COMPASS = "COMPASS15_NC_NOTFIXED_MUP_G1"


@pytest.fixture
def compass():
    """As a user's file has it."""
    table = measurements(Data([load_dataset(COMPASS)]))
    columns = {"data": "value", "error": "stat"}
    return table.rename(columns=columns)[["observable", "target", "x", "Q2", "value", "stat"]]


@pytest.fixture
def select(tmp_path):
    def selected(*tables, sets=(COMPASS,), command="fit", **settings):
        files = [tmp_path / f"file{k}.csv" for k in range(len(tables))]
        for file, table in zip(files, tables, strict=True):
            table.to_csv(file, index=False)
        settings |= {"data.sets": sets, "extra_data": files}
        return select_data(load_config("quick", settings, command))

    return selected


def noisy(table, seed):
    return table.assign(value=np.random.default_rng(seed).normal(table.value, table.stat))


REPEATS = {
    "whole": lambda t: t,
    "shuffled": lambda t: t[::-1],
    "one row among new ones": lambda t: pd.concat([t[3:4], t.assign(Q2=2 * t.Q2)]),
    "without systematics": lambda t: t.assign(stat=0.8 * t.stat),
    "rounded": lambda t: t.round({"value": 2, "stat": 2}),
    "more digits of x": lambda t: t.assign(x=t.x * 1.0003),
    "half corrected": lambda t: pd.concat([t[:8], noisy(t[8:], 0)]),
}
OTHERS = {
    "pseudodata": lambda t: noisy(t, 0),
    "one value by chance": lambda t: pd.concat([t[:1], noisy(t[1:], 0).round({"value": 2})]),
    "another target": lambda t: t.assign(target="d"),
    "another scale": lambda t: t.assign(Q2=1.02 * t.Q2),
}


@pytest.mark.parametrize("change", REPEATS)
def test_a_named_set_in_a_file_is_refused(select, compass, change):
    with pytest.raises(InputError, match=f"of file0 would count twice: .* of {COMPASS}"):
        select(REPEATS[change](compass))


@pytest.mark.parametrize("change", OTHERS)
def test_other_measurements_pass(select, compass, change):
    assert len(select(OTHERS[change](compass)).values) == 34


def test_one_point_in_two_files_or_two_rows(select, compass):
    point = {"observable": "moment", "flavour": "g", "n": 1, "x_min": 0.001, "x_max": 1, "Q2": 10}
    lattice = pd.DataFrame([point | {"value": 0.3, "stat": 0.02}])
    with pytest.raises(InputError, match=r"1 point of file1 .* point 0 of file0"):
        select(lattice, lattice)
    with pytest.raises(InputError, match=r"its point 17 .* point 4 of file0"):
        select(pd.concat([compass, compass[4:5]]), sets=[])
    others = lattice.assign(value=0.31), lattice.assign(stat=0.05), lattice.assign(flavour="u+")
    assert len(select(lattice, *others, sets=[]).values) == 4


def test_projections_without_noise_may_share_their_values(select, compass):
    exact = compass.assign(value=np.pi * compass.x)
    assert len(select(exact, exact.assign(stat=exact.stat / 3)).values) == 51
    with pytest.raises(InputError, match="17 points of file1"):
        select(exact, exact)


def test_predictions_may_repeat_a_set(select, compass):
    assert len(select(compass, command="predict", pdf="any").values) == 34


def test_a_set_without_kinematics_is_known_by_its_values():
    named = measurements(Data([load_dataset(COMPASS)]))
    external = named[["point", "data", "error"]][5:].assign(dataset="card", process="other")
    with pytest.raises(InputError, match=r"12 points of card .* which RUN holds"):
        refuse_repeats(external, named, "RUN")
    refuse_repeats(external.assign(data=external.data + external.error), named, "RUN")


@pytest.mark.parametrize("distinct_x", [1, 10_000])
def test_20000_points(distinct_x):
    rng, size = np.random.default_rng(0), 10_000
    x = np.resize(np.geomspace(0.01, 0.5, distinct_x), size)
    shared = {"process": "dis", "observable": "g1", "target": "p", "x": x, "Q2": 10, "error": 0.1}
    one, other = (
        pd.DataFrame(shared | {"dataset": name, "point": range(size), "data": values})
        for name, values in zip("ab", rng.normal(0.3, 0.1, (2, size)), strict=True)
    )
    refuse_repeats(pd.concat([one, other]))
    other.loc[:99, "data"] = one.data[:100]
    with pytest.raises(InputError, match="100 points of b would count twice"):
        refuse_repeats(pd.concat([one, other]))


def test_no_shipped_experiment_repeats_a_point(mirror):
    """Even as a user's own files, which the catalogue does not vouch for."""
    for config in {repr(c.data): c for c in map(load_config, experiments())}.values():
        table = measurements(select_data(config))
        refuse_repeats(own := table.assign(dataset="my " + table.dataset))
        with pytest.raises(InputError, match="would count twice"):
            refuse_repeats(own, table, "RUN")


def test_a_named_set_cannot_reweight_another_form_of_itself(mirror):
    fitted, other = (
        measurements(Data([load_dataset(f"BABAR_PI_PLUS_MINUS_{form}")]))
        for form in ("PROMPT", "CONVENTIONAL")
    )
    for new, earlier in [(fitted, other), (other, fitted), (fitted.assign(data=1.0), fitted)]:
        with pytest.raises(InputError, match="RUN holds that measurement"):
            refuse_repeats(new, earlier, "RUN")


def test_the_hepdata_table_of_a_named_set(shared):
    card = shared / "faults/method/compass_again.yaml"
    with pytest.raises(InputError, match="17 points of compass_again would count twice"):
        select_data(load_config("nnlo_mhou", {"extra_data": [card]}))


@pytest.mark.parametrize("key", ["data.processes", "data.exclude"])
def test_a_file_that_is_left_out_is_named(select, compass, caplog, key):
    value = ["w"] if key == "data.processes" else ["file*"]
    select(compass, sets=["STAR_WMWP_510GEV_WM-AL"], **{key: value})
    assert f"{key} leaves out file0" in caplog.text
