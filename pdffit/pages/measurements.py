"""The sections of a report that compare predictions with data."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from pdffit.pages.page import Picture, Section, Table
from pdffit.plots.data import coverage, data_and_theory
from pdffit.plots.labels import observable
from pdffit.processes import PROCESSES
from pdffit.results.run import Run

Runs = Mapping[str, Run]

COLUMNS = {
    "points": "points",
    "chi2": "χ²/N",
    "chi2_experimental": "without MHOU",
    "chi2_mapff": "as in MAPFF1.0",
}


def sections(runs: Runs) -> Iterator[Section]:
    yield Section("Fit quality", _chi2(runs), "χ² per point of the central prediction.")
    text = (
        "Error bars are experimental, and bands come from the distributions. A pull is theory "
        "minus data, over the experimental error and that of missing higher orders."
    )
    yield Section("Data and theory", _data(runs), text)


def _chi2(runs: Runs) -> Iterator[Table]:
    for level, label in [("processes", "process"), ("datasets", "data set")]:
        frames = {}
        for name, run in runs.items():
            rows = run.summary[level] | ({"total": run.summary} if level == "processes" else {})
            frames[name] = pd.DataFrame.from_dict(rows, orient="index")
        first = next(iter(frames.values()))
        if len(runs) == 1:
            table = first[[column for column in COLUMNS if column in first]].rename(columns=COLUMNS)
        else:
            table = pd.concat({name: frame.chi2 for name, frame in frames.items()}, axis="columns")
            points = pd.concat([frame.points for frame in frames.values()], axis="columns")
            table.insert(
                0,
                "points",
                points.bfill(axis="columns").iloc[:, 0].astype(int),
                allow_duplicates=True,
            )
        if level == "processes":
            table = table.iloc[np.argsort(table.index == "total", kind="stable")]
            table.insert(
                table.shape[1],
                "theory",
                first.accuracy.reindex(table.index).fillna(""),
                allow_duplicates=True,
            )
        yield Table(table.rename_axis(label))


def _data(runs: Runs) -> Iterator[Picture]:
    points = pd.concat(
        {name: run.predictions for name, run in runs.items()}, names=["run", None]
    ).reset_index("run")
    ours = points.reindex(columns=["observable"]).observable.notna().to_numpy()
    by_process = points[ours].drop_duplicates(["dataset", "point"]).groupby("process", sort=False)
    for name, variable, caption in [
        (
            "coverage",
            "x",
            "Kinematic coverage. Proton collisions show both partons, at leading order.",
        ),
        ("fragments", "z", "Kinematic coverage of fragmentation."),
    ]:
        probed = {process: getattr(PROCESSES[process], name)(rows) for process, rows in by_process}
        if probed := {process: xq for process, xq in probed.items() if len(xq[0])}:
            yield Picture(name, coverage(probed, variable), caption)
    for name, rows in points.assign(ours=ours).groupby("dataset", sort=False):
        data = rows.drop_duplicates("point").set_index("point", drop=False)
        known = data.ours.all()
        abscissa = PROCESSES[data.process.iloc[0]].against(data) if known else "point"
        label = _label(data) if known else "value"
        theories = {}
        for run, own in rows.groupby("run", sort=False):
            own = own.set_index("point").reindex(data.index)
            pulls = (own.theory - own.data) / np.hypot(own.error, own.mhou_error)
            theories[run] = (own.theory.to_numpy(), own.theory_error.to_numpy(), pulls.to_numpy())
        x, values, errors = data[[abscissa, "data", "error"]].to_numpy(float).T
        yield Picture(
            f"data_{name}",
            data_and_theory(name, (abscissa, label), x, values, errors, theories),
            size="third",
        )


def _label(points: pd.DataFrame) -> str:
    """Targets that vary within a set are A, and B in the denominator."""
    targets = points.reindex(columns=["target", "denominator"]).astype(object).fillna("")
    named = [
        column.iloc[0] if column.nunique() == 1 else letter
        for (_, column), letter in zip(targets.items(), "AB", strict=True)
    ]
    return ", ".join(observable(name, *named) for name in points.observable.unique())
