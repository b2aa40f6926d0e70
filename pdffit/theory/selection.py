"""From a config to the data that pass its cuts."""

import logging
from collections import Counter
from fnmatch import fnmatchcase

from pdffit.config import DataConfig
from pdffit.errors import InputError
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.data import Data
from pdffit.processes import PROCESSES

log = logging.getLogger(__name__)


def select_data(config: DataConfig) -> Data:
    if repeated := [name for name, count in Counter(config.sets).items() if count > 1]:
        raise InputError(f"data.sets names {repeated[0]} twice.")
    for pattern in config.exclude:
        if not any(fnmatchcase(name, pattern) for name in catalogue()):
            raise InputError(f"data.exclude: '{pattern}' matches no data set. See `pdffit list`.")
    names = [n for n in config.sets if not any(fnmatchcase(n, p) for p in config.exclude)]
    if not names:
        raise InputError("data.sets, less data.exclude, is empty. `pdffit list` shows the sets.")

    sets = [
        s.select(PROCESSES[s.process].passes(s.kinematics, config))
        for s in map(load_dataset, names)
    ]
    cuts = f"data.q2_min={config.q2_min:g} and data.w2_min={config.w2_min:g}"
    if not any(sets):
        raise InputError(f"The cuts {cuts} leave no data points.")
    if emptied := [dataset.name for dataset in sets if not dataset]:
        log.warning("The cuts %s leave nothing of %s.", cuts, ", ".join(emptied))
    return Data([dataset for dataset in sets if dataset])
