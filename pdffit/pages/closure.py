"""The page of a closure test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pdffit.config import Config
from pdffit.pages.page import Page, Picture, Section, Table
from pdffit.plots.closure import scatter_about_truth
from pdffit.plots.labels import density, symbol, variable
from pdffit.plots.panels import Curve, panels
from pdffit.qcd.grid import Array

COLUMNS = {
    "bias_variance": "√(bias/variance)",
    "bias_variance_error": "its error",
    "coverage": "1σ coverage",
    "coverage_error": "its error",
    "coverage_expected": "expected",
    "mean_pull": "mean pull",
}


def closure_page(
    config: Config,
    summary: Mapping[str, Any],
    fits: pd.DataFrame,
    arrays: Mapping[str, Array],
    kind: str,
) -> Page:
    def table(label: str, rows: Mapping[str, Any]) -> Table:
        figures = {name: [row[key] for key in COLUMNS] for name, row in rows.items()}
        return Table(
            pd.DataFrame(figures, list(COLUMNS.values()), dtype=float).T.rename_axis(label)
        )

    x, scale = arrays["x"], f"Q = {config.theory.q0:g} GeV"
    bands, pulls = {}, {}
    for k, name in enumerate(summary["functions"]):
        tex, offsets = symbol(name, kind), (arrays["xf"] - arrays["true_xf"])[:, k]
        errors = np.sqrt(np.mean(arrays["xf_errors"][:, k] ** 2, axis=0))
        bands[f"{density(name, kind)}, fit − truth"] = [
            Curve("the error of one fit", x, 0 * x, errors),
            Curve("the mean and scatter of all fits", x, offsets.mean(0), offsets.std(0)),
        ]
        pull = arrays["xf_pulls"][:, k]
        pulls[f"${tex}$"] = [
            Curve("√(bias/variance)", x, arrays["xf_bias_variance"][k]),
            Curve("1σ coverage", x, np.mean(abs(pull) < 1, axis=0)),
        ]
    spaces = {"data space": arrays["pulls"], "x": arrays["xf_pulls"]}
    sections = [
        Section(
            "Faithfulness",
            [
                table("in data space", {"all": summary, **summary["processes"]}),
                table("in x", {"all": summary["x"], **summary["x_ranges"], **summary["functions"]}),
                table("moments at 10 GeV", {"all": summary["moments"], **summary["each_moment"]}),
                Picture(
                    "pulls", scatter_about_truth(spaces, fits), "The curve is a unit Gaussian."
                ),
            ],
            "Bias is the squared distance of a fit's mean from the truth, and variance that of its "
            "replicas from their mean. A ratio above 1 says that the errors are too small. The "
            "errors of these figures come from resampling the fits.",
        ),
        Section(
            "Distributions",
            [
                Picture("distributions", panels(bands, scale, variable(kind))),
                Picture(
                    "coverage",
                    panels(pulls, scale, variable(kind), marks=[[0, 0.683, 1]]),
                    "Faithful errors give the dashed lines.",
                ),
            ],
        ),
    ]
    member = "each member" if summary["member"] == "each" else f"member {summary['member']}"
    subtitle = (
        f"{summary['conclusion']} Level {summary['level']}, with {member} of {summary['pdf']} as "
        f"the truth: {summary['fits']} fits to {summary['points']} points, with "
        f"χ²/N = {summary['chi2']:.4f}. "
        f"{summary['replicas_passed']} of {summary['replicas_trained']} replicas passed the vetoes."
    )
    return Page(f"Closure test: {config.name}", subtitle, sections)
