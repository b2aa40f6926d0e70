"""`pdffit reweight`: what new data would do to a set, without a refit."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from pdffit.compose import load_config
from pdffit.config import Config, require
from pdffit.display import say, say_each
from pdffit.distributions import kind_of
from pdffit.ensembles.reweighting import effective_replicas, unweight, weights
from pdffit.errors import FitError
from pdffit.formats.files import check_new
from pdffit.measurements.covariance import chi2
from pdffit.qcd.kinds import KINDS
from pdffit.results.family import Family, Recipe
from pdffit.results.folder import saved_settings
from pdffit.results.pdf import PDF
from pdffit.results.provenance import Provenance
from pdffit.schema import flatten
from pdffit.theory.fk import predict
from pdffit.theory.inputs import compared, with_own_theory
from pdffit.theory.repeats import measurements, refuse_repeats
from pdffit.theory.selection import select_data, set_names
from pdffit.theory.theory import Theory
from pdffit.threads import one_thread

FEWEST = 10
"""Fewer effective replicas cannot stand for a distribution."""

NO_DATA: dict[str, Any] = {
    **{f"data.{key}": [] for key in ("sets", "include", "exclude", "drop_errors")},
    "data.processes": None,
    "extra_data": [],
}


@one_thread
def run(sources: Sequence[str], given: Mapping[str, Any]) -> PDF:
    origin = Provenance.of(sources[0]) if len(sources) == 1 else Provenance()
    config = _settings(origin, given)
    data = select_data(config)
    refuse_repeats(new := measurements(data), origin.data, " ".join(sources))
    family = Family(sources)
    theory = Theory(config, data, kind_of(config))
    bound = family.bound_protons if KINDS[theory.kind].has_nuclei else None
    if bound:
        prior = with_own_theory(bound, family.source, config.theory)
    else:
        prior = compared([family.first], theory.kind, config.theory)
    theory.usage.refuse(theory.usage.outside(prior), family.source)
    theory.check_sensitive(tables := theory.tables_of(prior))
    caveats = theory.usage.on_predicted(prior) + theory.caveats
    say_each(caveat.text for caveat in caveats)
    values = prior.errors.others(predict(tables, prior.bound_in(theory.nuclei), len(data.values)))
    covariance = data.covariance(values.mean(axis=0)) + theory.covariance
    weight = weights(len(data.values) * chi2(values - data.values, covariance))
    effective = effective_replicas(np.bincount(family.originals, weight))
    if effective < FEWEST:
        raise FitError(
            f"Only {effective:.1f} of the {len(weight)} replicas remain effective, so these data "
            "are too strong for reweighting. Fit them instead: pdffit fit extra_data=[...]"
        )
    means = np.array([values.mean(axis=0), weight @ values])
    before, after = chi2(means - data.values, covariance).tolist()
    summary = {
        "method": "Reweighted",
        "points": len(data.values),
        "chi2_before": before,
        "chi2_after": after,
        "effective_replicas": effective,
        "weights": weight.tolist(),
        "caveats": list(map(asdict, caveats)),
    }
    chosen = unweight(weight, len(weight))
    summary["distinct_replicas"] = family.distinct(chosen)
    family.provenance = origin.reweighted(new, saved_settings(config))
    name = config.name if "name" in given else f"{family.name}_reweighted"
    folder = family.derive(Recipe.chosen(family.first, chosen), config.output, name, summary)
    say(
        f"chi2/N of the new data goes from {before:.3f} to {after:.3f}, with {effective:.1f} "
        f"of {len(weight)} replicas effective. Wrote {folder}."
    )
    say_each((derived := PDF(folder)).summary.get("left_out", ()))
    return derived


def _settings(origin: Provenance, given: Mapping[str, Any]) -> Config:
    """The theory is that of the set's fit, or for a set from elsewhere that of `experiment`."""
    settings = NO_DATA | dict(flatten(given))
    experiment = settings.pop("experiment", None)
    if origin.config and not experiment:
        settings.setdefault("config", origin.config)
    config = load_config(experiment, settings)
    require(bool(config.extra_data or set_names(config.data)), "extra_data", [], "the new data")
    check_new(config.output)
    return config
