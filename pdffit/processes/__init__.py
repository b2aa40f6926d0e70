"""Processes: from the kinematics of a measurement to weights on the partons."""

from pdffit.measurements.dataset import DataSet
from pdffit.processes.base import Process
from pdffit.processes.dis import Dis
from pdffit.processes.grids import at_best_order
from pdffit.processes.jets import Dijet, Jet
from pdffit.processes.moment import Moment
from pdffit.processes.pi0 import Pi0
from pdffit.processes.sia import Sia
from pdffit.processes.sidis import Sidis
from pdffit.processes.w import W

PROCESSES: dict[str, Process] = {
    "dis": Dis(),
    "w": W(),
    "jet": Jet(),
    "dijet": Dijet(),
    "sia": Sia(),
    "sidis": Sidis(),
    "pi0": Pi0(),
    "moment": Moment(),
}
BUILT_IN_COLUMNS = frozenset(c for p in PROCESSES.values() for c in (*p.columns, *p.optional))
"""Without those of any process that a user adds."""


def own_process(dataset: DataSet) -> Process | None:
    """Our own theory for a set, if its kinematics say enough."""
    if dataset.process not in PROCESSES or "observable" not in dataset.kinematics:
        return None
    return at_best_order(PROCESSES[dataset.process], dataset.kinematics)
