"""From the units that a table states to ours: GeV, nb, and pure numbers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.errors import InputError
from pdffit.formats.units import Unit, mentions_a_scale_factor, parse_unit, split_units
from pdffit.processes import BUILT_IN_COLUMNS
from pdffit.userdata.layout import Layout, line

OBSERVABLE_UNITS = {"dsigma/dz": "nb", "sigma_nu": "1e-38 cm^2/GeV"}
"""All other observables are pure numbers."""
ENERGY_POWERS = {"Q2": 2, "W2": 2, "sqrt": 1, "pT": 1, "ET": 1, "m": 1}
"""By the first word of a column's name."""


def stated_units(header: str, layout: Layout, *aliases: str) -> str | None:
    """What the card's `units` say of a column."""
    names = {name.lower() for name in (header, split_units(header)[0], *aliases)}
    return next((units for name, units in layout.units.items() if name.lower() in names), None)


def kinematic_factor(ours: str, header: str, layout: Layout, path: Path) -> float:
    """What takes the numbers of a column to our units."""
    name, units = split_units(header)
    stated = stated_units(header, layout, ours)
    unit = parse_unit(units if stated is None else stated)
    power = ENERGY_POWERS.get(ours.split("_")[0], 0)
    if unit and (stated is not None or not mentions_a_scale_factor(name)):
        # Tables often give Q² "in GeV". The dimension of a user's own column is unknown.
        is_loose = (power == 2 and re.search("2|²", name)) or ours not in BUILT_IN_COLUMNS
        if unit.dimension == (0, power) or (unit.size == 1 and not unit.energy and not unit.area):
            return unit.size
        if is_loose and unit.size == 1 and not unit.area:
            return 1.0
    expected = ("1", "GeV", "GeV^2")[power]
    raise InputError(
        f"{path}: {ours} is {f'in {expected}' if power else 'a pure number'}, and '{header}' "
        f"cannot be converted to that. In a card, {line('units', name, expected)} takes the "
        f"numbers as they are, and a unit such as {f'1e-3 {expected}'.removesuffix(' 1')} scales "
        "them."
    )


def value_factor(
    header: str, units: str, layout: Layout, kinematics: pd.DataFrame, path: Path
) -> float:
    """What takes the values and the absolute errors to the units of the theory.

    Args:
        units: Those that the table states for the values.
    """
    name, stated = split_units(header)[0], stated_units(header, layout, "value")
    units = units if stated is None else stated
    size = size_in_our_units(units, kinematics)
    is_scaled = stated is None and (mentions_a_scale_factor(name) or "%" in name)
    ours = our_units(kinematics) or "1"
    if size is None or is_scaled:
        if layout.scale is None:
            problem = "a factor in its name" if is_scaled else f"the units '{units}'"
            raise InputError(
                f"{path}: '{name}' has {problem}, which pdffit cannot convert to "
                f"{'a pure number' if ours == '1' else ours}. In a card, `scale: FACTOR` "
                "multiplies the values and the absolute errors."
            )
        return layout.scale
    if stated is not None or size == 1:
        return size * (layout.scale or 1)
    # A `scale` or a `factor` may be there for the units, or for another reason.
    factor = kinematics.get("factor", pd.Series([1.0]))
    if layout.scale is None and np.allclose(factor * size, 1, 1e-9, 0):
        return 1.0
    if (factor == 1).all() and np.isclose(layout.scale or size, size, 1e-9, 0):
        return size
    raise InputError(
        f"{path}: '{name}' is in {units}. Does the {'scale' if layout.scale else 'factor'} convert "
        f"that already? In a card, say {line('units', 'value', ours)} if it does, and "
        f"{line('units', 'value', repr(units))} if it does not."
    )


def our_units(kinematics: pd.DataFrame) -> str | None:
    """Those of the predictions. None if the theory is the user's, or the rows differ in them."""
    found = {OBSERVABLE_UNITS.get(name, "") for name in kinematics.get("observable", ())}
    return found.pop() if len(found) == 1 else None


def size_in_our_units(units: str, kinematics: pd.DataFrame, power: int = 1) -> float | None:
    """For units of the values, to some power. None if they cannot be converted."""
    if (unit := parse_unit(units)) in (None, Unit()):
        return unit and 1.0
    assert unit
    if "observable" not in kinematics:  # a PineAPPL table has the dimension and units of its data
        return unit.size if unit.dimension == (0, 0) else 1.0
    if (name := our_units(kinematics)) is None or (ours := parse_unit(name)) is None:
        return None
    has_jacobian = "factor" in kinematics and (kinematics.factor != 1).any()
    if unit.area == power * ours.area and (unit.energy == power * ours.energy or has_jacobian):
        return float(f"{unit.size / ours.size**power:.12g}")
    return None
