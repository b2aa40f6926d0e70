import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from neopdf.pdf import PDF

import pdffit
from pdffit.errors import InputError
from pdffit.formats.lhapdf import read_set, write_set
from pdffit.measurements.covariance import chi2
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import FINE_GRID
from pdffit.results.export import Exporter
from pdffit.theory.beams import evolution
from tests.toys import unpolarised

LHAPDF_PYTHON = Path(__file__).parents[2] / ".venv-lhapdf/bin/python"
X = [1e-5, 3e-3, 0.037, 0.21, 0.48, 0.7]
Q = [1.0, 1.02, 1.49, 1.53, 4.9, 5.0, 10.0, 91.1876, 3e4]


@pytest.fixture(scope="module")
def folder(small_fit):
    return small_fit.folder / "lhapdf/pdffit_quick"


@pytest.fixture(scope="module")
def stored(small_fit):
    """replicas.npz, for the members."""
    with np.load(small_fit.folder / "replicas.npz") as arrays:
        return {key: values[small_fit.replicas.member.notna()] for key, values in arrays.items()}


@pytest.fixture(scope="module")
def model_values(stored, small):
    """Member 2, from its stored weights, shape (Q, parton, x)."""
    model = small.problem.parametrisation(stored["numbers"].tolist())
    model.weights.data = torch.tensor(stored["weights"])
    start = small.distribution.to_partons @ model.at(FINE_GRID.x)[1]
    evolve = evolution("helicity", small.config.theory, 1.0, FINE_GRID)
    values = np.array([evolve(start, q**2) @ FINE_GRID.at(X).T for q in Q])
    np.testing.assert_allclose(
        values[0], small.distribution.to_partons @ model.at(np.array(X))[1], rtol=1e-4, atol=1e-7
    )
    return values


def assert_is_model(values, model_values):
    np.testing.assert_array_less(
        abs(values - model_values) / abs(model_values).max(axis=1, keepdims=True), 1e-3
    )


def test_fit_returns_the_model(small_fit, model_values):
    assert_is_model(
        np.array([[small_fit.xf(int(pid), X, q)[1] for pid in PIDS] for q in Q]), model_values
    )


def test_neopdf_returns_the_model(folder, model_values, monkeypatch):
    monkeypatch.setenv("NEOPDF_DATA_PATH", str(folder.parent))
    pdf = PDF.mkPDF(folder.name, 2)
    assert_is_model(
        np.array([[[pdf.xfxQ2(int(pid), x, q**2) for x in X] for pid in PIDS] for q in Q]),
        model_values,
    )
    assert pdf.alphasQ2(91.1876**2) == pytest.approx(0.118, abs=1e-4)


@pytest.mark.skipif(not LHAPDF_PYTHON.exists(), reason="needs LHAPDF, which .ci/run installs")
def test_lhapdf_returns_the_model(folder, model_values, stored):
    code = f"""
import json, lhapdf
lhapdf.setVerbosity(0)
lhapdf.pathsPrepend({str(folder.parent)!r})
members = lhapdf.mkPDFs({folder.name!r})
pdf = members[2]
values = [[[pdf.xfxQ(pid, x, q) for x in {X}] for pid in {PIDS.tolist()}] for q in {Q}]
print(json.dumps([values, len(members), pdf.alphasQ(91.1876), pdf.info().get_entry("Replica")]))
"""
    output = subprocess.run([LHAPDF_PYTHON, "-c", code], capture_output=True, check=True).stdout
    values, members, alphas, replica = json.loads(output)
    assert_is_model(np.array(values), model_values)
    assert (members, alphas, int(replica)) == (
        5,
        pytest.approx(0.118, abs=1e-4),
        stored["numbers"][1],
    )


def test_info_thresholds_and_mean(folder):
    pdf = read_set(folder)
    info, (low, middle, high) = pdf.info, pdf.subgrids
    assert (info["NumMembers"], info["NumFlavors"], info["Particle"], info["OrderQCD"]) == (
        5,
        5,
        2212,
        2,
    )
    assert (low.q[-1], middle.q[0], middle.q[-1], high.q[0]) == (1.51, 1.51, 4.92, 4.92)
    assert info["AlphaS_Qs"] == [*low.q, *middle.q, *high.q]
    assert len(info["AlphaS_Vals"]) == len(info["AlphaS_Qs"])
    charm, bottom = (low.pids.index(pid) for pid in (4, 5))
    assert not low.xf[..., [charm, bottom]].any() and not middle.xf[..., bottom].any()
    assert high.xf[:, :, 0, bottom].any()
    for grid in pdf.subgrids:
        assert np.all(abs(grid.xf[0] - grid.xf[1:].mean(axis=0)) <= 1e-6 * abs(grid.xf).max(axis=0))


