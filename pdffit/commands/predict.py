"""`pdffit predict`: any set against the data, with no training."""

from pdffit.config import Config
from pdffit.display import say, show_chi2
from pdffit.distributions import distribution_of
from pdffit.errors import InputError
from pdffit.results.fit import Run
from pdffit.results.folder import check_output, close_run, open_run
from pdffit.results.summary import compare
from pdffit.theory.fk import predict
from pdffit.theory.inputs import read_input
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory


def run(config: Config) -> Run:
    if config.pdf is None:
        raise InputError("predict needs pdf=SET: a run folder, an LHAPDF folder or a set's name.")
    check_output(config)
    kind = distribution_of(config).kind
    theory = Theory(config, select_data(config.data), kind)
    pdf = read_input("pdf", config.pdf, kind, config.theory.q0, shipped=False)
    values = predict(theory.tables(pdf.q), pdf.xf, len(theory.data.values))
    predictions, summary = compare(theory, pdf.errors.central(values), pdf.errors.error(values))
    folder = open_run(config)
    close_run(folder, predictions, {"pdf": pdf.name} | summary)
    show_chi2(summary)
    say(f"Wrote the predictions of {pdf.name} to {folder}.")
    return Run(folder)
