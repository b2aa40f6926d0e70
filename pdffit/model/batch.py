"""Modules whose tensors have one row per replica, and can lose rows as replicas stop."""

from torch import Tensor, nn


class PerReplica(nn.Module):
    """The parameters and buffers named in `per_replica` have the replicas on their first axis."""

    per_replica: tuple[str, ...] = ()


def keep_replicas(root: nn.Module, keep: Tensor) -> None:
    """Drop all other replicas, in place, from a module and everything in it."""
    for module in root.modules():
        if isinstance(module, PerReplica):
            for name in module.per_replica:
                tensor = getattr(module, name)
                tensor.data = tensor.data[keep]
