"""Processes: from the kinematics of a measurement to weights on the partons."""

from pdffit.processes.base import Process
from pdffit.processes.dis import Dis
from pdffit.processes.jets import Dijet, Jet
from pdffit.processes.w import W

PROCESSES: dict[str, Process] = {"dis": Dis(), "w": W(), "jet": Jet(), "dijet": Dijet()}
