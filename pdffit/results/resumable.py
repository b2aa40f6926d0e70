"""Folders of long runs: started once, gone on with under the same settings, and finished once."""

import json
import math
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pdffit.config import Config, TrainedConfig
from pdffit.errors import FitError, InputError
from pdffit.formats.files import FORMAT_VERSION, SCRATCH, check_new, discard, read_yaml, write_text
from pdffit.formats.stored import check_version
from pdffit.paths import user_path
from pdffit.results.extra_data import COPIES, as_in_run, changed_files, copies_in, keep_copies
from pdffit.results.folder import claim, make_folder, saved_settings
from pdffit.results.migration import changed_since_fit, corrected_inputs, is_format_1, migrated
from pdffit.schema import flatten

CHECKPOINTS = "checkpoints"
WHERE = ("device", "workers", "checkpoint_seconds", "logger", "report")
"""Settings that say where and how a run is carried out, and not what it is."""


def differences(old: Mapping[str, Any], new: Mapping[str, Any], free: tuple[str, ...] = ()) -> str:
    """The keys that differ, with their old and new values.

    >>> differences({"a": {"b": 1}, "device": "cpu"}, {"a": {"b": 2}, "device": "cuda"})
    'a.b is 1 there and 2 here'
    """
    before, after = (dict(flatten(_with_file_names(settings))) for settings in (old, new))
    keys = [
        k
        for k in before | after
        if k.partition(".")[0] not in (*WHERE, *free) and before.get(k) != after.get(k)
    ]
    named = [_difference(key, before.get(key), after.get(key)) for key in keys[:5]]
    return "; ".join(named) + (f"; and {len(keys) - 5} more" if len(keys) > 5 else "")


