"""The sets of a nuclear fit: those that it wrote, and any other from its networks."""

from pathlib import Path

import pandas as pd
import torch

from pdffit.config import FitConfig
from pdffit.distributions import distribution_of
from pdffit.distributions.unpolarised import nucleus_product
from pdffit.formats.files import read_arrays, read_yaml
from pdffit.formats.lhapdf import PdfSet
from pdffit.qcd.nuclei import Nucleus
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.results.export import Exporter
from pdffit.results.pdf import PDF
from pdffit.schema import typed


def nucleus_set(run: Path, nucleus: Nucleus) -> PDF:
    config = typed(FitConfig, read_yaml(run / "config.yaml") | {"output": None, "resume": False})
    product = nucleus_product(nucleus)
    if (written := run / "lhapdf" / (config.name + product.suffix)).is_dir():
        return PDF(written)
    distribution, trained = distribution_of(config), read_arrays(run / "replicas.npz")
    members = pd.read_csv(run / "replicas.csv").member.notna().to_numpy()
    numbers = trained["numbers"][members].tolist()
    model = distribution.parametrisation(config.model, config.seed, numbers, [nucleus.a])
    model.weights.data = torch.tensor(trained["weights"][members])
    exporter = Exporter(distribution.kind, config.theory)
    xf = product.partons @ distribution.to_partons @ model.at(exporter.grid.x, nucleus.a)
    subgrids, pdf = exporter.subgrids(with_mean(xf)), PDF(run)
    pdf.set = PdfSet(written.name, product.info, subgrids, ErrorModel(), [{}] * (len(xf) + 1))
    return pdf
