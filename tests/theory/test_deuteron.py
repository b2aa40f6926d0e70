"""The D state of a polarised deuteron."""

import numpy as np
import pandas as pd
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.measurements.catalogue import catalogue
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.userdata import read_extra

POINT = {"x": 0.2, "Q2": 5.0, "value": 0.1, "stat": 0.01}
TARGETS = {"target": ["p", "n", "d", "d", "d"], "d_state": ["", "", "", "uncorrected", "corrected"]}


def written(folder, **columns):
    pd.DataFrame(POINT | columns).to_csv(folder / "mine.csv", index=False)
    return folder / "mine.csv"


def predicted(path, **settings):
    config = load_config("nlo", {"data.sets": [], "extra_data": [path]} | settings)
    return Theory(config, select_data(config), "helicity").t0


@pytest.mark.parametrize(
    ("columns", "factor"),
    [
        ({"observable": "g1"}, 0.925),
        ({"observable": "g1/F1"}, 0.925),
        ({"observable": "A_LL", "y": 0.5}, 0.925),
        ({"observable": "A1", "hadron": "pi+", "z": 0.4}, 0.925),
        ({"observable": "F2"}, 1),
        ({"observable": "multiplicity", "hadron": "pi+", "z": 0.4, "sqrt_s": 20}, 1),
    ],
    ids=str,
)
def test_only_uncorrected_polarised_deuterons_have_the_factor(tmp_path, columns, factor):
    path = written(tmp_path, **TARGETS, **columns)
    ratio = predicted(path) / predicted(path, **{"theory.d_state": 0})
    np.testing.assert_allclose(ratio, [1, 1, factor, factor, 1], rtol=1e-6)


def test_the_published_deuteron_is_the_mean_nucleon(tmp_path):
    p, n, *d = predicted(written(tmp_path, **TARGETS, observable="g1"), method="published")
    np.testing.assert_allclose(d, (p + n) / 2)


def test_structure_function_has_the_deuteron_of_the_fits(toy_set):
    pdf = toy_set()

    def g1(target, **theory):
        return pdffit.structure_function("g1", pdf, 0.2, 5.0, target, order="lo", **theory)

    np.testing.assert_allclose(g1("d"), 0.925 * (g1("p") + g1("n")) / 2)
    np.testing.assert_allclose(g1("d", d_state=0), (g1("p") + g1("n")) / 2)


def test_pseudodata_keep_the_convention_of_their_template(tmp_path, toy_set):
    template = written(tmp_path, **TARGETS, observable="g1")
    path = pdffit.pseudodata(
        "lo", pdf=toy_set(), template=template, noise=False, output=tmp_path / "made.csv"
    )
    (made,) = read_extra(str(path))
    assert made.kinematics.d_state.fillna("").tolist() == TARGETS["d_state"]
    assert made.values[2] == pytest.approx(0.925 * made.values[4])


def test_an_unknown_convention_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"d_state.*uncorrected, corrected"):
        read_extra(str(written(tmp_path, observable="g1", target=["d"], d_state="yes")))


def test_only_the_semi_inclusive_deuterons_of_hermes_are_corrected():
    corrected = {name for name, facts in catalogue().items() if facts.get("d_state") == "corrected"}
    assert corrected == {name for name in catalogue() if name.startswith("HERMES_2018_A1D")}
