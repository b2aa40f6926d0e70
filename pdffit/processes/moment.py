"""Truncated moments of helicity PDFs, as from the lattice: ∫ x^(n-1) Δf dx at a scale."""

import numpy as np
import pandas as pd

from pdffit.config import TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio, Term, by_flavours
from pdffit.qcd.flavours import COMBINATIONS
from pdffit.qcd.grid import GRID


class Moment(Process):
    columns = ("observable", "flavour", "n", "x_min", "x_max", "Q2")
    choices = {"observable": ("moment",), "flavour": tuple(COMBINATIONS)}  # noqa: RUF012

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        refuse(points, ~points.n.between(1, 10), "n", "it must be from 1 to 10")
        refuse(points, ~points.Q2.between(0.5, 1e10), "Q2", "it must be from 0.5 to 1e10 GeV²")
        lowest = np.where(points.n < 2, GRID.x_min, 0)
        rule = f"it must be at least {GRID.x_min:g}, or 0 if n is 2 or more"
        refuse(points, points.x_min < lowest, "x_min", rule)
        in_order = (points.x_max > np.maximum(points.x_min, GRID.x_min)) & (points.x_max <= 1)
        refuse(points, ~in_order, "x_max", "it must be above x_min and at most 1")
        return points

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        # The empty higher orders have a change of scale compensated to the order of the evolution.
        weights = np.zeros((theory.loops + 1, len(points), 1, GRID.size))
        for row, p in enumerate(points.itertuples()):
            weights[0, row] = GRID.integral(p.x_min, p.x_max, p.n)
        channels = np.array([[COMBINATIONS[flavour]] for flavour in points.flavour])
        q2 = points.Q2.to_numpy()
        terms = [
            Term(rows, ("helicity",), q2[rows], nf, 0, weights[:, rows], channels[rows])
            for nf, rows in by_flavours(q2, theory)
        ]
        return Ratio(terms, [])

    def order(self, theory: TheoryConfig) -> str:
        return theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        return f"MS-bar moments with {theory.order.upper()} evolution"
