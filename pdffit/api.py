"""The Python interface.

Settings are those of the command line. Nested ones are mappings or dotted keys:
`theory={"order": "nlo"}` and `**{"theory.order": "nlo"}` are the same.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pdffit.compose import load_config
from pdffit.config import one_of
from pdffit.errors import InputError
from pdffit.processes import PROCESSES
from pdffit.processes.dis import BEAMS, PROTON_SHARE
from pdffit.qcd.grid import GRID, Array
from pdffit.results.fit import Fit, Run
from pdffit.theory import fk
from pdffit.theory.beams import Beam, evolution
from pdffit.theory.inputs import read_input


def fit(experiment: str | None = None, **settings: Any) -> Fit:
    """Run a fit, such as `fit("nnlo_mhou", replicas=100)`, and return it."""
    from pdffit.commands.fit import run

    return run(load_config(experiment, settings))


def predict(experiment: str | None = None, **settings: Any) -> Run:
    """Compare a set with the data, such as `predict("nnlo", pdf="NNPDFpol11_100")`."""
    from pdffit.commands.predict import run

    return run(load_config(experiment, settings))


def load(folder: str | Path) -> Run:
    """Open a finished run: a Fit, unless it only holds predictions."""
    run = Run(folder)
    return Fit(folder) if "replicas" in run.summary else run


def structure_function(
    name: str, pdf: str | Path, x: ArrayLike, q2: ArrayLike, target: str = "p", **theory: Any
) -> Array:
    """g1, F1 or F2 of a set on p, n or d, with the keys of `theory`, such as order="nlo".

    Returns:
        Shape (member, point), from member 0.
    """
    one_of("name", name, BEAMS)
    one_of("target", target, PROTON_SHARE)
    x, q2 = (np.ravel(values) for values in np.broadcast_arrays(x, q2))
    if not np.all((x >= GRID.x_min) & (x < 1) & (q2 >= 0.5) & (q2 <= 1e10)):
        raise InputError(f"x must be from {GRID.x_min:g} to below 1, and q2 from 0.5 to 1e10 GeV².")
    settings = load_config(settings={"theory": theory}).theory
    source = read_input("pdf", str(pdf), BEAMS[name], settings.q0, shipped=False)
    points = pd.DataFrame({"observable": name, "target": target, "x": x, "Q2": q2})
    beams = {source.kind: Beam(evolution(source.kind, settings, source.q))}
    tables = fk.fk_tables(PROCESSES["dis"].terms(points, settings), len(points), beams)
    return fk.predict(tables, source.xf, len(points))
