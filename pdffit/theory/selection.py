"""From a config to the data that pass its cuts."""

import logging
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from pdffit.config import Config, DataConfig, TrainedConfig, one_of
from pdffit.errors import InputError
from pdffit.measurements.catalogue import (
    catalogue,
    is_partly_correlated,
    load_dataset,
    repeated_rows,
)
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import MAX_POINTS, DataSet
from pdffit.processes import PROCESSES, own_process
from pdffit.theory.repeats import measurements, refuse_repeats
from pdffit.userdata import read_extra

log = logging.getLogger(__name__)


def select_data(config: Config) -> Data:
    """The named sets and extra_data, less data.exclude. A card for a named set takes its place."""
    _refuse_repeated_names("data.sets", config.data.sets)
    extra = _extra(config.extra_data)
    sets = {name: load_dataset(name, config.data.errata) for name in set_names(config.data)}
    sets |= {dataset.name: dataset for dataset in extra}
    known = [*catalogue(), *sets]
    for name in _matching("data.multiplicative", config.data.multiplicative, known):
        if name in sets:
            sets[name] = sets[name].made_multiplicative()
    for name in _matching("data.exclude", config.data.exclude, known):
        sets.pop(name, None)
    if not sets:
        raise InputError("data.sets, less data.exclude, is empty. `pdffit list` shows the sets.")
    if not config.data.keep_repeats:
        sets = _without_repeats(sets, own=[dataset.name for dataset in extra])
    for process in config.data.processes or ():
        one_of("data.processes", process, dict.fromkeys(s.process for s in sets.values()))
    chosen = [s for s in sets.values() if s.process in (config.data.processes or [s.process])]
    share = config.data.compass_correlation
    chosen = [s.partly_correlated(share) if is_partly_correlated(s.name) else s for s in chosen]
    for name in sorted({s.name for s in extra} - {s.name for s in chosen}):
        key = "data.processes" if name in sets else "data.exclude"
        log.warning("%s leaves out %s, which extra_data gives.", key, name)
    data = after_cuts(_without_errors(chosen, config.data.drop_errors), config.data)
    if extra and isinstance(config, TrainedConfig):  # `predict` may compare one set in two ways
        refuse_repeats(measurements(data))
    return data


def set_names(config: DataConfig) -> list[str]:
    """data.sets, and the named sets that data.include matches."""
    included = _matching("data.include", config.include, list(catalogue()))
    return list(dict.fromkeys([*config.sets, *included]))


def _matching(key: str, patterns: list[str], known: list[str]) -> list[str]:
    """The names of the data sets that the patterns of a config key match."""
    names = []
    for pattern in patterns:
        if not (matched := [name for name in known if fnmatchcase(name, pattern)]):
            raise InputError(f"{key}: '{pattern}' matches no data set. See `pdffit list`.")
        names += matched
    return names


def _extra(entries: list[str]) -> list[DataSet]:
    """Cards for named sets do not count towards the limits."""
    sets = [dataset for entry in entries for dataset in read_extra(entry)]
    new = [dataset for dataset in sets if dataset.name not in catalogue()]
    if (size := sum(map(len, new))) > MAX_POINTS:
        raise InputError(f"extra_data has {size} points in all; the limit is {MAX_POINTS}.")
    for name, ours in PROCESSES.items():
        if (size := sum(len(s) for s in new if s.process == name)) > ours.most_points:
            raise InputError(
                f"extra_data has {size} points of {name}; the limit is {ours.most_points}."
            )
    _refuse_repeated_names("extra_data", [dataset.name for dataset in sets])
    return sets


def _refuse_repeated_names(key: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{key} names the set {repeated[0]} twice.")


def _without_repeats(sets: dict[str, DataSet], own: list[str]) -> dict[str, DataSet]:
    """Each measurement of the named sets once. The user's own sets may have other rows."""
    kept = dict(sets)
    for name, dataset in sets.items():
        if name not in own and (rows := repeated_rows(name, sets)):
            kept[name] = dataset.select(~dataset.kinematics.index.isin(rows))
            if not kept[name]:
                log.warning(
                    "%s is left out, since another of the data sets holds the same measurement. "
                    "data.keep_repeats=true keeps it.",
                    kept.pop(name).name,
                )
    return kept


def _without_errors(sets: list[DataSet], patterns: list[str]) -> list[DataSet]:
    for pattern in patterns:
        marks = [np.array([fnmatchcase(n, pattern) for n in s.correlations], bool) for s in sets]
        if not any(map(np.any, marks)):
            log.warning("data.drop_errors: '%s' matches no source of error in these data.", pattern)
        sets = [s.without_errors(dropped) for s, dropped in zip(sets, marks, strict=True)]
    return sets


def after_cuts(sets: Sequence[DataSet], config: DataConfig) -> Data:
    kept = [s.select(p.passes(s.kinematics, config)) if (p := own_process(s)) else s for s in sets]
    cuts = f"data.q2_min={config.q2_min:g} and data.w2_min={config.w2_min:g}"
    if any(s.process == "sia" for s in sets):
        cuts = f"on z (data.z_min, data.z_min_at_pole, data.z_max), {cuts}"
    if not any(kept):
        raise InputError(f"The cuts {cuts} leave no data points.")
    if emptied := [dataset.name for dataset in kept if not dataset]:
        log.warning("The cuts %s leave nothing of %s.", cuts, ", ".join(emptied))
    for before, after in zip(sets, kept, strict=True):
        if 0 < len(after) < len(before) and before.name not in catalogue():
            left = f"{len(after)} of the {len(before)} points of {before.name}"
            log.warning("The cuts %s leave %s.", cuts, left)
    return Data([dataset for dataset in kept if dataset])
