"""The Levenberg-Marquardt method, with a damping of its own for each replica."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from pdffit.model.batch import PerReplica
from pdffit.model.form import derivatives
from pdffit.model.parametrisation import Parametrisation

RAMP = 100
"""The iterations over which constraints reach their full strength."""

FIRST_DAMPING = 1e-2
"""As a share of the mean curvature."""


class LevenbergMarquardt(PerReplica):
    """Minimises |root · u|², where u depends on the weights through x f.

    The damping follows Nielsen's rule, as in Ceres, the solver of arXiv:2204.10331.

    Args:
        root: Shape (replica, residual, u).
        slopes: Those of the residuals by x f, if they never change.
    """

    per_replica = ("root", "slopes", "damping", "growth")

    def __init__(self, root: Tensor, slopes: Tensor | None) -> None:
        super().__init__()
        self.root = nn.Buffer(root, persistent=False)
        self.slopes = nn.Buffer(root[:, :0] if slopes is None else slopes, persistent=False)
        self.damping = nn.Buffer(root.new_zeros(len(root)))
        self.growth = nn.Buffer(root.new_full((len(root),), 2.0))

    def step(
        self, pdf: Parametrisation, losses: object, terms: Callable[[Tensor], Tensor], epoch: object
    ) -> None:
        """Try one step, and take it for the replicas where it lowers the sum of squares."""
        weights = pdf.weights.data
        # Squaring the Jacobian squares its condition number, which single precision cannot hold.
        residuals, jacobian = (tensor.double() for tensor in self.linearised(pdf, terms))
        # (JᵀJ + λ)⁻¹ Jᵀ = Jᵀ (J Jᵀ + λ)⁻¹, and there are fewer residuals than weights.
        kernel = jacobian @ jacobian.mT
        diagonal = kernel.diagonal(dim1=1, dim2=2)
        damping = self.damping.where(self.damping > 0, FIRST_DAMPING * diagonal.mean(dim=1))
        diagonal.add_(damping.unsqueeze(1))
        factor = torch.linalg.cholesky_ex(kernel, upper=True)[0].mT
        solved = torch.linalg.solve_triangular(factor, residuals.unsqueeze(2), upper=False)
        solved = torch.linalg.solve_triangular(factor.mT, solved, upper=True).mT
        trial = weights - (solved @ jacobian).squeeze(1).to(weights)

        before = residuals.square().sum(dim=1)
        after = (
            self._residuals(terms(pdf.shaped(pdf.form(trial, pdf.inputs)))).double().square().sum(1)
        )
        gain = (before - after) / (before - damping**2 * solved.square().sum(dim=(1, 2)))
        taken = (after < before) & (gain > 1e-3)
        torch.where(taken.unsqueeze(1), trial, weights, out=weights)
        eased = (1 - (2 * gain - 1) ** 3).clamp(min=1 / 3)
        self.damping.copy_(damping * eased.where(taken, self.growth)).clamp_(min=1e-8)
        self.damping.masked_fill_(self.growth > 1e3, 0)  # lost in rounding errors: start afresh
        self.growth.mul_(2).masked_fill_(taken | (self.damping == 0), 2)

    def linearised(
        self, pdf: Parametrisation, terms: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """The residuals, and their Jacobian of shape (replica, residual, weight)."""
        outputs, pull_back = pdf.form.linearised(pdf.weights.data, pdf.inputs)
        u = terms(xf := pdf.shaped(outputs.requires_grad_()))
        slopes = self.slopes if self.slopes.shape[1] else derivatives(u, xf, self.root)
        return self._residuals(u.detach()), pull_back(derivatives(xf, outputs, slopes))

    def _residuals(self, u: Tensor) -> Tensor:
        return (u.unsqueeze(1) @ self.root.mT).squeeze(1)
