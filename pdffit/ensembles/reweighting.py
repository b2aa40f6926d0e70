"""Bayesian reweighting of replicas by new data."""

import numpy as np
from scipy.special import entr, softmax

from pdffit.qcd.grid import Array


def weights(chi2: Array) -> Array:
    """The likelihood exp(-χ²/2) of Giele and Keller, normalised.

    Unlike NNPDF's χ^(n-1) exp(-χ²/2), it agrees with a refit (arXiv:1402.6623).
    """
    return softmax(-chi2 / 2)


def effective_replicas(weights: Array) -> float:
    """The exponential of the weights' entropy.

    >>> round(effective_replicas(np.array([0.5, 0.5, 0.0])), 12)
    2.0
    """
    return float(np.exp(entr(weights).sum()))


def unweight(weights: Array, count: int) -> Array:
    """Replicas, repeated in proportion to their weights.

    >>> unweight(np.array([0.5, 0.0, 0.25, 0.25]), 4)
    array([0, 0, 2, 3])
    """
    return np.searchsorted(np.cumsum(weights), (np.arange(count) + 0.5) / count)
