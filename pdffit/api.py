"""The Python interface: one function per command.

Settings are those of the command line. Nested ones are mappings or dotted keys:
`theory={"order": "nlo"}` and `**{"theory.order": "nlo"}` are the same. A set is a folder, a name,
or an object that one of these functions returned.
"""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pdffit.commands import execute
from pdffit.compose import load_config
from pdffit.config import one_of
from pdffit.errors import InputError
from pdffit.processes.base import Ratio
from pdffit.processes.fonll import BEAMS, StructureFunction
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.nuclei import LETTERS, Nucleus
from pdffit.results.pdf import PDF, Set, listed
from pdffit.results.run import Closure, Fit, Run, Search
from pdffit.results.run import load as load
from pdffit.theory import fk
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.caveats import on_evolution, on_own_values
from pdffit.theory.inputs import InputSet, read_compared
from pdffit.theory.own import KEYS, evolving

log = logging.getLogger(__name__)


def fit(experiment: str | None = None, **settings: Any) -> Fit:
    """Run a fit, such as `fit("nnlo_mhou", replicas=100)`, and return it."""
    return _configured("fit", experiment, settings, in_process=True)


def hyperopt(experiment: str | None = None, **settings: Any) -> Search:
    """Search for the best model by k-folding, such as `hyperopt("nnlo_mhou", trials=200)`."""
    return _configured("hyperopt", experiment, settings)


def closure(experiment: str | None = None, **settings: Any) -> Closure:
    """Fit data made from the set `pdf`, and see whether the errors cover it."""
    return _configured("closure", experiment, settings, in_process=True)


def merge(*runs: Set, **settings: Any) -> Fit:
    """Join the parts of a fit that was split over jobs."""
    return _on_sets("merge", runs, settings)


def predict(experiment: str | None = None, **settings: Any) -> Run:
    """Compare a set with the data, such as `predict("nnlo", pdf="NNPDFpol11_100")`."""
    return _configured("predict", experiment, settings)


def pseudodata(experiment: str | None = None, **settings: Any) -> Path:
    """Write a data file from `pdf` and `template` to `output`, with or without `noise`."""
    return _configured("pseudodata", experiment, settings)


def tables(experiment: str | None = None, **settings: Any) -> Path:
    """Write our FK tables in PineAPPL's format."""
    return _configured("tables", experiment, settings)


def report(*sets: Set, **settings: Any) -> Path:
    """Write a page that compares runs and sets at `q`, and with `figures="pdf"` its figures."""
    return _on_sets("report", sets, settings)


def compress(source: Set, **settings: Any) -> PDF:
    """Keep the `members` replicas that best keep the statistics of all."""
    return _on_sets("compress", (source,), settings)


def hessian(source: Set, **settings: Any) -> PDF:
    """Convert replicas to `members` symmetric eigenvectors."""
    return _on_sets("hessian", (source,), settings)


def reweight(source: Set, **settings: Any) -> PDF:
    """Weigh replicas by their likelihood for `extra_data`."""
    return _on_sets("reweight", (source,), settings)


def structure_function(
    name: str,
    pdf: Set | Sequence[Set],
    x: ArrayLike,
    q2: ArrayLike,
    target: str = "p",
    **theory: Any,
) -> Array:
    """g1, g2, F1, F2 or FL for photon exchange, with the keys of `theory`, such as order="nlo".

    The target is p, n, d or, if unpolarised, such as Fe56. A fit with nuclei gives it its own
    bound protons, and a nuclear set must be the target's; a set of the proton gives free nucleons.

    Returns:
        Shape (member, point), from member 0.
    """
    one_of("name", name, [function for function in BEAMS if function != "xF3"])
    if BEAMS[name] == "helicity":
        one_of("target", target, LETTERS)
    target = Nucleus.parse(target).name
    try:
        x, q2 = (np.ravel(values) for values in np.broadcast_arrays(x, q2))
    except ValueError:
        raise InputError("x and q2 must have the same length, or one must be a number.") from None
    if not np.all((x >= GRID.x_min) & (x < 1) & (q2 >= 0.5) & (q2 <= 1e10)):
        raise InputError(f"x must be from {GRID.x_min:g} to below 1, and q2 from 0.5 to 1e10 GeV².")
    settings = load_config(settings={"theory": theory}).theory
    kind = "helicity" if BEAMS[name] == "helicity" else "nuclear"
    source = read_compared([os.fspath(one) for one in listed(pdf)], kind, settings)
    _check_within(source, Nucleus.parse(target), x, q2)
    own = evolving(source.own, settings, float(np.sqrt(q2.min())))
    overruled = on_own_values(source, settings, [key for key in KEYS if key in theory])
    for caveat in (*on_evolution(source, own, settings, "caution"), *overruled):
        log.warning(caveat.text)
    points = pd.DataFrame({"target": target, "x": x, "Q2": q2})
    terms = StructureFunction({name: 1}, points, replace(settings, mc=own.mc, mb=own.mb)).fonll()
    beams = {source.kind: Beam(evolution(source.kind, own, source.q))}
    xf = source.bound_in([Nucleus.parse(target).a])[:, 0]
    return fk.predict(fk.fk_tables(Ratio(terms, []), len(x), beams), xf, len(x))


def _check_within(source: InputSet, target: Nucleus, x: Array, q2: Array) -> None:
    covers = source.covers
    if not source.knows(target) or target.a in source.borrowed:
        raise InputError(f"{source.name} has no PDFs for the target {target.name}.")
    for value in x[(x < covers.x_min) | (x > covers.x_max)][:1]:
        raise InputError(
            f"x={value:g} is outside {source.name}: {covers.x_min:g} to {covers.x_max:g}."
        )
    for value in q2[q2 < covers.q_min**2 * (1 - 1e-6)][:1]:
        raise InputError(f"q2={value:g} is below {source.name}: {covers.q_min**2:g} GeV² or more.")


def _configured(
    command: str, experiment: str | None, settings: dict[str, Any], **options: Any
) -> Any:
    config = load_config(experiment, settings, command)
    return execute(command, config, **options)


def _on_sets(command: str, sets: tuple[Set, ...], settings: dict[str, Any]) -> Any:
    plain = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in settings.items()}
    return execute(command, [os.fspath(s) for given in sets for s in listed(given)], plain)
