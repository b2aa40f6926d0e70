"""The Les Houches toy distributions (hep-ph/0511119), as x f(x) with shape (parton, x)."""

import numpy as np


def _partons(g, dv, dbar, uv, ubar, s):
    return np.array([g, dv + dbar, dbar, uv + ubar, ubar, s, s, *np.zeros((4, len(g)))])


def unpolarised(x):
    dbar = 0.1939875 * x**-0.1 * (1 - x) ** 6
    ubar = (1 - x) * dbar
    uv, dv = 5.1072 * x**0.8 * (1 - x) ** 3, 3.06432 * x**0.8 * (1 - x) ** 4
    return _partons(1.7 * x**-0.1 * (1 - x) ** 5, dv, dbar, uv, ubar, 0.2 * (ubar + dbar))


def helicity(x, ubar=-0.045, dbar=-0.055):
    sea = x**0.3 * (1 - x) ** 7
    uv = 1.3 * x**0.7 * (1 - x) ** 3 * (1 + 3 * x)
    dv = -0.5 * x**0.7 * (1 - x) ** 4 * (1 + 4 * x)
    return _partons(1.5 * x**0.5 * (1 - x) ** 5, dv, dbar * sea, uv, ubar * sea, -0.025 * sea)


TOYS = {"helicity": helicity, "unpolarised": unpolarised}
