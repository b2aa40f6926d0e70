import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import beta, betainc

from pdffit.qcd.convolution import convolution
from pdffit.qcd.grid import GRID
from pdffit.qcd.mellin import contour, invert
from pdffit.qcd.uncertainty import ErrorModel

F = GRID.x**0.5 * (1 - GRID.x) ** 3


@given(st.floats(np.log(GRID.x_min), np.log(0.8)))
def test_interpolation(log_x):
    x = np.exp(log_x)
    assert GRID.at(x) @ F == pytest.approx(x**0.5 * (1 - x) ** 3, rel=3e-4)


def test_nothing_lies_beyond_one():
    assert not GRID.at([1.0, 1.2]).any()


@pytest.mark.parametrize("x_min", [1e-4, 0.05])
def test_integral(x_min):
    assert GRID.integral(x_min) @ F == pytest.approx(
        beta(0.5, 4) * (1 - betainc(0.5, 4, x_min)), rel=1e-5
    )


def test_mellin_inversion_agrees_with_a_convolution_in_x():
    in_x = convolution(GRID, lambda z: 1 - z)
    np.testing.assert_allclose(
        invert(1 / contour(1.5) - 1 / (contour(1.5) + 1), GRID, 1.5), in_x, atol=1e-5
    )
    np.testing.assert_allclose(invert(np.ones_like(contour(1.5)), GRID, 1.5) @ F, F, atol=1e-7)


def test_plus_distribution():
    """x (1/(1-z))₊ ⊗ f for x f = x (1 - x), in closed form."""
    x = GRID.x[:-1]
    matrix = convolution(GRID, np.zeros_like, plus=lambda z: 1 / (1 - z))[:-1]
    np.testing.assert_allclose(
        matrix @ (GRID.x * (1 - GRID.x)), -x * (1 - x) * (np.log(x) + 1), atol=2e-5
    )


def test_error_models():
    values = np.array([10.0, 13, 7, 6, 14])
    assert ErrorModel("hessian").error(values) == pytest.approx(5)
    assert ErrorModel("hessian", 90).error(values) == pytest.approx(5 / 1.645, rel=1e-3)
    assert ErrorModel("hessian+as").error(values) == pytest.approx(3)
    assert ErrorModel("hessian").central(values - [1, 0, 0, 0, 0]) == 9
    assert ErrorModel("replicas").central(values - [1, 0, 0, 0, 0]) == 10
    assert ErrorModel("replicas").error(values) == pytest.approx(np.std([13, 7, 6, 14], ddof=1))
    assert ErrorModel("replicas").error(values[:1]) == 0


@pytest.mark.parametrize(("tail", "count"), [("+as*mb", 4), ("+#fit", 1), ("+as+$a*#b*mc", 6)])
def test_parameter_variations_are_counted_as_in_lhapdf(tail, count):
    values, errors = np.array([1.0, 4, -2, *[99] * count]), ErrorModel(f"hessian{tail}")
    assert errors.error(values) == pytest.approx(3)
