"""The sets of a nuclear fit: those that it wrote, and any other from its networks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from pdffit.config import FitConfig
from pdffit.distributions import distribution_of
from pdffit.distributions.unpolarised import nucleus_product
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays
from pdffit.formats.lhapdf import PdfSet, Subgrid
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.nuclei import Nucleus
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.results.export import Exporter
from pdffit.results.pdf import PDF


class _Unwritten(PDF):
    """A set that is only in memory, so that its run's folder must not stand for it."""

    def __init__(self, run: Path, pdf: PdfSet) -> None:
        self.folder, self.set = run, pdf

    def __repr__(self) -> str:
        return f"PDF({self.set.name}, from the networks in {str(self.folder)!r})"

    def __fspath__(self) -> str:
        raise InputError(
            f"{self.set.name} has no folder. To write one: pdffit merge {self.folder} nuclei=[...]"
        )


def average_nucleon(pdf: PDF) -> PDF:
    """A nuclear set as it is, or with isospin applied if it holds the bound proton."""
    if not pdf.identity.is_bound_proton:
        return pdf
    mixing = pdf.identity.nucleus.isospin @ np.equal.outer(PIDS, pdf.set.pids)
    grids = [Subgrid(grid.x, grid.q, grid.xf @ mixing.T) for grid in pdf.set.subgrids]
    return _Unwritten(pdf.folder, replace(pdf.set, subgrids=grids))


def nucleus_set(run: Path, config: FitConfig, replicas: pd.DataFrame, nucleus: Nucleus) -> PDF:
    product = nucleus_product(nucleus)
    if (written := run / "lhapdf" / (config.name + product.suffix)).is_dir():
        return PDF(written)
    distribution = distribution_of(config)
    trained = read_arrays(run / "replicas.npz", "numbers", "weights")
    if trained["numbers"].tolist() != replicas.replica.tolist():
        raise InputError(f"{run / 'replicas.npz'} holds other replicas than replicas.csv.")
    members = replicas.member.notna().to_numpy()
    numbers = trained["numbers"][members].tolist()
    model = distribution.parametrisation(config.model, config.seed, numbers, [nucleus.a])
    model.weights.data = torch.tensor(trained["weights"][members])
    exporter = Exporter(distribution.kind, config.theory)
    xf = distribution.partons(product, model, exporter.grid.x)
    subgrids, headers = exporter.subgrids(with_mean(xf)), [dict[str, Any]()] * (len(xf) + 1)
    return _Unwritten(run, PdfSet(written.name, product.info, subgrids, ErrorModel(), headers))
