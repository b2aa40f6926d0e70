"""`pdffit closure`: many fits to data from a known set, to see whether their errors cover it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pdffit.commands.running import (
    Stopwatch,
    build,
    is_done,
    report_study,
    running,
    train_with_bar,
    where_to_look,
)
from pdffit.config import ClosureConfig
from pdffit.display import say, say_each
from pdffit.distributions import kind_of
from pdffit.formats.files import write_arrays, write_text
from pdffit.results.folder import write_summary
from pdffit.results.run import Closure
from pdffit.studies.closure import Truths, true_members, with_fake_data
from pdffit.studies.comparison import Comparison, usable_fits
from pdffit.theory.inputs import read_compared
from pdffit.threads import one_thread
from pdffit.training.workers import Workers


@one_thread
def run(config: ClosureConfig, in_process: bool = False) -> Closure:
    watch = Stopwatch()
    if is_done(config):
        return Closure(str(config.output))
    count = config.replicas * config.fit_count
    pdf = read_compared(config.pdf, kind_of(config), config.theory)
    members = true_members(pdf, config)
    with Workers(config.device, config.workers, count, in_process) as workers:
        setup = build(config)
        setup.theory.usage.refuse(setup.theory.usage.outside(pdf, in_q=False), "pdf")
        caveats = setup.theory.usage.on_stand_in("pdf", pdf) + setup.theory.caveats
        say_each(caveat.text for caveat in caveats)
        truths = Truths.of(pdf, members, setup)
        setup = with_fake_data(setup, truths, config)
        with running(config, setup.fingerprint) as (folder, record):
            watch.lap("setup")
            numbers = list(range(config.first_replica, config.first_replica + count))
            outcome = train_with_bar(workers, setup.problem, folder, numbers)
            workers.close()
            watch.lap("training")
            found = Comparison.of(setup, truths, usable_fits(setup, outcome), config.error_scale)
            facts: dict[str, Any] = {"device": workers.device, "seconds": watch.seconds}
            facts["caveats"] = list(map(asdict, caveats))
            closure = _write(folder, found, found.summary(config, outcome) | facts)
            report_study(closure, config, setup.theory)
            _announce(closure.summary, where_to_look(config, folder))
            record(closure)
    return closure


def _write(folder: Path, found: Comparison, summary: dict[str, Any]) -> Closure:
    write_arrays(folder / "closure.npz", found.arrays)
    write_text(folder / "fits.csv", found.fits.to_csv())
    write_summary(folder, summary)
    return Closure(folder)


def _announce(summary: dict[str, Any], where: str) -> None:
    say(f"chi2/N of the mean prediction to the fake data: {summary['chi2']:.4f}.")
    spaces = {"data space": summary, "x": summary["x"], "the moments": summary["moments"]}
    for space, its in spaces.items():
        ratio, coverage = (_with_error(its, key) for key in ("bias_variance", "coverage"))
        say(f"In {space}: sqrt(bias/variance) {ratio}, one-sigma coverage {coverage}.")
    say(f"{summary['conclusion']} {where}")


def _with_error(figures: dict[str, Any], key: str) -> str:
    error = figures[f"{key}_error"]
    return f"{figures[key]:.2f}" + ("" if error is None else f" +- {error:.2f}")
