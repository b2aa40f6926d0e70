"""What a set was made from: the data that it holds, and the settings of its fit."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pdffit.formats.files import read_yaml
from pdffit.formats.sheet import write_sheet
from pdffit.formats.stored import read_summary, read_table
from pdffit.paths import user_path
from pdffit.results.folder import write_settings

log = logging.getLogger(__name__)

DATA, SETTINGS = "data.csv", "settings.yaml"
"""In the folder of a derived set."""


@dataclass(frozen=True, eq=False)
class Provenance:
    """Each is None where it is not known, as for a set from elsewhere.

    Attributes:
        data: The measurements that were fitted, then those of each reweighting.
        settings: Those of the fit, as its config.yaml has them.
        config: The file that holds the settings, for `config=`.
    """

    data: pd.DataFrame | None = None
    settings: dict[str, Any] | None = None
    config: Path | None = None

    @classmethod
    def of(cls, source: str) -> "Provenance":
        """Of a run or a derived set, or of one of the LHAPDF folders in it."""
        folder = user_path(source)
        if folder.is_dir() and folder.resolve().parent.name == "lhapdf":
            folder = folder.resolve().parents[1]
        if not (folder / "summary.json").is_file():
            return cls()
        summary, data = read_summary(folder), None
        is_fit = (folder / "config.yaml").is_file()
        if is_fit or "points_held" in summary:
            path = folder / ("predictions.csv" if is_fit else DATA)
            rows = summary.get("points" if is_fit else "points_held")
            table = read_table(path, rows, "dataset process", "point data error")
            data = table.loc[:, : "error" if is_fit else None]
        config = folder / ("config.yaml" if is_fit else SETTINGS)
        if data is None and "method" in summary and summary["format_version"] == 1:
            log.warning(
                "%s was derived by an earlier pdffit, which kept no record of its data or theory. "
                "Derive it again for reweighting to recognise data that it holds.",
                source,
            )
        return cls(data, read_yaml(config), config) if config.is_file() else cls(data)

    def reweighted(self, new: pd.DataFrame, settings: dict[str, Any]) -> "Provenance":
        """With new data. The settings of the reweighting serve where the fit's are not known."""
        data = pd.concat([self.data, new], ignore_index=True)
        return Provenance(data, self.settings or settings)

    def write(self, folder: Path) -> dict[str, int]:
        """Returns the entry for the summary."""
        if self.settings:
            write_settings(folder / SETTINGS, self.settings)
        if self.data is None:
            return {}
        write_sheet(self.data, folder / DATA)
        return {"points_held": len(self.data)}
