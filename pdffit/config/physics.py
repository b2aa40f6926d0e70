"""The sections that fix the data and their theory."""

from dataclasses import dataclass, field

from pdffit.config.checks import one_of, within, words

METHODS = ("faithful", "published")
ORDERS = ("lo", "nlo", "nnlo")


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
    multiplicative: list[str] = field(default_factory=list)
    keep_repeats: bool = True
    errata: bool = False

    def __post_init__(self) -> None:
        words("data.sets", self.sets)
        words("data.include", self.include)
        words("data.exclude", self.exclude)
        words("data.drop_errors", self.drop_errors)
        words("data.multiplicative", self.multiplicative)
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
    shipped_fits: str = "published"
    damping: float = 0.0
    heavy_below_threshold: bool = True
    d_state: float = 0.0
    own_evolution: bool = False

    def __post_init__(self) -> None:
        one_of("theory.shipped_fits", self.shipped_fits, METHODS)
        one_of("theory.order", self.order, ORDERS)
        within("theory.alphas", self.alphas, 0.05, 0.2)
        within("theory.mc", self.mc, 1, 3)
        within("theory.mb", self.mb, 3.5, 10)
        within("theory.q0", self.q0, 0.5, 100)
        one_of("theory.solution", self.solution, ("truncated", "exact"))
        within("theory.target_mass", self.target_mass, 0, 2)
        within("theory.damping", self.damping, 0, 10)
        within("theory.d_state", self.d_state, 0, 0.2)

    @property
    def loops(self) -> int:
        """0, 1 or 2: the number of orders beyond the leading one."""
        return ORDERS.index(self.order)

    def for_beam(self, beam: str) -> "TheoryConfig":
        """With the masses at which the distributions of this beam gain charm and bottom."""
        return self


@dataclass
class MhouConfig:
    prescription: str
    processes: list[str] | None
    lowest_scale: float = 0.0
    damping: float = 0.0

    def __post_init__(self) -> None:
        words("mhou.processes", self.processes or [])
        one_of("mhou.prescription", self.prescription, ("none", "three_point", "seven_point"))
        within("mhou.lowest_scale", self.lowest_scale, 0, 10)
        within("mhou.damping", self.damping, 0, 10)
