"""The section of a report on nuclear modifications."""

from collections.abc import Iterator

import numpy as np

from pdffit.pages.page import Picture, Section
from pdffit.plots.labels import symbol
from pdffit.plots.panels import Curve, panels
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.results.run import Fit
from pdffit.theory.beams import evolution

FLAVOURS = ("Sigma", "V", "g")
"""Those that isospin leaves alone, so that the bound proton's are the average nucleon's."""

NUCLEI = {"carbon": 12, "iron": 56, "lead": 208}


def sections(fit: Fit, q: float, suffix: str) -> Iterator[Section]:
    if fit.bound_protons:
        text = (
            "Each replica's distributions in a nucleus over its own in the free proton: medians "
            "and 68% intervals. The ratios between nuclei have data from x = 0.01 to 0.7."
        )
        yield Section(f"Nuclear modifications{suffix}", _pictures(fit, q), text)


def modifications(fit: Fit, q: float, nuclei: Array, x: Array) -> Array:
    """R, shape (replica, nucleus, flavour, x)."""
    source = fit.bound_protons
    assert source
    evolve = evolution(source.kind, fit.settings.theory, source.q)
    xf = evolve(source.bound_in([1, *nuclei])[1:], q**2) @ GRID.at(x).T
    xf = np.array([combination(name) for name in FLAVOURS]) @ xf
    return xf[:, 1:] / xf[:, :1]


def _pictures(fit: Fit, q: float) -> Iterator[Picture]:
    def drawn(labels: list[str], along: Array, ratios: Array) -> dict[str, list[Curve]]:
        return {
            f"$R$ of ${symbol(name, fit.kind)}$": [
                Curve.interval(label, along, ratios[:, n, k]) for n, label in enumerate(labels)
            ]
            for k, name in enumerate(FLAVOURS)
        }

    x, title = np.geomspace(3e-3, 0.75, 100), f"Q = {q:g} GeV"
    for name, nuclei, reach in [("deuteron", {"deuteron": 2}, 0.15), ("nuclei", NUCLEI, 0.4)]:
        curves = drawn(list(nuclei), x, modifications(fit, q, np.array([*nuclei.values()]), x))
        figure = panels(curves, title, y_range=(1 - reach, 1 + reach), marks=[[1]])
        yield Picture(f"modification_{name}", figure)
    a, x = np.geomspace(1, 208, 40), np.array([0.01, 0.1, 0.6])
    curves = drawn([f"x = {value:g}" for value in x], a, modifications(fit, q, a, x).swapaxes(1, 3))
    yield Picture(
        "modification_by_a", panels(curves, title, "$A$", y_range=(0.6, 1.4), marks=[[1]])
    )
