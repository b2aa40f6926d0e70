"""Data beside theory, their coverage, and the theory covariance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pdffit.plots.labels import ASYMMETRIES, AXES
from pdffit.plots.style import GREY, Figure, as_text, colour, decades, styled
from pdffit.qcd.grid import Array

MANY = 300
"""More points than this are drawn as pixels, which keeps a page small."""


@styled
def data_and_theory(
    name: str,
    labels: tuple[str, str],
    x: Array,
    data: Array,
    error: Array,
    theories: Mapping[str, tuple[Array, Array, Array]],
) -> Figure:
    """With the pulls in a panel below.

    Args:
        labels: The name of x, and the label of the observable.
        theories: Each run's central values, their errors, and their pulls.
    """
    figure = Figure(figsize=(4.8, 3.9))
    main = figure.add_axes((0.18, 0.36, 0.79, 0.56))
    pulls = figure.add_axes((0.18, 0.135, 0.79, 0.2))
    abscissa, observable = labels
    size = 3.5 if len(x) < 60 else 2
    _bars(main, x, data, error, color="0.45", linewidth=0.8)
    main.plot(x, data, "o", color="0.15", markersize=size, label="data", rasterized=len(x) > MANY)
    for number, (label, (centre, spread, pull)) in enumerate(theories.items()):
        style: dict[str, Any] = {
            "color": colour(number),
            "markersize": size,
            "rasterized": len(x) > MANY,
        }
        _bars(main, x, centre, spread, color=colour(number), linewidth=1.6 * size, alpha=0.35)
        main.plot(x, centre, "D", markeredgewidth=0, label=as_text(label), **style)
        pulls.plot(x, pull, "D", markeredgewidth=0, **style)
    reach = max(3, 1.15 * max(np.nanmax(abs(pull)) for *_, pull in theories.values()))
    pulls.axhspan(-1, 1, color="0.92", linewidth=0)
    for axes in (main, pulls):
        axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        _scale_x(axes, abscissa, x)
    # A few huge errors must not flatten the rest.
    shown = np.minimum(error, 3 * np.median(error) + 0.2 * np.ptp(data))
    ends = [c + sign * e for c, e, *_ in [(data, shown), *theories.values()] for sign in (-1, 1)]
    _scale_y(main, observable, data, np.concatenate(ends))
    main.set(xticks=[], ylabel=observable)
    pulls.set(
        xlim=main.get_xlim(),
        xlabel=AXES.get(abscissa, abscissa),
        ylabel="pull",
        ylim=(-reach, reach),
    )
    pulls.yaxis.set_major_locator(MaxNLocator(3, integer=True, symmetric=True))
    figure.text(0.575, 0.955, as_text(name), ha="center", va="center", fontsize=10)
    main.legend(
        loc="upper left", fontsize=8, ncols=2, handletextpad=0, borderaxespad=0.1, columnspacing=0.6
    )
    return figure


def _scale_x(axes: Axes, abscissa: str, x: Array) -> None:
    if abscissa in ("x", "z") and x.max() > 8 * x.min():
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        steps = (1, 2, 5) if x.max() < 100 * x.min() else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        decades(axes.xaxis)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=abscissa == "point"))


def _scale_y(axes: Axes, observable: str, data: Array, ends: Array) -> None:
    """A linear axis holds the ends of the error bars."""
    if data.min() > 0 and data.max() > 30 * data.min() and observable not in ASYMMETRIES.values():
        axes.set(yscale="log", ylim=(data.min() / 2, data.max() * 5))
        axes.yaxis.set_minor_locator(NullLocator())
        decades(axes.yaxis)
    else:
        ends = ends[np.isfinite(ends)]
        axes.set_ylim(ends.min() - 0.05 * np.ptp(ends), ends.max() + 0.2 * np.ptp(ends))
        axes.yaxis.set_major_locator(MaxNLocator(5))


def _bars(axes: Axes, x: Array, centre: Array, error: Array, **style: Any) -> None:
    """All error bars as one line."""
    y = np.column_stack([centre - error, centre + error, np.full(len(x), np.nan)])
    axes.plot(np.repeat(x, 3), y.ravel(), solid_capstyle="butt", rasterized=len(x) > MANY, **style)


@styled
def coverage(points: Mapping[str, tuple[Array, Array]], variable: str = "x") -> Figure:
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel=AXES[variable], ylabel=AXES["Q2"])
    for number, (name, (x, q2)) in enumerate(points.items()):
        marker = "osD^v"[number % 5]
        axes.plot(
            x,
            q2,
            marker,
            color=colour(number),
            markersize=4,
            markeredgewidth=0,
            alpha=0.7,
            label=as_text(name),
            rasterized=len(x) > 2000,
        )
    decades(axes.xaxis)
    decades(axes.yaxis)
    axes.legend(loc="upper left")
    return figure


@styled
def correlations(matrix: Array, blocks: Mapping[str, float]) -> Figure:
    """`blocks` has the share of the matrix that each process takes, in order."""
    figure = Figure(figsize=(6.2, 5.2), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(
        matrix, cmap="RdBu_r", vmin=-1, vmax=1, extent=(0, 1, 1, 0), interpolation="none"
    )
    middles = _divide(axes, blocks)
    for edge in np.cumsum(list(blocks.values()))[:-1]:
        axes.axhline(edge, color="0.2", linewidth=0.6)
    axes.set_yticks(middles, map(as_text, blocks))
    axes.spines[:].set_visible(True)
    figure.colorbar(image, label="correlation of missing higher orders", shrink=0.85)
    return figure


@styled
def shift_and_uncertainty(shift: Array, uncertainty: Array, blocks: Mapping[str, float]) -> Figure:
    """Both are in units of the experimental error."""
    figure = Figure(figsize=(11.7, 3.8), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylabel="in experimental errors")
    place = (np.arange(len(shift)) + 0.5) / len(shift)
    axes.fill_between(
        place,
        -uncertainty,
        uncertainty,
        step="mid",
        color=colour(0),
        alpha=0.35,
        linewidth=0,
        label="MHOU at NLO",
    )
    axes.step(place, shift, where="mid", color="0.1", linewidth=0.8, label="NNLO − NLO")
    reach = 1.3 * np.quantile(np.maximum(abs(shift), uncertainty), 0.99)
    axes.set_ylim(-reach - 1e-9, reach + 1e-9)
    _divide(axes, blocks)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _divide(axes: Axes, blocks: Mapping[str, float]) -> Array:
    shares = np.array(list(blocks.values()))
    for edge in np.cumsum(shares)[:-1]:
        axes.axvline(edge, color="0.2", linewidth=0.6)
    middles = np.cumsum(shares) - shares / 2
    axes.set_xticks(middles, map(as_text, blocks))
    return middles
