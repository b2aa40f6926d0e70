"""Fits to data that are made from a known set: Section 6.1 of arXiv:2109.02653."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdffit.config import ClosureConfig, Moment, within
from pdffit.measurements.replicas import Stream, generator
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.fk import predict
from pdffit.theory.inputs import InputSet
from pdffit.training.setup import Setup

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Truth:
    """Its predictions, and x f of the fitted functions at the starting scale, on the grid."""

    name: str
    predictions: Array
    xf: Array

    @classmethod
    def of(cls, pdf: InputSet, member: int, setup: Setup) -> "Truth":
        """What the basis cannot hold, such as s - s̄, is left out, so that a perfect fit exists."""
        within("member", member, 0, len(pdf.xf) - 1)
        distribution, q0 = setup.distribution, setup.problem.config.theory.q0
        within("theory.q0", q0, pdf.q - 1e-3)
        xf = np.array([combination(name) for name in distribution.basis]) @ pdf.xf[member]
        for name, constraint in setup.problem.constraints.items():
            if constraint.strict and constraint(torch.tensor(xf).reshape(1, -1)).item():
                log.warning("%s breaks %s, so no fit can reproduce it there.", pdf.name, name)
        partons = (distribution.to_partons @ xf)[None]
        return cls(pdf.name, predict(setup.tables, partons, len(setup.theory.data.values))[0], xf)


def with_fake_data(setup: Setup, truth: Truth, config: ClosureConfig) -> Setup:
    """One case for each fit. The sum rules are measurements too, and get the same noises."""
    problem, rules = setup.problem, config.model.sum_rules
    true = dict(zip(problem.basis, truth.xf @ GRID.integral(rules.x_min), strict=True))
    errors = np.array([rule.error if (rule := rules.moments.get(f)) else 0 for f in problem.basis])
    cases = []
    for fit in range(config.fit_count):
        rng, noisy = generator(config.seed, fit, Stream.CLOSURE), config.level > 0
        noise = problem.sampling_root @ rng.standard_normal(len(truth.predictions))
        shifts = errors * rng.standard_normal(len(errors))
        cases.append(
            problem.case_for(truth.predictions + noisy * noise, moment_shifts=noisy * shifts)
        )

    replicas_differ = config.level == 2
    moments = {
        f: rule and Moment(float(true[f]), replicas_differ * rule.error)
        for f, rule in rules.moments.items()
    }
    model = replace(config.model, sum_rules=replace(rules, moments=moments))
    # Exact data cannot be overfitted, so at level 0 all of them train.
    fraction = config.training.fraction if config.level else 1.0
    training = replace(config.training, pseudodata=replicas_differ, fraction=fraction)
    problem = replace(problem, config=replace(config, model=model, training=training), cases=cases)
    return replace(setup, problem=problem)
