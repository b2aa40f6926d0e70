"""Look-back stopping, for each replica on its own."""

import torch
from torch import Tensor, nn

from pdffit.model.batch import PerReplica

NEVER = 2**30

TOLERANCE = 16.0
"""A combination that precise data fix, and whose pseudodatum lies δ errors from the data, adds 4δ²
to the mirrored validation χ² as it converges. This allows for δ = 2."""


class Stopping(PerReplica):
    """Keeps the weights of the lowest validation loss, until `patience` epochs bring no lower.

    Args:
        threshold: Per replica, the loss that a first best must be below. Patience counts from it.
    """

    per_replica: tuple[str, ...] = ("best_loss", "best_weights", "last_epoch")

    def __init__(self, weights: Tensor, threshold: Tensor, patience: int) -> None:
        super().__init__()
        self.patience = patience
        self.best_loss = nn.Buffer(threshold.clone())
        self.best_weights = nn.Buffer(weights.detach().clone())
        self.last_epoch = nn.Buffer(torch.full_like(threshold, NEVER, dtype=torch.int64))

    def update(self, epoch: Tensor, losses: Tensor, allowed: Tensor, weights: Tensor) -> None:
        """Judge the weights after `epoch` steps, by their training and validation losses.

        A NaN loss is never the best.
        """
        loss = losses[:, 1]
        better = (loss < self.best_loss) & allowed & (self.last_epoch >= epoch)
        torch.where(better, loss, self.best_loss, out=self.best_loss)
        torch.where(better.unsqueeze(1), weights, self.best_weights, out=self.best_weights)
        torch.where(better, epoch + (self.patience + 1), self.last_epoch, out=self.last_epoch)

    def end_block(self, chi2: Tensor, points: Tensor, allowed: Tensor) -> None:
        """Called after each block of epochs, with the training and validation χ² of the last
        epoch, their numbers of points, and whether that epoch obeys positivity."""

    @property
    def best_epoch(self) -> Tensor:
        """-1 where there is none yet."""
        return torch.where(self.last_epoch < NEVER, self.last_epoch - self.patience - 1, -1)


class SettledStopping(Stopping):
    """Keeps the last settled epoch whose validation loss is within TOLERANCE of the lowest.

    An epoch is settled if it obeys positivity and sets a new low of the training loss. The lowest
    validation loss of all epochs would belong to a step that happens to lean towards the
    validation data, which shrinks the errors of whatever precise data fix.

    Args:
        ceiling: Per replica, the upper limit on the sum of the training and validation losses
            of an epoch that is kept.
    """

    per_replica = (*Stopping.per_replica, "threshold", "ceiling", "lowest_training")

    def __init__(self, weights: Tensor, threshold: Tensor, patience: int, ceiling: Tensor) -> None:
        super().__init__(weights, threshold, patience)
        self.threshold = nn.Buffer(threshold.clone(), persistent=False)
        self.ceiling = nn.Buffer(ceiling, persistent=False)
        self.lowest_training = nn.Buffer(torch.full_like(threshold, torch.inf))

    def update(self, epoch: Tensor, losses: Tensor, allowed: Tensor, weights: Tensor) -> None:
        training, validation = losses.unbind(1)
        settled = allowed & (training < self.lowest_training)
        torch.where(settled, training, self.lowest_training, out=self.lowest_training)
        settled = settled & (training + validation < self.ceiling)
        super().update(epoch, losses, settled, weights)
        as_good = settled & (validation < self.best_loss + TOLERANCE) & (self.last_epoch >= epoch)
        torch.where(as_good.unsqueeze(1), weights, self.best_weights, out=self.best_weights)

    def end_block(self, chi2: Tensor, points: Tensor, allowed: Tensor) -> None:
        """Forget the best epoch of a replica that is still learning, so its patience starts anew.

        Such a replica breaks positivity for now, but its training χ² lies far below that of its
        settled epochs.
        """
        learning = chi2[:, 0] + (2 * points[:, 0]).sqrt() < self.lowest_training
        learning &= ~allowed & (self.last_epoch < NEVER)
        self.last_epoch.masked_fill_(learning, NEVER)
        torch.where(learning, self.threshold, self.best_loss, out=self.best_loss)
