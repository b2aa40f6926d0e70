"""`pdffit predict`: any set against the data, with no training."""

from dataclasses import asdict

import numpy as np

from pdffit.config import PredictConfig
from pdffit.display import say, say_each, show_chi2
from pdffit.distributions import kind_of
from pdffit.formats.files import check_new, new_folder
from pdffit.results.extra_data import keep_copies
from pdffit.results.folder import claim, close_run
from pdffit.results.run import Run
from pdffit.results.summary import compare
from pdffit.theory.compared import within_set
from pdffit.theory.inputs import read_compared
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.threads import one_thread


@one_thread
def run(config: PredictConfig) -> Run:
    check_new(config.output)
    theory = Theory(config, select_data(config), kind_of(config))
    pdf = read_compared(config.pdf, theory.kind, config.theory)
    theory, caveats = within_set(config, theory, pdf)
    values = theory.predict(pdf)
    error = np.hypot(pdf.errors.error(values), theory.reference_error(pdf))
    predictions, summary = compare(theory, pdf.errors.central(values), error)
    summary["caveats"][:0] = map(asdict, caveats)
    with new_folder(config.output, config.name) as (draft, folder):
        claim(draft, config)
        keep_copies(draft, config.extra_data)
        close_run(draft, predictions, {"pdf": pdf.name} | summary)
    show_chi2(summary)
    say_each(caveat["text"] for caveat in summary["caveats"])
    say(f"Wrote the predictions of {pdf.name} to {folder}.")
    return Run(folder)
