"""Distributions against x, with their uncertainty."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from pdffit.qcd.grid import Array


def band_panels(x: Array, replicas: Mapping[str, Array], title: str) -> Figure:
    """One panel for each named array of shape (replica, x)."""
    columns = min(len(replicas), 3)
    rows = -(-len(replicas) // columns)
    figure = Figure(figsize=(3.6 * columns, 2.8 * rows), layout="constrained")
    figure.suptitle(title)
    for k, (name, values) in enumerate(replicas.items()):
        axes = figure.add_subplot(rows, columns, k + 1)
        mean, error = values.mean(axis=0), values.std(axis=0)
        axes.axhline(0, color="0.6", linewidth=0.6)
        axes.fill_between(x, mean - error, mean + error, alpha=0.3, linewidth=0)
        axes.plot(x, mean)
        axes.set(
            xscale="log", xlim=(x[0], x[-1]), xlabel="$x$", ylabel=rf"$x\,\Delta {_symbol(name)}$"
        )
    return figure


def _symbol(flavour: str) -> str:
    if flavour.endswith("bar"):
        return rf"\bar{{{flavour[0]}}}"
    if flavour == "Sigma":
        return r"\Sigma"
    return (
        f"{flavour[0]}{'^' if flavour[-1] in '+-' else '_'}{{{flavour[1:]}}}"
        if flavour[1:]
        else flavour
    )
