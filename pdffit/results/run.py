"""Finished runs, as Python objects."""

import json
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, read_yaml
from pdffit.formats.sheet import read_written
from pdffit.paths import user_path
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.results.pdf import PDF, Flavour
from pdffit.results.summary import FORMAT_VERSION
from pdffit.results.verdict import Verdict, judge
from pdffit.theory.inputs import BOUND_PROTONS, InputSet


class Result:
    """A finished folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = user_path(folder).absolute()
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

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_yaml(self.folder / "config.yaml")


class Run(Result):
    """A folder that compares predictions with data."""

    def __repr__(self) -> str:
        quality = f"χ²/N = {self.summary['chi2']:.3f} on {self.summary['points']} points"
        return f"{type(self).__name__}({str(self.folder)!r}: {quality})"

    def _repr_html_(self) -> str:
        table = pd.DataFrame.from_dict(self.summary["processes"], orient="index")
        shown = table[["points", "chi2", "accuracy"]].to_html(float_format="{:.3f}".format)
        return f"<p><b>{escape(repr(self))}</b></p>{shown}"

    @property
    def chi2(self) -> pd.DataFrame:
        """Points and χ² per point, by data set."""
        return pd.DataFrame.from_dict(self.summary["datasets"], orient="index").rename_axis(
            "dataset"
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return read_written(self.folder / "predictions.csv", text_columns=("dataset", "process"))


class Fit(Run, PDF):
    """A run with replicas. Its distributions are read from the LHAPDF set that it publishes."""

    def _repr_html_(self) -> str:
        checks = "".join(
            f"<li>{check.mark} {escape(check.text)}</li>" for check in self.verdict.checks
        )
        return (
            f"{super()._repr_html_()}<p><b>{self.verdict.headline}</b></p><ul "
            f"style='list-style:none'>{checks}</ul>"
        )

    @cached_property
    def replicas(self) -> pd.DataFrame:
        """Every replica trained: its number, member, verdict, χ² and epochs."""
        return pd.read_csv(self.folder / "replicas.csv", dtype={"member": "Int64"})

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Training and validation χ² per point, by replica and epoch."""
        return pd.read_csv(self.folder / "training.csv")

    @cached_property
    def diagnostics(self) -> dict[str, Array]:
        """The positivity bound, and what checks the theory covariance."""
        return read_arrays(self.folder / "diagnostics.npz")

    @cached_property
    def bound_protons(self) -> InputSet | None:
        """Of a fit with nuclei: x f at the starting scale, for a range of mass numbers."""
        if not (path := self.folder / BOUND_PROTONS).is_file():
            return None
        return InputSet.from_arrays(self.config["name"], "unpolarised", read_arrays(path))

    def nucleus(self, name: str) -> PDF:
        """The average nucleon of any nucleus, such as "Fe56" or "A100Z44", fitted or not."""
        if not self.bound_protons:
            raise InputError(f"{self.folder} is not a fit with nuclei.")
        from pdffit.results.nuclei import nucleus_set

        if (nucleus := Nucleus.parse(name)) not in self._nuclei:
            self._nuclei[nucleus] = nucleus_set(self.folder, nucleus)
        return self._nuclei[nucleus]

    def xf(self, flavour: Flavour, x: ArrayLike, q: float, nucleus: str | None = None) -> Array:
        """x f(x, Q) of a parton or a combination, shape (replica, point), perhaps in a nucleus."""
        return PDF.xf(self if nucleus is None else self.nucleus(nucleus), flavour, x, q)

    @cached_property
    def _nuclei(self) -> dict[Nucleus, PDF]:
        return {}

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the fit can be trusted, and why."""
        return judge(self.summary, self.config, self.replicas)


class Search(Result):
    """A hyperparameter scan."""

    def __repr__(self) -> str:
        best = self.summary["best"]
        return (
            f"Search({str(self.folder)!r}: trial {best['trial']} of "
            f"{self.summary['trials']} is best)"
        )

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Each trial's fate, figures of merit and hyperparameters."""
        return pd.read_csv(self.folder / "trials.csv", index_col="trial")

    @property
    def best(self) -> Path:
        """The file that `fit(config=...)` takes."""
        return self.folder / "best.yaml"


class Closure(Result):
    """A closure test."""

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{key} {self.summary[key]:.3g}" for key in ("chi2", "coverage", "bias_variance")
        )
        return f"Closure({str(self.folder)!r}: {figures})"

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each fit's replicas, χ², bias, variance and coverage."""
        return pd.read_csv(self.folder / "fits.csv", index_col="fit")


def load(source: str | Path) -> Result | PDF:
    """A run folder as a Fit, a Search, a Closure or a Run; any other set as a PDF."""
    if not (user_path(source) / "config.yaml").is_file():
        return PDF(source)
    summary = Result(source).summary
    kinds = {"trials": Search, "coverage": Closure, "replicas": Fit}
    return next((kind for key, kind in kinds.items() if key in summary), Run)(source)
