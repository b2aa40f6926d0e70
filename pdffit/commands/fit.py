"""`pdffit fit`: theory, training, vetoes, export and the report."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from pdffit.commands.running import running, train_with_bar
from pdffit.config import FitConfig
from pdffit.display import say, show_chi2
from pdffit.distributions import distribution_of
from pdffit.errors import FitError, InputError
from pdffit.formats.files import discard, write_arrays
from pdffit.pages.report import report
from pdffit.results.diagnostics import diagnose
from pdffit.results.exponents import next_exponents
from pdffit.results.folder import close_run, write_summary
from pdffit.results.loggers import check_logger
from pdffit.results.parts import Parts
from pdffit.results.pdf import PDF
from pdffit.results.replicas import write_members, write_replicas
from pdffit.results.resumable import check_output, is_finished
from pdffit.results.run import Fit
from pdffit.results.summary import compare
from pdffit.threads import one_thread
from pdffit.training.ensemble import Ensemble, first_round, tally, train_ensemble
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers


@one_thread
def run(config: FitConfig, parts: Parts | None = None) -> Fit:
    """Given `parts`, their replicas take the place of those that the fit would train first."""
    started = perf_counter()
    check_logger(config)
    config = _iterated(config)
    check_output(config)
    if is_finished(config):
        say(f"{config.output} is finished already.")
        return Fit(str(config.output))
    with Workers(config.device, config.workers, first_round(config)) as workers:
        say("Building the theory.")
        setup = Setup.build(config)
        earlier = parts.trained_with(setup.fingerprint) if parts else None
        diagnostics = diagnose(setup.distribution, setup.theory)
        with running(config, setup.fingerprint | (parts.fingerprint if parts else {})) as (
            folder,
            record,
        ):
            prepared = perf_counter()
            train = partial(train_with_bar, workers, setup.problem, folder)
            ensemble = train_ensemble(config, train, setup.judge, earlier)
            workers.close()
            seconds = {"setup": prepared - started, "training": perf_counter() - prepared}
            write_arrays(folder / "diagnostics.npz", diagnostics)
            facts = {
                "momentum": setup.problem.momentum,
                "device": workers.device,
                "seconds": seconds,
            }
            fit = _deliver(folder, ensemble, setup, facts | (parts.facts if parts else {}))
            record(fit)
    return fit


def _iterated(config: FitConfig) -> FitConfig:
    """With t0 and the preprocessing ranges from the run that `iterate` names."""
    if config.iterate is None:
        return config
    previous, limits = PDF(config.iterate), distribution_of(config).largest_alpha
    # A folder may have the name of a shipped set, which t0 would take in its place.
    t0 = str(previous.folder) if Path(config.iterate).is_dir() else config.iterate
    data = replace(config.data, t0=t0)
    if not limits:
        return replace(config, iterate=None, data=data)
    if (
        not previous.set.errors.is_replicas
        or previous.set.replica_count < 4
        or previous.set.x_min > 1e-6
    ):
        raise InputError(
            f"iterate={config.iterate} must have 4 replicas or more, down to x = 1e-6."
        )
    exponents = {name: next_exponents(previous, name, limit) for name, limit in limits.items()}
    model = replace(config.model, exponents=exponents)
    return replace(config, iterate=None, model=model, data=data)


def _deliver(folder: Path, ensemble: Ensemble, setup: Setup, facts: dict[str, Any]) -> Fit:
    """Write everything, or all that there is if too few replicas passed."""
    distribution, theory = setup.distribution, setup.theory
    started, config, members = perf_counter(), distribution.config, ensemble.members
    (folder / "summary.json").unlink(missing_ok=True)  # of an attempt that did not get to its end
    discard(folder / "lhapdf")
    write_replicas(folder, ensemble, config)
    if len(members) < config.replicas:
        if len(members):
            write_members(folder, f"{config.name}_partial", ensemble, distribution, theory)
        raise FitError(
            f"Only {len(members)} of the {config.replicas} replicas asked for passed. "
            f"{_tally(ensemble)} "
            f"{folder} keeps what there is; its training.csv shows how they fared."
        )
    sets = write_members(folder, config.name, ensemble, distribution, theory)
    values = ensemble.predictions[members]
    predictions, summary = compare(theory, values.mean(0), values.std(0, ddof=len(values) > 1))
    training = {
        "name": config.name,
        "sets": sets,
        "replicas": len(members),
        "replicas_trained": len(ensemble.verdicts),
        "replica_epochs": int(ensemble.outcome.epochs.sum()),
        "vetoes": ensemble.vetoes,
        "compression_error": float(ensemble.compression_error[members].max()),
    }
    seconds = facts["seconds"]
    seconds["export"] = perf_counter() - started
    close_run(folder, predictions, training | facts | summary)
    show_chi2(summary)
    say(_tally(ensemble))

    fit = Fit(folder)
    report([fit]).write(folder / "report.html")
    fit.summary["seconds"]["report"] = perf_counter() - started - seconds["export"]
    write_summary(folder, fit.summary)
    say(f"{fit.verdict.headline} See {folder / 'report.html'}.")
    written, total = folder / "lhapdf" / sets[0], sum(fit.summary["seconds"].values())
    others = f", and {len(sets) - 1} sets beside it," * (len(sets) > 1)
    say(f"Wrote {len(members)} replicas to {written}{others} in {total:.0f} s.")
    return fit


def _tally(ensemble: Ensemble) -> str:
    reasons = tally(ensemble.vetoes)
    return f"Of {len(ensemble.verdicts)} replicas trained, {reasons or 'none was vetoed'}."