def _with_file_names(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """extra_data may lie anywhere, since their content is compared apart."""
    if not isinstance(entries := settings.get("extra_data"), list):
        return settings
    return {**settings, "extra_data": [Path(str(entry)).absolute().name for entry in entries]}


def other_settings(stored: Mapping[str, Any], config: TrainedConfig, free: tuple[str, ...]) -> str:
    """What keeps a config from going on with a stored run or study."""
    stored = migrated(stored, type(config))
    if stored["method"] != config.method:  # which explains most other differences
        return f"it was begun with method={stored['method']}, so add that to the command"
    return differences(stored, saved_settings(config), free)


def _difference(key: str, old: Any, new: Any) -> str:
    if isinstance(old, list) and isinstance(new, list) and len(old + new) > 8:
        alone = [entry for entry in old + new if (entry in old) != (entry in new)]
        return f"{key} differs in {', '.join(map(str, alone[:3])) or 'its order'}"
    return f"{key} is {old} there and {new} here"


def changed_inputs(old: Mapping[str, float], new: Mapping[str, float]) -> str:
    """The theory's rounding errors, which differ between machines, reach 1e-8.

    >>> changed_inputs({"data": 1, "theory": 1}, {"data": 1 + 1e-8, "theory": 1 + 1e-8})
    'data'
    """
    return " and ".join(
        key
        for key, value in new.items()
        if not math.isclose(
            old.get(key, math.nan), value, rel_tol=1e-6 if "theory" in key else 1e-11
        )
    )


def check_output(config: TrainedConfig, free: tuple[str, ...] = ()) -> None:
    """Refuse an output that is neither new nor, with `resume`, a run with these settings."""
    saved = user_path(config.output or "") / "config.yaml"
    if not (config.resume and saved.is_file()):
        check_new(config.output)
    elif not (saved.parent / "inputs.json").exists() and (
        others := [p.name for p in saved.parent.iterdir() if p != saved and SCRATCH not in p.name]
    ):
        raise InputError(f"Cannot resume {config.output}: it holds {min(others)}, and is no run.")
    elif changed := other_settings(read_yaml(saved), config, free):
        raise InputError(f"Cannot resume {config.output} with other settings: {changed}.")
    else:
        _check_extra_data(saved.parent, config)


def _check_extra_data(folder: Path, config: TrainedConfig) -> None:
    copies = copies_in(folder)
    for entry, copy in zip(config.extra_data, copies.values(), strict=False):
        for file in changed_files(entry, copy):
            raise InputError(
                f"Cannot resume {folder}: {file} has changed since the run began. Choose another "
                f"output for the new data, or name the run's own copy in extra_data: {copy}"
            )
    if not copies and (changed := changed_since_fit(folder, config)):
        raise InputError(
            f"Cannot resume {folder}: {changed} has changed since the fit. Choose another output."
        )


def with_own_data(config: TrainedConfig) -> TrainedConfig:
    """For a run that `check_output` has passed: its own copies stand in for files that are gone."""
    if not (config.resume and (copies := copies_in(user_path(config.output or "")))):
        return config
    return replace(config, extra_data=list(map(as_in_run, config.extra_data, copies.values())))


def is_finished(config: TrainedConfig) -> bool:
    folder = user_path(config.output or "")
    return (
        config.resume and (folder / "summary.json").exists() and not (folder / CHECKPOINTS).exists()
    )


def lock(folder: Path) -> FileLock:
    """The system releases it when its holder dies."""
    return FileLock(folder / f"{SCRATCH}lock")


def enter(
    folder: Path, config: TrainedConfig, inputs: Mapping[str, float], free: tuple[str, ...] = ()
) -> None:
    """Start the run, or check that it is the one begun. The caller holds the lock."""
    check_output(config, free)
    if not (folder / "config.yaml").exists():
        claim(folder, config)
    if not (path := folder / "inputs.json").exists():
        write_text(path, json.dumps({"format_version": FORMAT_VERSION, **inputs}))
    begun = inputs_as_of_now(folder, inputs, config)
    if changed := changed_inputs(begun, inputs) or changed_inputs(inputs, begun):
        files = "" if copies_in(folder) else ", ".join(config.extra_data)
        raise InputError(
            f"Cannot resume {folder}: its {changed} are not those that it began with."
            + (f" Look for a change in {files}." if files else "")
        )
    keep_copies(folder, config.extra_data)


def withdraw(folder: Path) -> None:
    """Undo `enter`, for a run that was refused before it began."""
    for name in ("inputs.json", "config.yaml"):
        (folder / name).unlink()
    discard(folder / COPIES)


def read_inputs(folder: Path) -> dict[str, float]:
    try:
        inputs = {key: float(value) for key, value in read_yaml(folder / "inputs.json").items()}
    except (TypeError, ValueError):
        raise InputError(f"{folder / 'inputs.json'} is missing or damaged.") from None
    check_version(folder, inputs.pop("format_version", 1))
    return inputs


def inputs_as_of_now(folder: Path, now: Mapping[str, float], config: Config) -> dict[str, float]:
    """The sums that a run began with, as this version of pdffit would have computed them."""
    begun = read_inputs(folder)
    return corrected_inputs(begun, now, config) if is_format_1(folder) else begun


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FitError(
            f"Cannot write to {folder}: {error.strerror or error}. What was saved is whole. "
            f"Make room, then run again with resume=true output={folder}."
        ) from None


@contextmanager
def working_folder(config: TrainedConfig, inputs: Mapping[str, float]) -> Iterator[Path]:
    """The run's folder, for this process alone. Leaving without an error finishes the run."""
    folder = make_folder(config)
    with writing_to(folder):
        try:
            held = lock(folder).acquire(blocking=False)
        except Timeout:
            raise InputError(f"output={folder} is in use by a run that is still going.") from None
        with held:
            if is_finished(config):
                raise InputError(f"output={folder} has just been finished by another process.")
            enter(folder, config, inputs)
            (folder / CHECKPOINTS).mkdir(exist_ok=True)
            for draft in filter(Path.is_dir, list(folder.glob(f"{SCRATCH}*"))):
                shutil.rmtree(draft)
            yield folder
            discard(folder / CHECKPOINTS)
