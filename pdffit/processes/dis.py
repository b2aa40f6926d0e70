"""Observables of inclusive deep-inelastic scattering by photon exchange."""

from collections.abc import Callable, Mapping

import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.formats.sheet import refuse
from pdffit.processes.base import Process, Ratio
from pdffit.processes.fonll import PROTON_SHARE, StructureFunction
from pdffit.qcd.grid import GRID, Array

Sum = Mapping[str, Array | float]
"""The coefficient of each structure function."""


def lepton_asymmetry(x: Array, y: Array, gamma2: Array) -> tuple[Sum, Sum]:
    """A_LL, the asymmetry of the cross section in the lepton's and the target's helicities."""
    polarised = {"g1": x * y * (2 - y - gamma2 * y**2 / 2), "g2": -x * y**2 * gamma2}
    return polarised, {"F1": x * y**2, "F2": 1 - y - gamma2 * y**2 / 4}


# From x, y and γ² = 4 M² x²/Q² to the numerator and the denominator. A "c" marks the part in
# which the photon strikes charm.
OBSERVABLES: dict[str, Callable[[Array, Array, Array], tuple[Sum, Sum]]] = {
    "g1": lambda *_: ({"g1": 1}, {}),
    "g1/F1": lambda *_: ({"g1": 1}, {"F1": 1}),
    "A1": lambda x, y, gamma2: ({"g1": 1, "g2": -gamma2}, {"F1": 1}),
    "A_LL": lepton_asymmetry,
    "g1c/F1c": lambda *_: ({"g1": 1}, {"F1": 1}),
    "F1": lambda *_: ({"F1": 1}, {}),
    "F2": lambda *_: ({"F2": 1}, {}),
    "F2c": lambda *_: ({"F2": 1}, {}),
}


class Dis(Process):
    columns = ("observable", "target", "x", "Q2", "y")
    optional = ("y", "sqrt_s")
    choices = {"observable": tuple(OBSERVABLES), "target": tuple(PROTON_SHARE)}  # noqa: RUF012
    abscissa = "x"

    def checked(self, points: pd.DataFrame) -> pd.DataFrame:
        rule = f"it must be between 0 and 1, and at least {GRID.x_min:g}"
        refuse(points, ~points.x.between(GRID.x_min, 1, inclusive="left"), "x", rule)
        refuse(
            points,
            ~points.Q2.between(0, 1e10, inclusive="right"),
            "Q2",
            "it must be above 0 and at most 1e10 GeV²",
        )
        points = points.assign(y=points.y.fillna(points.Q2 / (points.x * points.sqrt_s**2)))
        unusable = (points.observable == "A_LL") & ~points.y.between(0, 1, inclusive="right")
        refuse(points, unusable, "y", "A_LL needs a y between 0 and 1, or a sqrt_s that gives one")
        return points

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        w2 = points.Q2 * (1 - points.x) / points.x
        return (points.Q2.gt(cuts.q2_min) & w2.gt(cuts.w2_min)).to_numpy()

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        ratio = Ratio([], [])
        for name, rows in points.groupby("observable").indices.items():
            part = points.iloc[rows]
            x, q2, y = part.reindex(columns=["x", "Q2", "y"]).to_numpy(float).T
            sums = OBSERVABLES[name](x, y, 4 * theory.target_mass**2 * x**2 / q2)
            for side, coefficients in zip((ratio.numerator, ratio.denominator), sums, strict=True):
                if coefficients:
                    function = StructureFunction(coefficients, part, theory, name.endswith("c"))
                    side += [term.at(rows) for term in function.fonll()]
        return ratio

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return points.x.to_numpy(), points.Q2.to_numpy()

    def order(self, theory: TheoryConfig) -> str:
        return theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        scheme = ("massless quarks", "FONLL-A", "FONLL-C")[theory.loops]
        corrections = "with" if theory.target_mass else "without"
        return f"{theory.order.upper()}, {scheme}, {corrections} target-mass corrections"
