"""The trials of a search, after Figures 3.1 and 3.2 of arXiv:2503.11814."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pdffit.plots.style import GREY, Figure, colour, decades, styled

CHI2_PDF = r"$\chi^2_\mathrm{PDF}$"


@styled
def history(trials: pd.DataFrame, best: int, limits: Sequence[float]) -> Figure:
    figure = Figure(figsize=(11.7, 4.2), layout="constrained")
    left = figure.subplots()
    right = left.twinx()
    left.axhspan(
        limits[0], limits[1], color=colour(0), alpha=0.15, linewidth=0, label="selection range"
    )
    left.axvline(best, color=GREY, linestyle="--", linewidth=1, label="selected")
    left.plot(trials.index, trials.chi2_pdf, "o", color=colour(0), label=CHI2_PDF)
    right.plot(trials.index, 1 / trials.phi2, "x", color=colour(1), label=r"$1/\varphi^2$")
    left.set(xlabel="trial", ylabel=f"{CHI2_PDF}, held out")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    right.set_ylabel(r"$1/\varphi^2$, held out")
    right.spines.right.set_visible(True)
    figure.legend(loc="outside upper right", ncols=4)
    return figure


@styled
def by_parameter(
    trials: pd.DataFrame, choices: Sequence[str], ranges: Mapping[str, bool]
) -> Figure:
    """Violins for the choices, and points for the ranges, which say if they are logarithmic."""
    rows = -(-(len(choices) + len(ranges)) // 4)
    figure = Figure(figsize=(11.7, 3 * rows), layout="constrained")
    for k, name in enumerate([*choices, *ranges]):
        axes = figure.add_subplot(
            rows, 4, k + 1, xlabel=name.replace("_", " "), ylabel="" if k % 4 else CHI2_PDF
        )
        x = trials[name]
        if name in choices:
            x, labels = pd.factorize(x, sort=True)
            axes.set_xticks(np.arange(len(labels)), map(str, labels))
            axes.set_xlim(-0.5, len(labels) - 0.5)
            for position, losses in trials.chi2_pdf.groupby(x):
                if losses.nunique() > 1:
                    axes.violinplot([losses], [position], widths=0.7, showextrema=False)
        elif ranges[name]:
            axes.set_xscale("log")
            decades(axes.xaxis)
        axes.plot(x, trials.chi2_pdf, ".", color=colour(0))
    return figure


@styled
def importances(shares: Mapping[str, float]) -> Figure:
    figure = Figure(figsize=(5.8, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.barh([name.replace("_", " ") for name in shares], list(shares.values()), color=colour(0))
    axes.set_xlabel("importance")
    axes.invert_yaxis()
    return figure
