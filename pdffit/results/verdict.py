"""The numerical checks of a fit, and the limits of its theory and its data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pdffit.config import Config
from pdffit.processes import PROCESSES
from pdffit.processes.base import Process
from pdffit.training.vetoes import LONG_ARC, OUTRAN, PASSED

WORST_CHI2 = 1.6
"""Published fits of precise data reach 1.5 per point, however many deviations above 1 that is."""


class Level(IntEnum):
    GOOD = 0
    LIMIT = 1
    """A limit of the theory or the data, which every fit with these settings has."""
    CAUTION = 2
    BAD = 3


@dataclass(frozen=True)
class Check:
    level: Level
    text: str

    @property
    def mark(self) -> str:
        return "✓○!✗"[self.level]


@dataclass(frozen=True)
class Verdict:
    """The checks, worst first."""

    checks: list[Check]

    @property
    def level(self) -> Level:
        return self.checks[0].level

    @property
    def headline(self) -> str:
        return (
            "This fit passed its numerical checks.",
            "This fit passed its numerical checks. Its theory and its data have limits.",
            "Use this fit with care.",
            "Do not trust this fit.",
        )[self.level]

    @property
    def reservations(self) -> list[Check]:
        return [check for check in self.checks if check.level > Level.GOOD]


def judge(
    summary: Mapping[str, Any], config: Config, replicas: pd.DataFrame, points: pd.DataFrame
) -> Verdict:
    checks = [
        *_quality(summary),
        *_ensemble(summary, config, replicas),
        *_extrapolation(points, "chi2_mapff" in summary),
        *_limits(summary, config),
        *caveats(summary),
    ]
    return Verdict(sorted(checks, key=lambda check: -check.level))


def caveats(summary: Mapping[str, Any]) -> list[Check]:
    """What a run says about its use of sets. Older runs say nothing."""
    said = summary.get("caveats")
    return [
        Check(Level.LIMIT if caveat.get("level") == "limit" else Level.CAUTION, str(caveat["text"]))
        for caveat in (said if isinstance(said, list) else ())
        if isinstance(caveat, dict) and "text" in caveat
    ]


def _graded(value: float, caution: float, bad: float) -> Level:
    return Level.BAD if not value <= bad else Level.CAUTION if value > caution else Level.GOOD


def _quality(summary: Mapping[str, Any]) -> Iterator[Check]:
    excess = (summary["chi2"] - 1) / np.sqrt(2 / summary["points"])
    yield Check(
        min(_graded(excess, 3, 6), _graded(summary["chi2"], 0, WORST_CHI2)),
        f"χ²/N is {summary['chi2']:.3f} on {summary['points']} points, {abs(excess):.1f} standard "
        f"deviations {'above' if excess > 0 else 'below'} 1.",
    )
    sets = summary["datasets"]
    chances = {name: chdtrc(s["points"], s["points"] * s["chi2"]) for name, s in sets.items()}
    worst = min(chances, key=chances.__getitem__)
    chance = 1 - (1 - chances[worst]) ** len(sets)
    yield Check(
        Level.GOOD if chance > 0.003 else Level.CAUTION,
        f"The worst described set is {worst}, with χ²/N {sets[worst]['chi2']:.2f} on "
        f"{sets[worst]['points']} points. Among {len(sets)} sets, one as bad has a chance of "
        f"{chance:.1%}.",
    )


def _ensemble(
    summary: Mapping[str, Any], config: Config, replicas: pd.DataFrame
) -> Iterator[Check]:
    count, training = summary["replicas"], config.training
    if not training.pseudodata:
        yield Check(
            Level.BAD, "The replicas fit the central values, so their spread is not an uncertainty."
        )
    if count < 2:
        yield Check(Level.BAD, "One replica gives no uncertainty.")
    else:
        text = f"With {count} replicas, errors are known to about {1 / np.sqrt(2 * count - 2):.0%}."
        yield Check(Level.GOOD if count >= 50 else Level.CAUTION, text)
    vetoed = (replicas.verdict != PASSED).sum()
    yield Check(
        _graded(vetoed / len(replicas), 0.2, 0.5),
        f"{vetoed} of the {len(replicas)} replicas trained were vetoed.",
    )
    if by_shape := replicas.verdict.isin([OUTRAN, LONG_ARC]).sum():
        yield Check(
            Level.LIMIT,
            f"{by_shape} replicas were vetoed for their shape alone, not for their χ². "
            "training.vetoes=chi2 keeps them.",
        )
    unfinished = (replicas.dropna().epochs == training.epochs).mean()
    yield Check(
        _graded(unfinished, 0.3, 1), f"{unfinished:.0%} of the members ran to the epoch limit."
    )
    # The mean is what adds to the variance of the predictions. Format 1 has only the largest.
    largest = summary["compression_error"]
    mean = summary.get("mean_compression_error")
    on_average = "" if mean is None else f", and by {mean:.2g} on average"
    yield Check(
        _graded(largest if mean is None else mean, 1, 30),
        "The tables used in training differ from the exact ones by "
        f"Δχ² ≤ {largest:.2g}{on_average}.",
    )


def _extrapolation(points: pd.DataFrame, is_fragmentation: bool) -> Iterator[Check]:
    probed = [
        (process.fragments if is_fragmentation else process.coverage)(_kinematics(own, process))[0]
        for name, own in points.groupby("process")
        if (process := PROCESSES.get(name))
    ]
    x, name = np.concatenate([[], *probed]), "z" if is_fragmentation else "x"
    if len(x := x[np.isfinite(x)]):
        yield Check(
            Level.LIMIT,
            f"The data reach from {name} = {x.min():.2g} to {x.max():.2g}. Beyond, the "
            "distributions and their errors are extrapolated, and depend on the parametrisation.",
        )


def _kinematics(points: pd.DataFrame, process: Process) -> pd.DataFrame:
    """From predictions.csv, where a cell that has been damaged counts as unknown."""
    points = points.reindex(columns=list(process.columns))
    numbers = points.columns.difference([*process.choices, *process.texts])
    return points.assign(**{name: pd.to_numeric(points[name], "coerce") for name in numbers})


def _limits(summary: Mapping[str, Any], config: Config) -> Iterator[Check]:
    for name, process in summary["processes"].items():
        if process["order"] != config.theory.order:
            yield Check(Level.LIMIT, f"{name}: {process['accuracy']}.")
    if config.theory.order == "nnlo" and not config.theory.errata:
        yield Check(
            Level.CAUTION,
            "theory.errata=false keeps known mistakes in the NNLO coefficients and kernels.",
        )
    if summary["mhou"] == "none":
        yield Check(Level.LIMIT, "The errors leave out missing higher orders.")
    if config.training.pseudodata and (fraction := config.training.fraction) < 1:
        yield Check(
            Level.LIMIT,
            f"Training each replica on {fraction:.0%} of the points makes the errors too "
            "large where there are data, as in the paper. The default, method=faithful, does not.",
        )
    if config.data.cut_rows_pin:
        yield Check(
            Level.LIMIT,
            "As in MAPFF1.0, rows that are cut count as perfectly described, which shrinks the "
            "correlated errors of the others. data.cut_rows_pin=false drops them.",
        )
    if config.model.exponents and config.model.positivity is None:
        yield Check(Level.LIMIT, "Positivity is not imposed.")
