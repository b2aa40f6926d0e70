"""All that training needs to know, in a form that is small enough to send to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.linalg import solve_triangular

from pdffit.config import Config, TrainedConfig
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
class Case:
    """The central data of one ensemble: those measured, or a fold's, or a closure fit's.

    Attributes:
        used: Which points are fitted. The others are held out, and their values are never read.
        centre: The features that best fit the points used.
        moment_shifts: Added to the sum rules, by function.
    """

    values: Array
    used: Array
    centre: Array
    moment_shifts: Array


@dataclass(frozen=True, eq=False)
class Problem:
    """
    Attributes:
        sizes: The number of points in each data set.
        sampling_root: The Cholesky factor of the experimental plus theory covariance.
        covariance: That of the loss: t0 plus theory.
        cases: The replicas take them in turn, so that any batch mixes them evenly.
    """

    config: TrainedConfig
    basis: tuple[str, ...]
    sizes: list[int]
    sampling_root: Array
    covariance: Array
    tables: LowRank
    constraints: dict[str, Constraint]
    momentum: float
    cases: Sequence[Case] = ()

    @classmethod
    def build(
        cls,
        config: TrainedConfig,
        distribution: Distribution,
        theory: Theory,
        tables: Sequence[FKTable],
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
        problem = cls(
            config=config,
            basis=distribution.basis,
            sizes=[len(dataset) for dataset in data.sets],
            sampling_root=data.cholesky(data.covariance() + theory.covariance),
            covariance=covariance,
            tables=low_rank,
            constraints=distribution.constraints(theory),
            momentum=_momentum(config, np.linalg.norm(prior.T @ low_rank.linear, 2) ** 2),
        )
        return replace(problem, cases=[problem.case_for(data.values)])

    def case_for(
        self, values: Array, used: Array | None = None, moment_shifts: Array | None = None
    ) -> Case:
        used = np.ones(len(values), bool) if used is None else used
        root = np.linalg.cholesky(self.covariance[np.ix_(used, used)])
        columns = np.column_stack([self.tables.loadings, values])[used]
        whitened = solve_triangular(root, columns, lower=True)
        centre = np.linalg.lstsq(whitened[:, :-1], whitened[:, -1], rcond=0.05)[0]
        return Case(
            values,
            used,
            centre,
            np.zeros(len(self.basis)) if moment_shifts is None else moment_shifts,
        )

    def case(self, number: int) -> Case:
        return self.cases[(number - 1) % len(self.cases)]

    def parametrisation(self, numbers: Sequence[int]) -> Parametrisation:
        model = Parametrisation(self.config.model, self.basis, self.config.seed, numbers)
        model.sum_rules.moments.add_(
            torch.tensor(np.array([self.case(k).moment_shifts for k in numbers]))
        )
        return model

    def targets(self, number: int) -> Array:
        """The data that a replica fits."""
        values = self.case(number).values
        if not self.config.training.pseudodata:
            return values
        return pseudodata(values, self.sampling_root, self.config.seed, number)

    def validation_targets(self, number: int) -> Array:
        """Where all points train, on D + δ, the mirror image D - δ validates.

        About the truth the two have independent noise: the data fission of arXiv:2112.11079.
        """
        targets = self.targets(number)
        return (
            2 * self.case(number).values - targets
            if self.config.training.fraction == 1
            else targets
        )

    def sides(self, number: int) -> Array:
        """The training and the validation points. If all train, they also validate."""
        used = self.case(number).used
        sizes = [int(part.sum()) for part in np.split(used, np.cumsum(self.sizes)[:-1])]
        trains = split(sizes, self.config.training.fraction, self.config.seed, number)
        sides = np.zeros((2, len(used)), bool)
        sides[:, used] = trains, ~trains | trains.all()
        return sides


def _momentum(config: Config, stiffness: float) -> float:
    """The stiffness is the χ² that a unit smooth change of the functions can cost.

    Precise data make narrow valleys in the loss, across which the steps bounce. More momentum
    averages the bounces out.
    """
    if config.training.momentum is not None:
        return config.training.momentum
    return 1 - float(np.clip(0.1 * MILD / stiffness, 0.001, 0.1))
