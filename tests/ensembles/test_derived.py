"""What derived sets remember, and the errors of their quantities."""

import shutil

import numpy as np
import pytest
from scipy.stats import norm

import pdffit
from pdffit.compose import load_config
from pdffit.errors import InputError


@pytest.fixture
def prior(toy_set):
    """A Gaussian normalisation of 1 ± 0.1."""
    return toy_set(factors=norm.ppf((np.arange(60) + 0.5) / 60, 1, 0.1))


@pytest.fixture
def reweight(prior, tmp_path):
    """With one point that measures the normalisation."""

    def reweighted(source, name, x, factor, error, **settings):
        g1 = pdffit.structure_function("g1", prior, x, 10, order="lo")[0, 0]
        (file := tmp_path / f"{name}.csv").write_text(
            f"observable,target,x,Q2,value,stat\ng1,p,{x},10,{factor * g1},{error * g1}"
        )
        return pdffit.reweight(source, extra_data=[file], output=tmp_path / name, **settings)

    return reweighted


@pytest.fixture
def once(prior, reweight):
    return reweight(prior, "once", 0.2, 1.1, 0.05, experiment="lo", mhou="none")


def test_a_chain_remembers_its_data_and_its_theory(once, reweight, tmp_path):
    fewer = pdffit.compress(once, members=40, output=tmp_path / "fewer")
    twice = reweight(fewer, "twice", 0.3, 1.1, 0.1)
    hessian = pdffit.hessian(twice, members=1, output=tmp_path / "hessian")
    assert hessian.summary["points_held"] == 2
    assert load_config(settings={"config": hessian.folder / "settings.yaml"}).theory.order == "lo"
    shutil.rmtree(once.folder)
    for source in (twice, twice.folder / "lhapdf" / twice.set.name):
        for x, error, name in [(0.2, 0.05, "once"), (0.3, 0.1, "twice")]:
            with pytest.raises(InputError, match=f"point 0 of {name}, which .* holds already"):
                reweight(source, "again", x, 1.1, error)


def test_a_file_with_an_old_name_and_new_content_is_taken(once, reweight, tmp_path):
    moved = once.folder.rename(tmp_path / "moved")
    assert reweight(moved, "once", 0.2, 1.05, 0.2).summary["points_held"] == 2


def test_copies_of_a_replica_count_once(once, reweight):
    _, copies = np.unique(once.xf("u", 0.2, 10), return_counts=True)
    assert once.summary["distinct_replicas"] == len(copies) < 40
    shares = copies / copies.sum()
    unchanged = reweight(once, "weak", 0.3, 1, 1e3).summary["effective_replicas"]
    assert unchanged == pytest.approx(np.exp(-shares @ np.log(shares)), rel=1e-3)


def test_conversions_keep_the_weight_of_copies(once, tmp_path, capsys):
    expected = once.band("u", 0.2, 10)
    fewer = pdffit.compress(once, members=45, output=tmp_path / "fewer")
    assert fewer.summary["distinct_replicas"] == len(np.unique(fewer.xf("u", 0.2, 10))) < 45
    np.testing.assert_allclose(fewer.band("u", 0.2, 10), expected, rtol=0.03)
    hessian = pdffit.hessian(once, members=45, output=tmp_path / "hessian")
    np.testing.assert_allclose(hessian.band("u", 0.2, 10), expected, rtol=1e-4)
    assert f"With {once.summary['distinct_replicas']} distinct" in capsys.readouterr().out


def test_any_quantity_of_a_hessian_set_has_the_error_of_the_replicas(prior, tmp_path):
    def quantity(pdf):
        g1 = pdffit.structure_function("g1", pdf, 0.1, 10, order="lo")[:, 0]
        return pdf.moment("g", 0.02, 0.5, central=True) + g1 - pdf.xf("u", 0.3, 5, central=True).T

    replicas = pdffit.load(prior)
    hessian, values = pdffit.hessian(prior, members=5, output=tmp_path / "h"), quantity(replicas)[0]
    expected = values[1:].mean(), values[1:].std(ddof=1)
    assert replicas.estimate(values) == replicas.estimate(values[1:]) == pytest.approx(expected)
    assert hessian.estimate(quantity(hessian)[0]) == pytest.approx(expected, rel=1e-4)
    with pytest.raises(InputError, match="central=True"):
        hessian.estimate(hessian.moment("g"))


@pytest.mark.parametrize(
    ("kind", "level", "variance"),
    [
        ("hessian", 90, (0.3**2 + 0.1**2) / 1.644854**2),
        ("symmhessian", 95, (0.4**2 + 0.2**2 + 0.1**2 + 0.3**2) / 1.959964**2),
        ("symmhessian+as", 68.268949, 0.4**2 + 0.2**2),
    ],
)
def test_errors_are_scaled_to_one_standard_deviation(toy_set, kind, level, variance):
    folder = toy_set(factors=[1, 1, 1, 1])
    info = (folder / "toy.info").read_text().replace("replicas", kind)
    lines = [line for line in info.splitlines() if not line.startswith("ErrorConfLevel")]
    (folder / "toy.info").write_text("\n".join([*lines, f"ErrorConfLevel: {level}"]))
    found = pdffit.load(folder).estimate([1, 1.4, 0.8, 1.1, 1.3])
    assert found == pytest.approx((1, variance**0.5), rel=1e-6)
