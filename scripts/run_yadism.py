"""Compute the pieces of FONLL with yadism, for toy distributions, at a sample of the DIS data.

Writes tests/stored/yadism.csv, which the tests compare with. `make validate` runs both. Each row
has the coefficients of a⁰, a¹ and a², and of a² ln(μR²/Q²), without target-mass corrections.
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
from pdffit.theory.selection import select_data
from tests.peers import STORED, toy_with_heavy_quarks

X = Grid(1e-5, 60).x
CARD = distribution("nnpdf-data").locate_file("nnpdf_data/theory_cards/41100000.yaml")
TARGETS = {"p": "proton", "n": "neutron", "d": "isoscalar"}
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


def sample() -> pd.DataFrame:
    """Each set's first and last point, with its relative error, and points of a collider."""
    data = select_data(load_config())
    points = data.points.assign(
        error=pd.Series(np.diag(data.covariance())) ** 0.5 / abs(data.values)
    )
    ends = points[points.process == "dis"].groupby("dataset").nth([0, -1])
    collider = pd.DataFrame(
        {"target": "p", "x": [1e-4, 1e-3, 0.02, 0.3], "Q2": [3, 30, 200, 3000], "error": 0}
    )
    return pd.concat([ends[list(collider)], collider])


def run(points: pd.DataFrame, scheme: str, nf: int):
    theory = read_yaml(Path(CARD)) | {"FNS": scheme, "NfFF": nf, "TMC": 0, "FactScaleVar": False}
    if scheme == "ZM-VFNS":  # with nf flavours at every scale
        theory |= {"kcThr": 0.0, "kbThr": 0.0 if nf == 5 else np.inf, "ktThr": np.inf}
    kinematics = points[["x", "Q2"]].to_dict("records")
    observables = {
        "interpolation_xgrid": X.tolist(),
        "interpolation_is_log": True,
        "interpolation_polynomial_degree": 5,
        "prDIS": "EM",
        "TargetDIS": TARGETS[points.target.iloc[0]],
        "ProjectileDIS": "electron",
        "PolarizationDIS": 0.0,
        "PropagatorCorrection": 0.0,
        "NCPositivityCharge": None,
        "observables": {f"{name}_total": kinematics for name in ("g1", "F2", "FL")},
    }
    return yadism.run_yadism(theory, observables)


def main() -> None:
    yadism.log.silent_mode = True
    warnings.simplefilter("ignore", IntegrationWarning)  # it asks quad for 1e-13
    tables = []
    for (piece, scheme, nf), (_, points) in product(PIECES, sample().groupby("target")):
        output = run(points, scheme, nf)
        partons = [list(output["pids"]).index(pid) for pid in PIDS]

        def values(name: str, kind: str, output=output, partons=partons, nf=nf) -> np.ndarray:
            f = toy_with_heavy_quarks(kind, X, nf) / X
            results = output[f"{name}_total"]
            return np.array(
                [[np.sum(r.orders[o][0][partons] * f) for o in ORDERS.values()] for r in results]
            )

        two_x, f2 = 2 * points.x.to_numpy()[:, None], values("F2", "unpolarised")
        functions = {
            "g1": values("g1", "helicity") / two_x,
            "F2": f2,
            "F1": (f2 - values("FL", "unpolarised")) / two_x,
        }
        for name, series in functions.items():
            tables.append(
                points.assign(
                    observable=name, piece=piece, nf=nf, **dict(zip(ORDERS, series.T, strict=True))
                )
            )
        pd.concat(tables).to_csv(STORED / "yadism.csv", index=False, float_format="%.6g")


if __name__ == "__main__":
    main()
