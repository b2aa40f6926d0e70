"""`pdffit closure`: many fits to data from a known set, to see whether their errors cover it."""

from collections import Counter
from pathlib import Path
from time import perf_counter
from typing import Any

from pdffit.commands.running import running, train_with_bar
from pdffit.config import ClosureConfig
from pdffit.display import say
from pdffit.distributions import kind_of
from pdffit.errors import FitError
from pdffit.formats.files import FORMAT_VERSION, write_arrays, write_text
from pdffit.pages.citations import with_citations
from pdffit.pages.closure import closure_page
from pdffit.results.folder import write_summary
from pdffit.results.loggers import check_logger
from pdffit.results.resumable import check_output, is_finished
from pdffit.results.run import Closure
from pdffit.studies.closure import Truth, with_fake_data
from pdffit.studies.comparison import Comparison
from pdffit.studies.faithfulness import conclusion
from pdffit.theory.inputs import read_compared
from pdffit.threads import one_thread
from pdffit.training.ensemble import tally
from pdffit.training.outcome import Outcome
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers


@one_thread
def run(config: ClosureConfig) -> Closure:
    started = perf_counter()
    check_output(config)
    check_logger(config)
    if is_finished(config):
        say(f"{config.output} is finished already.")
        return Closure(str(config.output))
    count = config.replicas * config.fit_count
    pdf = read_compared(config.pdf, kind_of(config), config.theory)
    with Workers(config.device, config.workers, count) as workers:
        say("Building the theory.")
        setup = Setup.build(config)
        truth = Truth.of(pdf, config.member, setup)
        setup = with_fake_data(setup, truth, config)
        with running(config, setup.fingerprint) as (folder, record):
            prepared = perf_counter()
            numbers = list(range(config.first_replica, config.first_replica + count))
            outcome = train_with_bar(workers, setup.problem, folder, numbers)
            workers.close()
            seconds = {"setup": prepared - started, "training": perf_counter() - prepared}
            facts = {
                "level": config.level,
                "error_scale": config.error_scale,
                "device": workers.device,
                "seconds": seconds,
            }
            closure = _deliver(folder, setup, truth, outcome, facts)
            record(closure)
    return closure


def _deliver(
    folder: Path, setup: Setup, truth: Truth, outcome: Outcome, facts: dict[str, Any]
) -> Closure:
    judged = dict(enumerate(setup.judge_cases(outcome)))
    kept = {k: ensemble for k, ensemble in judged.items() if len(ensemble.members) > 1}
    if lost := len(judged) - len(kept):
        vetoes = sum((Counter(ensemble.vetoes) for ensemble in judged.values()), Counter[str]())
        message = (
            f"{lost} of {len(judged)} fits are left out, with fewer than 2 good replicas: "
            f"{tally(vetoes)}."
        )
        if lost > len(kept):
            raise FitError(message)
        say(message)
    found = Comparison.of(setup, truth, kept, facts["error_scale"])
    figures, fits = found.figures, found.fits
    summary = {
        "format_version": FORMAT_VERSION,
        "pdf": truth.name,
        "fits": len(fits),
        "fits_left_out": lost,
        "points": len(truth.predictions),
        "replicas_trained": len(outcome.numbers),
        "replicas_passed": int(fits.replicas.sum()),
        "replica_epochs": int(outcome.epochs.sum()),
        **facts,
        "conclusion": conclusion(
            figures["bias_variance"], figures["bias_variance_error"], len(fits)
        )
        if facts["level"] == 2
        else "Below level 2 the replicas' spread is only a part of the errors.",
        **figures,
    }
    write_arrays(folder / "closure.npz", found.arrays)
    write_text(folder / "fits.csv", fits.set_axis([k + 1 for k in kept]).to_csv(index_label="fit"))
    page = closure_page(setup.problem.config, summary, fits, found.arrays, setup.theory.kind)
    with_citations(page, setup.problem.config, setup.theory).write(folder / "report.html")
    write_summary(folder, summary)
    say(f"chi2/N of the mean prediction to the fake data: {summary['chi2']:.4f}.")
    for space, its in {"data space": figures, "x": figures["x"]}.items():
        ratio, coverage = (_with_error(its, key) for key in ("bias_variance", "coverage"))
        say(f"In {space}: sqrt(bias/variance) {ratio}, one-sigma coverage {coverage}.")
    say(f"{summary['conclusion']} See {folder / 'report.html'}.")
    return Closure(folder)


def _with_error(figures: dict[str, Any], key: str) -> str:
    error = figures[f"{key}_error"]
    return f"{figures[key]:.2f}" + ("" if error is None else f" +- {error:.2f}")
