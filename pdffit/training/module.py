"""The LightningModule: a batch of replicas that share nothing but the tables."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from time import monotonic
from typing import cast

import numpy as np
import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import Tensor, nn

from pdffit.model.batch import keep_replicas
from pdffit.model.chi2 import Chi2
from pdffit.model.constraints import Constraint
from pdffit.model.form import derivatives
from pdffit.model.layers import FKLayer
from pdffit.qcd.grid import Array
from pdffit.training.checkpoints import State
from pdffit.training.gradient import Gradient
from pdffit.training.least_squares import RAMP, LevenbergMarquardt
from pdffit.training.outcome import BLOCK, Outcome
from pdffit.training.problem import Problem
from pdffit.training.replay import replayed
from pdffit.training.stopping import SettledStopping, Stopping


class Replicas(LightningModule):
    """One Lightning step is a block of epochs, and one epoch is one step on all the data.

    Args:
        report: Told after each block how many replica-epochs it settled; a replica that stops
            settles the rest of its epochs.
        save: Given the state at each checkpoint, and when training ends.
        saved: A state to go on from.
    """

    def __init__(
        self,
        problem: Problem,
        numbers: Sequence[int],
        device: str = "cpu",
        report: Callable[[int], object] = int,
        save: Callable[[State], object] = len,
        saved: State | None = None,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.settings, self.report = problem.config.training, report
        self.save = save
        self.interval, self.saved_at = problem.config.checkpoint_seconds, monotonic()
        targets = np.array([problem.targets(number) for number in numbers])
        sides = np.array([problem.sides(number) for number in numbers])
        centres = np.array([problem.case(number).centre for number in numbers])
        loadings = map(problem.loadings, numbers)
        self.pdf, self.fk = problem.parametrisation(numbers), FKLayer(problem.tables)
        self.chi2 = Chi2(loadings, centres, problem.covariance, targets, sides)
        self.constraints = nn.ModuleDict(deepcopy(problem.constraints))
        self.epoch = nn.Buffer(torch.zeros(1, dtype=torch.int64))
        self.strict = nn.Buffer(torch.tensor([1.0 * c.strict for c in self._constraints])[:, None])
        self.multipliers = nn.Buffer(torch.zeros_like(self.strict))
        self._advance: Callable[[], tuple[Tensor, Tensor]] | None = None
        self.stopping = self._stopping(problem, targets, sides)
        least_squares = self.settings.optimiser == "lm"
        self.optimiser = (
            self.to(device)._least_squares()
            if least_squares
            else Gradient(self.pdf.weights, self.settings, problem.momentum)
        )
        # Against a constraint, the gains of least squares are lost in single precision.
        double = self.settings.precision == 64 or (least_squares and len(self.constraints) > 0)
        self.to(device, torch.float64 if double else torch.float32)

        count = len(numbers)
        self.running, self.done = np.arange(count), 0
        self.outcome = Outcome(
            numbers=np.array(numbers),
            weights=np.zeros(self.pdf.weights.shape),
            epochs=np.zeros(count, int),
            best_epoch=np.zeros(count, int),
            diverged=np.zeros(count, bool),
            feasible=np.zeros(count, bool),
            targets=targets[:, 0],
            trains_on=sides[:, 0],
            curves=np.full((count, len(self.blocks), 2), np.nan, np.float32),
        )
        if saved:
            self._restore(saved)

    @property
    def blocks(self) -> range:
        return range(0, self.settings.epochs, BLOCK)

    def configure_optimizers(self) -> None:
        """None for Lightning: the wrappers of torch.optim's classes cost as much as a step."""

    def set_epoch(self, epoch: int) -> None:
        progress = epoch // BLOCK / max(self.settings.epochs // BLOCK, 1)
        self.epoch.fill_(epoch)
        for row, constraint in zip(self.multipliers, self._constraints, strict=True):
            row.fill_(constraint.multiplier(progress))

    def forward(self) -> tuple[Tensor, Tensor, Tensor]:
        """The training and validation χ², the penalties, and whether the strict constraints hold.

        The loss of Eq. (3.6) is a χ² plus the penalties. As in the authors' program, χ² is not
        divided by the number of points.
        """
        xf = self.pdf()
        xf = xf.flatten(2 if xf.shape[1] > 1 else 1)  # a third axis slows every product
        each = [constraint(xf) for constraint in self._constraints]
        penalties = torch.stack(each, dim=1) if each else xf.new_zeros(len(xf), 0)
        feasible = (penalties.detach() @ self.strict == 0).squeeze(1)
        return self.chi2(self.fk(xf)), penalties @ self.multipliers, feasible

    def terms(self, xf: Tensor) -> Tensor:
        """What the loss is a sum of squares of, after a linear map."""
        xf, progress = xf.flatten(2), (self.epoch.to(xf) / RAMP).clamp(max=1)
        residuals = (constraint.residuals(xf, progress) for constraint in self._constraints)
        return torch.cat([self.chi2.centred(self.fk(xf)), *residuals], dim=1)

    def judge(self) -> tuple[Tensor, Tensor, Tensor]:
        """Keep the weights if they are the best so far. Gives the losses, χ² and feasibility."""
        chi2, penalties, feasible = self()
        losses = chi2 + penalties
        self.stopping.update(self.epoch, losses.detach(), feasible, self.pdf.weights.data)
        return losses, chi2.detach(), feasible

    def advance(self) -> tuple[Tensor, Tensor]:
        """One epoch: judge the weights, then step."""
        losses, chi2, feasible = self.judge()
        self.optimiser.step(self.pdf, losses, self.terms, self.epoch)
        self.epoch.add_(1)
        return chi2, feasible

    def training_step(self, start: int) -> None:
        limit = self.settings.epochs
        end = min(start + BLOCK, limit)
        self.set_epoch(start)
        self._advance = self._advance or replayed(
            self.advance, [self.epoch, *self._learnt().values()]
        )
        for _ in range(start, end):
            chi2, feasible = self._advance()
        if end == limit:
            self.set_epoch(end)
            _, chi2, feasible = self.judge()
        else:
            self.stopping.end_block(chi2, self.chi2.points, feasible)
        self._record(start // BLOCK, end, chi2, feasible)

        stopped = (self.stopping.last_epoch < end) | ~chi2.isfinite().all(dim=1)
        self.report(len(stopped) * (end - start) + int(stopped.sum()) * (limit - end))
        self.done = end
        if stopped.any():
            self._drop(stopped)
        if end == limit:
            self.running = self.running[:0]
        self.trainer.should_stop = not len(self.running)
        if monotonic() - self.saved_at > self.interval:
            self._checkpoint()

    def on_train_end(self) -> None:
        self._advance = None  # Lightning now moves the tensors from a GPU to other memory
        self._checkpoint()

    @property
    def _constraints(self) -> Iterable[Constraint]:
        return cast(Iterable[Constraint], self.constraints.values())

    def _stopping(self, problem: Problem, targets: Array, sides: Array) -> Stopping:
        settings, weights = self.settings, self.pdf.weights
        threshold = settings.chi2_threshold * self.chi2.points[:, 1]
        patience, no_limit = int(settings.patience * settings.epochs), threshold + torch.inf
        if settings.stopping == "any_epoch":
            return Stopping(weights, threshold, patience)
        if settings.fraction < 1:
            return SettledStopping(weights, threshold, patience, no_limit)
        ceiling = torch.tensor(list(map(problem.mirrored_ceiling, targets, sides)))
        return SettledStopping(weights, no_limit, patience, ceiling)

    def _least_squares(self) -> LevenbergMarquardt:
        of_data, u = self.chi2.root(), self.terms(xf := self.pdf())
        others = torch.eye(u.shape[1] - of_data.shape[2]).to(of_data)
        root = torch.stack([torch.block_diag(own, others) for own in of_data])
        is_linear = not (self.constraints or self.fk.count or self.fk.parts)
        return LevenbergMarquardt(
            root, derivatives(u, xf, root).contiguous() if is_linear else None
        )

    def _learnt(self) -> dict[str, Tensor]:
        return (
            {"current": self.pdf.weights.data}
            | self.stopping.state_dict()
            | self.optimiser.state_dict()
        )

    def _checkpoint(self) -> None:
        learnt = {name: tensor.numpy(force=True) for name, tensor in self._learnt().items()}
        self.save(
            vars(self.outcome) | learnt | {"running": self.running, "done": np.array(self.done)}
        )
        self.saved_at = monotonic()

    def _restore(self, saved: State) -> None:
        self.outcome, self.done = Outcome.of(saved), int(saved["done"])
        self._drop(torch.tensor(~np.isin(self.running, saved["running"]), device=self.device))
        for name, tensor in self._learnt().items():
            tensor.copy_(torch.tensor(saved[name]))

    def _record(self, block: int, end: int, chi2: Tensor, feasible: Tensor) -> None:
        outcome, rows, stopping = self.outcome, self.running, self.stopping
        outcome.curves[rows, block] = (chi2 / self.chi2.points).cpu()
        has_best = (stopping.best_epoch >= 0).unsqueeze(1)
        outcome.weights[rows] = stopping.best_weights.where(has_best, self.pdf.weights.data).cpu()
        outcome.epochs[rows] = stopping.last_epoch.clamp(max=end).cpu()
        outcome.best_epoch[rows] = stopping.best_epoch.cpu()
        outcome.diverged[rows] = ~chi2.isfinite().all(dim=1).cpu()
        outcome.feasible[rows] = feasible.cpu()

    def _drop(self, stopped: Tensor) -> None:
        self.running = self.running[~stopped.numpy(force=True)]
        keep_replicas(self, ~stopped)
        self._advance = None


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """For the time being only, since the process may be a user's."""
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # its own use of PyTorch
        for name in ("lightning.pytorch", "lightning.pytorch.utilities.rank_zero"):
            logger = logging.getLogger(name)
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.WARNING)
        yield


def train(module: Replicas, until: int | None = None) -> Outcome:
    """To the end, or to the block that holds the epoch `until`."""
    with _quiet_lightning():
        trainer = Trainer(
            accelerator=module.device.type,
            devices=1,
            max_epochs=1,
            barebones=True,
            plugins=[LightningEnvironment()],  # under Slurm too, this is one process on its own
        )
        trainer.fit(
            module, train_dataloaders=range(module.done, until or module.settings.epochs, BLOCK)
        )
    return module.outcome
