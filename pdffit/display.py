"""What a run shows in a terminal or a notebook."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeRemainingColumn
from rich.table import Table


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    console().print(text, soft_wrap=True)


def progress_bar() -> Progress:
    return Progress(
        "{task.description}",
        BarColumn(),
        "{task.percentage:3.0f}%",
        TimeRemainingColumn(compact=True),
        "left",
        console=console(),
        refresh_per_second=2,
        speed_estimate_period=10,
    )


def show_chi2(summary: Mapping[str, Any]) -> None:
    table = Table("process", "points", "chi2/N", "theory", box=box.SIMPLE_HEAD)
    for column in table.columns[1:3]:
        column.justify = "right"
    for name, row in [*summary["processes"].items(), ("total", summary)]:
        table.add_row(name, str(row["points"]), f"{row['chi2']:.3f}", row.get("accuracy", ""))
    console().print(table)
    say(f"Unpolarised PDFs: {summary['unpolarised']}. Theory covariance: {summary['mhou']}.")
