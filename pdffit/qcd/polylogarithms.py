"""Harmonic polylogarithms between 0 and 1 (Remiddi and Vermaseren, hep-ph/9905237)."""

import math
from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline, PPoly
from scipy.special import expit, log_expit, logit

from pdffit.qcd.grid import Array

_T = np.linspace(-45, 30, 3751)
_Z, _REST = expit(_T), expit(-_T)
_LETTERS = {0: _REST, 1: _Z, -1: _Z * _REST / (1 + _Z)}
"""dz/z, dz/(1 - z) and dz/(1 + z), per unit of t = logit z."""


def hpl(word: tuple[int, ...], z: Array) -> Array:
    """H(word; z), to about 1e-9.

    >>> round(float(hpl((0, 1), np.array(0.5))), 8)  # Li2(1/2) = π²/12 - ln²2 / 2
    0.58224053
    """
    return _iterated(word)(logit(z))


@cache
def _iterated(word: tuple[int, ...]) -> PPoly:
    if not any(word):
        return CubicSpline(_T, log_expit(_T) ** len(word) / math.factorial(len(word)))
    return CubicSpline(_T, _LETTERS[word[0]] * _iterated(word[1:])(_T)).antiderivative()
