"""Inclusive deep-inelastic scattering, polarised or not."""

import pandas as pd

from pdffit.config import DataConfig, TheoryConfig
from pdffit.errors import InputError
from pdffit.formats.sheet import refuse
from pdffit.measurements.dataset import MAX_POINTS
from pdffit.processes.base import D_STATES, LeptonScattering, Ratio, is_deeply_inelastic
from pdffit.processes.currents import Charged, Current, Neutral
from pdffit.processes.fonll import BEAMS, StructureFunction
from pdffit.processes.observables import CURRENTS, OBSERVABLES, POLARISED, Scattering
from pdffit.qcd.grid import GRID, Array
from pdffit.qcd.nuclei import LETTERS, RULE, Nucleus

LEPTONS = {
    "e-": (1, -1),
    "e+": (-1, 1),
    "mu-": (1, -1),
    "mu+": (-1, 1),
    "nu": (1, 1),
    "nubar": (-1, -1),
}
"""The lepton number, and the charge of the W that it emits."""
NEUTRINOS = ("nu", "nubar")


class Dis(LeptonScattering):
    """A point with a `denominator` is a ratio: on `target`, over the same on that target."""

    columns = (
        "observable",
        "target",
        "denominator",
        "lepton",
        "current",
        "x",
        "Q2",
        "y",
        "k_nnlo",
        "d_state",
    )
    optional = ("denominator", "lepton", "current", "y", "sqrt_s", "k_nnlo", "d_state")
    choices = {  # noqa: RUF012
        "observable": tuple(OBSERVABLES),
        "lepton": tuple(LEPTONS),
        "current": CURRENTS,
        "d_state": D_STATES,
    }
    texts = ("target", "denominator")
    most_points = MAX_POINTS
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
        refuse(points, points.sqrt_s <= 0, "sqrt_s", "it must be above 0")
        refuse(points, points.k_nnlo < 0, "k_nnlo", "it cannot be negative")
        points = points.assign(
            y=points.y.fillna(points.Q2 / (points.x * points.sqrt_s**2)),
            **{column: _nuclei(points, column, column in self.optional) for column in self.texts},
        )
        for name, part in _with_currents(points).groupby("observable", sort=False):
            _check_observable(name, part)
        return points

    def passes(self, points: pd.DataFrame, cuts: DataConfig) -> Array:
        """NNPDF's K-factors are zero where they were never computed."""
        known = points.get("k_nnlo", 1) != 0
        return (is_deeply_inelastic(points, cuts) & known).to_numpy()

    def terms(self, points: pd.DataFrame, theory: TheoryConfig) -> Ratio:
        points, ratio = _with_currents(points.reindex(columns=self.columns)), Ratio([], [])
        points = points.assign(divided=points.denominator.notna())
        alike = points.groupby(["observable", "current", "lepton", "divided"]).indices
        for (name, boson, lepton, divided), rows in alike.items():
            part, observable = points.iloc[rows], OBSERVABLES[name]
            number, charge = LEPTONS.get(lepton, (0, 0))
            current: Current = Neutral(boson == "NC", tag=observable.tag)
            if boson == "CC":
                current = Charged(charge, tag=observable.tag)
            x, q2, y = part[["x", "Q2", "y"]].to_numpy(float).T
            gamma2 = 4 * theory.target_mass**2 * x**2 / q2
            above, below = observable.sums(Scattering(x, q2, y, gamma2, number, boson == "CC"))
            k = part.k_nnlo.astype(float).fillna(1).to_numpy() if theory.order == "nnlo" else 1
            sides = [({f: k * factor for f, factor in above.items()}, part), (below, part)]
            if divided:
                sides[1] = above, part.assign(target=part.denominator)
            for terms, (factors, on) in zip(
                (ratio.numerator, ratio.denominator), sides, strict=True
            ):
                if factors:
                    own = theory.for_beam(BEAMS[next(iter(factors))])
                    function = StructureFunction(factors, on, own, current, self.damping)
                    terms += [term.at(rows) for term in function.fonll()]
        return ratio

    def coverage(self, points: pd.DataFrame) -> tuple[Array, Array]:
        return points.x.to_numpy(), points.Q2.to_numpy()

    def order(self, theory: TheoryConfig) -> str:
        return theory.order

    def accuracy(self, theory: TheoryConfig) -> str:
        damped = "damped " if theory.damping else ""
        scheme = ("massless quarks", f"{damped}FONLL-A", f"{damped}FONLL-C")[theory.loops]
        corrections = "with" if theory.target_mass else "without"
        return f"{theory.order.upper()}, {scheme}, {corrections} target-mass corrections"

    def caveat(self, points: pd.DataFrame, theory: TheoryConfig) -> str:
        charged = "CC" in set(_with_currents(points).current)
        return (
            charged
            * ("; a W sees quark masses", "", "; a W's mass effects stop at NLO")[theory.loops]
        )


def _with_currents(points: pd.DataFrame) -> pd.DataFrame:
    """With each row's lepton as a word, perhaps empty, and its current."""
    usual = points.observable.map({name: o.currents[0] for name, o in OBSERVABLES.items()})
    usual = usual.mask(points.lepton.isin(NEUTRINOS), "CC")
    return points.assign(
        lepton=points.lepton.astype(object).fillna(""),
        current=usual.mask(points.current.notna(), points.current.astype(object)),
    )


def _nuclei(points: pd.DataFrame, column: str, optional: bool) -> pd.Series:
    """A column of targets, by their usual names."""
    cells, names = points[column].astype(object).fillna(""), {}
    for cell in cells.unique():
        try:
            names[cell] = None if optional and cell == "" else Nucleus.parse(cell).name
        except InputError:
            refuse(points, cells == cell, column, f"it must be {RULE}")
    return cells.map(names)


def _check_observable(name: str, points: pd.DataFrame) -> None:
    observable, charged = OBSERVABLES[name], points.current == "CC"
    if observable.needs_y:
        rule = f"{name} needs a y between 0 and 1, or a sqrt_s that gives one"
        refuse(points, ~points.y.between(0, 1, inclusive="right"), "y", rule)
    rule = f"{name} needs {' or '.join(observable.currents)}"
    refuse(points, ~points.current.isin(observable.currents), "current", rule)
    refuse(points, points.lepton.isin(NEUTRINOS) & ~charged, "current", "a neutrino needs CC")
    rule = f"a charged current needs one of {', '.join(LEPTONS)}"
    refuse(points, charged & (points.lepton == ""), "lepton", rule)
    if name in POLARISED:
        rule = f"for {name} it must be one of {', '.join(LETTERS)}"
        refuse(points, ~points.target.isin(list(LETTERS)), "target", rule)
        rule = f"{name} cannot be a ratio between targets"
        refuse(points, points.denominator.notna(), "denominator", rule)
