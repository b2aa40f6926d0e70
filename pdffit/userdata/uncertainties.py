"""From the cells of a table's errors to absolute, symmetric and signed errors."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.formats.sheet import Table, numbers, refuse
from pdffit.formats.units import mentions_a_scale_factor, parse_unit, split_units
from pdffit.measurements.dataset import CORRELATED, UNCORRELATED
from pdffit.qcd.grid import Array
from pdffit.userdata.conversion import size_in_our_units, stated_units
from pdffit.userdata.labels import PERCENT, RELATIVE, TOTAL, Source
from pdffit.userdata.layout import Layout, line

POSITIVE = ("F2", "sigma_r", "sigma_r_c", "sigma_nu", "multiplicity", "dN/dz", "dsigma/dz")
"""Observables that are measured well away from zero."""
SUM_TOLERANCE = 0.05
"""An error that is this close to the sum of others, at most points, is their total."""


class Values(NamedTuple):
    """Attributes:
    numbers: In our units.
    units: As the table states them.
    factor: From the table's numbers to ours.
    are_given: False for a template that leaves them out.
    """

    numbers: Array
    units: str
    factor: float
    are_given: bool


class Error(NamedTuple):
    """Attributes:
    sizes: Absolute, and signed if the source is correlated.
    shifts: What making the error symmetric adds to the values.
    is_share: Which of the sizes were given as a share of the value.
    """

    source: Source
    sizes: Array
    shifts: Array
    is_share: Array

    @property
    def correlation(self) -> str:
        if name := self.source.shared.upper():
            return f"{name}:" if name in (CORRELATED, UNCORRELATED) else name
        return CORRELATED if self.source.is_correlated else UNCORRELATED


def read_error(
    table: Table, source: Source, values: Values, kinematics: pd.DataFrame, layout: Layout
) -> Error:
    cells, is_pair = table.cells, len(source.columns) == 2
    blank = 0.0 if source.is_correlated or table.is_hepdata else None
    sides = np.array([numbers(cells, column, blank, is_error=True) for column in source.columns])
    in_percent = np.array([cells[c].str.endswith("%").to_numpy(bool) for c in source.columns])
    if is_pair and not table.is_hepdata and (sides >= 0).all():  # the lower side as a size
        sides[1] *= -1
    if not is_pair:
        if not source.is_correlated:
            refuse(cells, sides[0] < 0, source.label, "an uncorrelated error cannot be negative")
        sides, in_percent = np.array([sides[0], -sides[0]]), in_percent[[0, 0]]
    elif source.kind == "stat" and not source.is_placed:
        rule = "the two sides of a statistical error must differ in sign"
        refuse(cells, sides[0] * sides[1] > 0, source.columns[1], rule)

    factor, is_share = 1.0, False
    if (sides != 0)[~in_percent].any():
        factor, is_share = _units(table, source, values, kinematics, layout)
    shares = in_percent | is_share
    whole = values.numbers if source.is_correlated else abs(values.numbers)
    up, down = sides * np.where(in_percent, 0.01, factor) * np.where(shares, whole, 1)
    # An asymmetric error moves the value, and widens: D'Agostini, physics/0403086.
    half, shifts = (up - down) / 2, (up + down) / 2
    sizes = np.hypot(half, np.sqrt(2) * shifts)
    if source.is_correlated:
        is_unsigned = source.kind == "norm" and (sides[0] >= sides[1]).all()
        sizes = np.copysign(sizes, np.where(values.numbers < 0, -1, 1) if is_unsigned else half)
    if not shares.any() and stated_units(source.label, layout) is None:
        _refuse_percentages(abs(sizes), values, kinematics, source.label, table)
    return Error(source, sizes, shifts, shares.any(axis=0))


def _refuse_percentages(
    sizes: Array, values: Values, kinematics: pd.DataFrame, label: str, table: Table
) -> None:
    """Some tables say only in their paper that the errors are in percent."""
    is_positive = "observable" in kinematics and kinematics.observable.isin(POSITIVE).all()
    is_large = sizes > 2 * abs(values.numbers)
    if is_positive and values.are_given and is_large.sum() > max(len(sizes) / 2, 4):
        raise InputError(
            f"{table.path}: most of '{label}' are over twice the value. Are they in percent? In a "
            f"card, say {line('units', label, repr('%'))} or {line('units', label, 'absolute')}."
        )


def _units(
    table: Table, source: Source, values: Values, kinematics: pd.DataFrame, layout: Layout
) -> tuple[float, bool]:
    """The factor on an error's numbers, and whether they then are shares of the value."""
    label, path = source.label, table.path
    name, units = split_units(label)
    stated = stated_units(label, layout)
    if source.in_percent or stated == "%":
        return 0.01, True
    if stated == "relative":
        return 1.0, True
    if stated == "absolute":
        return values.factor, False
    choices = f"In a card, say {line('units', name, 'UNITS')}: absolute, relative, '%' or a unit."
    words = name.partition(":")[0]  # a shared source may have any name
    if stated is None:
        # HEPData's labels are prose, such as "3% normalisation".
        percent = rf"(?<![\d.])(?<!\d )(?:{PERCENT})" if table.is_hepdata else PERCENT
        if re.search(percent, label, re.IGNORECASE):
            is_absolute = re.search(r"(?i)(?<![a-z])abs(olute)?(?![a-z])", words)
            if is_absolute or parse_unit(values.units) == parse_unit("%"):
                raise InputError(
                    f"{path}: is '{label}' in percent of the value, or in points? {choices}"
                )
            return 0.01, True
        if not table.is_hepdata and re.search(RELATIVE, words, re.IGNORECASE):
            raise InputError(
                f"{path}: is '{label}' a share of the value? Give it in percent, with % in its "
                f"name. {choices}"
            )
        if table.is_xfitter:
            raise InputError(f"{path}: xFitter's '{label}' may be in percent. {choices}")
        if not table.is_hepdata and mentions_a_scale_factor(words):
            raise InputError(f"{path}: '{label}' has a factor in its name. {choices}")
    units = units if stated is None else stated
    if not units or units.lower() == values.units.lower():
        return values.factor, False
    size = size_in_our_units(units, kinematics)
    of_values = size_in_our_units(values.units, kinematics) or values.factor
    # "Per mille" and "ppm" may be of the value, or not.
    if size is None or (stated is None and re.search("(?i)mil|ppm|‰", units)):
        raise InputError(f"{path}: the units of '{label}' are not understood. {choices}")
    return values.factor * size / of_values, False


