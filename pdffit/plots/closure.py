"""How closure fits scatter about the truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pdffit.plots.style import GREY, Figure, colour, styled
from pdffit.qcd.grid import Array


@styled
def scatter_about_truth(pulls: Mapping[str, Array], fits: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11.7, 3.9), layout="constrained")
    *histograms, last = figure.subplots(1, len(pulls) + 1)
    z = np.linspace(-5, 5, 201)
    for axes, (space, values) in zip(histograms, pulls.items(), strict=True):
        axes.hist(
            values.ravel().clip(-5, 5), 40, range=(-5, 5), density=True, color=colour(0), alpha=0.6
        )
        axes.plot(z, np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), color=GREY)
        axes.set(xlabel="(mean − truth) / error", title=space)
    for number, name in enumerate(("bias", "variance")):
        last.plot(fits.index, fits[name], "o", color=colour(number), label=name)
    last.set(xlabel="fit", ylabel=r"$\chi^2/N$", ylim=(0, None), title="data space")
    last.xaxis.set_major_locator(MaxNLocator(integer=True))
    last.set_ylim(top=1.2 * last.get_ylim()[1])
    last.legend(ncols=2, loc="upper right")
    return figure
