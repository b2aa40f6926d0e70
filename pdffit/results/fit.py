"""Finished runs, as Python objects."""

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pdffit.errors import InputError
from pdffit.formats.files import read_yaml
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import set_of_run
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import Array, gauss
from pdffit.results.summary import FORMAT_VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run:
    """A folder that compares predictions with data."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().absolute()
        path = self.folder / "summary.json"
        try:
            self.summary: dict[str, Any] = json.loads(path.read_bytes())
            newer = self.summary["format_version"] > FORMAT_VERSION
        except OSError:
            raise InputError(f"{folder} is not a finished run: it has no summary.json.") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged, or is not pdffit's.") from None
        if newer:
            raise InputError(f"{folder} was written by a newer pdffit. Upgrade to open it.")

    def __repr__(self) -> str:
        quality = f"χ²/N = {self.summary['chi2']:.3f} on {self.summary['points']} points"
        return f"{type(self).__name__}({str(self.folder)!r}: {quality})"

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_yaml(self.folder / "config.yaml")

    @property
    def chi2(self) -> pd.DataFrame:
        """Points and χ² per point, by data set."""
        return pd.DataFrame.from_dict(self.summary["datasets"], orient="index").rename_axis(
            "dataset"
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / "predictions.csv")


class Fit(Run):
    """A run with replicas. Its distributions are read from the LHAPDF set that it publishes."""

    @cached_property
    def replicas(self) -> pd.DataFrame:
        """Every replica trained: its number, member, verdict, χ² and epochs."""
        return pd.read_csv(self.folder / "replicas.csv", dtype={"member": "Int64"})

    @cached_property
    def _set(self) -> PdfSet:
        return read_set(set_of_run(self.folder))

    def xf(self, flavour: str | int, x: ArrayLike, q: float) -> Array:
        """x f(x, Q) of a parton ("g", "ubar", 2) or a combination ("u+", "Sigma", "T3").

        Returns:
            Shape (replica, point).
        """
        weights, x = combination(flavour), np.ravel(x).astype(float)
        for outside in x[~((x >= self._set.x_min) & (x <= 1))][:1]:
            raise InputError(f"x={outside} is outside the set: {self._set.x_min:g} to 1.")
        return weights @ self._set.xf(x, q)[1:]

    def moment(
        self,
        flavour: str | int,
        x_min: float = 1e-3,
        x_max: float = 1.0,
        n: float = 1,
        q: float = 10.0,
    ) -> Array:
        """∫ x^(n-1) f(x, Q) dx from x_min to x_max, shape (replica,)."""
        if not self._set.x_min <= x_min < x_max <= 1:
            raise InputError(
                f"x_min={x_min} and x_max={x_max} must increase, within {self._set.x_min:g} to 1."
            )
        edges = np.unique(np.clip(self._set.subgrids[0].x, x_min, x_max))
        log_x, weights = gauss(np.log(edges), 3)
        return self.xf(flavour, np.exp(log_x), q) @ (weights * np.exp((n - 1) * log_x))

    def plot(
        self, q: float = 10.0, flavours: tuple[str, ...] = ("u", "d", "g", "ubar", "dbar", "s")
    ) -> "Figure":
        """The mean and one standard deviation of each flavour."""
        from pdffit.plots.bands import band_panels

        x = np.geomspace(1e-3, 1, 200)
        return band_panels(
            x,
            {flavour: self.xf(flavour, x, q) for flavour in flavours},
            f"{self._set.name}, Q = {q:g} GeV",
        )
