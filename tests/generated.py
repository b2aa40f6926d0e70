"""Users' files of each process, as templates that need no download."""

from itertools import product

import numpy as np
import pandas as pd

import pdffit

Z, X = np.linspace(0.15, 0.8, 8), np.geomspace(0.01, 0.5, 6)


def _table(errors, **choices):
    return pd.DataFrame(product(*choices.values()), columns=list(choices)).assign(**errors)


TEMPLATES = {
    "sia": _table(
        {"stat%": 3, "norm%": 1},
        observable=["dN/dz"],
        hadron=["pi+-"],
        sqrt_s=[10.5, 91.2],
        tag=["udscb", "uds", "b"],
        z=Z,
    ),
    "multiplicity": _table(
        {"stat%": 3},
        observable=["multiplicity"],
        hadron=["pi+", "pi-"],
        target=["p", "d"],
        sqrt_s=[17.3],
        x=[0.1],
        Q2=[6.0],
        z=Z,
    ),
    "a1": _table(
        {"stat": 0.01},
        observable=["A1"],
        hadron=["pi+", "K-"],
        target=["p", "d"],
        x=X,
        Q2=[5.0],
        z_min=[0.2],
        z_max=[0.8],
    ),
    "pi0": _table(
        {"stat": 5e-4},
        observable=["A_LL"],
        hadron=["pi0"],
        sqrt_s=[200],
        pT=[3, 4, 6, 9],
        eta_min=[-0.35],
        eta_max=[0.35],
    ),
    "f2": _table({"stat%": 1}, observable=["F2"], target=["p", "d"], x=X, Q2=[20, 100]),
    "ratio": _table(
        {"stat%": 0.5}, observable=["F2"], target=["C12", "Pb208"], denominator=["d"], x=X, Q2=[20]
    ),
}


def generate(folder, experiment, pdf, *names):
    """Settings that fit these files alone, with the values of a set and no noise."""
    files = [folder / f"{name}.csv" for name in names]
    for name, file in zip(names, files, strict=True):
        TEMPLATES[name].to_csv(template := folder / f"{name}_template.csv", index=False)
        pdffit.pseudodata(experiment, pdf=pdf, template=template, output=file, noise=False)
    return {"data.sets": [], "data.include": [], "data.drop_errors": [], "extra_data": files}
