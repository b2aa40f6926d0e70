"""The whole config of each command that takes an experiment."""

import re
from dataclasses import dataclass, field
from typing import Any

from pdffit.config.checks import check_name, one_of, require, within, words
from pdffit.config.model import ModelConfig
from pdffit.config.physics import METHODS, DataConfig, MhouConfig, TheoryConfig
from pdffit.config.search import SearchConfig
from pdffit.config.training import LoggerConfig, TrainingConfig
from pdffit.errors import InputError

MAX_REPLICAS = 9999
"""LHAPDF numbers members with four digits."""
MAX_TOGETHER = 20_000
"""The most replicas in all the folds of a trial, or all the fits of a closure test."""
SPARE_OFFSET = 1_000_000
"""Replicas that stand in for vetoed ones are numbered from here, clear of every job's range."""


@dataclass
class Config:
    name: str
    output: str | None
    replicas: int
    first_replica: int
    seed: int
    device: str
    workers: int | None
    extra_data: list[str]
    nuclei: list[str]
    data: DataConfig
    theory: TheoryConfig
    mhou: MhouConfig
    model: ModelConfig
    training: TrainingConfig
    logger: LoggerConfig
    method: str = field(default="published", kw_only=True)

    def __post_init__(self) -> None:
        check_name(self.name)
        one_of("method", self.method, METHODS)
        words("extra_data", self.extra_data)
        words("nuclei", self.nuclei)
        within("replicas", self.replicas, 1, MAX_REPLICAS)
        within("first_replica", self.first_replica, 1, SPARE_OFFSET - self.replicas)
        within("seed", self.seed, 0)
        one_of("device", self.device, ("auto", "cpu", "cuda"))
        if self.workers is not None:
            within("workers", self.workers, 1, 256)


@dataclass
class TrainedConfig(Config):
    resume: bool
    checkpoint_seconds: float
    report: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        within("checkpoint_seconds", self.checkpoint_seconds, 0)
        if self.resume and self.output is None:
            raise InputError("resume=true needs output=DIR, the folder of the run to go on with.")


@dataclass
class FitConfig(TrainedConfig):
    iterate: str | None


@dataclass
class ClosureConfig(TrainedConfig):
    pdf: str
    member: int | str
    level: int
    fits: int
    error_scale: float
    noise_scale: float = 1.0

    @property
    def fit_count(self) -> int:
        """Without noise all fits to one truth would be the same."""
        return self.fits if self.level or self.member == "each" else 1

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("level", self.level, (0, 1, 2))
        within("replicas", self.replicas, 2)
        within("fits", self.fits, 1, MAX_TOGETHER // self.replicas)
        within("error_scale", self.error_scale, 0.01, 100)
        within("noise_scale", self.noise_scale, 0, 100)
        is_member = self.member == "each" or isinstance(self.member, int)
        require(is_member, "member", self.member, "a member's number, or each")


@dataclass
class HyperoptConfig(TrainedConfig):
    trials: int
    storage: str | None
    hyperopt: SearchConfig

    def __post_init__(self) -> None:
        super().__post_init__()
        self.hyperopt.space.choose_optimisers(self.training, self.model.network)
        require(self.storage != "", "storage", "", "a file, a database URL or null")
        if re.search(r"://[^:/]*:.*@.*@", self.storage or ""):
            raise InputError("storage: write an @ in a password as %40, or set PGPASSWORD.")
        within("trials", self.trials, 1, 10_000)
        within("replicas", self.replicas, 2, MAX_TOGETHER // self.hyperopt.folds)


@dataclass
class PredictConfig(Config):
    pdf: Any
    """A set, or for nuclear data a list with one for each nucleus."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.pdf, str):
            is_list = isinstance(self.pdf, list) and len(self.pdf) > 0
            require(is_list, "pdf", self.pdf, "a set, or a list with a set for each nucleus")
            words("pdf", self.pdf)


@dataclass
class PseudodataConfig(PredictConfig):
    template: str
    noise: bool


SCHEMAS: dict[str, type[Config]] = {
    "fit": FitConfig,
    "predict": PredictConfig,
    "pseudodata": PseudodataConfig,
    "tables": Config,
    "hyperopt": HyperoptConfig,
    "closure": ClosureConfig,
}
