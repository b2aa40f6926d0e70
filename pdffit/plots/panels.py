"""Curves with bands, in a grid of panels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pdffit.plots.style import GREY, Figure, as_text, colour, decades, styled
from pdffit.qcd.grid import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """The error is symmetric, or has shape (below and above, x), or is absent."""

    label: str
    x: Array
    centre: Array
    error: Array | None = None

    @classmethod
    def interval(
        cls, label: str, x: Array, values: Array, low: float = 0.16, high: float = 0.84
    ) -> "Curve":
        """The median of values of shape (replica, x), between two quantiles."""
        below, middle, above = np.nanquantile(values, [low, 0.5, high], axis=0)
        return cls(label, x, middle, np.array([middle - below, above - middle]))


@styled
def panels(
    curves: Mapping[str, Sequence[Curve]],
    title: str,
    x_label: str = "$x$",
    log: bool = True,
    y_range: tuple[float, float] | None = None,
    marks: Sequence[Sequence[float]] = ((0,),),
) -> Figure:
    """One panel for each label of a y axis. `marks` are each panel's horizontal lines."""
    columns = len(curves) if len(curves) <= 4 else 3
    rows = -(-len(curves) // columns)
    width, height = max(3.9 * columns, 6), 2.9 * rows + 0.6
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(
        0.95 / width, 0.55 / height, 1 - 0.15 / width, 1 - 0.6 / height, 0.36, 0.28
    )
    for k, (y_label, drawn) in enumerate(curves.items()):
        axes = figure.add_subplot(rows, columns, k + 1)
        for mark in marks[k % len(marks)]:
            axes.axhline(mark, color=GREY, linewidth=0.8, linestyle="--" if mark else "-")
        for number, curve in enumerate(drawn):
            if curve.error is not None:
                below, above = np.broadcast_to(curve.error, (2, len(curve.x)))
                axes.fill_between(
                    curve.x,
                    curve.centre - below,
                    curve.centre + above,
                    color=colour(number),
                    alpha=0.25,
                    linewidth=0,
                )
            axes.plot(curve.x, curve.centre, color=colour(number), label=as_text(curve.label))
        axes.set(xlabel=x_label, ylabel=y_label, xscale="log" if log else "linear", ylim=y_range)
        axes.margins(x=0)
        if log:
            decades(axes.xaxis)
    top = 1 - 0.25 / height
    figure.text(0.95 / width, top, title, va="center")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="center right",
        bbox_to_anchor=(1, top),
        ncols=3,
        fontsize=10,
    )
    return figure
