"""PineAPPL's own convolution is the reference."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from pineappl.boc import BinsWithFillLimits, Channel, Kinematics, Order, ScaleFuncForm, Scales
from pineappl.convolutions import Conv, ConvType
from pineappl.fk_table import FkTable
from pineappl.grid import Grid
from pineappl.interpolation import Interp, MappingMethod, ReweightingMethod
from pineappl.pids import PidBasis
from pineappl.subgrid import ImportSubgridV1

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.lhapdf import read_set
from pdffit.formats.pineappl import read_pineappl
from pdffit.formats.sets import locate_set
from pdffit.processes.external import External
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import FINE_GRID, GRID, lagrange
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.beams import evolution
from pdffit.theory.inputs import read_input
from tests.small import SETS, SMALL
from tests.toys import helicity

THEORY = load_config().theory
POLARISED, UNPOLARISED = (Conv(ConvType(polarized=p, time_like=False), 2212) for p in (True, False))
ANTIPROTON = Conv(ConvType(polarized=False, time_like=False), -2212)


def random_grid(path, convolutions, seed, orders=None, pids=None):
    """Three bins, two orders and a running scale, filled by PineAPPL."""
    rng, count = np.random.default_rng(seed), len(convolutions)
    orders = orders or [(count, 0, 0, 0), (count + 1, 0, 0, 0), (count + 1, 0, 0, 1)]
    pids = pids or [[[2, -1], 1.0], [[21, 21], 0.3], [[1, 2], 0.5], [[-3, 21], 2.0]]
    scale = Interp(1e1, 1e4, 30, 3, ReweightingMethod.NoReweight, MappingMethod.ApplGridH0)
    grid = Grid(
        PidBasis.Pdg,
        [Channel([(p[:count], factor) for p, factor in half]) for half in (pids[:2], pids[2:])],
        [Order(*powers, 0) for powers in orders],
        BinsWithFillLimits.from_fill_limits([0, 1, 3, 3.5]),
        convolutions,
        [scale]
        + [Interp(2e-7, 1, 50, 3, ReweightingMethod.ApplGridX, MappingMethod.ApplGridF2)] * count,
        [Kinematics.Scale(0), *map(Kinematics.X, range(count))],
        Scales(ScaleFuncForm.Scale(0), ScaleFuncForm.Scale(0), ScaleFuncForm.NoScale(0)),
    )
    for _ in range(300):
        point = [rng.uniform(40, 90), *rng.uniform(0.05, 0.5, count)]
        grid.fill(
            int(rng.integers(3)), rng.uniform(0, 3.5), int(rng.integers(2)), point, rng.uniform()
        )
    grid.write_lz4(str(path))
    return grid


def convolve(grid, evolve_from):
    """With our evolution, done on the fine grid for each scale that PineAPPL asks for."""

    def callback(convolution):
        evolve, start = evolve_from[convolution.convolution_types.polarized]
        evolved = {}

        def xfx(pid, x, q2):
            if q2 not in evolved:
                evolved[q2] = evolve(start, q2)
            return float(evolved[q2][PIDS.tolist().index(pid)] @ evolve.grid.at(x))

        return xfx

    # PineAPPL conjugates for an antiproton itself.
    protons = [Conv(c.convolution_types, 2212) for c in grid.convolutions]
    coupling = evolve_from[True][0].coupling
    return grid.convolve(
        protons, [callback(c) for c in protons], lambda q2: 4 * np.pi * float(coupling(q2, 5))
    )


def write_card(folder, **tables):
    (folder / "data.csv").write_text("value,stat\n0.1,1\n0.2,1\n0.3,1")
    (folder / "mine.yaml").write_text(yaml.safe_dump({"table": "data.csv", "pineappl": tables}))
    return {"data": {"sets": []}, "extra_data": [folder / "mine.yaml"], "output": folder / "run"}


@pytest.mark.parametrize(
    "beams",
    [[POLARISED], [POLARISED, POLARISED], [UNPOLARISED, POLARISED], [POLARISED, ANTIPROTON]],
    ids=["1", "LL", "L", "antiproton"],
)
def test_grids_with_our_evolution(beams, toy_set, tmp_path):
    above = random_grid(tmp_path / "above.lz4", beams, 1)
    below = random_grid(tmp_path / "below.lz4", [UNPOLARISED] * len(beams), 2)
    settings = write_card(
        tmp_path,
        numerator=["above.lz4"],
        denominator=["below.lz4"],
        k_factors=[1, 2, 3],
        process="pi0",
    )
    run = pdffit.predict("nnlo_mhou", pdf=toy_set(factors=[1.0]), **settings)

    reference = read_input("", "CT18NNLO", "unpolarised", THEORY)
    evolve_from = {
        True: (evolution("helicity", THEORY, 1.0, FINE_GRID), helicity(FINE_GRID.x)),
        False: (evolution("unpolarised", reference.own.over(THEORY), reference.q), reference.xf[0]),
    }
    expected = [1, 2, 3] * convolve(above, evolve_from) / convolve(below, evolve_from)
    np.testing.assert_allclose(run.predictions.theory, expected, rtol=1e-4)
    assert run.summary["processes"]["pi0"]["order"] == "nlo"
    assert (run.predictions.mhou_error > 0).all()


def test_published_tables(shared, mirror):
    folder, pdf = shared / "reference/fktables", read_set(locate_set("CT18NNLO"))
    scales, values = (np.array(pdf.info[f"AlphaS_{key}"], float) for key in ("Qs", "Vals"))

    def alphas(q2):
        return float(lagrange(np.log(scales), np.log(q2) / 2, 3) @ values)

    def xfx(pid, x, q2):
        return float(pdf.xf(np.array([x]), np.sqrt(q2), np.equal(PIDS, pid) * 1.0)[0, 0])

    for file, rows in pd.read_csv(folder / "convolved_with_CT18NNLO.csv").groupby("file"):
        table = read_pineappl(folder / file)
        ours = np.zeros(table.bins)
        for (q2, bin, power), weights in table.weights.items():
            xf = pdf.xf(GRID.x, np.sqrt(q2))[0]
            subscripts = "ci,cp,pi" if len(table.beams) == 1 else "cij,cpq,pi,qj"
            ours[bin] += alphas(q2) ** power * np.einsum(
                subscripts, weights, table.channels, *[xf] * len(table.beams), optimize=True
            )
        grid = Grid.read(str(folder / file))
        theirs = grid.convolve([UNPOLARISED] * len(table.beams), [xfx] * len(table.beams), alphas)
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, err_msg=file)
        # These had the set from LHAPDF, whose cubic interpolation is itself good to 3e-4.
        np.testing.assert_allclose(ours, rows.value, rtol=3e-4, err_msg=file)


def test_exported_tables_work_in_pineappl_and_in_place_of_ours(small_fit, tmp_path):
    folder = pdffit.tables("nnlo_mhou", **SMALL, output=tmp_path / "tables")
    ours = pdffit.predict("nnlo_mhou", pdf=small_fit, **SMALL, output=tmp_path / "ours")
    theirs = pdffit.predict(
        "nnlo_mhou", pdf=small_fit, **SMALL, extra_data=[folder], output=tmp_path / "theirs"
    )
    for column in ("theory", "theory_error", "mhou_error"):
        np.testing.assert_allclose(theirs.predictions[column], ours.predictions[column], rtol=1e-4)
    assert "PineAPPL" in theirs.summary["processes"]["jet"]["accuracy"]

    member = pdffit.predict("nnlo", pdf=small_fit, **SMALL, output=tmp_path / "mean").predictions
    for name in SETS[2:]:
        table = FkTable.read(str(folder / f"{name}.pineappl.lz4"))
        count = len(table.convolutions)
        by_replica = [
            table.convolve(
                [POLARISED] * count,
                [lambda pid, x, q2, k=k: small_fit.xf(pid, x, 1.0)[k, 0]] * count,
            )
            for k in range(4)
        ]
        rows = member[member.dataset == name]
        np.testing.assert_allclose(np.mean(by_replica, axis=0)[rows.point], rows.theory, rtol=1e-4)


def test_a_fit_on_tables_from_elsewhere(tmp_path):
    folder = pdffit.tables("nnlo", **SMALL, output=tmp_path / "tables")
    fit = pdffit.fit(
        "quick", **SMALL, extra_data=[folder], replicas=2, report=False, output=tmp_path / "fit"
    )
    assert fit.summary["chi2"] < 1.5


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"numerator": ["grid.lz4"] * 2}, "3 points, but its PineAPPL tables have 6 bins"),
        ({"numerator": ["data.csv"]}, "not a PineAPPL file"),
        ({"numerator": ["absent.lz4"]}, "no such file"),
        ({"numerator": ["grid.lz4"], "denominator": ["grid.lz4"]}, "must be unpolarised"),
        ({"numerator": ["grid.lz4"], "k_factors": [1, 2]}, "one number, or 3"),
    ],
)
def test_refusals(tmp_path, tables, message, capfd):
    random_grid(tmp_path / "grid.lz4", [POLARISED], 0)
    with pytest.raises(InputError, match=message):
        pdffit.predict(pdf="unused", **write_card(tmp_path, **tables))
    assert not capfd.readouterr().err


def grid_of_points(path, points, pids=(2,)):
    """A bin for each (Q², x)."""
    grid = Grid(
        PidBasis.Pdg,
        [Channel([([pid], 1.0) for pid in pids])],
        [Order(1, 0, 0, 0, 0)],
        BinsWithFillLimits.from_fill_limits([0, 1, 2, 3]),
        [POLARISED],
        [Interp(0.1, 1e4), Interp(1e-9, 1)],
        [Kinematics.Scale(0), Kinematics.X(0)],
        Scales(ScaleFuncForm.Scale(0), ScaleFuncForm.Scale(0), ScaleFuncForm.NoScale(0)),
    )
    for bin, (q2, x) in enumerate(points):
        subgrid = ImportSubgridV1(np.ones((1, 1)), [[q2], [x]])
        grid.set_subgrid(0, bin, 0, subgrid.into())
    grid.write_lz4(str(path))


@pytest.mark.parametrize(
    ("last", "pids", "message"),
    [
        ((10, 1e-8), [2], "Point 2 of mine, bin 2 .* x below 1e-07"),
        ((0.3, 0.1), [2], "Point 2 of mine, bin 2 .* Q² = 0.3"),
        ((10, 0.1), [2, 11], "unknown parton 11"),
    ],
)
def test_a_bin_beyond_our_theory_is_named(toy_set, tmp_path, last, pids, message):
    grid_of_points(tmp_path / "grid.lz4", [(10, 0.1), (20, 0.01), last], pids)
    with pytest.raises(InputError, match=message):
        pdffit.predict("lo", pdf=toy_set(), **write_card(tmp_path, numerator=["grid.lz4"]))


def test_a_bin_below_the_set_is_cut_and_a_photon_is_pointed_out(toy_set, tmp_path):
    grid_of_points(tmp_path / "grid.lz4", [(10, 1.1e-3), (10, 2e-4), (20, 0.2)], [2, 22])
    pdf = toy_set(x=np.geomspace(1e-3, 1, 60))
    run = pdffit.predict("lo", pdf=pdf, **write_card(tmp_path, numerator=["grid.lz4"]))
    assert run.predictions.point.tolist() == [0, 2]
    assert "x below 0.001, where toy begins (mine, point 1)" in run.summary["caveats"][0]["text"]
    assert all("photon" in process["accuracy"] for process in run.summary["processes"].values())


def test_an_electroweak_order_does_not_pass_for_the_born_term(tmp_path):
    path = tmp_path / "jets.lz4"
    random_grid(path, [POLARISED], 0, [(2, 0, 0, 0), (3, 0, 0, 0), (0, 2, 0, 0)])
    process = External("jets", (path,), (), np.ones(3), None)
    for order, count in {"lo": 1, "nlo": 2, "nnlo": 2}.items():
        ratio = process.terms(pd.DataFrame({"point": range(3)}), replace(THEORY, order=order))
        assert {(t.power, len(t.weights)) for t in ratio.numerator} == {(2, count), (0, 1)}
    assert process.order(THEORY) == "nlo"


def test_merged_channels_are_noticed_between_two_targets(tmp_path, caplog):
    pids = [[[2, -1], 1.0], [[4, -3], 1.0], [[-1, 2], 1.0], [[-3, 4], 1.0]]
    grid = random_grid(tmp_path / "whole.lz4", [UNPOLARISED] * 2, 0, pids=pids)
    grid.optimize()
    grid.write_lz4(str(tmp_path / "merged.lz4"))
    for name, first, warned in [("whole", "p", 0), ("merged", "Pb208", 0), ("merged", "p", 1)]:
        targets = [Nucleus.parse(first), Nucleus.parse("Pb208")]
        External(name, (tmp_path / f"{name}.lz4",), (), np.ones(3), None, (targets, ()))
        assert caplog.text.count("mirror images") == warned
