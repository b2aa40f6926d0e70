"""All that training needs to know, in a form that is small enough to send to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from pdffit.config import Config
from pdffit.distributions.base import Distribution
from pdffit.errors import InputError
from pdffit.measurements.replicas import pseudodata, split
from pdffit.model.compression import LowRank, compress, smooth_prior
from pdffit.model.constraints import Constraint
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.fk import FKTable
from pdffit.theory.theory import Theory

MILD = 1e6
"""A stiffness up to which the paper's momentum serves. Its own data have 3e5 to 6e5."""


@dataclass(frozen=True, eq=False)
class Problem:
    """
    Attributes:
        sizes: The number of points in each data set.
        sampling_root: The Cholesky factor of the experimental plus theory covariance.
        covariance: That of the loss: t0 plus theory.
        centre: The features that best fit the central data.
    """

    config: Config
    basis: tuple[str, ...]
    values: Array
    sizes: list[int]
    sampling_root: Array
    covariance: Array
    tables: LowRank
    centre: Array
    constraints: dict[str, Constraint]
    momentum: float

    @classmethod
    def build(
        cls, config: Config, distribution: Distribution, theory: Theory, tables: Sequence[FKTable]
    ) -> "Problem":
        data = theory.data
        for table in (table for table in tables if table.degree == 0):
            raise InputError(
                f"{data.points.dataset[table.rows[0]]} does not depend on the {theory.kind} "
                "PDFs, so it "
                "cannot be fitted. `pdffit predict` can compare it with theory.unpolarised."
            )
        covariance = data.covariance(theory.t0) + theory.covariance
        root = data.cholesky(covariance)
        prior = smooth_prior([config.model.exponents[name] for name in distribution.basis])
        rotation = np.kron(distribution.to_partons, np.eye(GRID.size))
        low_rank = compress(tables, rotation, prior, root, config.training.compression)
        whitened = solve_triangular(
            root, np.column_stack([low_rank.loadings, data.values]), lower=True
        )
        return cls(
            config=config,
            basis=distribution.basis,
            values=data.values,
            sizes=[len(dataset) for dataset in data.sets],
            sampling_root=data.cholesky(data.covariance() + theory.covariance),
            covariance=covariance,
            tables=low_rank,
            centre=np.linalg.lstsq(whitened[:, :-1], whitened[:, -1], rcond=0.05)[0],
            constraints=distribution.constraints(theory),
            momentum=_momentum(config, np.linalg.norm(prior.T @ low_rank.linear, 2) ** 2),
        )

    def parametrisation(self, numbers: Sequence[int]) -> Parametrisation:
        return Parametrisation(self.config.model, self.basis, self.config.seed, numbers)

    def targets(self, number: int) -> Array:
        """The data that a replica fits."""
        if not self.config.training.pseudodata:
            return self.values
        return pseudodata(self.values, self.sampling_root, self.config.seed, number)

    def trains_on(self, number: int) -> Array:
        return split(self.sizes, self.config.training.fraction, self.config.seed, number)


def _momentum(config: Config, stiffness: float) -> float:
    """The stiffness is the χ² that a unit smooth change of the functions can cost.

    Precise data make narrow valleys in the loss, across which the steps bounce. More momentum
    averages the bounces out.
    """
    if config.training.momentum is not None:
        return config.training.momentum
    return 1 - float(np.clip(0.1 * MILD / stiffness, 0.001, 0.1))
