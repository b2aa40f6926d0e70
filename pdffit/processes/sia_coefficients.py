"""The coefficient functions of e⁺e⁻ → h X, transverse plus longitudinal (hep-ph/0604160)."""

from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.qcd.constants import CA, CF, ZETA2, ZETA3
from pdffit.qcd.convolution import Convolutions
from pdffit.qcd.grid import Z_GRID, Array
from pdffit.qcd.polylogarithms import hpl

NF = 5

TOTAL = np.array([1, 4, 730 / 3 - 176 * ZETA3 + NF * (32 * ZETA3 - 44) / 3])
"""The total cross section over its Born term, by power of a."""

# At order a², the non-singlet's terms in [lnⁿ(1 - z)/(1 - z)]₊ for n = 0 to 3, and in δ(1 - z).
SOFT = (
    CF * CA * (44 / 3 * ZETA2 + 40 * ZETA3 - 3155 / 54)
    + CF**2 * (51 / 2 - 8 * ZETA3)
    + CF * NF * (247 / 27 - 8 / 3 * ZETA2),
    CF * CA * (367 / 9 - 8 * ZETA2) + CF**2 * (16 * ZETA2 - 27) - CF * NF * 58 / 9,
    -22 / 3 * CF * CA - 18 * CF**2 + 4 / 3 * CF * NF,
    8 * CF**2,
)
VIRTUAL = (
    CF * CA * (-5465 / 72 + 140 / 3 * ZETA3 + 215 / 3 * ZETA2 - 49 / 5 * ZETA2**2)
    + CF**2 * (331 / 8 - 78 * ZETA3 - 39 * ZETA2 + 30 * ZETA2**2)
    + CF * NF * (457 / 36 + 4 / 3 * ZETA3 - 38 / 3 * ZETA2)
)


def sia_coefficients(z: Array) -> Array:
    """From z D to z (C ⊗ D), shape (order, z, channel, node): non-singlet, pure singlet, gluon."""
    c = Convolutions(Z_GRID, z)
    zero, plus = np.zeros_like(c.delta), [c.plus(n) for n in range(4)]
    hard = c.regular(
        lambda z: 2 * (1 + z**2) * np.log(z) / (1 - z) - (1 + z) * np.log1p(-z) + (5 - 3 * z) / 2
    )
    quark = 2 * CF * (2 * plus[1] - 3 / 2 * plus[0] + (4 * ZETA2 - 9 / 2) * c.delta + hard)
    gluon = 4 * CF * c.regular(lambda z: (1 + (1 - z) ** 2) / z * np.log(z**2 * (1 - z)))
    second = [c.regular(partial(regular_at_nnlo, channel)) for channel in ("ns", "ps", "g")]
    second[0] += np.tensordot(SOFT, plus, 1) + VIRTUAL * c.delta
    return np.array([[c.delta, zero, zero], [quark, zero, gluon], second]).swapaxes(1, 2)


def regular_at_nnlo(channel: str, z: Array) -> Array:
    """Without the plus distributions."""
    powers = np.stack([*(z**k for k in range(-2, 4)), 1 / (1 - z), 1 / (1 + z)], axis=-1)
    total = sum(hpl(word, z) * (powers @ numbers) for word, numbers in _formula(channel).items())
    if channel != "ns":
        return np.asarray(total)
    return total - np.polynomial.polynomial.polyval(np.log1p(-z), SOFT) / (1 - z)


@cache
def _formula(channel: str) -> dict[tuple[int, ...], Array]:
    path = Path(__file__).with_name("sia_nnlo.csv")
    table = pd.read_csv(path, comment="#", dtype=str, keep_default_na=False, encoding="utf-8")
    factors = {"1": 1, "nf": NF, "zeta2": ZETA2, "zeta3": ZETA3}
    by_word: dict[tuple[int, ...], Array] = {}
    for _, factor, letters, *numbers in table[table.channel == channel].to_numpy():
        word, row = tuple(map(int, letters.split())), np.array(list(map(Fraction, numbers)), float)
        by_word[word] = by_word.get(word, 0) + factors[factor] * row
    return by_word
