"""What runs that an earlier pdffit stored mean now.

Format 1 has no `method`, and lacks the keys that came with it. The default of every such key in
its schema is the choice of `method=published`, so no key needs a rule of its own here.
"""

from collections.abc import Mapping
from dataclasses import MISSING, asdict, fields, is_dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np

from pdffit.config import ClosureConfig, Config
from pdffit.formats.files import read_yaml
from pdffit.formats.stored import read_table
from pdffit.measurements.catalogue import catalogue
from pdffit.paths import user_path
from pdffit.theory.repeats import measurements
from pdffit.theory.selection import select_data, set_names
from pdffit.userdata import read_extra

METHOD_OF_FORMAT_1 = "published"
ALWAYS_STORED = ("data", "theory", "mhou", "model", "training")
"""The sections that every config.yaml and best.yaml has in full."""

CORRECTED_SET = "STAR-2013_2JET_510GEV_D-ALL"
"""Format 1 lacked its cut on |Δη|."""
CORRECTED_SET_SHIFTS = {"theory predictions": 0.01, "theory errors": 2.0}
"""Bounds on what that cut does to the sums in inputs.json. nnlo_mhou's move by 0.003 and 0.6."""
CORRECTED_TABLES_SHIFT = 1e-5
"""The same for the errata of the massive coefficient functions, as a share of the sums."""


def is_format_1(folder: Path) -> bool:
    """Whether the run in a folder was begun in that format."""
    path = folder / "inputs.json"
    return path.is_file() and read_yaml(path).get("format_version", 1) == 1


def is_stored(settings: Mapping[str, Any], schema: type) -> bool:
    """Whether pdffit wrote these settings, as opposed to a user who lists only some."""
    sections = {field.name: field.type for field in fields(schema)}
    return all(is_whole(settings.get(name), sections[name]) for name in ALWAYS_STORED)


def is_whole(section: Any, schema: Any) -> bool:
    """Whether a section has every key that has no default."""
    required = {f.name for f in fields(schema) if f.default is f.default_factory is MISSING}
    return isinstance(section, Mapping) and required <= set(section)


def migrated(settings: Any, schema: Any) -> Any:
    """Stored settings, with the defaults of the keys that came after them, at every depth."""
    if not isinstance(settings, Mapping):
        return settings
    if get_origin(schema) is dict:
        return {name: migrated(entry, get_args(schema)[1]) for name, entry in settings.items()}
    whole = dict(settings)
    for section in filter(is_dataclass, (schema, *get_args(schema))):  # it may be optional
        for field in fields(section):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if field.name in settings:
                whole[field.name] = migrated(settings[field.name], field.type)
            elif default is not MISSING:
                whole[field.name] = asdict(default) if is_dataclass(type(default)) else default
    return whole


def corrected_inputs(
    begun: Mapping[str, float], now: Mapping[str, float], config: Config
) -> dict[str, float]:
    """The sums of a format 1 run, with today's where our own corrections explain the difference."""
    shifts = dict.fromkeys(CORRECTED_SET_SHIFTS, 0.0)
    excluded = any(fnmatchcase(CORRECTED_SET, pattern) for pattern in config.data.exclude)
    if CORRECTED_SET in set_names(config.data) and not excluded:
        shifts |= CORRECTED_SET_SHIFTS
    if isinstance(config, ClosureConfig):  # whose data are predictions
        shifts["data values"] = shifts["theory predictions"]
    return dict(begun) | {
        key: now[key]
        for key in shifts.keys() & begun.keys() & now.keys()
        if abs(now[key] - begun[key]) <= shifts[key] + CORRECTED_TABLES_SHIFT * abs(now[key])
    }


def changed_since_fit(folder: Path, config: Config) -> str | None:
    """An entry of extra_data whose points are not those in a finished fit's predictions.csv.

    A fit of format 1 has no copy of its files to compare with.
    """
    path, entries = folder / "predictions.csv", config.extra_data
    if not (entries and path.is_file() and all(user_path(entry).exists() for entry in entries)):
        return None
    then, now = read_table(path, None, "dataset"), measurements(select_data(config))
    columns = then.columns.intersection(now.select_dtypes("number").columns)
    for entry in entries:
        names = [dataset.name for dataset in read_extra(entry) if dataset.name not in catalogue()]
        old, new = (t.loc[t.dataset.isin(names), columns].to_numpy(float) for t in (then, now))
        if old.shape != new.shape or not np.allclose(old, new, 1e-9, 0, equal_nan=True):
            return entry
    return None
