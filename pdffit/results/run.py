"""Finished runs, as Python objects."""

from dataclasses import asdict
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from numpy.typing import ArrayLike

from pdffit.config import ClosureConfig, Config, FitConfig, HyperoptConfig, PredictConfig
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays, read_yaml
from pdffit.formats.stored import EACH, read_summary, read_table
from pdffit.paths import user_path
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.results.folder import read_config
from pdffit.results.migration import migrated
from pdffit.results.pdf import PDF, Flavour
from pdffit.results.verdict import Verdict, judge
from pdffit.theory.inputs import InputSet, read_bound_protons

QUALITY = {"points": int, "chi2": float}


class Result:
    """A finished folder."""

    layout: ClassVar[dict[str, Any]] = {}
    """What its summary must hold."""
    schema: ClassVar[type[Config]] = Config

    def __init__(self, folder: str | Path) -> None:
        self.folder = user_path(folder).absolute()
        self.summary = read_summary(self.folder, self.layout)

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def config(self) -> dict[str, Any]:
        """With the defaults of any keys that came after the run."""
        return migrated(read_yaml(self.folder / "config.yaml"), self.schema)


class Run(Result):
    """A folder that compares predictions with data."""

    layout: ClassVar[dict[str, Any]] = QUALITY | {
        "mhou": str,
        "datasets": {EACH: QUALITY},
        "processes": {EACH: QUALITY | {"order": str, "accuracy": str}},
    }

    @cached_property
    def settings(self) -> Config:
        """The config, checked."""
        return read_config(self.folder, PredictConfig)

    @cached_property
    def config(self) -> dict[str, Any]:
        """With the defaults of any keys that came after the run."""
        return {k: v for k, v in asdict(self.settings).items() if k not in ("output", "resume")}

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
        table = pd.DataFrame.from_dict(self.summary["datasets"], orient="index")
        return table.rename_axis("dataset")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return read_table(
            self.folder / "predictions.csv",
            self.summary["points"],
            "dataset process",
            "point data error theory theory_error mhou_error",
        )


class Fit(Run, PDF):
    """A run with replicas. Its distributions are read from the LHAPDF set that it publishes."""

    layout = Run.layout | {"replicas": int, "replicas_trained": int, "compression_error": float}

    @cached_property
    def settings(self) -> FitConfig:
        return read_config(self.folder, FitConfig, resume=False)

    def _repr_html_(self) -> str:
        checks = "".join(
            f"<li>{check.mark} {escape(check.text)}</li>" for check in self.verdict.checks
        )
        verdict = f"<p><b>{self.verdict.headline}</b></p><ul style='list-style:none'>{checks}</ul>"
        return super()._repr_html_() + verdict

    @cached_property
    def replicas(self) -> pd.DataFrame:
        """Every replica trained: its number, member, verdict, χ² and epochs."""
        path, count = self.folder / "replicas.csv", self.summary["replicas_trained"]
        table = read_table(path, count, "verdict", "replica member chi2 best_epoch epochs")
        if sorted(table.member.dropna()) != list(range(1, self.summary["replicas"] + 1)):
            raise InputError(f"{path} does not list the members that summary.json counts.")
        return table.astype({"member": "Int64"})

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Training and validation χ² per point, by replica and epoch."""
        return read_table(
            self.folder / "training.csv",
            None,
            numbers="replica epoch chi2_training chi2_validation",
        )

    @cached_property
    def diagnostics(self) -> dict[str, Array]:
        """The positivity bound, and what checks the theory covariance."""
        return read_arrays(self.folder / "diagnostics.npz")

    @cached_property
    def bound_protons(self) -> InputSet | None:
        """Of a fit with nuclei: x f at the starting scale, for a range of mass numbers."""
        return read_bound_protons(self.folder)

    def nucleus(self, name: str) -> PDF:
        """The average nucleon of any nucleus, such as "Fe56" or "A100Z44", fitted or not."""
        if not self.bound_protons:
            raise InputError(f"{self.folder} is not a fit with nuclei.")
        from pdffit.results.nuclei import nucleus_set

        if (nucleus := Nucleus.parse(name)) not in self._nuclei:
            self._nuclei[nucleus] = nucleus_set(self.folder, self.settings, self.replicas, nucleus)
        return self._nuclei[nucleus]

    def xf(
        self,
        flavour: Flavour,
        x: ArrayLike,
        q: float,
        nucleus: str | None = None,
        *,
        central: bool = False,
    ) -> Array:
        """x f(x, Q) of a parton or a combination, shape (replica, point), perhaps in a nucleus."""
        return PDF.xf(
            self if nucleus is None else self.nucleus(nucleus), flavour, x, q, central=central
        )

    @cached_property
    def _nuclei(self) -> dict[Nucleus, PDF]:
        return {}

    @cached_property
    def verdict(self) -> Verdict:
        """The fit's numerical checks, and the limits of its theory and its data."""
        return judge(self.summary, self.settings, self.replicas, self.predictions)


class Search(Result):
    """A hyperparameter scan."""

    layout: ClassVar[dict[str, Any]] = {"trials": int, "best": {"trial": int}}
    schema = HyperoptConfig

    def __repr__(self) -> str:
        best, count = self.summary["best"]["trial"], self.summary["trials"]
        return f"Search({str(self.folder)!r}: trial {best} of {count} is best)"

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Each trial's fate, figures of merit and hyperparameters."""
        return read_table(self.folder / "trials.csv", None, "fate", "trial").set_index("trial")

    @property
    def best(self) -> Path:
        """The file that `fit(config=...)` takes."""
        return self.folder / "best.yaml"


class Closure(Result):
    """A closure test."""

    layout: ClassVar[dict[str, Any]] = dict.fromkeys(("chi2", "coverage", "bias_variance"), float)
    schema = ClosureConfig

    def __repr__(self) -> str:
        figures = ", ".join(f"{key} {self.summary[key]:.3g}" for key in self.layout)
        return f"Closure({str(self.folder)!r}: {figures})"

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each fit's replicas, χ², bias, variance and coverage."""
        return read_table(self.folder / "fits.csv", None, numbers="fit").set_index("fit")


def load(source: str | Path) -> Result | PDF:
    """A run folder as a Fit, a Search, a Closure or a Run; any other set as a PDF."""
    if not (user_path(source) / "config.yaml").is_file():
        return PDF(source)
    summary = Result(source).summary
    kinds = {"trials": Search, "coverage": Closure, "replicas": Fit, "replicas_trained": Fit}
    return next((kind for key, kind in kinds.items() if key in summary), Run)(source)
