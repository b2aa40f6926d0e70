"""What a fit writes about its replicas: their records, and the LHAPDF set of the members."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from pdffit.config import Config
from pdffit.distributions.base import Distribution
from pdffit.formats.files import write_arrays
from pdffit.formats.lhapdf import write_set
from pdffit.qcd.grid import GRID
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.nuclei import LARGEST_A
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.results.export import Exporter
from pdffit.theory.inputs import BOUND_PROTONS, InputSet
from pdffit.theory.theory import Theory
from pdffit.training.ensemble import Ensemble
from pdffit.training.outcome import BLOCK


def write_replicas(folder: Path, ensemble: Ensemble, config: Config) -> None:
    """Every replica trained, whether or not it became a member."""
    outcome, model = ensemble.outcome, ensemble.model
    members = pd.Series(np.arange(len(ensemble.members)) + 1, ensemble.members, dtype="Int64")
    table = pd.DataFrame(
        {
            "replica": outcome.numbers,
            "verdict": ensemble.verdicts,
            "chi2": ensemble.chi2,
            "best_epoch": outcome.best_epoch,
            "epochs": outcome.epochs,
        }
    )
    table.insert(1, "member", members)
    table.to_csv(folder / "replicas.csv", index=False)
    write_arrays(
        folder / "replicas.npz", vars(outcome) | model.drawn | {"predictions": ensemble.predictions}
    )
    replica, block = np.nonzero(~np.isnan(outcome.curves[..., 0]))
    curves = pd.DataFrame(
        outcome.curves[replica, block], columns=["chi2_training", "chi2_validation"]
    )
    curves.insert(0, "epoch", np.minimum((block + 1) * BLOCK, config.training.epochs))
    curves.insert(0, "replica", outcome.numbers[replica])
    curves.to_csv(folder / "training.csv", index=False)


def write_members(
    folder: Path, name: str, ensemble: Ensemble, distribution: Distribution, theory: Theory
) -> list[str]:
    """Returns the names of the sets."""
    config, members, model = distribution.config, ensemble.members, ensemble.model
    processes = theory.summary["processes"]
    accuracy = " ".join(f"{name}: {its['accuracy']}." for name, its in processes.items())
    method = (
        f"fitted to {len(theory.data.values)} points with pdffit {version('pdffit')}. Member 0 is "
        f"the mean of the replicas. Theory covariance: {config.mhou.prescription}. {accuracy}"
    )
    headers = [
        {"Replica": int(ensemble.outcome.numbers[k]), "Chi2": round(float(ensemble.chi2[k]), 6)}
        for k in members
    ]
    products = list(distribution.products(theory))
    exporter = Exporter(distribution.kind, config.theory, reused=len(products) > 1)
    for product in products:
        info = {"SetDesc": f"{product.description}, {method}", "SetIndex": 0, "Authors": ""}
        xf = distribution.partons(product, model, exporter.grid.x)[members]
        path = folder / "lhapdf" / (name + product.suffix)
        write_set(path, info | product.info | exporter.info, exporter.subgrids(xf), headers)
    if KINDS[distribution.kind].has_nuclei:
        nuclei = np.union1d(theory.nuclei, np.geomspace(1, LARGEST_A, 10))
        xf = distribution.to_partons @ np.stack([model.at(GRID.x, a)[members] for a in nuclei], 1)
        bound = InputSet(name, "unpolarised", config.theory.q0, with_mean(xf), ErrorModel(), nuclei)
        write_arrays(folder / BOUND_PROTONS, bound.arrays)
    return [name + product.suffix for product in products]
