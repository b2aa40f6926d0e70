"""Typed schemas of configs/. The values live there; here each is checked once."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pdffit.errors import InputError

ORDERS = ("lo", "nlo", "nnlo")
ACTIVATIONS = ("tanh", "sigmoid")
INITIALISERS = ("glorot_uniform", "glorot_normal", "uniform")
OPTIMISERS = ("nadam", "adam", "lm")
MAX_REPLICAS = 9999
"""LHAPDF numbers members with four digits."""
MAX_TOGETHER = 20_000
"""The most replicas in all the folds of a trial, or all the fits of a closure test."""
SPARE_OFFSET = 1_000_000
"""Replicas that stand in for vetoed ones are numbered from here, clear of every job's range."""


def require(holds: bool, key: str, value: object, rule: str) -> None:
    if not holds:
        raise InputError(f"{key}={value} is impossible: it must be {rule}.")


def within(key: str, value: float, low: float, high: float = math.inf) -> None:
    rule = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
    require(low <= value <= high and value != math.inf, key, value, rule)


def positive(key: str, value: float) -> None:
    require(0 < value < math.inf, key, value, "above 0")


def one_of(key: str, value: object, choices: Collection[object]) -> None:
    require(value in choices, key, value, "one of " + ", ".join(map(str, choices)))


def words(key: str, values: list[str]) -> None:
    require(all(isinstance(value, str) for value in values), key, values, "a flat list")


def interval(key: str, span: Sequence[float], low: float, high: float) -> None:
    pair = [isinstance(end, int | float) for end in span] == [True, True]
    rule = f"a range [low, high] between {low:g} and {high:g}"
    require(pair and low <= span[0] <= span[1] <= high, key, span, rule)


def check_name(name: str) -> None:
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}", name) is not None
    require(plain, "name", name, "up to 100 ASCII letters, digits and _ . + -")


@dataclass
class DataConfig:
    sets: list[str]
    exclude: list[str]
    q2_min: float
    w2_min: float
    t0: str | None
    include: list[str] = field(default_factory=list)
    processes: list[str] | None = None
    z_min: float = 0.075
    z_min_at_pole: float = 0.02
    z_max: float = 0.9
    compass_correlation: float = 0.8
    cut_rows_pin: bool = False
    drop_errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        words("data.sets", self.sets)
        words("data.include", self.include)
        words("data.exclude", self.exclude)
        words("data.drop_errors", self.drop_errors)
        within("data.q2_min", self.q2_min, 0.5)
        within("data.w2_min", self.w2_min, 0)
        words("data.processes", self.processes or [])
        for key in ("z_min", "z_min_at_pole", "z_max"):
            within(f"data.{key}", getattr(self, key), 0.01, 0.95)
        within("data.compass_correlation", self.compass_correlation, 0, 1)


@dataclass
class TheoryConfig:
    order: str
    alphas: float
    mc: float
    mb: float
    q0: float
    solution: str
    target_mass: float
    unpolarised: str
    errata: bool
    pion: str = "auto"
    kaon: str = "auto"
    damping: float = 0.0

    def __post_init__(self) -> None:
        one_of("theory.order", self.order, ORDERS)
        within("theory.alphas", self.alphas, 0.05, 0.2)
        within("theory.mc", self.mc, 1, 3)
        within("theory.mb", self.mb, 3.5, 10)
        within("theory.q0", self.q0, 0.5, 100)
        one_of("theory.solution", self.solution, ("truncated", "exact"))
        within("theory.target_mass", self.target_mass, 0, 2)
        within("theory.damping", self.damping, 0, 10)

    @property
    def loops(self) -> int:
        """0, 1 or 2: the number of orders beyond the leading one."""
        return ORDERS.index(self.order)


@dataclass
class MhouConfig:
    prescription: str
    processes: list[str] | None

    def __post_init__(self) -> None:
        words("mhou.processes", self.processes or [])
        one_of("mhou.prescription", self.prescription, ("none", "three_point", "seven_point"))


