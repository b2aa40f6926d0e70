"""All that stays fixed while replicas train, and the judging of them against it."""

from dataclasses import dataclass

import numpy as np
import torch

from pdffit.config import TrainedConfig
from pdffit.distributions import distribution_of
from pdffit.distributions.base import Distribution
from pdffit.measurements.covariance import Covariance, chi2
from pdffit.model.layers import FKLayer
from pdffit.qcd.flavours import PARTONS, combination
from pdffit.qcd.grid import Array
from pdffit.theory.fk import FKTable, predict
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.training.ensemble import Ensemble
from pdffit.training.outcome import Outcome
from pdffit.training.problem import Problem
from pdffit.training.vetoes import (
    ARC_X,
    arc_lengths,
    largest_chi2,
    training_verdicts,
    veto_chi2,
    veto_shape_and_chi2,
)


@dataclass(frozen=True, eq=False)
class Setup:
    distribution: Distribution
    theory: Theory
    tables: list[FKTable]
    problem: Problem

    @classmethod
    def build(cls, config: TrainedConfig) -> "Setup":
        distribution = distribution_of(config)
        theory = Theory(config, select_data(config), distribution.kind)
        tables = theory.tables(config.theory.q0)
        return cls(
            distribution, theory, tables, Problem.build(config, distribution, theory, tables)
        )

    @property
    def fingerprint(self) -> dict[str, float]:
        """Sums that change with the files behind the settings."""
        weights = 2 + np.cos(np.arange(len(self.problem.covariance)))

        def summed(covariance: Covariance) -> float:
            pulls = weights / covariance.errors
            return float(weights @ np.log(covariance.errors) + pulls @ covariance.times(pulls))

        return {
            "data values": float(weights @ np.arcsinh(self.problem.cases[0].values)),
            "data errors": summed(self.theory.data.covariance()),
            "theory errors": summed(self.problem.covariance),
            "theory predictions": float(weights @ np.arcsinh(self._some_predictions())),
        }

    def _some_predictions(self) -> Array:
        """Without a t0 set any functions serve, to show changed kinematics or references."""
        if self.theory.t0_set:
            return self.theory.t0
        partons = self.distribution.to_partons @ self.distribution.envelopes()
        xf = np.tile(partons, (1, len(self.theory.nuclei), 1, 1))
        return predict(self.tables, xf, len(self.theory.data.values))[0]

    def judge(self, outcome: Outcome) -> Ensemble:
        """Replicas of one case, with the exact tables, on the points that it uses."""
        problem, distribution = self.problem, self.distribution
        case = problem.case(outcome.numbers[0])
        covariance, points = problem.covariance[case.used], case.used.sum()
        model = problem.parametrisation(outcome.numbers.tolist())
        model.weights.data = torch.tensor(outcome.weights)
        with torch.no_grad():
            xf = model()
            features = FKLayer(problem.tables)(xf.flatten(2)).numpy()
        predictions = predict(self.tables, distribution.to_partons @ xf.numpy(), len(case.values))
        in_training = features @ problem.tables.loadings.T
        residuals = np.concatenate([predictions - case.values, predictions - in_training])
        quality, error = np.split(chi2(residuals[:, case.used], covariance), 2)
        settings, error = problem.config.training, error * points
        threshold = largest_chi2(settings.chi2_threshold, points) / points
        verdict = training_verdicts(outcome, quality, threshold)
        if settings.vetoes == "chi2":
            verdict = veto_chi2(verdict, quality, points, settings.veto_sigmas)
        else:
            smooth = np.reshape([*map(combination, distribution.smooth)], (-1, len(PARTONS)))
            arcs = arc_lengths(smooth @ distribution.to_partons @ model.at(ARC_X))
            outran = error > max(1, 10 * settings.compression)
            verdict = veto_shape_and_chi2(
                verdict, quality, points, settings.veto_sigmas, arcs, outran
            )
        return Ensemble(
            outcome, model, predictions, quality, error, verdict, problem.config.replicas
        )

    def judge_cases(self, outcome: Outcome) -> list[Ensemble]:
        """One ensemble for each case, each with vetoes of its own."""
        cases = [self.problem.case(number) for number in outcome.numbers]
        return [
            self.judge(outcome[np.array([c is case for c in cases])]) for case in self.problem.cases
        ]
