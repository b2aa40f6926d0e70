"""The solution of the DGLAP equations in Mellin space, at a fixed number of flavours."""

import numpy as np

from pdffit.errors import InputError
from pdffit.qcd.coupling import beta
from pdffit.qcd.grid import Array

EXACT_TERMS = 48
EXACT_LIMIT = 0.08
"""The series U(a) converges up to the first zero of β(a)/a², at |a| = 0.118 or beyond."""


class Solution:
    """E(a, a0) = U(a) (a/a0)^R0 U(a0)⁻¹ solves dE/d ln a = R(a) E, with R = γ/β.

    See Section 2.4 of hep-ph/0408244. The exact solution sums U to convergence; the truncated
    one expands the whole product to the order of γ.

    Args:
        gamma: Shape (order + 1, N, sector, sector).
    """

    def __init__(self, gamma: Array, nf: int, exact: bool) -> None:
        self.order, self.exact = len(gamma) - 1, exact
        betas = beta(nf)[: len(gamma)]
        self.eigenvalues, self.basis = np.linalg.eig(gamma[0] / betas[0])
        self.inverse_basis = np.linalg.inv(self.basis)
        gamma = self.inverse_basis @ gamma @ self.basis
        gaps = self.eigenvalues[:, None, :] - self.eigenvalues[:, :, None]

        # Order by order in a: β (a U' + U R0) = γ U.
        u = [np.broadcast_to(np.eye(gamma.shape[-1]), gamma[0].shape)]
        for k in range(1, 1 + (EXACT_TERMS if exact else self.order)):
            source = np.zeros_like(gamma[0])
            for j in range(1, min(k, self.order) + 1):
                source += gamma[j] @ u[k - j]
                source -= betas[j] * u[k - j] * (k - j + self.eigenvalues[:, None, :])
            u.append(source / (betas[0] * (k + gaps)))
        self.u = np.array(u)
        self._inverses: dict[float, Array] = {}

    def __call__(self, a: float, a0: float) -> Array:
        """The evolution from coupling a0 to coupling a, shape (N, sector, sector)."""
        leading = (a / a0) ** self.eigenvalues[:, None, :]
        if self.exact:
            if max(a, a0) > EXACT_LIMIT:
                raise InputError(
                    f"theory.solution=exact needs αs below {4 * np.pi * EXACT_LIMIT:.1f}, "
                    "which the lowest "
                    "scales of this run pass. Use theory.solution=truncated, or raise data.q2_min."
                )
            if a0 not in self._inverses:
                self._inverses[a0] = np.linalg.inv(self._summed(a0))
            solution = self._summed(a) * leading @ self._inverses[a0]
        else:
            powers = np.arange(len(self.u))[:, None, None, None]
            left, u0 = a**powers * self.u * leading, a0**powers * self.u
            inverse = [u0[0]]
            for k in range(1, self.order + 1):
                inverse.append(-sum(u0[j] @ inverse[k - j] for j in range(1, k + 1)))
            solution = (left @ np.cumsum(inverse, axis=0)[::-1]).sum(axis=0)
        return self.basis @ solution @ self.inverse_basis

    def _summed(self, a: float) -> Array:
        return np.tensordot(a ** np.arange(len(self.u)), self.u, 1)


def compensation(gamma: Array, nf: int, a: float, log: float, order: int) -> Array:
    """K with f(Q) = K f(μF) up to a^order, for a = a(μF) and log = ln(μF²/Q²).

    This is scheme B of arXiv:1906.10698.
    """
    k = np.eye(gamma.shape[-1]) + np.zeros_like(gamma[0])
    if order >= 1:
        k += a * log * gamma[0]
    if order >= 2:
        k += a**2 * (log * gamma[1] + log**2 / 2 * (beta(nf)[0] * gamma[0] + gamma[0] @ gamma[0]))
    return k
