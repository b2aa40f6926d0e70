"""All that training needs to know, in a form that is small enough to send to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdffit.config import Config, TrainedConfig
from pdffit.distributions.base import Distribution
from pdffit.errors import InputError
from pdffit.measurements.covariance import Covariance
from pdffit.measurements.replicas import Stream, generator, pseudodata, split
from pdffit.model.compression import Compressor, LowRank, smooth_prior
from pdffit.model.constraints import Constraint
from pdffit.model.parametrisation import Parametrisation
from pdffit.qcd.grid import Array
from pdffit.qcd.kinds import KINDS
from pdffit.theory.fk import FKTable
from pdffit.theory.theory import Theory
from pdffit.training.vetoes import largest_chi2

MOST_RATIOS = 3000
"""Each is a feature of its own in training."""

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
    moment_shifts: Array | None


@dataclass(frozen=True, eq=False)
class Problem:
    """
    Attributes:
        sizes: The number of points in each data set.
        sampling: The covariance of the pseudodata: experimental plus theory.
        covariance: That of the loss: t0 plus theory.
        cases: The replicas take them in turn, so that any batch mixes them evenly.
    """

    config: TrainedConfig
    distribution: type[Distribution]
    nuclei: list[float]
    sizes: list[int]
    sampling: Covariance
    covariance: Covariance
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
        data, kind, t0 = theory.data, KINDS[theory.kind], theory.t0_set
        theory.check_sensitive(tables)
        ratios = len({row for table in tables if table.divides for row in table.rows.tolist()})
        if ratios > MOST_RATIOS:
            raise InputError(
                f"The data have {ratios} ratios of the fitted distributions; the limit is "
                f"{MOST_RATIOS}."
            )
        if ratios and t0 is None:
            raise InputError("Ratios of the fitted distributions need a set in data.t0.")
        pinned = config.data.cut_rows_pin
        covariance = data.covariance(theory.t0, pinned) + theory.covariance
        prior = smooth_prior(kind.grid, distribution.envelopes())
        rotation = np.kron(distribution.to_partons, np.eye(kind.grid.size))
        low_rank = Compressor(rotation, prior, len(theory.nuclei), config.training.compression)(
            tables,
            covariance,
            theory.drawn(config.theory.q0),
            t0.bound_in(theory.nuclei)[:1] if t0 else None,
        )
        problem = cls(
            config=config,
            distribution=type(distribution),
            nuclei=theory.nuclei,
            sizes=[len(dataset) for dataset in data.sets],
            sampling=data.covariance(pinned=pinned) + theory.covariance,
            covariance=covariance,
            tables=low_rank,
            constraints=distribution.constraints(theory),
            momentum=_momentum(config, np.linalg.norm(prior.T @ low_rank.linear[0], 2) ** 2),
        )
        return replace(problem, cases=[problem.case_for(data.values)])

    @property
    def basis(self) -> tuple[str, ...]:
        return self.distribution.basis

    @property
    def derivatives(self) -> int:
        """How many one replica's step takes by x f: those of its loss, or of each residual."""
        residuals = self.tables.loadings.shape[1] if self.config.training.optimiser == "lm" else 1
        return residuals * len(self.tables.projection)

    def case_for(
        self, values: Array, used: Array | None = None, moment_shifts: Array | None = None
    ) -> Case:
        used = np.ones(len(values), bool) if used is None else used
        columns = np.column_stack([self.tables.loadings, values])[used]
        whitened = self.covariance[used].whiten(columns)
        products = whitened[:, :-1].T @ whitened
        centre = np.linalg.pinv(products[:, :-1], rtol=0.05**2, hermitian=True) @ products[:, -1]
        return Case(values, used, centre, moment_shifts)

    def case(self, number: int) -> Case:
        return self.cases[(number - 1) % len(self.cases)]

    def parametrisation(self, numbers: Sequence[int]) -> Parametrisation:
        config, shifts = self.config, [self.case(k).moment_shifts for k in numbers]
        model = self.distribution.parametrisation(config.model, config.seed, numbers, self.nuclei)
        if shifts[0] is not None:
            model.drawn["sum_rules"].add_(torch.tensor(np.array(shifts)))
        return model

    def loadings(self, number: int) -> Array:
        """A replica of the data has its own replicas of the references.

        Those of one case take consecutive members. By their numbers, which step by the count of
        cases, they could all meet the same few.
        """
        if not self.config.training.pseudodata:
            return self.tables.loadings
        turn, case = divmod(number - 1, len(self.cases))
        rng = generator(self.config.seed, number, Stream.REFERENCES)
        return self.tables.loadings_of(case * self.config.replicas + turn + 1, rng)

    def targets(self, number: int) -> Array:
        """The data that a replica trains on, and those that it validates on.

        Where all points train, on D + δ, the mirror image D - δ validates. About the truth the two
        have independent noise: the data fission of arXiv:2112.11079.
        """
        values = drawn = self.case(number).values
        if self.config.training.pseudodata:
            drawn = pseudodata(values, self.sampling, self.config.seed, number)
        return np.array(
            [drawn, 2 * values - drawn if self.config.training.fraction == 1 else drawn]
        )

    def sides(self, number: int) -> Array:
        """The training and the validation points. If all train, they also validate."""
        used = self.case(number).used
        sizes = [int(part.sum()) for part in np.split(used, np.cumsum(self.sizes)[:-1])]
        settings = self.config.training
        trains = split(sizes, settings.fraction, self.config.seed, number, settings.unsplit)
        sides = np.zeros((2, len(used)), bool)
        sides[:, used] = trains, ~trains | trains.all()
        return sides

    def mirrored_ceiling(self, targets: Array, sides: Array) -> float:
        """The sum of a replica's two χ² at which its χ² to the central data meets the threshold.

        The χ² to D + δ and to D - δ add up to twice that to D, plus twice that of δ. The
        validation χ² alone would not serve: a converged fit of a few points has 4 per point.
        """
        used = sides[1]
        covariance = self.covariance if used.all() else self.covariance[used]
        of_noise = np.sum(covariance.whiten((targets[0] - targets[1])[used] / 2) ** 2)
        return 2 * (largest_chi2(self.config.training.chi2_threshold, used.sum()) + of_noise)


def _momentum(config: Config, stiffness: float) -> float:
    """The stiffness is the χ² that a unit smooth change of the functions can cost.

    Precise data make narrow valleys in the loss, across which the steps bounce. More momentum
    averages the bounces out.
    """
    if config.training.momentum is not None:
        return config.training.momentum
    return 1 - float(np.clip(0.1 * MILD / stiffness, 0.001, 0.1))
