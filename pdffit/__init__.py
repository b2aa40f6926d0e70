"""Neural-network fits of hadron structure with Monte Carlo replicas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdffit.errors import FitError, InputError, PdffitError

if TYPE_CHECKING:
    from pdffit.api import (
        closure,
        compress,
        fit,
        hessian,
        hyperopt,
        load,
        merge,
        predict,
        pseudodata,
        report,
        reweight,
        structure_function,
        tables,
    )

__all__ = [
    "FitError",
    "InputError",
    "PdffitError",
    "closure",
    "compress",
    "fit",
    "hessian",
    "hyperopt",
    "load",
    "merge",
    "predict",
    "pseudodata",
    "report",
    "reweight",
    "structure_function",
    "tables",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the command line starts at once."""
    if name in __all__:
        return getattr(import_module("pdffit.api"), name)
    raise AttributeError(f"module 'pdffit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
