"""Record a function's arithmetic once and repeat it on the same memory, as a CUDA graph does.

An epoch is a hundred small operations, which cost less than the modules, views, allocations and
autograd around them. A replay has none of these.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import torch
from torch import Tag, Tensor
from torch.utils._python_dispatch import TorchDispatchMode

T = TypeVar("T")
Step = Callable[[], object]

NUMPY: dict[str, np.ufunc] = {
    "mm": np.matmul,
    "bmm": np.matmul,
    "tanh": np.tanh,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "neg": np.negative,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "eq": np.equal,
    "ge": np.greater_equal,
    "lt": np.less,
    "bitwise_and": np.bitwise_and,
}
"""NumPy's calls cost a quarter of PyTorch's. On AMD's processors its products are also twice as
fast as MKL's, and its tanh ten times."""
NUMPY_TYPES = (torch.float32, torch.float64, torch.int64, torch.bool)

TAKE_OUT = {
    *("mm", "bmm", "sum", "mean", "linalg_vector_norm", "topk", "cat", "stack", "constant_pad_nd"),
    *("index_select", "index_add", "scatter", "select_backward", "slice_backward"),
    *("linalg_cholesky_ex", "linalg_solve_triangular"),
}
"""Beside the pointwise ones, the operations that are trusted with `out=`. Some others resize it, as
the losses do, or overlook its strides, as batch_norm does."""

EXPORTS = ("numpy", "tolist", "data_ptr", "__dlpack__", "__repr__")
"""The ways out of a tensor that are no operations. A TorchFunctionMode would miss them in a
`backward`, so the methods themselves are watched."""


def replayed(function: Callable[[], T], state: Iterable[Tensor]) -> Callable[[], T]:
    """A function that does the same to the same tensors, and returns its results in fixed ones.

    A function that takes values out of tensors, or brings new ones in, cannot be replayed. It is
    returned as it is.

    Args:
        state: What the function changes. The recording leaves it as it was.
    """
    before = [(tensor, tensor.clone()) for tensor in state]
    # A first call may only be filling a cache, which must not decide how later ones are rounded.
    for _ in range(2):
        recorder = _Recorder()
        with recorder, patch.multiple(Tensor, **{name: recorder.watch(name) for name in EXPORTS}):
            result = function()
        for tensor, value in before:
            tensor.copy_(value)
        if recorder.is_whole:
            break
    else:
        return function
    steps = [_step(*call) for call in recorder.calls]

    def replay() -> T:
        with torch.inference_mode(), np.errstate(all="ignore"):
            for step in steps:
                step()
        return result

    return replay


class _Recorder(TorchDispatchMode):
    """Sees the operations below autograd, those of backpropagation too."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[Any, list[Any], dict[str, Any], list[Any]]] = []
        self.is_whole = True

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs := kwargs or {}))
        # In inference mode, `reshape` and `to` arrive whole and pass for views even if they copy.
        if (
            _needs_python(op)
            or torch.is_inference_mode_enabled()
            or not all(map(_has_memory, [*args, *_listed(result)]))
        ):
            self.is_whole = False
        elif not _is_view(op):  # a view of fixed memory stays right
            kwargs = {name: _detached(value) for name, value in kwargs.items()}
            self.calls.append((op, _detached(args), kwargs, _detached(_listed(result))))
        return result

    def watch(self, export: str) -> Any:
        method = getattr(Tensor, export)

        def watched(*args: Any, **kwargs: Any) -> Any:
            self.is_whole = False
            return method(*args, **kwargs)

        return watched


def _step(op: Any, args: list[Any], kwargs: dict[str, Any], outputs: list[Any]) -> Step:
    """A call that puts the operation's results where they were."""
    name, operands = op.overloadpacket.__name__, [*args, *outputs]
    ufunc = NUMPY.get(name.removesuffix("_"))
    tensors = [a for a in operands if isinstance(a, Tensor)]
    plain = all(a.is_cpu and a.dtype in NUMPY_TYPES and not a.is_neg() for a in tensors)
    if ufunc and plain and len(args) == ufunc.nin and not kwargs:
        return partial(ufunc, *(a.numpy() if isinstance(a, Tensor) else a for a in operands))
    if name in ("clone", "_to_copy"):
        return partial(outputs[0].copy_, args[0])
    if all(returned.alias_info for returned in op._schema.returns):  # it makes no new tensors
        return partial(op, *args, **kwargs)
    if (name in TAKE_OUT or Tag.pointwise in op.tags) and (found := _out_variant(op)):
        return partial(found[0], *args, **kwargs, **dict(zip(found[1], outputs, strict=True)))

    def compute_and_copy() -> None:
        for output, result in zip(outputs, _listed(op(*args, **kwargs)), strict=True):
            if output is not None:  # a gradient that nobody asked for is None
                output.copy_(result)

    return compute_and_copy


@cache
def _out_variant(op: Any) -> tuple[Any, list[str]] | None:
    """The overload that writes into given tensors, and its names for them."""
    inputs = [(a.name, a.type) for a in op._schema.arguments]
    for name in op.overloadpacket.overloads():
        other = getattr(op.overloadpacket, name)
        names = [a.name for a in other._schema.arguments if a.is_out]
        if names and [(a.name, a.type) for a in other._schema.arguments if not a.is_out] == inputs:
            return other, names
    return None


@cache
def _needs_python(op: Any) -> bool:
    tags = {Tag.data_dependent_output, Tag.dynamic_output_shape}
    return op is torch.ops.aten.lift_fresh.default or not tags.isdisjoint(op.tags)


@cache
def _is_view(op: Any) -> bool:
    return op.is_view or op is torch.ops.aten._unsafe_view.default or Tag.inplace_view in op.tags


def _has_memory(value: Any) -> bool:
    """Sparse tensors change their size, and autograd's symbolic zeros have none."""
    return not isinstance(value, Tensor) or (
        value.layout == torch.strided and not value._is_zerotensor()
    )


def _detached(value: Any) -> Any:
    """The same memory, in the shape that it has now."""
    if isinstance(value, list | tuple):
        return list(map(_detached, value))
    return value.detach() if isinstance(value, Tensor) else value


def _listed(result: Any) -> list[Any]:
    return list(result) if isinstance(result, list | tuple) else [result]
