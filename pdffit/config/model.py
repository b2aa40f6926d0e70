"""The section `model`: what is fitted, and under which constraints."""

from dataclasses import dataclass, field

from pdffit.config.checks import interval, one_of, require, within

ACTIVATIONS = ("tanh", "sigmoid")
INITIALISERS = ("glorot_uniform", "glorot_normal", "uniform")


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
class Extrapolation:
    small_x: float
    large_x: float


@dataclass
class Moment:
    value: float
    error: float


@dataclass
class SumRulesConfig:
    x_min: float
    moments: dict[str, Moment | None]
    momentum: bool = False
    additive: bool = False

    def __post_init__(self) -> None:
        in_range = self.x_min == 0 or 1e-9 <= self.x_min <= 0.1
        require(in_range, "model.sum_rules.x_min", self.x_min, "0, or between 1e-09 and 0.1")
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
    large_x: bool = False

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
        within("model.integrability.final", self.final, 0, 1e12)
        within("model.integrability.x", self.x, 5e-7, 0.01)


@dataclass
class ModelConfig:
    distribution: str
    network: NetworkConfig
    exponents: dict[str, Exponents] = field(default_factory=dict)
    exponents_in_lead: dict[str, Exponents] = field(default_factory=dict)
    extrapolation: dict[str, Extrapolation] | None = None
    sum_rules: SumRulesConfig | None = None
    positivity: PositivityConfig | None = None
    integrability: IntegrabilityConfig | None = None

    def __post_init__(self) -> None:
        for key in ("exponents", "exponents_in_lead"):
            for name, exponents in getattr(self, key).items():
                one_of(f"model.{key}", name, self.exponents)
                interval(f"model.{key}.{name}.alpha", exponents.alpha, -3, 3)
                interval(f"model.{key}.{name}.beta", exponents.beta, 0.1, 30)
        for name, widths in (self.extrapolation or {}).items():
            one_of("model.extrapolation", name, self.exponents)
            for key, width in vars(widths).items():
                within(f"model.extrapolation.{name}.{key}", width, 0, 100)
        for name, moment in self.sum_rules.moments.items() if self.sum_rules else ():
            one_of("model.sum_rules.moments", name, self.exponents)
            for key in ("exponents", "exponents_in_lead") if moment and self.from_zero else ():
                if own := getattr(self, key).get(name):
                    rule = "below 1 for a sum rule from x = 0; or set model.sum_rules.x_min=1e-4"
                    require(own.alpha[1] < 1, f"model.{key}.{name}.alpha", own.alpha, rule)

    @property
    def from_zero(self) -> bool:
        """Whether the sum rules begin at x = 0."""
        return self.sum_rules is not None and self.sum_rules.x_min == 0
