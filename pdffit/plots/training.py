"""How the replicas trained."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from pdffit.plots.panels import Curve
from pdffit.plots.style import Figure, colour, decades, styled
from pdffit.qcd.grid import Array


@styled
def training(
    curves: Sequence[Curve], lengths: Mapping[str, Array], chi2: Mapping[str, Array]
) -> Figure:
    """χ² against the epoch, and histograms of the epochs and the χ², by verdict."""
    figure = Figure(figsize=(11.7, 3.9), layout="constrained")
    progress, epochs, quality = figure.subplots(1, 3)
    for number, curve in enumerate(curves):
        assert curve.error is not None
        low, high = curve.centre - curve.error[0], curve.centre + curve.error[1]
        progress.fill_between(curve.x, low, high, color=colour(number), alpha=0.25, linewidth=0)
        progress.plot(curve.x, curve.centre, color=colour(number), label=curve.label)
    best = min(curve.centre.min() for curve in curves)
    progress.set(
        xlabel="epoch",
        ylabel=r"$\chi^2/N$ to pseudodata",
        yscale="log",
        ylim=(0.8 * best, 6 * best),
    )
    progress.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    decades(progress.yaxis)
    progress.legend(loc="upper right")

    colours = [colour(number) for number in range(len(lengths))]
    epochs.hist(list(lengths.values()), 17, stacked=True, color=colours, label=list(lengths))
    epochs.set(xlabel="epochs trained", ylabel="replicas")
    # Those far off, or without a χ², are gathered in the last bin.
    passed = next(iter(chi2.values()))
    top = passed.max() + 2 * np.ptp(passed) + 0.01
    quality.hist(
        [np.fmin(values, top) for values in chi2.values()], 24, stacked=True, color=colours
    )
    quality.set(xlabel=r"$\chi^2/N$ to the data", ylabel="replicas")
    for axes in (epochs, quality):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(
        *epochs.get_legend_handles_labels(), loc="outside upper right", ncols=3, fontsize=10
    )
    return figure
