"""The values by which an ensemble is judged."""

import numpy as np

from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.grid import Array

LIGHT_PARTONS = 7


def deviations(pdf: PdfSet, q: float, x_min: float) -> Array:
    """Each replica's distance from the mean, in standard deviations, shape (replica, point).

    The points are the light partons at 20 x logarithmic up to 0.1, and 15 linear up to 0.8.
    """
    x = np.concatenate(
        [np.geomspace(max(x_min, pdf.x_min), 0.1, 20, endpoint=False), np.linspace(0.1, 0.8, 15)]
    )
    values = pdf.errors.others(pdf.xf(x, q))[:, :LIGHT_PARTONS]
    values = values.reshape(len(values), -1)
    spread = values.std(axis=0)
    varies = spread > 1e-6 * abs(values).max(axis=0)
    return (values - values.mean(axis=0))[:, varies] / spread[varies]
