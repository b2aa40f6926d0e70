"""Look-back stopping, for each replica on its own."""

import torch
from torch import Tensor, nn

from pdffit.model.batch import PerReplica

NEVER = 2**30


class Stopping(PerReplica):
    """Keeps the weights of the lowest validation loss, until `patience` epochs bring no lower.

    Args:
        threshold: Per replica, the loss that a first best must be below. Patience counts from it.
        ceiling: Per replica, what the training and validation losses of any best add up to at most.
    """

    per_replica = ("best_loss", "best_weights", "last_epoch", "ceiling")

    def __init__(self, weights: Tensor, threshold: Tensor, ceiling: Tensor, patience: int) -> None:
        super().__init__()
        self.patience = patience
        self.best_loss = nn.Buffer(threshold.clone())
        self.ceiling = nn.Buffer(ceiling, persistent=False)
        self.best_weights = nn.Buffer(weights.detach().clone())
        self.last_epoch = nn.Buffer(torch.full_like(threshold, NEVER, dtype=torch.int64))

    def update(self, epoch: Tensor, losses: Tensor, allowed: Tensor, weights: Tensor) -> None:
        """Judge the weights after `epoch` steps. A NaN loss is never the best."""
        training, loss = losses.unbind(1)
        allowed = allowed & (training + loss < self.ceiling)
        better = (loss < self.best_loss) & allowed & (self.last_epoch >= epoch)
        torch.where(better, loss, self.best_loss, out=self.best_loss)
        torch.where(better.unsqueeze(1), weights, self.best_weights, out=self.best_weights)
        torch.where(better, epoch + (self.patience + 1), self.last_epoch, out=self.last_epoch)

    @property
    def best_epoch(self) -> Tensor:
        """-1 where there is none yet."""
        return torch.where(self.last_epoch < NEVER, self.last_epoch - self.patience - 1, -1)
