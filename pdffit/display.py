"""What a run shows in a terminal or a notebook."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeRemainingColumn
from rich.table import Table


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    console().print(text, soft_wrap=True)


def say_each(texts: Iterable[str]) -> None:
    for text in texts:
        say(f"- {text}")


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
    columns = {"chi2": "chi2/N", "chi2_mapff": "as in MAPFF1.0"}
    columns = {key: title for key, title in columns.items() if key in summary}
    table = Table("process", "points", *columns.values(), "theory", box=box.SIMPLE_HEAD)
    for column in table.columns[1:-1]:
        column.justify = "right"
    for name, row in [*summary["processes"].items(), ("total", summary)]:
        figures = (f"{row[key]:.3f}" for key in columns)
        table.add_row(name, str(row["points"]), *figures, row.get("accuracy", ""))
    console().print(table)
    references = {"unpolarised": "Unpolarised PDFs", "pion": "Pions", "kaon": "Kaons"}
    named = [f"{title}: {summary[key]}. " for key, title in references.items() if key in summary]
    say(f"{''.join(named)}Theory covariance: {summary['mhou']}.")
