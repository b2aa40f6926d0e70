"""Compute the pieces of FONLL with yadism, for toy distributions, at a sample of the DIS data.

Writes tests/stored/yadism.csv, which the tests compare with. `make validate` runs both. Each row
has the coefficients of a⁰, a¹ and a², and of a² ln(μR²/Q²), without target-mass corrections.
yadism_observables.csv has the same for the unpolarised observables, currents and targets.
"""

import warnings
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import yadism
from scipy.integrate import IntegrationWarning

from pdffit.compose import load_config
from pdffit.formats.files import read_yaml
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import Grid
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.selection import select_data
from tests.peers import STORED, toy_with_heavy_quarks

X = Grid(1e-5, 60).x
CARD = distribution("nnpdf-data").locate_file("nnpdf_data/theory_cards/41100000.yaml")
# The massive and asymptotic pieces include the light quarks, as in FONLL's fixed-flavour schemes.
PIECES = [
    ("massless", "ZM-VFNS", 4),
    ("massless", "ZM-VFNS", 5),
    ("massive", "FONLL-FFNS", 3),
    ("massive", "FONLL-FFNS", 4),
    ("asymptotic", "FONLL-FFN0", 3),
    ("asymptotic", "FONLL-FFN0", 4),
]
ORDERS = {"a0": (0, 0, 0, 0), "a1": (1, 0, 0, 0), "a2": (2, 0, 0, 0), "a2_log": (2, 0, 1, 0)}

# The parts of damped FONLL, with the light quarks: the scheme, and how many are light.
PARTS = {
    "massive3": ("FONLL-FFNS", 3),
    "asymptotic3": ("FONLL-FFN0", 3),
    "massless4": ("ZM-VFNS", 4),
    "massive4": ("FONLL-FFNS", 4),
    "asymptotic4": ("FONLL-FFN0", 4),
    "massless5": ("ZM-VFNS", 5),
}
LEPTONS = {"e-": "electron", "e+": "positron", "nu": "neutrino", "nubar": "antineutrino"}
# Our observable and yadism's, the current, the lepton, the target, and points (x, Q², y).
OBSERVABLES = [
    ("F2", "F2_total", "EM", "e-", "A12Z6", [(0.0125, 4, 0.5), (0.65, 40, 0.5)]),
    ("F2", "F2_total", "NC", "e-", "p", [(0.1, 8000, 0.5)]),
    ("FL", "FL_total", "NC", "e-", "p", [(1e-4, 6.5, 0.5), (0.01, 500, 0.5)]),
    ("xF3", "F3_total", "NC", "e-", "p", [(0.02, 60, 0.5), (0.25, 5000, 0.5)]),
    ("F2c", "F2_charm", "EM", "e-", "p", [(0.01, 10, 0.5)]),
    ("F2b", "F2_bottom", "EM", "e-", "p", [(0.005, 200, 0.5)]),
    ("F2", "F2_total", "CC", "nu", "Fe56", [(0.02, 4, 0.5), (0.55, 30, 0.5)]),
    ("FL", "FL_total", "CC", "nubar", "n", [(0.05, 5, 0.5), (0.3, 100, 0.5)]),
    ("xF3", "F3_total", "CC", "nu", "p", [(0.02, 4, 0.5), (0.4, 50, 0.5)]),
    ("xF3", "F3_total", "CC", "nubar", "p", [(0.1, 12, 0.5)]),
    ("sigma_r", "XSHERANC_total", "NC", "e+", "p", [(5e-5, 3.5, 0.7), (0.4, 20000, 0.5)]),
    ("sigma_r", "XSHERANC_total", "NC", "e-", "p", [(0.002, 150, 0.75), (0.08, 3000, 0.4)]),
    ("sigma_r", "XSHERACC_total", "CC", "e+", "p", [(0.008, 300, 0.37), (0.4, 8000, 0.2)]),
    ("sigma_r", "XSHERACC_total", "CC", "e-", "p", [(0.032, 1500, 0.46)]),
    ("sigma_r_c", "XSHERANCAVG_charm", "NC", "", "p", [(7e-5, 5, 0.7), (0.05, 2000, 0.4)]),
    ("sigma_r_b", "XSHERANCAVG_bottom", "NC", "", "p", [(2e-4, 5, 0.25), (0.013, 650, 0.5)]),
    ("sigma_nu", "XSCHORUSCC_total", "CC", "nu", "Pb208", [(0.045, 4, 0.7), (0.65, 30, 0.3)]),
    ("sigma_nu", "XSCHORUSCC_total", "CC", "nubar", "Pb208", [(0.125, 9, 0.8)]),
    (
        "sigma_dimuon",
        "XSNUTEVCC_charm",
        "CC",
        "nu",
        "A49.618Z23.403",
        [(0.02, 4, 0.56), (0.33, 18, 0.32)],
    ),
    ("sigma_dimuon", "XSNUTEVCC_charm", "CC", "nubar", "A49.618Z23.403", [(0.1, 30, 0.77)]),
]


