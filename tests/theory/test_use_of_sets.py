"""A set keeps its own theory and its range, or the run says that it does not."""

from dataclasses import replace

import numpy as np
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.lhapdf import Subgrid, read_set, write_set
from pdffit.formats.sets import locate_set
from pdffit.qcd.flavours import CHARGES
from pdffit.qcd.grid import GRID
from pdffit.results.verdict import Level
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.inputs import read_input
from pdffit.theory.own import stated_theory
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from tests.sets import points, said, write
from tests.toys import fragmentation, helicity, unpolarised

THEORY = load_config().theory
STATED = {"OrderQCD": 1, "AlphaS_MZ": 0.112, "MCharm": 1.3, "MBottom": 4.5}
BORN = {"theory.order": "lo", "theory.target_mass": 0}


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """The toy proton, evolved with a theory that is not the default in any way."""
    theory = replace(THEORY, order="nlo", alphas=0.112, mc=1.3, mb=4.5, solution="exact")
    beam = Beam(evolution("unpolarised", theory, 1.2), unpolarised(GRID.x))
    q = np.array([1.2, 1.6, 2, 3, 7, 10, 50])
    xf = np.array([beam.values(scale**2)[..., 0] for scale in q]).transpose(2, 0, 1)
    folder = tmp_path_factory.mktemp("sets") / "foreign"
    write_set(folder, STATED, [Subgrid(GRID.x, q, xf[None])], [{}])
    return folder


def born_f2(pdf, x, q):
    return CHARGES**2 @ read_set(pdf).xf(np.array([x]), q)[0, :, 0]


def test_a_predicted_set_follows_its_own_grid(foreign, tmp_path, capsys):
    settings = points(tmp_path, "F2,p,0.01,100", "F2,p,0.3,9") | BORN | {"pdf": foreign}
    expected = [born_f2(foreign, 0.01, 10), born_f2(foreign, 0.3, 3)]
    own = pdffit.predict("proton_dis", **settings, output=tmp_path / "own")
    np.testing.assert_allclose(own.predictions.theory, expected, rtol=1e-3)
    assert "keeps its own αs(MZ) = 0.112, mc = 1.3 GeV" in said(own)["limit"]
    assert "own NLO evolution, but the matrix elements" in said(own)["caution"]

    ours = pdffit.predict("proton_dis", **settings, method="published", output=tmp_path / "ours")
    assert abs(ours.predictions.theory / expected - 1).min() > 0.02
    text = "foreign was made with NLO, αs(MZ) = 0.112, mc = 1.3 GeV, mb = 4.5 GeV, but is evolved"
    assert text in said(ours)["caution"] and text in capsys.readouterr().out


def test_a_reference_follows_its_own_grid(foreign, toy_set, tmp_path):
    settings = points(tmp_path, "g1,p,0.01,100", "g1/F1,p,0.01,100") | BORN
    settings |= {"pdf": toy_set(), "theory.unpolarised": foreign, "theory.alphas": 0.125}
    run = pdffit.predict("lo", **settings, output=tmp_path / "run")
    g1, ratio = run.predictions.theory
    assert 2 * 0.01 * g1 / ratio == pytest.approx(born_f2(foreign, 0.01, 10), rel=1e-3)
    assert "foreign keeps its own NLO evolution" in said(run)["caution"]


def test_ct18_in_the_positivity_bound_is_its_own_grid(mirror, small):
    source, x = small.theory.references["unpolarised"], np.array([1e-3, 0.05, 0.5])
    ours = small.theory.evolution_of(source)(source.xf[0], 5.0) @ GRID.at(x).T
    grid = read_set(locate_set("CT18NNLO")).xf(x, 5**0.5)[0]
    light = [0, 1, 2, 3, 4, 6]  # CT18 tabulates sbar for s too, though they part at NNLO
    np.testing.assert_allclose(ours[light], grid[light], rtol=1e-3, atol=1e-5)


