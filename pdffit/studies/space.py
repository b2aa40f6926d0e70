"""The hyperparameters of Table 3.3 of arXiv:2503.11814, between a config and Optuna's names."""

from dataclasses import replace
from typing import Any, TypeVar

from optuna.trial import BaseTrial

from pdffit.config import Config, NetworkConfig, SpaceConfig

Parameters = dict[str, Any]
AnyConfig = TypeVar("AnyConfig", bound=Config)

CHOICES = ("activation", "initialiser", "optimiser")
LOGARITHMIC = ("clipnorm", "learning_rate")


def draw(trial: BaseTrial, space: SpaceConfig) -> Parameters:
    layers = trial.suggest_int("layers", *space.layers)
    for k in range(1, layers):
        trial.suggest_int(f"width_{k}", *space.width)
    for name in CHOICES:
        trial.suggest_categorical(name, getattr(space, name))
    for name in LOGARITHMIC:
        trial.suggest_float(name, *getattr(space, name), log=True)
    return trial.params


def with_parameters(config: AnyConfig, drawn: Parameters) -> AnyConfig:
    hidden = [drawn[f"width_{k}"] for k in range(1, drawn["layers"])]
    network = NetworkConfig(hidden, drawn["activation"], drawn["initialiser"])
    training = replace(config.training, **{key: drawn[key] for key in ("optimiser", *LOGARITHMIC)})
    return replace(config, model=replace(config.model, network=network), training=training)


def parameters_of(config: Config, space: SpaceConfig) -> Parameters:
    """The config's own model, or nothing if the space does not hold it."""
    network = config.model.network
    settings = vars(network) | vars(config.training)
    own = {
        "layers": len(network.hidden) + 1,
        **{f"width_{k}": width for k, width in enumerate(network.hidden, 1)},
        **{name: settings[name] for name in (*CHOICES, *LOGARITHMIC)},
    }
    for name, value in own.items():
        allowed = getattr(space, name.rstrip("_0123456789"))
        if not (value in allowed if name in CHOICES else allowed[0] <= value <= allowed[1]):
            return {}
    return own
