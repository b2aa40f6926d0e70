"""`pdffit closure`: many fits to data from a known set, to see whether their errors cover it."""

from collections import Counter
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from pdffit.commands.running import running, train_with_bar
from pdffit.config import ClosureConfig
from pdffit.display import say
from pdffit.distributions import kind_of
from pdffit.errors import FitError
from pdffit.formats.files import write_arrays, write_text
from pdffit.measurements.covariance import chi2
from pdffit.pages.closure import closure_page
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.results.folder import write_summary
from pdffit.results.loggers import check_logger
from pdffit.results.resumable import check_output, is_finished
from pdffit.results.run import Closure
from pdffit.results.summary import FORMAT_VERSION
from pdffit.studies.closure import Truth, with_fake_data
from pdffit.studies.faithfulness import Faithfulness, conclusion
from pdffit.theory.inputs import read_compared
from pdffit.threads import one_thread
from pdffit.training.ensemble import tally
from pdffit.training.outcome import Outcome
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers

X_RANGE = (0.003, 0.7)
"""Where the functions are compared with the truth: about the range that has data."""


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
    problem, scale, judged = setup.problem, facts["error_scale"], setup.judge_cases(outcome)
    kept = np.flatnonzero([len(ensemble.members) > 1 for ensemble in judged])
    if lost := len(judged) - len(kept):
        vetoes = sum((Counter(ensemble.vetoes) for ensemble in judged), Counter[str]())
        message = (
            f"{lost} of {len(judged)} fits are left out, with fewer than 2 good "
            f"replicas: {tally(vetoes)}."
        )
        if lost > len(kept):
            raise FitError(message)
        say(message)
    grid = KINDS[setup.theory.kind].grid
    x = np.geomspace(max(X_RANGE[0], 3 * grid.x_min), X_RANGE[1], 40)
    ensembles = [judged[k] for k in kept]
    predictions = [_scaled(e.predictions[e.members], scale) for e in ensembles]
    functions, true_xf = (
        [_scaled(e.model.at(x)[e.members], scale) for e in ensembles],
        truth.xf[0] @ grid.at(x).T,
    )
    means = np.array([values.mean(axis=0) for values in predictions])
    fake = np.array([problem.cases[k].values for k in kept.tolist()])

    in_data = Faithfulness.of(predictions, truth.predictions, problem.covariance)
    in_x = Faithfulness.of([xf.reshape(len(xf), -1) for xf in functions], true_xf.ravel())
    fits = in_data.fits.assign(chi2=chi2(means - fake, problem.covariance))
    figures: dict[str, Any] = in_data.figures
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
        "chi2": float(fits.chi2.mean()),
        **figures,
        "conclusion": conclusion(
            figures["bias_variance"], figures["bias_variance_error"], len(fits)
        )
        if facts["level"] == 2
        else "Below level 2 the replicas' spread is only a part of the errors.",
        "processes": {
            name: Faithfulness.of(
                [p[:, rows] for p in predictions],
                truth.predictions[rows],
                problem.covariance[rows],
            ).figures
            for name, rows in setup.theory.data.rows("process").items()
        },
        "x": in_x.figures,
        "functions": {
            name: Faithfulness.of([xf[:, k] for xf in functions], true_xf[k]).figures
            for k, name in enumerate(problem.basis)
        },
    }
    arrays = {
        "truth": truth.predictions,
        "data": fake,
        "predictions": means,
        "pulls": in_data.pulls,
        "x": x,
        "true_xf": true_xf,
        "xf": np.array([xf.mean(axis=0) for xf in functions]),
        "xf_errors": np.array([xf.std(axis=0, ddof=1) for xf in functions]),
        "xf_pulls": in_x.pulls.reshape(len(fits), *true_xf.shape),
    }
    write_arrays(folder / "closure.npz", arrays)
    write_text(folder / "fits.csv", fits.set_axis(kept + 1).to_csv(index_label="fit"))
    closure_page(problem.config, summary, fits, arrays, setup.distribution.kind).write(
        folder / "report.html"
    )
    write_summary(folder, summary)
    say(f"chi2/N of the mean prediction to the fake data: {summary['chi2']:.4f}.")
    for space, found in {"data space": figures, "x": in_x.figures}.items():
        ratio, coverage = (_with_error(found, key) for key in ("bias_variance", "coverage"))
        say(f"In {space}: sqrt(bias/variance) {ratio}, one-sigma coverage {coverage}.")
    say(f"{summary['conclusion']} See {folder / 'report.html'}.")
    return Closure(folder)


def _scaled(replicas: Array, scale: float) -> Array:
    return replicas + (scale - 1) * (replicas - replicas.mean(axis=0))


def _with_error(figures: dict[str, Any], key: str) -> str:
    error = figures[f"{key}_error"]
    return f"{figures[key]:.2f}" + ("" if error is None else f" +- {error:.2f}")