def test_a_denominator_has_no_step_at_our_charm_mass(tmp_path):
    """FONLL must subtract the logarithm that the reference's own charm has."""
    rows = [f"{name},p,0.01,{q2}" for name in ("g1", "g1/F1") for q2 in (2.279, 2.281)]
    config = load_config("nlo", points(tmp_path, *rows))
    below, above = np.divide(*Theory(config, select_data(config), "helicity").t0.reshape(2, 2))
    assert above == pytest.approx(below, rel=2e-3)


def test_the_default_fit_says_how_it_uses_its_sets(small_fit):
    limits = " ".join(c.text for c in small_fit.verdict.checks if c.level == Level.LIMIT)
    for text in ("CT18NNLO begins at 1.295 GeV, and is evolved back", "data.t0: NNPDFpol11_100"):
        assert text in limits and text in said(small_fit)["limit"]
    assert not said(small_fit)["caution"]


@pytest.mark.parametrize("method", ["faithful", "published"])
def test_fragmentation_keeps_its_bottom_quark_below_the_run_s_threshold(tmp_path, method):
    settings = points(tmp_path, "dN/dz,pi+-,91.2,0.1", columns="observable,hadron,sqrt_s,z")
    settings |= {"pdf": "pdffit_pion_nlo", "theory.q0": 6, "method": method}
    below, above = (
        pdffit.predict("pion_nlo", **settings, theory={"mb": mb}, output=tmp_path / str(mb))
        for mb in (4.99, 5.01)
    )
    assert above.predictions.theory[0] == pytest.approx(below.predictions.theory[0], rel=1e-3)


@pytest.mark.parametrize(
    ("info", "first", "expected"),
    [
        (STATED, {"AlphaS_MZ": 0.12, "ThresholdCharm": 1.4}, {"alphas": 0.12, "mc": 1.4}),
        ({"OrderQcd": 2, "AlphaS_OrderQCD": 1}, {}, {"loops": 1}),
        # At LO, 1/αs rises by 23/(6π) for each unit of ln Q.
        ({"OrderQCD": 0, "MZ": 10, "AlphaS_MZ": 0.2}, {}, {"alphas": 0.12992}),
        (
            {"AlphaS_MZ": 0.5, "AlphaS_Type": "ipol", "AlphaS_Qs": [5, 5, 50, 500]}
            | {"AlphaS_Vals": [0.3, *(1 / (8 + np.log([5, 50, 500]) - np.log(91.1876))).tolist()]},
            {},
            {"alphas": 0.125},
        ),
        # LHAPDF 6.5.5 gives this αs.
        ({"AlphaS_OrderQCD": 1, "AlphaS_Lambda5": 0.226}, {}, {"alphas": 0.13659}),
    ],
)
def test_the_stated_theory_is_read_as_lhapdf_reads_it(toy_set, info, first, expected):
    pdf = read_set(toy_set(factors=[1], x=np.array([0.1, 1])))
    values = stated_theory(replace(pdf, info=info, headers=[first, first]), THEORY).over(THEORY)
    assert {key: getattr(values, key) for key in expected} == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("info", "headers", "text"),
    [
        (STATED, None, "differs from its own grid"),
        (STATED | {"NumFlavors": 3}, None, "at most 3 flavours, which pdffit cannot follow"),
        ({}, None, "does not state all of its theory"),
        ({}, [{"AlphaS_MZ": 0.11}, {}], "values of αs or masses of their own"),
    ],
)
def test_a_theory_that_cannot_be_followed_is_a_caution(tmp_path, info, headers, text):
    pdf = write(tmp_path / "set", helicity, info, factors=[0.9, 1.1], headers=headers)
    run = pdffit.predict("nlo", pdf=pdf, **points(tmp_path, "g1,p,0.1,9"), output=tmp_path / "run")
    assert text in said(run)["caution"]


