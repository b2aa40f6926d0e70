"""`pdffit pseudodata`: what an experiment would measure, if a set were true."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pdffit.config import PseudodataConfig, require
from pdffit.display import say, say_each
from pdffit.distributions import kind_of
from pdffit.errors import InputError
from pdffit.formats.files import atomic, check_new, is_yaml
from pdffit.formats.sheet import write_sheet
from pdffit.formats.workbook import is_workbook
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import UNCORRELATED, DataSet
from pdffit.measurements.replicas import projection_noise
from pdffit.paths import user_path
from pdffit.processes import own_process
from pdffit.qcd.grid import Array
from pdffit.theory.compared import within_set
from pdffit.theory.inputs import read_compared
from pdffit.theory.selection import after_cuts
from pdffit.theory.theory import Theory
from pdffit.threads import one_thread
from pdffit.userdata import read_template
from pdffit.userdata.columns import to_columns


@one_thread
def run(config: PseudodataConfig) -> Path:
    output = user_path(config.output or "")
    is_csv = bool(config.output) and not (is_yaml(output) or is_workbook(output))
    require(is_csv, "output", config.output, "the CSV file to write")
    if output.exists():
        raise InputError(
            f"output={output} already exists, and is never overwritten. Choose another."
        )
    check_new(config.output)
    sets = read_template(config.template)
    one_of_ours = len(sets) == 1 and own_process(sets[0]) is not None
    require(one_of_ours, "template", config.template, "one data set, with its kinematics")

    theory = Theory(config, after_cuts(sets, config.data), kind_of(config))
    pdf = read_compared(config.pdf, theory.kind, config.theory)
    theory, caveats = within_set(config, theory, pdf)
    (template,) = theory.data.sets
    dataset = _with_values(template, pdf.errors.central(theory.predict(pdf)))
    say_each(caveat.text for caveat in caveats + theory.caveats)
    if config.noise:
        noise = projection_noise(config.seed, dataset.name, len(dataset))
        noisy = dataset.values + Data([dataset]).covariance().colour(noise)
        # A normalisation in percent stays that share of the value; other errors keep their size.
        follows = dataset.multiplicative & (dataset.correlations != UNCORRELATED)
        dataset = _with_values(replace(dataset, proportional=dataset.proportional & follows), noisy)
    with atomic(output) as draft:
        write_sheet(to_columns(dataset), draft)
    say(
        f"Wrote {len(dataset)} points from {pdf.name}, {'with' if config.noise else 'without'} "
        f"noise, to {output}."
    )
    return output


def _with_values(dataset: DataSet, values: Array) -> DataSet:
    """An absolute normalisation keeps its size, and follows the sign of the value."""
    flips = np.outer(values * dataset.values < 0, dataset.multiplicative) & ~dataset.proportional
    dataset = dataset.with_values(values)
    return replace(dataset, errors=np.where(flips, -dataset.errors, dataset.errors))
