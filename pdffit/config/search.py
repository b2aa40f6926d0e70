"""The section `hyperopt`: the folds, and the space that is searched."""

from dataclasses import dataclass

from pdffit.config.checks import interval, one_of, require, within, words
from pdffit.config.model import ACTIVATIONS, INITIALISERS, NetworkConfig
from pdffit.config.training import OPTIMISERS, TrainingConfig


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

    def choose_optimisers(self, training: TrainingConfig, network: NetworkConfig) -> None:
        """Where none are given. A fit that trains with lm keeps it, and has no rate or clipping."""
        if self.optimiser is None and training.optimiser == "lm":
            self.optimiser = ["lm"]
            self.initialiser = sorted({*self.initialiser, network.initialiser})
            self.clipnorm = [training.clipnorm] * 2
            self.learning_rate = [training.learning_rate] * 2
        self.optimiser = self.optimiser or ["nadam", "adam"]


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
