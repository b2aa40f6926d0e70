"""The page of a hyperparameter search."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pdffit.pages.page import Page, Picture, Section, Table
from pdffit.plots.search import by_parameter, history, importances
from pdffit.studies.space import CHOICES, LOGARITHMIC
from pdffit.studies.trials import COMPLETE
from pdffit.training.ensemble import tally

FIGURES = ("chi2_pdf", "spread", "phi2", "chi2", "passed")


def search_page(name: str, summary: Mapping[str, Any], trials: pd.DataFrame) -> Page:
    fates = tally(summary["fates"])
    subtitle = f"{summary['trials']} trials on {len(summary['held_out'])} folds: {fates}."
    return Page(f"Search for a model: {name}", subtitle, _sections(summary, trials))


def _sections(summary: Mapping[str, Any], trials: pd.DataFrame) -> Iterator[Section]:
    complete, best = trials[trials.fate == COMPLETE], summary["best"]["trial"]
    widths = sorted(column for column in trials if column.startswith("width_"))
    shown = [*FIGURES, "layers", *widths, *CHOICES, *LOGARITHMIC]
    table = trials[["fate", *shown]].assign(
        **{
            name: trials[name].map("{:.3g}".format, na_action="ignore").fillna("")
            for name in [*widths, *LOGARITHMIC]
        }
    )
    lowest = complete.chi2_pdf.idxmin()
    models = {f"selected: trial {best}": best, f"lowest χ²_PDF: trial {lowest}": lowest}
    if summary["own_model"]:
        models["the config's own: trial 0"] = 0
    chosen = pd.DataFrame(
        {
            label: {
                name: f"{v:.4g}" if isinstance(v, float) else str(v)
                for name, v in trials.loc[k, shown].dropna().items()
            }
            for label, k in models.items()
        }
    ).fillna("")
    yield Section(
        "Selection",
        [Table(chosen), Picture("trials", history(complete, best, summary["selection_range"]))],
        "Among the trials within one replica spread of the lowest χ²_PDF, the one with the largest "
        "φ² is selected and written to best.yaml. All figures are per held-out point, and averaged "
        "over the folds; chi2 is that of the mean prediction.",
    )
    ranges = dict.fromkeys(widths, False) | dict.fromkeys(LOGARITHMIC, True)
    pictures = [Picture("parameters", by_parameter(complete, [*CHOICES, "layers"], ranges))]
    if summary["importances"]:
        caption = "How much each parameter matters for reaching the lowest χ²_PDF (PED-ANOVA)."
        pictures.append(
            Picture("importances", importances(summary["importances"]), caption, "half")
        )
    yield Section("Hyperparameters", pictures)
    yield Section("Trials", [Table(table)])
    folds = pd.DataFrame({f"fold {k}": sets for k, sets in enumerate(summary["held_out"], 1)})
    counts = folds.fillna(0).astype(int).rename_axis("data set")
    yield Section("Folds", [Table(counts, "The points held out. Other sets are always fitted.")])
