"""The covariance of missing higher orders, from scale variations (arXiv:1906.10698, Section 4)."""

import logging
from collections.abc import Mapping

import numpy as np

from pdffit.config import MhouConfig
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.dataset import DataSet
from pdffit.processes import own_process
from pdffit.processes.base import Process
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Scales

log = logging.getLogger(__name__)

UP, DOWN = 2.0, 0.5
FACTORISATION = (Scales(UP, 1), Scales(DOWN, 1))
RENORMALISATION = (Scales(1, UP), Scales(1, DOWN))
BOTH = (Scales(UP, UP), Scales(DOWN, DOWN))
VARIATIONS = (*FACTORISATION, *RENORMALISATION, *BOTH)


def varied_by(config: MhouConfig, dataset: DataSet) -> Process | None:
    """FK tables have no scales to vary, so our own theory stands in where we have one.

    Just above a threshold, a massless heavy quark is a poor approximation, and its variation
    would make a step in the errors. So the varied process takes it in gradually.
    """
    covered = config.processes is None or dataset.process in config.processes
    if config.prescription == "none" or not covered:
        return None
    if dataset.theory and dataset.theory.has_scales:
        return dataset.theory
    if not (ours := own_process(dataset)):
        log.warning("%s has no theory uncertainty: FK tables have no scales to vary.", dataset.name)
    return ours and ours.damped(config.damping)


def theory_covariance(
    prescription: str, shifts: Mapping[Scales, Array], process: Array, born: Array
) -> Covariance:
    """μF is common to all points, and each process has its own μR.

    Args:
        shifts: Varied minus central predictions.
        process: The process of each point.
        born: Whether a point is a Born-level asymmetry. There μR cancels, so the 3-point
            prescription takes the uncompensated variation of μF as the process's own.
    """
    own = np.equal.outer(np.unique(process), process)

    def independent(up: Array, down: Array) -> Array:
        """Shifts whose products add up to the mean δδ', when each process draws its own sign."""
        return np.vstack([(up + down) / 2, own * (up - down) / 2])

    f, r, both = (
        np.array([shifts[s] for s in pair]) for pair in (FACTORISATION, RENORMALISATION, BOTH)
    )
    if prescription == "three_point":
        root = independent(*np.where(born, f, r))
    else:
        root = np.sqrt(2 / 3) * np.vstack([f / np.sqrt(2), independent(*r), independent(*both)])
    return Covariance([], root[root.any(axis=1)].T)
