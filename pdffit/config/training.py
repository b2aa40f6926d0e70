"""The sections on how replicas train, and where that is recorded."""

from dataclasses import dataclass

from pdffit.config.checks import one_of, positive, require, within

OPTIMISERS = ("nadam", "adam", "lm")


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
    threshold_on_data: bool = False
    wait_for_positivity: bool = False
    vetoes: str = "shape_and_chi2"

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
        one_of("training.vetoes", self.vetoes, ("chi2", "shape_and_chi2"))
        one_of("training.precision", self.precision, (32, 64))


@dataclass
class LoggerConfig:
    kind: str
    project: str | None = None
    entity: str | None = None
    offline: bool = False

    def __post_init__(self) -> None:
        one_of("logger.kind", self.kind, ("csv", "wandb"))