def sample() -> pd.DataFrame:
    """Each set's first and last point, with its relative error, and points of a collider."""
    data = select_data(load_config())
    points = data.points.assign(error=pd.Series(data.covariance().errors) / abs(data.values))
    ends = points[points.process == "dis"].groupby("dataset").nth([0, -1])
    collider = pd.DataFrame(
        {"target": "p", "x": [1e-4, 1e-3, 0.02, 0.3], "Q2": [3, 30, 200, 3000], "error": 0}
    )
    return pd.concat([ends[list(collider)], collider])


def run(points, scheme, nf, names, current="EM", lepton="e-"):
    theory = read_yaml(Path(CARD)) | {"FNS": scheme, "NfFF": nf, "TMC": 0, "FactScaleVar": False}
    target = Nucleus.parse(points.target.iloc[0])
    if scheme == "ZM-VFNS":  # with nf flavours at every scale
        theory |= {"kcThr": 0.0, "kbThr": 0.0 if nf == 5 else np.inf, "ktThr": np.inf}
    kinematics = points.filter(["x", "Q2", "y"]).to_dict("records")
    observables = {
        "interpolation_xgrid": X.tolist(),
        "interpolation_is_log": True,
        "interpolation_polynomial_degree": 5,
        "prDIS": current,
        "TargetDIS": {"A": target.a, "Z": target.z},
        "ProjectileDIS": LEPTONS[lepton],
        "PolarizationDIS": 0.0,
        "PropagatorCorrection": 0.0,
        "NCPositivityCharge": None,
        "observables": dict.fromkeys(names, kinematics),
    }
    return yadism.run_yadism(theory, observables)


def convolved(output, name: str, kind: str, nf: int) -> np.ndarray:
    """With the toy distributions, shape (point, order)."""
    partons = [list(output["pids"]).index(pid) for pid in PIDS]
    f = toy_with_heavy_quarks(kind, X, nf) / X
    return np.array(
        [[np.sum(r.orders[o][0][partons] * f) for o in ORDERS.values()] for r in output[name]]
    )


def store_observables() -> None:
    tables = []
    for (ours, name, current, lepton, target, kinematics), part in product(OBSERVABLES, PARTS):
        scheme, nf = PARTS[part]
        points = pd.DataFrame(kinematics, columns=["x", "Q2", "y"]).assign(
            observable=ours, current=current, lepton=lepton, target=target, part=part
        )
        output = run(points, scheme, nf, [name], current, lepton or "e-")
        points[["a0", "a1", "a2"]] = convolved(output, name, "unpolarised", nf)[:, :3]
        tables.append(points)
    pd.concat(tables).to_csv(STORED / "yadism_observables.csv", index=False, float_format="%.7g")


def store_pieces() -> None:
    tables = []
    for (piece, scheme, nf), (_, points) in product(PIECES, sample().groupby("target")):
        kinds = {"g1_total": "helicity", "F2_total": "unpolarised", "FL_total": "unpolarised"}
        output = run(points, scheme, nf, kinds)
        g1, f2, fl = (convolved(output, name, kind, nf) for name, kind in kinds.items())
        two_x = 2 * points.x.to_numpy()[:, None]
        functions = {"g1": g1 / two_x, "F2": f2, "F1": (f2 - fl) / two_x}
        for name, series in functions.items():
            tables.append(
                points.assign(
                    observable=name, piece=piece, nf=nf, **dict(zip(ORDERS, series.T, strict=True))
                )
            )
        pd.concat(tables).to_csv(STORED / "yadism.csv", index=False, float_format="%.6g")


if __name__ == "__main__":
    yadism.log.silent_mode = True
    warnings.simplefilter("ignore", IntegrationWarning)  # it asks quad for 1e-13
    store_pieces()
    store_observables()
