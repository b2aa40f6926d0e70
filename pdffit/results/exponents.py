"""Effective exponents, and the preprocessing ranges that follow from them (arXiv:1410.8849)."""

import numpy as np

from pdffit.config import Exponents
from pdffit.qcd.grid import Array
from pdffit.results.pdf import PDF

SMALL_X = np.array([1e-6, 1e-3])
LARGE_X = np.array([0.65, 0.95])
BETA_LIMITS = (1.0, 15.0)


def effective_alpha(x: Array, xf: Array) -> Array:
    """The α for which |x f| = x^(1-α)."""
    return 1 - np.log(abs(xf) + 1e-300) / np.log(x)


def effective_beta(x: Array, xf: Array) -> Array:
    """The β for which |x f| = (1 - x)^β."""
    return np.log(abs(xf) + 1e-300) / np.log1p(-x)


def next_exponents(pdf: PDF, name: str, largest_alpha: float) -> Exponents:
    """Ranges that hold twice the 68% interval of the effective exponents, at both x of each end."""

    def span(values: Array, limits: tuple[float, float]) -> list[float]:
        low, middle, high = np.quantile(values, [0.16, 0.5, 0.84], axis=0)
        return np.clip([min(2 * low - middle), max(2 * high - middle)], *limits).round(3).tolist()

    q = pdf.set.q_range[0]
    alpha = effective_alpha(SMALL_X, pdf.xf(name, SMALL_X, q))
    beta = effective_beta(LARGE_X, pdf.xf(name, LARGE_X, q))
    return Exponents(span(alpha, (-1, largest_alpha)), span(beta, BETA_LIMITS))
