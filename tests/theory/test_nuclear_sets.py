"""Nuclear PDFs from elsewhere, with a set for each nucleus."""

import numpy as np
import pytest

import pdffit
from pdffit.errors import InputError
from pdffit.formats.lhapdf import read_set
from pdffit.formats.sets import locate_set
from pdffit.pages import nuclei
from pdffit.qcd.flavours import CHARGES
from pdffit.qcd.nuclei import Nucleus
from tests.sets import points, said, write
from tests.toys import unpolarised

COLUMNS = "observable,target,denominator,x,Q2"
BORN = {"theory.order": "lo", "theory.target_mass": 0, "data.q2_min": 0.9, "data.w2_min": 0}
SLOPES = {"p": 0, "C12": 0.1, "Pb208": 0.3}


def bound(name):
    """A proton with a depletion at large x, which leaves the sum rules nearly as they are."""
    return lambda x: unpolarised(x) * (1 - SLOPES[name] * x**2)


def average(name):
    return lambda x: Nucleus.parse(name).isospin @ bound(name)(x)


def f2(xf, x=0.5):
    return float(CHARGES**2 @ xf(np.array([x]))[:, 0])


def isoscalar(name):
    return lambda x: Nucleus(2, 1).isospin @ bound(name)(x)


@pytest.fixture
def sets(tmp_path):
    """Named as nCTEQ and EPPS21 name theirs."""
    label = {"Particle": 2212, "SetDesc": "for nucleus (208, 82)"}
    return {
        "p": write(tmp_path / "free", bound("p")),
        "C12": write(tmp_path / "carbon", average("C12"), {"Particle": 1000060120}),
        "Pb208": write(tmp_path / "lead", average("Pb208"), label, factors=[0.99, 1.01]),
        "bound": write(tmp_path / "bound", bound("Pb208"), label),
    }


@pytest.mark.parametrize("lead", ["Pb208", "bound"])
def test_each_nucleus_comes_from_its_own_set(sets, tmp_path, lead):
    rows = ["Pb208,", "Pb208,d", "A208Z104,C12", "p,", "Fe56,d", "A12Z4,d"]
    settings = points(tmp_path, *(f"F2,{row},0.5,1" for row in rows), columns=COLUMNS) | BORN
    pdf = [sets[lead], sets["C12"], sets["p"]]
    run = pdffit.predict("nuclear_dis", pdf=pdf, **settings, output=tmp_path / "run")
    expected = [
        f2(average("Pb208")),
        f2(average("Pb208")) / f2(isoscalar("p")),
        f2(isoscalar("Pb208")) / f2(average("C12")),
        f2(bound("p")),
    ]
    np.testing.assert_allclose(run.predictions.theory, expected, rtol=2e-4)
    assert "2 points need nuclei that are not in" in said(run)["caution"]
    assert run.settings.pdf == list(map(str, pdf))
    if lead == "Pb208":
        assert run.predictions.theory_error[0] == pytest.approx(2**0.5 / 100 * expected[0], 1e-3)


def test_one_set_takes_its_free_nucleon_from_the_reference(sets, tmp_path):
    settings = points(tmp_path, "F2,Pb208,d,0.5,1", "F2,p,,0.5,1", columns=COLUMNS) | BORN
    settings |= {"pdf": sets["Pb208"], "theory.unpolarised": sets["p"]}
    run = pdffit.predict("nuclear_dis", **settings, output=tmp_path / "run")
    (ratio,) = run.predictions.theory
    assert ratio == pytest.approx(f2(average("Pb208")) / f2(isoscalar("p")), rel=2e-4)
    assert "In ratios, the free nucleon is free" in said(run)["caution"]


def test_refusals(sets, tmp_path):
    settings = points(tmp_path, "F2,Pb208,,0.5,30", columns=COLUMNS) | {"output": tmp_path / "run"}
    for experiment, pdf, message in [
        ("proton_dis", sets["Pb208"], "nuclear_dis takes nuclear sets"),
        ("proton_dis", [sets["p"], sets["C12"]], "only .* takes several"),
        ("nuclear_dis", [sets["Pb208"], sets["bound"]], "both sets for A = 208"),
        ("nuclear_dis", [sets["p"], "pdffit_nuclear_dis"], "has all nuclei"),
        ("nuclear_dis", sets["C12"], "No point is left.* such as Pb208"),
        ("nuclear_dis", [], "a set, or a list"),
    ]:
        with pytest.raises(InputError, match=message):
            pdffit.predict(experiment, pdf=pdf, **settings)
    with pytest.raises(InputError, match="no PDFs for the target p"):
        pdffit.structure_function("F2", sets["Pb208"], 0.5, 30)


def test_epps21_follows_its_own_grid(mirror):
    name, x = "EPPS21nlo_CT18Anlo_Pb208", np.array([0.01, 0.1, 0.5])
    ours = pdffit.structure_function("F2", name, x, 100, "Pb208", order="lo", target_mass=0)
    np.testing.assert_allclose(ours, CHARGES**2 @ read_set(locate_set(name)).xf(x, 10), rtol=2e-3)


def test_a_report_compares_each_nucleus_apart(sets):
    loaded = {name: pdffit.load(folder) for name, folder in sets.items()}
    groups = nuclei.by_nucleus(loaded)
    assert {title: list(alike) for title, alike in groups.items()} == {
        "": ["p"],
        " in C12": ["C12"],
        " in Pb208": ["Pb208", "bound"],
    }
    first, second = (pdf.band("u", 0.3, 2.0)[0] for pdf in groups[" in Pb208"].values())
    assert second == pytest.approx(first, rel=1e-5)
    (section,) = nuclei.comparison(loaded, 2.0)
    *_, lead = section.items
    x, ratio = max((line.get_xydata() for line in lead.figure.axes[0].lines), key=len).T
    np.testing.assert_allclose(ratio, 1 - SLOPES["Pb208"] * x**2, rtol=1e-3)
