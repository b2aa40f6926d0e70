"""`pdffit hyperopt`: the k-fold search of Section 3.3 of arXiv:2503.11814."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from optuna import Study

from pdffit.commands.running import build, report_study, where_to_look
from pdffit.config import HyperoptConfig
from pdffit.display import say
from pdffit.errors import FitError, InputError
from pdffit.formats.files import FORMAT_VERSION, discard, write_text
from pdffit.results.folder import (
    claim,
    make_folder,
    saved_settings,
    settings_in,
    write_settings,
    write_summary,
)
from pdffit.results.loggers import check_logger, logger
from pdffit.results.migration import corrected_inputs
from pdffit.results.resumable import (
    CHECKPOINTS,
    changed_inputs,
    check_output,
    enter,
    lock,
    other_settings,
    withdraw,
    writing_to,
)
from pdffit.results.run import Search
from pdffit.studies.crew import Crew
from pdffit.studies.sharing import SharedStudy
from pdffit.studies.space import Parameters, parameters_of, with_parameters
from pdffit.studies.storage import open_study
from pdffit.studies.trials import COMPLETE, KFold, Record, select
from pdffit.threads import one_thread
from pdffit.training.ensemble import tally
from pdffit.training.workers import Workers

FREE = ("trials",)
"""A study can be taken further."""
IN_BEST = ("method", "name", "seed", "extra_data", "data", "theory", "mhou", "model", "training")


@one_thread
def run(config: HyperoptConfig) -> Search:
    if config.storage and config.output:  # a worker that names the study means to join it
        config = replace(config, resume=True)
    check_output(config, FREE)
    check_logger(config)
    count = config.hyperopt.folds * config.replicas
    with Crew(partial(Workers, config.device, config.workers, count)) as crew:
        kfold = KFold.build(config, build(config))
        folder = make_folder(config)
        with (
            writing_to(folder),
            _entered(folder, config, kfold.setup.fingerprint) as study,
            logger(config, folder) as record,
        ):
            shared = SharedStudy(study, config)

            def run_trial(place: int, drawn: Parameters) -> Record:
                saved = _checkpoints(folder, place)
                return crew.run(lambda workers: kfold.run(drawn, workers, saved, shared.records))

            for done in shared.work(run_trial):
                say(_line(done))
                discard(_checkpoints(folder, done["trial"]))
            crew.close()
            with lock(folder):
                search = _deliver(folder, shared, kfold)
            record(search)
    return search


def _checkpoints(folder: Path, place: int) -> Path:
    return folder / CHECKPOINTS / f"trial_{place}"


@contextmanager
def _entered(folder: Path, config: HyperoptConfig, inputs: dict[str, float]) -> Iterator[Study]:
    """A worker that the study turns away leaves no run in its folder."""
    with ExitStack() as stack:
        with lock(folder):
            new = not (folder / "config.yaml").exists()
            enter(folder, config, inputs, FREE)
            try:
                storage = config.storage or str(folder / "study.db")
                study = stack.enter_context(open_study(storage, config.name))
                _join(study, config, inputs)
            except InputError:
                if new and config.storage:
                    withdraw(folder)
                raise
        yield study


def _join(study: Study, config: HyperoptConfig, inputs: dict[str, float]) -> None:
    """The first worker says what the study is, and all later ones must agree."""
    settings, where = saved_settings(config), f"The study {config.name}"
    if "pdffit" not in study.user_attrs:
        if study.trials:
            raise InputError(f"{where} in this storage is not pdffit's. Choose another name.")
        study.set_user_attr("pdffit", {"settings": settings, "inputs": inputs})
    first = study.user_attrs["pdffit"]
    if changed := other_settings(first["settings"], config, (*FREE, "storage")):
        raise InputError(f"{where} has other settings: {changed}.")
    sums = first["inputs"]
    if "method" not in first["settings"]:  # a study of format 1
        sums = corrected_inputs(sums, inputs, config)
    if changed := changed_inputs(sums, inputs):
        raise InputError(f"{where} was begun with other {changed} than the files give here.")
    begun = max((trial.user_attrs.get("place", 0) + 1 for trial in study.trials), default=0)
    if config.trials < begun:
        raise InputError(f"trials={config.trials} is impossible: {begun} have been begun already.")


def _line(record: Record) -> str:
    start = f"Trial {record['trial']}, {record['seconds']:.0f} s"
    if record["fate"] != COMPLETE:
        return f"{start}: {record['fate']}."
    return f"{start}: chi2_PDF {record['chi2_pdf']:.3f}, phi2 {record['phi2']:.3f}."


def _deliver(folder: Path, shared: SharedStudy, kfold: KFold) -> Search:
    config, records = shared.config, {record["trial"]: record for record in shared.records()}
    if (folder / "summary.json").exists() and Search(folder).summary["trials"] == len(records):
        say(f"{folder} has all {len(records)} trials.")
        return Search(folder)
    trials = pd.DataFrame(records.values()).set_index("trial").drop(columns="early")
    write_text(folder / "trials.csv", trials.to_csv())
    fates = trials.fate.value_counts().to_dict()
    if COMPLETE not in fates:
        raise FitError(f"No trial gave a usable fit: {tally(fates)}. See {folder / 'trials.csv'}.")
    best, limits = select(trials)
    settings = settings_in(folder, with_parameters(config, records[best]))
    write_settings(folder / "best.yaml", {key: settings[key] for key in IN_BEST})
    summary: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "trials": len(trials),
        "fates": fates,
        "best": records[best],
        "own_model": records[0] if parameters_of(config, config.hyperopt.space) else None,
        "selection_range": limits,
        "importances": shared.importances(),
        "replica_epochs": int(trials.replica_epochs.sum()),
        "seconds": {"training": float(trials.seconds.sum())},
        "held_out": kfold.held_out_counts,
    }
    (folder / "report.html").unlink(missing_ok=True)  # of a study that is now taken further
    claim(folder, config)
    discard(folder / CHECKPOINTS)
    write_summary(folder, summary)
    report_study(Search(folder), config, kfold.setup.theory)
    say(
        f"Of {len(trials)} trials, {tally(fates)}. Best: {_line(records[best])} "
        f"{where_to_look(config, folder)}"
    )
    say(f"To fit with it: pdffit fit config={folder / 'best.yaml'}")
    return Search(folder)
