"""Partons and their usual combinations. The first 2 nf + 1 partons are the active ones."""

import numpy as np

from pdffit.errors import InputError, suggestion
from pdffit.qcd.grid import Array

QUARKS = ("d", "u", "s", "c", "b")
PARTONS = ("g", *(name for q in QUARKS for name in (q, f"{q}bar")))
PIDS = np.array([21, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5])
CHARGES = np.array([0, -1, 1, 2, -2, -1, 1, 2, -2, -1, 1]) / 3
CONJUGATE = np.array([0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9])
ISOSPIN_PARTNER = np.array([0, 3, 4, 1, 2, 5, 6, 7, 8, 9, 10])


def _combinations() -> dict[str, Array]:
    known = dict(zip(PARTONS, np.eye(len(PARTONS)), strict=True))
    for suffix, sign, total, family in [("+", 1, "Sigma", "T"), ("-", -1, "V", "V")]:
        d, u, s, c, b = both = [known[q] + sign * known[f"{q}bar"] for q in QUARKS]
        known |= {q + suffix: weights for q, weights in zip(QUARKS, both, strict=True)}
        known |= {
            total: d + u + s + c + b,
            f"{family}3": u - d,
            f"{family}8": u + d - 2 * s,
            f"{family}15": u + d + s - 3 * c,
            f"{family}24": u + d + s + c - 4 * b,
        }
    return known | {f"{q}+ubar": known[q] + known["ubar"] for q in "ds"}


COMBINATIONS = _combinations()
GLUON = COMBINATIONS["g"]


def combination(name: str | int) -> Array:
    """Weights over PARTONS of a parton, by name or PDG code, or of a combination.

    >>> combination("V3")[:5]
    array([ 0., -1.,  1.,  1., -1.])
    """
    known: dict[str | int, Array] = {pid: (pid == PIDS) * 1.0 for pid in PIDS.tolist()}
    known.update(COMBINATIONS.items())
    if name not in known:
        hint = suggestion(str(name), COMBINATIONS)
        raise InputError(f"Unknown flavour {name!r}. Choose from {', '.join(COMBINATIONS)}.{hint}")
    return known[name]


def light_quarks(nf: int) -> Array:
    """1 for the active quarks and antiquarks, 0 for the other partons."""
    return (abs(PIDS) <= nf) * 1.0


def singlet_channels(struck: Array, per_flavour: Array, nf: int) -> Array:
    """The non-singlet, pure singlet and gluon of a structure function: (row, channel, parton).

    Args:
        struck: The weight (row, parton) of each parton at Born level.
        per_flavour: That of the quarks which a gluon can make, summed over their flavours.
    """
    singlet, gluon = (np.outer(per_flavour, partons) for partons in (light_quarks(nf), GLUON))
    return np.stack([struck, singlet, gluon], axis=1)
