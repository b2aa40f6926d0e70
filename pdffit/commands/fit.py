"""`pdffit fit`: theory, training, vetoes and export."""

from functools import partial
from time import perf_counter

from pdffit.config import Config, require
from pdffit.display import progress_bar, say, show_chi2
from pdffit.distributions import distribution_of
from pdffit.errors import FitError
from pdffit.results.fit import Fit
from pdffit.results.folder import check_output, close_run, open_run
from pdffit.results.replicas import write_members, write_replicas
from pdffit.results.summary import compare
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.training.ensemble import Ensemble, first_round, train_ensemble
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem
from pdffit.training.workers import Workers


def run(config: Config) -> Fit:
    started = perf_counter()
    require(config.pdf is None, "pdf", config.pdf, "null in a fit; `pdffit predict` takes a set")
    check_output(config)
    distribution = distribution_of(config)
    with Workers(config.device, config.workers, first_round(config)) as workers:
        theory = Theory(config, select_data(config.data), distribution.kind)
        say(f"Building the theory of {len(theory.data.values)} points.")
        tables = theory.tables(config.theory.q0)
        problem = Problem.build(config, distribution, theory, tables)
        folder = open_run(config)
        prepared = perf_counter()
        judge = partial(Ensemble.judge, problem=problem, distribution=distribution, tables=tables)
        ensemble = train_ensemble(config, partial(_train, workers, problem), judge)
    trained = perf_counter()

    write_replicas(folder, ensemble, config)
    members = ensemble.members
    if len(members) < config.replicas:
        if len(members):
            write_members(folder, f"{config.name}_partial", ensemble, distribution, theory)
        raise FitError(
            f"Only {len(members)} of the {config.replicas} replicas asked for passed. "
            f"{_tally(ensemble)} More training.epochs may help. {folder} keeps what there is."
        )
    write_members(folder, config.name, ensemble, distribution, theory)
    values = ensemble.predictions[members]
    predictions, summary = compare(theory, values.mean(0), values.std(0, ddof=len(values) > 1))
    seconds = {
        "setup": prepared - started,
        "training": trained - prepared,
        "export": perf_counter() - trained,
    }
    training = {
        "replicas": len(members),
        "replicas_trained": len(ensemble.verdicts),
        "replica_epochs": int(ensemble.outcome.epochs.sum()),
        "vetoes": ensemble.vetoes,
        "compression_error": float(ensemble.compression_error[members].max()),
        "device": workers.device,
        "seconds": seconds,
    }
    close_run(folder, predictions, training | summary)
    show_chi2(summary)
    say(_tally(ensemble))
    written = folder / "lhapdf" / config.name
    say(f"Wrote {len(members)} replicas to {written} in {sum(seconds.values()):.0f} s.")
    return Fit(folder)


def _train(workers: Workers, problem: Problem, numbers: list[int]) -> Outcome:
    with progress_bar() as bar:
        epochs = len(numbers) * problem.config.training.epochs
        task = bar.add_task(f"Training {len(numbers)} replicas on {workers.device}", total=epochs)
        return workers.train(problem, numbers, partial(bar.advance, task))


def _tally(ensemble: Ensemble) -> str:
    reasons = ", ".join(f"{count} {reason}" for reason, count in ensemble.vetoes.items())
    return f"Of {len(ensemble.verdicts)} replicas trained, {reasons or 'none was vetoed'}."