def test_an_unpolarised_export_keeps_its_valence_quarks(small, tmp_path):
    exporter = Exporter("unpolarised", small.config.theory)
    write_set(tmp_path / "toy", {}, exporter.subgrids(unpolarised(FINE_GRID.x)[None]), [{}])
    xf = read_set(tmp_path / "toy").xf(FINE_GRID.x, 30.0)[0]
    assert (xf[3] - xf[4]) @ FINE_GRID.integral(1e-9) == pytest.approx(2, rel=0.01)


def test_summary_and_predictions(small_fit, small, stored):
    summary, table = small_fit.summary, small_fit.predictions
    assert (summary["format_version"], summary["replicas"], summary["points"]) == (2, 4, len(table))
    assert summary["replica_epochs"] == small_fit.replicas.epochs.sum()
    assert summary["replicas_trained"] == len(small_fit.replicas)
    assert set(summary["seconds"]) == {"setup", "training", "export", "report"}
    assert {name: p["order"] for name, p in summary["processes"].items()} == {
        "dis": "nnlo",
        "w": "nlo",
        "jet": "nlo",
        "dijet": "nlo",
    }
    assert 0 < summary["mean_compression_error"] < summary["compression_error"] < 0.3
    assert 0.5 < summary["chi2"] < summary["chi2_experimental"] < 1.3
    np.testing.assert_allclose(table.theory, stored["predictions"].mean(axis=0))
    covariance = small.theory.data.covariance() + small.theory.covariance
    assert summary["chi2"] == pytest.approx(
        chi2((table.theory - table.data).to_numpy(), covariance)
    )
    assert small_fit.chi2.points.sum() == len(table)
    assert "output" not in small_fit.config


def test_saved_pseudodata_are_those_fitted(stored, small):
    np.testing.assert_array_equal(
        stored["targets"], [small.problem.targets(k)[0] for k in stored["numbers"]]
    )


def test_predict_gives_a_fit_its_own_chi2(small_fit, tmp_path):
    again = pdffit.predict(
        config=small_fit.folder / "config.yaml", pdf=small_fit.folder, output=tmp_path
    )
    assert again.summary["chi2"] == pytest.approx(small_fit.summary["chi2"], abs=1e-3)
    assert not hasattr(pdffit.load(tmp_path), "xf")


def test_moments(small_fit, stored):
    np.testing.assert_allclose(
        small_fit.moment("T3", x_min=1e-9, q=1.0), stored["sum_rules"][:, 2], rtol=3e-3
    )
    x = np.linspace(0.02, 0.5, 2001)
    expected = np.trapezoid(small_fit.xf("u", x, 10.0) + small_fit.xf("ubar", x, 10.0), x)
    np.testing.assert_allclose(
        small_fit.moment("u+", x_min=0.02, x_max=0.5, n=2, q=10.0), expected, rtol=1e-5
    )


def test_plot(small_fit, tmp_path):
    figure = small_fit.plot(flavours=("ubar", "u+", "T3", "Sigma", 21))
    figure.savefig(tmp_path / "plot.png")
    assert len(small_fit.plot(flavours="ubar", compare=str(small_fit.folder)).axes[0].lines) == 3
    np.testing.assert_allclose(
        figure.axes[1].lines[1].get_ydata()[0], small_fit.xf("u+", 1e-3, 10.0).mean()
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.xf("gluon", 0.1, 10), "Unknown flavour"),
        (lambda fit: fit.xf("g", [0.1, 2], 10), "x=2"),
        (lambda fit: fit.xf("g", 0.1, 0.5), "q=0.5"),
        (lambda fit: fit.xf("g", 0.1, [2, 10]), "one number"),
        (lambda fit: pdffit.structure_function("g1", fit, [0.1, 0.2], [2, 3, 4]), "same length"),
        (lambda fit: pdffit.merge([fit, fit], output=fit.folder.parent / "twice"), "replica"),
        (lambda fit: fit.moment("g", 0.5, 0.1), "must increase"),
    ],
)
def test_bad_arguments(small_fit, call, message):
    with pytest.raises(InputError, match=message):
        call(small_fit)


def test_load_refuses_what_it_cannot_read(small_fit, tmp_path):
    shutil.copy(small_fit.folder / "config.yaml", tmp_path)
    with pytest.raises(InputError, match="not a finished run"):
        pdffit.load(tmp_path)
    shutil.copy(small_fit.folder / "config.yaml", tmp_path / "summary.json")
    with pytest.raises(InputError, match="damaged"):
        pdffit.load(tmp_path)
    (tmp_path / "summary.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="newer"):
        pdffit.load(tmp_path)
