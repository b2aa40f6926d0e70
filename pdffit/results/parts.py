"""The parts of a fit that was split over jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.config import FitConfig
from pdffit.errors import InputError
from pdffit.formats.files import read_arrays
from pdffit.paths import user_path
from pdffit.results.extra_data import copies_in
from pdffit.results.folder import read_config
from pdffit.results.migration import changed_since_fit
from pdffit.results.resumable import changed_inputs, differences, inputs_as_of_now, read_inputs
from pdffit.results.sweeps import job_folders
from pdffit.schema import typed
from pdffit.training.outcome import Outcome

OWN = ("name", "replicas", "first_replica", "nuclei")
"""The settings in which parts may differ."""


@dataclass(frozen=True, eq=False)
class Parts:
    """Runs with the same settings and no replica in common.

    Attributes:
        settings: Those of the whole.
        outcome: All their replicas, vetoed or not, in the order of their numbers.
    """

    folders: list[Path]
    settings: dict[str, Any]
    outcome: Outcome

    @classmethod
    def read(cls, sources: Sequence[str]) -> "Parts":
        """A sweep's folder stands for all its jobs."""
        folders = [job for source in sources for job in job_folders(user_path(source))]
        if not folders:
            raise InputError("Name the runs to merge: pdffit merge RUN [RUN ...] output=DIR.")
        outcomes = [_outcome(folder) for folder in folders]
        configs = [asdict(read_config(folder, FitConfig, resume=False)) for folder in folders]
        owners: dict[int, Path] = {}
        for folder, config, outcome in zip(folders, configs, outcomes, strict=True):
            if changed := differences(configs[0], config, OWN):
                raise InputError(
                    f"The settings of {folders[0]} differ from those of {folder}: {changed}."
                )
            if shared := sorted(owners.keys() & outcome.numbers.tolist()):
                raise InputError(
                    f"The replicas of {owners[shared[0]]} and {folder} overlap: both have replica "
                    f"{shared[0]}. Give each part its own first_replica."
                )
            owners |= dict.fromkeys(outcome.numbers.tolist(), folder)
        whole = {
            "replicas": sum(config["replicas"] for config in configs),
            "first_replica": min(config["first_replica"] for config in configs),
        }
        joined = Outcome.join(outcomes)
        return cls(folders, configs[0] | whole, joined[np.argsort(joined.numbers)])

    @property
    def facts(self) -> dict[str, Any]:
        return {"merged": [str(folder.absolute()) for folder in self.folders]}

    @property
    def fingerprint(self) -> dict[str, float]:
        return {"merged parts": float(np.sqrt(self.outcome.numbers).sum())}

    def check_files(self, config: FitConfig) -> None:
        """Refuse extra_data that are gone or have changed, where no copy could stand in."""
        first = self.folders[0]
        for entry in config.extra_data:
            if not user_path(entry).exists():
                raise InputError(
                    f"{first} was fitted to {entry}, which is gone. Say where its data files are "
                    "now with extra_data=[...]."
                )
        if not copies_in(first) and (file := changed_since_fit(first, config)):
            raise InputError(f"{first} was fitted with other data than {file} holds now.")

    def trained_with(self, inputs: Mapping[str, float]) -> Outcome:
        """The outcome, if every part had these inputs."""
        config = typed(FitConfig, self.settings)
        for folder in self.folders:
            if changed := changed_inputs(inputs_as_of_now(folder, inputs, config), inputs):
                raise InputError(
                    f"{folder} was fitted with other {changed} than its files give now."
                )
        return self.outcome


def _outcome(folder: Path) -> Outcome:
    if not (folder / "replicas.npz").is_file():
        raise InputError(f"{folder} is not a fit whose training has ended: it has no replicas.npz.")
    read_inputs(folder)  # which says whether we know its format
    return Outcome.of(read_arrays(folder / "replicas.npz", *(f.name for f in fields(Outcome))))
