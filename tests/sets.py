"""LHAPDF sets of toy distributions, with the quirks of public ones."""

import numpy as np

from pdffit.formats.lhapdf import Subgrid, write_set
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Grid

X = Grid(1e-7, 90).x


def write(folder, xf, info=None, x=X, q=(1, 2, 10, 100), factors=(1,), headers=None, pids=PIDS):
    """A function of x, the same at every scale, times a factor for each replica."""
    values = np.einsum("m,px,q->mxqp", factors, xf(x)[np.isin(PIDS, pids)], np.ones(len(q)))
    grid = Subgrid(x, np.array(q, float), values, tuple(PIDS[np.isin(PIDS, pids)].tolist()))
    write_set(folder, info or {}, [grid], headers or [{}] * len(factors))
    return folder


def points(folder, *rows, columns="observable,target,x,Q2"):
    """Settings for these points alone."""
    lines = [f"{columns},value,stat", *(f"{row},{k + 1},1" for k, row in enumerate(rows))]
    (path := folder / "points.csv").write_text("\n".join(lines))
    return {"data.sets": [], "data.include": [], "data.drop_errors": [], "extra_data": [path]}


def said(run):
    """What a run says about its sets, by level."""
    caveats = run.summary["caveats"]
    levels = ("limit", "caution")
    return {level: " ".join(c["text"] for c in caveats if c["level"] == level) for level in levels}
