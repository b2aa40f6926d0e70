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


def fragmentation(z):
    """z D of a positive hadron at 5 GeV, with every flavour of its own."""
    shapes = {
        "g": (1.2, 0.1, 4),
        "d": (0.3, -0.3, 3),
        "dbar": (0.5, -0.15, 1.8),
        "u": (0.45, -0.2, 1.5),
        "s": (0.25, -0.25, 3.5),
        "sbar": (0.35, -0.2, 3),
        "c": (0.4, -0.3, 4),
        "b": (0.5, -0.35, 6),
    }
    rows = (shapes[name] for name in ["g", "d", "dbar", "u", "d", "s", "sbar", "c", "c", "b", "b"])
    return np.array([n * z**alpha * (1 - z) ** beta for n, alpha, beta in rows])


TOYS = {"pion": fragmentation, "helicity": helicity, "unpolarised": unpolarised}