def refuse_totals(errors: list[Error], table: Table) -> None:
    """A total beside its parts would count them twice. It shows in its name, or in its numbers."""
    for error in (e for e in errors if not e.source.is_placed):
        label, is_statistical = error.source.label, error.source.kind == "stat"
        others = [other for other in errors if other is not error] if _may_be_total(label) else []
        alike = [other for other in others if (other.source.kind == "stat") == is_statistical]
        uncorrelated = [other for other in alike if not other.source.is_correlated]
        is_called_total = re.search(TOTAL, label, re.IGNORECASE)
        begins_with_kind = re.match("(?i)stat|sys|corr|norm|unc", label)
        parts = alike if begins_with_kind else others
        if not (is_called_total and parts):
            candidates = (parts, uncorrelated) if begins_with_kind else (parts,)
            parts = next((some for some in candidates if _is_sum(error, some)), [])
        if parts:
            names = ", ".join(f"'{part.source.label}'" for part in parts[:4])
            raise InputError(
                f"{table.path}: '{label}' looks like a total that includes {names}. In a card, say "
                f"{line('errors', label, 'skip')} if it is, and "
                f"{line('errors', label, error.source.kind)} if it is one more error."
            )


def _may_be_total(label: str) -> bool:
    bare = rf"(sys(t(ematics?)?)?|error)([\W_]*(err(or)?|unc|u|{PERCENT}))*[\W_]*"
    return bool(re.search(TOTAL, label, re.IGNORECASE) or re.fullmatch(bare, label, re.IGNORECASE))


def _is_sum(total: Error, parts: list[Error]) -> bool:
    """In quadrature, and not only by being equal to one large part."""
    if len(parts) < 2:
        return False
    sizes, whole = abs(np.array([part.sizes for part in parts])), abs(total.sizes)
    summed = np.linalg.norm(sizes, axis=0)
    needs_several = abs(whole - summed).sum() < abs(whole - sizes.max(axis=0)).sum() / 2
    tolerance = SUM_TOLERANCE if len(set(whole)) > 3 else SUM_TOLERANCE / 10  # few agree by chance
    is_close = np.isclose(whole, summed, tolerance, 0)
    return bool(needs_several and is_close.mean() >= 0.8)  # small errors are rounded coarsely