@dataclass
class NetworkConfig:
    hidden: list[int]
    activation: str
    initialiser: str

    def __post_init__(self) -> None:
        fits = len(self.hidden) <= 10 and all(width in range(1, 1001) for width in self.hidden)
        require(fits, "model.network.hidden", self.hidden, "up to 10 widths from 1 to 1000")
        one_of("model.network.activation", self.activation, ACTIVATIONS)
        one_of("model.network.initialiser", self.initialiser, INITIALISERS)


@dataclass
class Exponents:
    alpha: list[float]
    beta: list[float]


@dataclass
class Moment:
    value: float
    error: float


@dataclass
class SumRulesConfig:
    x_min: float
    moments: dict[str, Moment | None]
    momentum: bool = False

    def __post_init__(self) -> None:
        within("model.sum_rules.x_min", self.x_min, 1e-9, 0.1)
        for name, moment in self.moments.items():
            if moment:
                free = not (self.momentum and name in ("Sigma", "g"))
                rule = "null, or else model.sum_rules.momentum false"
                require(free, f"model.sum_rules.moments.{name}", moment.value, rule)
                within(f"model.sum_rules.moments.{name}.value", moment.value, -100, 100)
                within(f"model.sum_rules.moments.{name}.error", moment.error, 0)


@dataclass
class PositivityConfig:
    initial: float
    final: float
    q2: float
    x_min: float
    floor: float

    def __post_init__(self) -> None:
        within("model.positivity.initial", self.initial, 1e-6, 1e12)
        within("model.positivity.final", self.final, 1e-6, 1e12)
        within("model.positivity.q2", self.q2, 1, 1e10)
        within("model.positivity.x_min", self.x_min, 5e-7, 0.05)
        within("model.positivity.floor", self.floor, 0)


@dataclass
class IntegrabilityConfig:
    initial: float
    final: float
    x: float

    def __post_init__(self) -> None:
        within("model.integrability.initial", self.initial, 1e-6, 1e12)
        within("model.integrability.final", self.final, 1e-6, 1e12)
        within("model.integrability.x", self.x, 5e-7, 0.01)


@dataclass
class ModelConfig:
    distribution: str
    network: NetworkConfig
    exponents: dict[str, Exponents] = field(default_factory=dict)
    exponents_in_lead: dict[str, Exponents] = field(default_factory=dict)
    sum_rules: SumRulesConfig | None = None
    positivity: PositivityConfig | None = None
    integrability: IntegrabilityConfig | None = None

    def __post_init__(self) -> None:
        for key in ("exponents", "exponents_in_lead"):
            for name, exponents in getattr(self, key).items():
                one_of(f"model.{key}", name, self.exponents)
                interval(f"model.{key}.{name}.alpha", exponents.alpha, -3, 3)
                interval(f"model.{key}.{name}.beta", exponents.beta, 0.1, 30)
        for name in self.sum_rules.moments if self.sum_rules else ():
            one_of("model.sum_rules.moments", name, self.exponents)


@dataclass
class TrainingConfig:
    epochs: int
    fraction: float
    pseudodata: bool
    optimiser: str
    learning_rate: float
    momentum: float | None
    clipnorm: float
    patience: float
    chi2_threshold: float
    veto_sigmas: float
    compression: float
    precision: int
    unsplit: int = 0

    def __post_init__(self) -> None:
        within("training.epochs", self.epochs, 1, 10_000_000)
        require(0 < self.fraction <= 1, "training.fraction", self.fraction, "above 0 and at most 1")
        one_of("training.optimiser", self.optimiser, OPTIMISERS)
        for key in ("learning_rate", "clipnorm", "chi2_threshold"):
            positive(f"training.{key}", getattr(self, key))
        if self.momentum is not None:
            within("training.momentum", self.momentum, 0, 0.9999)
        within("training.unsplit", self.unsplit, 0)
        within("training.patience", self.patience, 0, 1)
        within("training.veto_sigmas", self.veto_sigmas, 1)
        within("training.compression", self.compression, 0, 100)
        one_of("training.precision", self.precision, (32, 64))


