"""The matrices here are small: threads gain little, and lose sixfold when the cores are shared."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import threadpool_limits

_P = ParamSpec("_P")
_R = TypeVar("_R")


def one_thread(function: Callable[_P, _R]) -> Callable[_P, _R]:
    @wraps(function)
    def limited(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
        with threadpool_limits(1):
            return function(*arguments, **keywords)

    return limited