def test_the_mean_is_central_if_member_0_is_a_replica(tmp_path):
    folder = write(tmp_path / "set", fragmentation, factors=[0.8, 1.2])
    true = read_input("key", str(folder), "pion", THEORY).xf[0]
    (folder / "set_0000.dat").write_text((folder / "set_0001.dat").read_text())
    np.testing.assert_allclose(read_input("key", str(folder), "pion", THEORY).xf[0], true, 1e-5)
    published = read_input("key", str(folder), "pion", replace(THEORY, own_evolution=False))
    np.testing.assert_allclose(published.xf[0], 0.8 * true, 1e-5)
    assert "is a replica" in published.remarks[0]


def test_points_outside_a_predicted_set_are_cut_and_named(tmp_path, capsys):
    rows = ["g1,p,1e-4,9", "g1,p,1.05e-3,9", "g1,p,0.1,1.2", "g1,p,0.1,9"]
    settings, q = points(tmp_path, *rows), (1.2, 2, 10, 100)
    short = write(tmp_path / "short", helicity, x=np.geomspace(1e-3, 1, 80), q=q)
    run = pdffit.predict("nlo", pdf=short, **settings, output=tmp_path / "a")
    assert run.predictions.point.tolist() == [1, 3]
    shown = capsys.readouterr().out
    for text in ("x below 0.001, where short begins (points, point 0)", "Q below 1.2 GeV"):
        assert text in said(run)["caution"] and text in shown
    long = write(tmp_path / "long", helicity, q=q)
    whole = pdffit.predict("nlo", pdf=long, **settings, output=tmp_path / "b").predictions
    np.testing.assert_allclose(run.predictions.theory, whole.theory[1:], rtol=3e-3)

    with pytest.raises(InputError, match="No point is left"):
        pdffit.predict("nlo", pdf=short, **points(tmp_path, rows[0]), output=tmp_path / "c")
    for x, q2 in [(1e-4, 9), (0.1, 1.2)]:
        with pytest.raises(InputError, match=r"is (outside|below) short"):
            pdffit.structure_function("g1", short, x, q2)


def test_an_integral_that_reaches_below_a_set_is_cut(tmp_path):
    rows = [f"moment,g,{n},{x_min},1,9" for n, x_min in [(1, 1e-3), (1, 1e-5), (3, 0)]]
    settings = points(tmp_path, *rows, columns="observable,flavour,n,x_min,x_max,Q2")
    short = write(tmp_path / "short", helicity, x=np.geomspace(1e-3, 1, 80))
    run = pdffit.predict("lo", pdf=short, **settings, output=tmp_path / "run")
    assert run.predictions.point.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("row", "need"), [("g1/F1,p,1e-4,9", "x below 0.001"), ("g1/F1,p,0.01,0.7", "Q below 1 GeV")]
)
def test_a_point_outside_a_reference_is_refused(toy_set, tmp_path, row, need):
    short = write(tmp_path / "short", unpolarised, x=np.geomspace(1e-3, 1, 80))
    settings = points(tmp_path, "g1/F1,p,0.1,9", row)
    settings |= {"theory.unpolarised": short, "data.q2_min": 0.5}
    with pytest.raises(InputError, match=rf"1 point needs {need}.*\(points, point 1\)"):
        pdffit.fit("lo", **settings, replicas=2, output=tmp_path / "fit")
    config = load_config("lo", settings | {"method": "published"})
    caveats = Theory(config, select_data(config), "helicity").caveats
    assert any(need in c.text and c.level == "caution" for c in caveats)


@pytest.mark.parametrize("command", [pdffit.compress, pdffit.hessian])
def test_a_derived_set_says_that_it_lacks_the_members_that_vary_alphas(tmp_path, capsys, command):
    factors = [0.8, 0.9, 1.0, 1.1, 1.2, 0.5, 1.5]
    folder = write(tmp_path / "set", helicity, {"ErrorType": "replicas+as"}, factors=factors)
    derived = command(folder, members=3, output=tmp_path / "derived")
    assert "lacks the last 2 members of set, which vary αs" in capsys.readouterr().out
    assert derived.summary["left_out"] and "+" not in derived.set.errors.kind
