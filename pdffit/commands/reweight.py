"""`pdffit reweight`: what new data would do to a set, without a refit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pdffit.compose import load_config
from pdffit.config import require
from pdffit.display import say
from pdffit.distributions import kind_of
from pdffit.ensembles.reweighting import effective_replicas, unweight, weights
from pdffit.errors import FitError, InputError
from pdffit.formats.files import check_new
from pdffit.measurements.covariance import chi2
from pdffit.paths import user_path
from pdffit.results.derived import family_name, read_replicas, write_derived
from pdffit.results.pdf import PDF
from pdffit.results.run import Run
from pdffit.schema import flatten
from pdffit.theory.inputs import read_compared
from pdffit.theory.selection import select_data, set_names
from pdffit.theory.theory import Theory

FEWEST = 10
"""Fewer effective replicas cannot stand for a distribution."""


def run(sources: Sequence[str], given: Mapping[str, Any]) -> PDF:
    """The theory is that of the run, or for another set that of `experiment`."""
    settings: dict[str, Any] = {
        "data.sets": [],
        "data.include": [],
        "data.exclude": [],
        "data.drop_errors": [],
        "data.processes": None,
        "extra_data": [],
    }
    settings.update(flatten(given))
    experiment = settings.pop("experiment", None)
    fitted = len(sources) == 1 and (user_path(sources[0]) / "config.yaml").is_file()
    if fitted and not experiment:
        settings.setdefault("config", sources[0])
    config = load_config(experiment, settings)
    require(bool(config.extra_data or set_names(config.data)), "extra_data", [], "the new data")
    check_new(config.output)
    data = select_data(config)
    for name in data.rows("dataset") if fitted else ():
        if name in Run(sources[0]).summary["datasets"]:
            raise InputError(f"{sources[0]} was fitted to {name} already, which would count twice.")

    pdf = read_replicas(sources)
    theory = Theory(config, data, kind_of(config))
    values = pdf.errors.others(
        theory.predict(read_compared(sources[0], theory.kind, config.theory))
    )
    covariance = data.covariance(values.mean(axis=0)) + theory.covariance
    weight = weights(len(data.values) * chi2(values - data.values, covariance))
    effective = effective_replicas(weight)
    if effective < FEWEST:
        raise FitError(
            f"Only {effective:.1f} of the {len(weight)} replicas remain effective, so these "
            "data are too "
            "strong for reweighting. Fit them instead: pdffit fit extra_data=[...]"
        )
    before, after = chi2(
        np.array([values.mean(axis=0), weight @ values]) - data.values, covariance
    ).tolist()
    summary = {
        "method": "Reweighted",
        "points": len(data.values),
        "chi2_before": before,
        "chi2_after": after,
        "effective_replicas": effective,
        "weights": weight.tolist(),
    }
    chosen = unweight(weight, len(weight))
    name = config.name if "name" in given else f"{family_name(sources[0])}_reweighted"
    folder = write_derived(
        config.output,
        name,
        sources[0],
        lambda xf: xf[chosen],
        [pdf.headers[k + 1] for k in chosen],
        summary,
    )
    say(
        f"chi2/N of the new data goes from {before:.3f} to {after:.3f}, with {effective:.1f} "
        f"of {len(weight)} replicas effective. Wrote {folder}."
    )
    return PDF(folder)
