"""Whether ensembles cover the truth: the estimators of Section 6.1 of arXiv:2109.02653."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit

from pdffit.measurements.covariance import Covariance, chi2
from pdffit.qcd.grid import Array

BOOTSTRAP = 1000


@dataclass(frozen=True, eq=False)
class Faithfulness:
    """
    Attributes:
        pulls: The mean less the truth, over the spread, shape (fit, point).
        fits: Each one's replicas, bias, variance and coverage. The mean of n replicas scatters
            by 1/n of their variance, which is added to the variance and the spread.
        by_point: √(bias/variance) of each point alone.
    """

    pulls: Array
    fits: pd.DataFrame
    by_point: Array

    @classmethod
    def of(
        cls, ensembles: Sequence[Array], truth: Array, covariance: Covariance | Array | None = None
    ) -> "Faithfulness":
        """Each ensemble has shape (replica, point), and the truth ([fit,] point). The covariance
        weighs the points; by default each counts in units of its own spread."""
        sizes = np.array([len(ensemble) for ensemble in ensembles])
        offsets = np.array([ensemble.mean(axis=0) for ensemble in ensembles]) - truth
        deviations = np.concatenate(
            [
                (e - e.mean(axis=0)) * np.sqrt((n + 1) / (n - 1) / n)
                for e, n in zip(ensembles, sizes, strict=True)
            ]
        )
        starts = np.cumsum(sizes) - sizes
        spreads = np.sqrt(np.add.reduceat(deviations**2, starts))
        if covariance is None:
            covariance = np.diag(np.mean(spreads**2, axis=0))
        fits = {
            "replicas": sizes,
            "bias": chi2(offsets, covariance),
            "variance": np.add.reduceat(chi2(deviations, covariance), starts),
            "coverage": np.mean(abs(offsets) < spreads, axis=1),
        }
        by_point = np.linalg.norm(offsets, axis=0) / np.linalg.norm(spreads, axis=0)
        return cls(offsets / spreads, pd.DataFrame(fits), by_point)

    @property
    def figures(self) -> dict[str, float | None]:
        """Faithful errors give bias_variance 1 and the coverage expected, which is Student's.

        The errors come from resampling the fits, each of which has replicas of its own.
        """
        table = self.fits[["bias", "variance", "coverage"]].to_numpy()
        count = len(table)
        samples = np.random.default_rng(0).integers(count, size=(BOOTSTRAP, count))
        bias, variance, coverage = np.vstack([table.mean(axis=0), table[samples].mean(axis=1)]).T
        found: dict[str, float | None] = {}
        for name, values in {
            "bias_variance": np.sqrt(bias / variance),
            "coverage": coverage,
        }.items():
            found[name] = float(values[0])
            found[f"{name}_error"] = (
                float(values[1:].std() * np.sqrt(count / (count - 1))) if count > 1 else None
            )
        return found | {
            "coverage_expected": float(np.mean(2 * stdtr(self.fits.replicas - 1, 1) - 1)),
            "mean_pull": float(self.pulls.mean()),
        }


def conclusion(ratio: float, error: float | None, fits: int) -> str:
    """At three standard deviations, widened as Student's since the error comes from the fits.

    >>> conclusion(2.0, 0.1, 25)
    'The errors are too small, by a factor 2.0.'
    """
    if error is None or fits < 5:
        return "Fewer than 5 fits cannot tell whether the errors are faithful."
    if abs(ratio - 1) < stdtrit(fits - 1, ndtr(3)) * error:
        return "The errors are faithful, as far as these fits can tell."
    return (
        f"The errors are too {'small' if ratio > 1 else 'large'}, by a factor "
        f"{max(ratio, 1 / ratio):.1f}."
    )
