"""Fits to data that are made from a known set: Section 6.1 of arXiv:2109.02653."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdffit.config import ClosureConfig, Moment, within
from pdffit.measurements.replicas import Stream, generator
from pdffit.model.layers import FKLayer
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.beams import evolution
from pdffit.theory.fk import predict
from pdffit.theory.inputs import InputSet
from pdffit.training.setup import Setup

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Truth:
    """Its predictions, and x f of the fitted functions at the starting scale, in each nucleus."""

    name: str
    predictions: Array
    xf: Array

    @classmethod
    def of(cls, pdf: InputSet, member: int, setup: Setup) -> "Truth":
        """What the basis cannot hold, such as s - s̄, is left out, so that a perfect fit exists."""
        within("member", member, 0, len(pdf.xf) - 1)
        distribution, theory = setup.distribution, setup.theory
        q0, partons = theory.settings.q0, pdf.bound_in(theory.nuclei)[member]
        if pdf.q != q0:
            partons = evolution(pdf.kind, theory.settings, pdf.q)(partons, q0**2)
        xf = np.array([combination(name) for name in distribution.basis]) @ partons
        for name, constraint in setup.problem.constraints.items():
            if constraint.strict and constraint(torch.tensor(xf).flatten(1)[None]).item():
                log.warning("%s breaks %s, so no fit can reproduce it there.", pdf.name, name)
        partons = (distribution.to_partons @ xf)[None]
        return cls(pdf.name, predict(setup.tables, partons, len(theory.data.values))[0], xf)


def with_fake_data(setup: Setup, truth: Truth, config: ClosureConfig) -> Setup:
    """One case for each fit. Sum rules and references are measured too, and get the same noises."""
    problem, rules, noisy = setup.problem, config.model.sum_rules, config.level > 0
    model, errors, replicas_differ = config.model, np.zeros(0), config.level == 2
    if rules and rules.x_min >= GRID.x_min:  # the truth ends with the grid
        true = dict(zip(problem.basis, truth.xf[0] @ GRID.integral(rules.x_min), strict=True))
        errors = np.array([r.error if (r := rules.moments.get(f)) else 0 for f in problem.basis])
        moments = {
            f: rule and Moment(float(true[f]), replicas_differ * rule.error)
            for f, rule in rules.moments.items()
        }
        model = replace(model, sum_rules=replace(rules, moments=moments))
    features = FKLayer(problem.tables)(torch.tensor(truth.xf).flatten(1)[None]).numpy()[0]
    cases = []
    for fit in range(config.fit_count):
        rng = generator(config.seed, fit, Stream.CLOSURE)
        noise = problem.sampling.colour(rng.standard_normal(len(truth.predictions)))
        shifts = noisy * errors * rng.standard_normal(len(errors)) if len(errors) else None
        noise += (problem.tables.loadings_of(fit + 1, rng) - problem.tables.loadings) @ features
        cases.append(problem.case_for(truth.predictions + noisy * noise, moment_shifts=shifts))
    # Exact data cannot be overfitted, so at level 0 all of them train.
    fraction = config.training.fraction if config.level else 1.0
    training = replace(config.training, pseudodata=replicas_differ, fraction=fraction)
    problem = replace(problem, config=replace(config, model=model, training=training), cases=cases)
    return replace(setup, problem=problem)
