"""What sets one kind of fit apart from another."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pdffit.config import Config, require
from pdffit.model.constraints import Constraint
from pdffit.qcd.grid import Array
from pdffit.theory.theory import Theory


class Distribution(ABC):
    kind: ClassVar[str]
    """The name of its kernels, and of its beam in the processes."""
    basis: ClassVar[tuple[str, ...]]
    """The functions that the network gives."""
    to_partons: ClassVar[Array]
    """The partons at the starting scale, shape (parton, function)."""
    largest_alpha: ClassVar[dict[str, float]]
    """How far an iteration may raise each function's small-x exponent."""
    smooth: ClassVar[tuple[str, ...]]
    """The combinations whose arc lengths can veto a replica."""
    lhapdf_info: ClassVar[dict[str, Any]]

    def __init__(self, config: Config) -> None:
        self.config = config
        given = list(config.model.exponents)
        require(
            set(given) == set(self.basis), "model.exponents", given, f"for {', '.join(self.basis)}"
        )

    def bounds(self, theory: Theory) -> dict[str, Any]:
        """Bounds "xf" on the moduli of "flavours" at "x" and "q", if there are any."""
        return {}

    @abstractmethod
    def constraints(self, theory: Theory) -> dict[str, Constraint]:
        """By name, on the flattened (function, node)."""
