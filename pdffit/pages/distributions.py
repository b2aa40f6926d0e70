"""The sections of a report that any set has."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from pdffit.distributions import DISTRIBUTIONS
from pdffit.distributions.helicity import SPIN, SPIN_RANGES
from pdffit.pages.page import Picture, Section, Table
from pdffit.plots.labels import density, symbol, variable
from pdffit.plots.panels import Curve, panels
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.results.pdf import LIGHT, PDF
from pdffit.results.run import Fit
from pdffit.theory.inputs import TIMELIKE_START

Sets = Mapping[str, PDF]
Band = tuple[Array, Array]
QUARKS = {"Δu⁺": {"u+": 1.0}, "Δd⁺": {"d+": 1.0}, "Δs⁺": {"s+": 1.0}}


def sections(sets: Sets, q: float, suffix: str = "") -> Iterator[Section]:
    x = np.geomspace(max(1e-3, *(pdf.set.x_min for pdf in sets.values())), 1, 150)
    polarised = {name: pdf for name, pdf in sets.items() if pdf.is_polarised}
    kinds = [pdf.kind for pdf in sets.values()]
    kind = kinds[0] if len({KINDS[k].kernels for k in kinds}) == 1 else "unpolarised"
    yield Section(f"Distributions{suffix}", _bands(sets, x, q, kind))
    if len(sets) > 1:
        text = (
            f"Each set against {next(iter(sets))}. Hessian errors are scaled from their "
            "confidence level."
        )
        pictures = _comparison(sets, x[x < 0.8], q, kind)
        yield Section(f"Ratios and distances{suffix}", pictures, text)
    if polarised:
        text = "What quarks and gluons above a given x add to the proton's spin of ½."
        yield Section("Spin", _spin(polarised, q), text)


def _bands(sets: Sets, x: Array, q: float, kind: str) -> Iterator[Picture]:
    basis, start = _start(sets, kind)
    lowest = max(start, *(pdf.set.q_range[0] for pdf in sets.values()))
    for name, flavours, scale, caption in [
        ("flavour_basis", LIGHT, q, "The flavour basis."),
        ("fit_basis", basis, lowest, "The basis of the fit, at its starting scale."),
    ]:
        curves = {
            density(f, kind): [Curve(n, x, *pdf.band(f, x, scale)) for n, pdf in sets.items()]
            for f in flavours
        }
        yield Picture(name, panels(curves, f"Q = {scale:g} GeV", variable(kind)), caption)


def _start(sets: Sets, kind: str) -> tuple[Sequence[str], float]:
    """The basis and the starting scale of the first fit of this kind, or else the usual ones."""
    usual = next(d for d in DISTRIBUTIONS.values() if d.kind == kind)
    for pdf in sets.values():
        if isinstance(pdf, Fit) and pdf.kind == kind:
            own = DISTRIBUTIONS.get(pdf.settings.model.distribution, usual)
            return own.basis, pdf.settings.theory.q0
    return usual.basis, TIMELIKE_START if KINDS[kind].is_timelike else 0


def _comparison(sets: Sets, x: Array, q: float, kind: str) -> Iterator[Picture]:
    bands = {f: {name: pdf.band(f, x, q) for name, pdf in sets.items()} for f in LIGHT}

    def against_first(
        label: str, compare: Callable[[Band, Band], Sequence[Array]]
    ) -> dict[str, list[Curve]]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                f"${symbol(f, kind)}$ {label}": [
                    Curve(n, x, *compare(band, next(iter(by_set.values()))))
                    for n, band in by_set.items()
                ]
                for f, by_set in bands.items()
            }

    def ratio(band: Band, first: Band) -> Band:
        # A gap where the first set changes sign.
        sign = np.sign(first[0])
        divisor = np.where(np.diff(sign, prepend=sign[0]), np.nan, first[0])
        return band[0] / divisor, band[1] / abs(divisor)

    title = f"Q = {q:g} GeV"
    figure = panels(
        against_first("ratio", ratio),
        title,
        variable(kind),
        y_range=(-1, 3) if KINDS[kind].is_polarised else (0.5, 1.5),
        marks=[[1]],
    )
    yield Picture(
        "ratios",
        figure,
        "Ratios to the first set's central value. They diverge where that crosses zero.",
    )
    distances = against_first("distance", lambda a, b: [abs(a[0] - b[0]) / np.hypot(a[1], b[1])])
    yield Picture(
        "distances",
        panels(distances, title, variable(kind), marks=[[1]]),
        "The difference of the central values, over the two errors added in quadrature.",
    )
    errors = against_first("error ratio", lambda a, b: [a[1] / b[1]])
    yield Picture(
        "errors",
        panels(errors, title, variable(kind), y_range=(0, 2), marks=[[1]]),
        "Errors over those of the first set.",
    )


def _spin(sets: Sets, q: float) -> Iterator[Picture | Table]:
    def moments(pdf: PDF, weights: Mapping[str, float], lows: Array, high: float = 1) -> Band:
        values = np.sum(
            [w * pdf.member_moments(f, lows, high, 1, q) for f, w in weights.items()], axis=0
        )
        return pdf.set.errors.band(values)

    lows = np.geomspace(max(5e-4, *(pdf.set.x_min for pdf in sets.values())), 0.9, 70)
    figures: list[tuple[str, Mapping[str, Mapping[str, float]], list[list[float]], str]] = [
        (
            "spin_budget",
            SPIN,
            [[0], [0], [0, 0.5]],
            "The spin budget. What is missing to ½ is orbital, or lies at smaller x.",
        ),
        ("quark_moments", QUARKS, [[0]], "The first moment of each quark flavour."),
    ]
    for name, sums, marks, caption in figures:
        curves = {
            f"∫ {label} dx": [Curve(n, lows, *moments(pdf, w, lows)) for n, pdf in sets.items()]
            for label, w in sums.items()
        }
        yield Picture(
            name, panels(curves, f"Q = {q:g} GeV", r"$x_\mathrm{min}$", marks=marks), caption
        )

    def cell(pdf: PDF, weights: Mapping[str, float], low: float, high: float) -> str:
        (value,), (error,) = moments(pdf, weights, np.array([max(low, pdf.set.x_min)]), high)
        return f"{value:.3f} ± {error:.3f}".replace("-", "−")

    rows = {
        f"{low:g} to {high:g}" + f", {name}" * (len(sets) > 1): {
            label: cell(pdf, w, low, high) for label, w in (SPIN | QUARKS).items()
        }
        for low, high in SPIN_RANGES
        for name, pdf in sets.items()
    }
    yield Table(pd.DataFrame(rows).T.rename_axis("x"), f"Truncated first moments at Q = {q:g} GeV.")