@dataclass
class LoggerConfig:
    kind: str
    project: str | None = None
    entity: str | None = None
    offline: bool = False

    def __post_init__(self) -> None:
        one_of("logger.kind", self.kind, ("csv", "wandb"))


@dataclass
class SpaceConfig:
    layers: list[int]
    width: list[int]
    activation: list[str]
    initialiser: list[str]
    optimiser: list[str] | None
    clipnorm: list[float]
    learning_rate: list[float]

    def __post_init__(self) -> None:
        interval("hyperopt.space.layers", self.layers, 1, 11)
        interval("hyperopt.space.width", self.width, 1, 1000)
        for key in ("clipnorm", "learning_rate"):
            interval(f"hyperopt.space.{key}", getattr(self, key), 1e-30, 1e30)
        known = {"activation": ACTIVATIONS, "initialiser": INITIALISERS, "optimiser": OPTIMISERS}
        for key, choices in known.items():
            if (given := getattr(self, key)) is not None:
                for choice in given or [[]]:
                    one_of(f"hyperopt.space.{key}", choice, choices)


@dataclass
class SearchConfig:
    folds: int
    held_out: list[list[str]]
    always_fitted: list[str]
    space: SpaceConfig
    random_trials: int
    prune_at: list[float]
    prune_margin: float
    lost_after: float

    def __post_init__(self) -> None:
        within("hyperopt.folds", self.folds, 2, 100)
        rule = f"{len(self.held_out)}, as hyperopt.held_out lists; hyperopt=auto makes any number"
        require(len(self.held_out) in (0, self.folds), "hyperopt.folds", self.folds, rule)
        for names in self.held_out:
            words("hyperopt.held_out", names)
        words("hyperopt.always_fitted", self.always_fitted)
        within("hyperopt.random_trials", self.random_trials, 0)
        shares = all(isinstance(share, float) and 0 < share < 1 for share in self.prune_at)
        require(shares, "hyperopt.prune_at", self.prune_at, "a list of shares between 0 and 1")
        within("hyperopt.prune_margin", self.prune_margin, 0)
        within("hyperopt.lost_after", self.lost_after, 1)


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

    def __post_init__(self) -> None:
        check_name(self.name)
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
    member: int
    level: int
    fits: int
    error_scale: float

    @property
    def fit_count(self) -> int:
        """Without noise all fits would be the same."""
        return self.fits if self.level else 1

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("level", self.level, (0, 1, 2))
        within("replicas", self.replicas, 2)
        within("fits", self.fits, 1, MAX_TOGETHER // self.replicas)
        within("error_scale", self.error_scale, 0.01, 100)


@dataclass
class HyperoptConfig(TrainedConfig):
    trials: int
    storage: str | None
    hyperopt: SearchConfig

    def __post_init__(self) -> None:
        super().__post_init__()
        space, training = self.hyperopt.space, self.training
        if space.optimiser is None and training.optimiser == "lm":  # which has no rate or clipping
            space.optimiser, space.initialiser = (
                ["lm"],
                sorted({*space.initialiser, self.model.network.initialiser}),
            )
            space.clipnorm, space.learning_rate = (
                [training.clipnorm] * 2,
                [training.learning_rate] * 2,
            )
        space.optimiser = space.optimiser or ["nadam", "adam"]
        require(self.storage != "", "storage", "", "a file, a database URL or null")
        if re.search(r"://[^:/]*:.*@.*@", self.storage or ""):
            raise InputError("storage: write an @ in a password as %40, or set PGPASSWORD.")
        within("trials", self.trials, 1, 10_000)
        within("replicas", self.replicas, 2, MAX_TOGETHER // self.hyperopt.folds)


@dataclass
class PredictConfig(Config):
    pdf: str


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
