"""The sections of a report on how a fit went: training, constraints and theory errors."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from pdffit.pages.page import Picture, Section, Table
from pdffit.plots.data import correlations, shift_and_uncertainty
from pdffit.plots.labels import density, symbol, variable
from pdffit.plots.panels import Curve, panels
from pdffit.plots.training import training
from pdffit.qcd.grid import Array
from pdffit.results.exponents import effective_alpha, effective_beta
from pdffit.results.run import Fit

MOST_PIXELS = 500


def sections(fit: Fit, suffix: str) -> Iterator[Section]:
    yield Section(f"Training{suffix}", _training(fit))
    if "vetoed_xf" in fit.diagnostics:
        yield Section(f"Vetoed replicas{suffix}", _vetoed(fit))
    if "bound_xf" in fit.diagnostics:
        yield Section(f"Positivity{suffix}", _positivity(fit))
    if "mhou_root" in fit.diagnostics:
        yield Section(f"Missing higher orders{suffix}", _mhou(fit))
    text = (
        "Medians and 68% intervals at the starting scale. Dashed lines are the ranges of the "
        "preprocessing exponents."
    )
    if fit.settings.model.exponents:
        yield Section(f"Effective exponents{suffix}", _exponents(fit), text)


def _training(fit: Fit) -> Iterator[Picture | Table]:
    members = fit.curves[fit.curves.replica.isin(fit.replicas.dropna().replica)]
    curves = []
    for side in ("training", "validation"):
        table = members.pivot(index="replica", columns="epoch", values=f"chi2_{side}")
        curves.append(Curve.interval(side, table.columns.to_numpy(), table.to_numpy()))
    groups = dict(sorted(fit.replicas.groupby("verdict"), key=lambda pair: pair[0] != "passed"))
    lengths, chi2 = (
        {verdict: rows[column].to_numpy() for verdict, rows in groups.items()}
        for column in ("epochs", "chi2")
    )
    caption = (
        "The median and 68% interval of the members still training; and all replicas, by verdict. "
        "The last bin holds all χ² beyond."
    )
    yield Picture("training", training(curves, lengths, chi2), caption)
    counts = {verdict: len(rows) for verdict, rows in groups.items()}
    yield Table(pd.DataFrame({"replicas": counts}).rename_axis("verdict"))


def _vetoed(fit: Fit) -> Iterator[Picture | Table]:
    stored, q = fit.diagnostics, fit.settings.theory.q0
    x, numbers = stored["vetoed_x"], stored["vetoed_replicas"]
    curves = {
        density(name, fit.kind): [
            Curve("members", x, *fit.band(name, x, q)),
            *(Curve(f"{n}", x, xf[k]) for n, xf in zip(numbers, stored["vetoed_xf"], strict=True)),
        ]
        for k, name in enumerate(stored["vetoed_functions"].tolist())
    }
    caption = "The vetoed replicas with the lowest χ², by number, beside the band of the members."
    yield Picture("vetoed", panels(curves, f"Q = {q:g} GeV", variable(fit.kind)), caption)
    table = fit.replicas.set_index("replica").loc[numbers, ["verdict", "chi2"]]
    members = fit.replicas.dropna().chi2
    yield Table(
        table.rename(columns={"chi2": "χ²/N"}),
        f"The members have χ²/N from {members.min():.3f} to {members.max():.3f}.",
    )


def _positivity(fit: Fit) -> Iterator[Picture]:
    stored = fit.diagnostics
    x, q = stored["bound_x"], float(stored["bound_q"])
    curves = {
        f"${symbol(str(f), fit.kind)}$ / bound": [
            Curve.interval("median and range of the members", x, fit.xf(str(f), x, q) / bound, 0, 1)
        ]
        for f, bound in zip(stored["bound_flavours"], stored["bound_xf"], strict=True)
    }
    figure = panels(
        curves, f"Q² = {q**2:g} GeV²", log=False, y_range=(-1.25, 1.25), marks=[[-1, 0, 1]]
    )
    caption = (
        "At the points where it is imposed. The bound is the unpolarised distribution plus its "
        "error."
    )
    if (positivity := fit.settings.model.positivity) and positivity.large_x:
        caption += " Above x = 0.5, Δu⁺ and Δd⁺ are also bounded by the central u⁺ and d⁺."
    yield Picture("positivity", figure, caption)


def _mhou(fit: Fit) -> Iterator[Picture]:
    stored, points = fit.diagnostics, fit.predictions
    process = pd.factorize(points.process)[0]
    order = np.argsort(process, kind="stable")
    order = order[stored["mhou_root"][order].any(axis=1)]
    blocks = points.process.iloc[order].value_counts(sort=False, normalize=True).to_dict()
    root = stored["mhou_root"][order[:: -(-len(order) // MOST_PIXELS)]]
    root = root / np.linalg.norm(root, axis=1, keepdims=True)
    yield Picture(
        "mhou_correlations",
        correlations(root @ root.T, blocks),
        "The correlations of the theory covariance.",
    )
    shift, uncertainty = (
        stored[key][order] / points.error.to_numpy()[order] for key in ("nnlo_shift", "nlo_mhou")
    )
    caption = (
        "The scale variations at NLO cover the step to NNLO at "
        f"{np.mean(abs(shift) <= uncertainty):.0%} of the points. "
        "Where the matrix elements stay at a lower order, the step comes from the "
        "distributions alone."
    )
    yield Picture("mhou_shift", shift_and_uncertainty(shift, uncertainty, blocks), caption)


def _exponents(fit: Fit) -> Iterator[Picture]:
    ranges, q = fit.settings.model.exponents, fit.set.q_range[0]
    ends: list[tuple[str, Callable[[Array, Array], Array], Array]] = [
        ("alpha", effective_alpha, np.geomspace(1e-6, 1e-2, 60)),
        ("beta", effective_beta, np.linspace(0.6, 0.97, 60)),
    ]
    for name, effective, x in ends:
        curves = {
            rf"$\{name}_\mathrm{{eff}}$ of ${symbol(f, fit.kind)}$": [
                Curve.interval(fit.set.name, x, effective(x, fit.xf(f, x, q)))
            ]
            for f in ranges
        }
        marks = [getattr(exponents, name) for exponents in ranges.values()]
        figure = panels(curves, f"Q = {q:g} GeV", log=name == "alpha", marks=marks)
        yield Picture(f"effective_{name}", figure)
