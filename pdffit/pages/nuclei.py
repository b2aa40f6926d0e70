"""The sections of a report on nuclei: those of a fit, and beside them other groups' sets."""

from collections.abc import Iterator, Mapping
from typing import TypeGuard

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.pages.page import Picture, Section
from pdffit.plots.labels import symbol
from pdffit.plots.panels import Curve, panels
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.results.pdf import PDF
from pdffit.results.run import Fit
from pdffit.theory.beams import evolution
from pdffit.theory.identity import PROTON, Identity
from pdffit.theory.inputs import References
from pdffit.theory.own import stated_theory

FLAVOURS = ("Sigma", "V", "g")
"""Those that isospin leaves alone, so that the bound proton's are the average nucleon's."""

NUCLEI = {"carbon": 12, "iron": 56, "lead": 208}
_USUAL = TheoryConfig("nlo", 0.118, 1.3, 4.75, 1.0, "exact", 0.0, unpolarised="auto", errata=True)
"""For what a nuclear set does not state."""


def sections(fit: Fit, q: float, suffix: str) -> Iterator[Section]:
    if fit.bound_protons:
        text = (
            "Each replica's distributions in a nucleus over its own in the free proton: medians "
            "and 68% intervals. The ratios between nuclei have data from x = 0.01 to 0.7."
        )
        yield Section(f"Nuclear modifications{suffix}", _pictures(fit, q), text)


def by_nucleus(sets: Mapping[str, PDF]) -> dict[str, dict[str, PDF]]:
    """Sets that can be compared, by the ending of their sections' titles.

    A fit with nuclei joins the sets of each nucleus, with its own distributions of that nucleus.
    """
    nuclei = {name: pdf.identity.nucleus for name, pdf in sets.items()}
    groups = {"": {name: pdf for name, pdf in sets.items() if nuclei[name] == PROTON}}
    for nucleus in sorted(set(nuclei.values()) - {PROTON}):
        from pdffit.results.nuclei import average_nucleon  # which imports PyTorch

        groups[f" in {nucleus.name}"] = {
            name: pdf.nucleus(nucleus.name) if _has_nuclei(pdf) else average_nucleon(pdf)
            for name, pdf in sets.items()
            if _has_nuclei(pdf) or nuclei[name] == nucleus
        }
    return {suffix: alike for suffix, alike in groups.items() if alike}


def _has_nuclei(pdf: PDF) -> TypeGuard[Fit]:
    return isinstance(pdf, Fit) and pdf.bound_protons is not None


def comparison(sets: Mapping[str, PDF], q: float) -> Iterator[Section]:
    """The modifications of each nucleus that a set from elsewhere holds."""
    nuclei = sorted({pdf.identity.nucleus for pdf in sets.values()} - {PROTON})
    if nuclei:
        text = (
            "A fit's replicas over their own free protons, as medians and 68% intervals. A set of "
            "one nucleus is over the central value of the proton that its legend names, so its "
            "band includes any error of the proton that it was fitted with."
        )
        pictures = (_compared(sets, nucleus, q) for nucleus in nuclei)
        yield Section("Nuclear modifications of each nucleus", pictures, text)


def _compared(sets: Mapping[str, PDF], nucleus: Nucleus, q: float) -> Picture:
    x = np.geomspace(max(3e-3, *(pdf.set.x_min for pdf in sets.values())), 0.75, 100)
    curves: list[list[Curve]] = []
    for name, pdf in sets.items():
        if _has_nuclei(pdf):
            ratios = modifications(pdf, q, np.array([nucleus.a]), x)[:, 0].swapaxes(0, 1)
            curves.append([Curve.interval(name, x, ratio) for ratio in ratios])
        elif pdf.identity.nucleus == nucleus:
            proton, free = _free_proton(sets, pdf, q, x)
            bands = (np.divide(pdf.band(f, x, q), combination(f) @ free) for f in FLAVOURS)
            curves.append([Curve(f"{name} / {proton}", x, *band) for band in bands])
    titles = (f"$R$ of ${symbol(name, 'unpolarised')}$" for name in FLAVOURS)
    drawn = {title: [own[k] for own in curves] for k, title in enumerate(titles)}
    figure = panels(drawn, f"{nucleus.name}, Q = {q:g} GeV", y_range=(0.6, 1.4), marks=[[1]])
    return Picture(f"modification_{nucleus.name}", figure)


def _free_proton(sets: Mapping[str, PDF], pdf: PDF, q: float, x: Array) -> tuple[str, Array]:
    """The name and x f of the first set of the proton alone, or else CT18 of the set's order."""
    for name, other in sets.items():
        if other.identity == Identity.of_kind("unpolarised") and not _has_nuclei(other):
            return name, other.set.central(x, q)
    source = References(stated_theory(pdf.set, _USUAL).over(_USUAL))["unpolarised"]
    evolve = evolution(source.kind, source.own.over(_USUAL), source.q)
    return source.name, evolve(source.xf[0], q**2) @ GRID.at(x).T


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
