"""Typed schemas of configs/. The values live there; here each is checked once.

A key that has a default here came after format version 1, or only some experiments set it. Its
default is the choice of `method=published`, so a stored config that lacks it keeps its meaning.
"""

from pdffit.config.checks import check_name, interval, one_of, positive, require, within, words
from pdffit.config.commands import (
    MAX_REPLICAS,
    SCHEMAS,
    SPARE_OFFSET,
    ClosureConfig,
    Config,
    FitConfig,
    HyperoptConfig,
    PredictConfig,
    PseudodataConfig,
    TrainedConfig,
)
from pdffit.config.model import (
    Exponents,
    Extrapolation,
    IntegrabilityConfig,
    ModelConfig,
    Moment,
    NetworkConfig,
    PositivityConfig,
    SumRulesConfig,
)
from pdffit.config.physics import ORDERS, DataConfig, MhouConfig, TheoryConfig
from pdffit.config.search import SearchConfig, SpaceConfig
from pdffit.config.training import LoggerConfig, TrainingConfig

__all__ = [
    "MAX_REPLICAS",
    "ORDERS",
    "SCHEMAS",
    "SPARE_OFFSET",
    "ClosureConfig",
    "Config",
    "DataConfig",
    "Exponents",
    "Extrapolation",
    "FitConfig",
    "HyperoptConfig",
    "IntegrabilityConfig",
    "LoggerConfig",
    "MhouConfig",
    "ModelConfig",
    "Moment",
    "NetworkConfig",
    "PositivityConfig",
    "PredictConfig",
    "PseudodataConfig",
    "SearchConfig",
    "SpaceConfig",
    "SumRulesConfig",
    "TheoryConfig",
    "TrainedConfig",
    "TrainingConfig",
    "check_name",
    "interval",
    "one_of",
    "positive",
    "require",
    "within",
    "words",
]
