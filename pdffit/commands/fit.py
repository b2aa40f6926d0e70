"""`pdffit fit`: theory, training, vetoes, export and the report."""

from functools import partial
from pathlib import Path
from typing import Any

from pdffit.commands.running import (
    Stopwatch,
    build,
    is_done,
    running,
    train_with_bar,
    where_to_look,
)
from pdffit.config import FitConfig
from pdffit.display import say, show_chi2
from pdffit.errors import FitError
from pdffit.formats.files import discard, write_arrays
from pdffit.results.diagnostics import diagnose, vetoed
from pdffit.results.folder import close_run, write_summary
from pdffit.results.iteration import iterated
from pdffit.results.parts import Parts
from pdffit.results.replicas import write_members, write_replicas
from pdffit.results.run import Fit
from pdffit.results.summary import summarise
from pdffit.threads import one_thread
from pdffit.training.advice import advice
from pdffit.training.ensemble import Ensemble, first_round, tally, train_ensemble
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers


@one_thread
def run(config: FitConfig, parts: Parts | None = None, in_process: bool = False) -> Fit:
    """Given `parts`, their replicas take the place of those that the fit would train first."""
    watch, config = Stopwatch(), iterated(config)
    if is_done(config):
        return Fit(str(config.output))
    with Workers(config.device, config.workers, first_round(config), in_process) as workers:
        setup = build(config)
        inputs, earlier = setup.fingerprint, None
        facts: dict[str, Any] = {"momentum": setup.problem.momentum, "device": workers.device}
        if parts:
            earlier = parts.trained_with(inputs)
            inputs, facts = inputs | parts.fingerprint, facts | parts.facts
        diagnostics = diagnose(setup.distribution, setup.theory)
        with running(config, inputs) as (folder, record):
            watch.lap("setup")
            train = partial(train_with_bar, workers, setup.problem, folder)
            ensemble = train_ensemble(config, train, setup.judge, earlier)
            workers.close()
            watch.lap("training")
            write_arrays(
                folder / "diagnostics.npz", diagnostics | vetoed(ensemble, setup.distribution)
            )
            sets = _export(folder, ensemble, setup)
            predictions, summary = summarise(ensemble, setup.theory)
            watch.lap("export")
            own = {"name": config.name, "sets": sets, "seconds": watch.seconds}
            close_run(folder, predictions, own | facts | summary)
            show_chi2(summary)
            say(_tally(ensemble, setup))
            fit = Fit(folder)
            if config.report:
                _report(fit, watch)
            _announce(fit, config, folder, watch)
            record(fit)
    return fit


def _export(folder: Path, ensemble: Ensemble, setup: Setup) -> list[str]:
    """Write the sets and return their names; or write all that there is, if too few passed."""
    distribution, theory = setup.distribution, setup.theory
    config, members = distribution.config, ensemble.members
    (folder / "summary.json").unlink(missing_ok=True)  # of an attempt that did not get to its end
    discard(folder / "lhapdf")
    write_replicas(folder, ensemble, config)
    if len(members) < config.replicas:
        if len(members):
            write_members(folder, f"{config.name}_partial", ensemble, distribution, theory)
        raise FitError(
            f"Only {len(members)} of the {config.replicas} replicas asked for passed. "
            f"{_tally(ensemble, setup)} {folder} keeps what there is; its training.csv shows how "
            "they fared."
        )
    return write_members(folder, config.name, ensemble, distribution, theory)


def _report(fit: Fit, watch: Stopwatch) -> None:
    """The report is made from the finished folder, so the summary gets its time afterwards."""
    from pdffit.pages.report import report  # only a report needs matplotlib

    report([fit]).write(fit.folder / "report.html")
    watch.lap("report")
    fit.summary["seconds"] = watch.seconds
    write_summary(fit.folder, fit.summary)


def _announce(fit: Fit, config: FitConfig, folder: Path, watch: Stopwatch) -> None:
    say(f"{fit.verdict.headline} {where_to_look(config, folder)}")
    for check in fit.verdict.reservations:
        say(f"- {check.text}")
    first, *others = fit.summary["sets"]
    beside = f", and {len(others)} sets beside it," if others else ""
    say(
        f"Wrote {fit.summary['replicas']} replicas to {folder / 'lhapdf' / first}{beside} in "
        f"{sum(watch.seconds.values()):.0f} s."
    )


def _tally(ensemble: Ensemble, setup: Setup) -> str:
    reasons = tally(ensemble.vetoes)
    count = f"Of {len(ensemble.verdicts)} replicas trained, {reasons or 'none was vetoed'}."
    return " ".join([count, *advice(ensemble, setup)])
