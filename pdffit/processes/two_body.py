"""The phase space of two back-to-back partons, at pseudorapidities η1 and η2. xt = 2 pT/√s."""

from collections.abc import Callable

import numpy as np

from pdffit.processes.born import Events
from pdffit.qcd.grid import Array, gauss


def back_to_back(
    squared: Callable[[Array], Array], xt: Array | float, eta1: Array, eta2: Array, measure: Array
) -> Events:
    """dσ/dη1 dη2 dpT² ∝ x1 f x2 f |M|²/ŝ².

    Args:
        squared: |M|² for equal and for opposite helicities, as a function of t/ŝ.
    """
    x1, x2 = (xt / 2 * (np.exp(sign * eta1) + np.exp(sign * eta2)) for sign in (1, -1))
    equal, opposite = squared(-1 / (1 + np.exp(eta1 - eta2)))
    weight = measure / (x1 * x2) ** 2
    return Events(x1, x2, weight * (equal - opposite), weight * (equal + opposite))


def one_seen(xt: float, eta: tuple[float, float], counts: tuple[int, int]) -> Array:
    """η1 in a range, η2 anywhere, and their weights, as far as x1 and x2 stay below 1.

    Args:
        counts: The Gauss points in a panel of η1, and in one of η2.
    """
    xt = min(xt, 1)  # where the ranges have shrunk to nothing
    reach = np.arccosh(1 / xt)
    eta1, d1 = gauss(np.clip(eta, -reach, reach), counts[0])
    low, high = -np.log(2 / xt - np.exp(-eta1)), np.log(2 / xt - np.exp(eta1))
    eta2, d2 = gauss(np.linspace(low, high, 7, axis=-1), counts[1])
    return np.reshape(np.broadcast_arrays(eta1[:, None], eta2, d1[:, None] * d2), (3, -1))
