"""What the tests share with the scripts that run eko and yadism."""

from pathlib import Path

import numpy as np

from pdffit.qcd.coupling import Coupling
from pdffit.qcd.evolution import Evolution
from pdffit.qcd.grid import GRID
from pdffit.qcd.kernels import load_kernels
from tests.toys import TOYS

STORED = Path(__file__).parent / "stored"


def our_evolution(case):
    coupling = Coupling(case["order"], 0.118, (1.51, 4.92), case["exact"])
    kernels = load_kernels(case["kind"], errata=False)
    return Evolution(kernels, coupling, GRID, case["q0"], case["nf0"])


def toy_with_heavy_quarks(kind, x, nf):
    """Charm and bottom, where active, are shares of the strange sea."""
    xf = TOYS[kind](x)
    xf[7:] = np.outer([0.5, 0.5, 0.2, 0.2], xf[5])
    xf[2 * nf + 1 :] = 0
    return xf
