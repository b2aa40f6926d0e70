"""Fits to data that are made from a known set: Section 6.1 of arXiv:2109.02653."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdffit.config import ClosureConfig, Moment, require, within
from pdffit.measurements.replicas import Stream, generator
from pdffit.model.constraints import Bounded
from pdffit.model.layers import FKLayer
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID, Array
from pdffit.theory.beams import evolution
from pdffit.theory.fk import predict
from pdffit.theory.inputs import InputSet
from pdffit.training.setup import Setup

log = logging.getLogger(__name__)

LEAST_POWER = 0.01
"""An x f that falls more slowly than this power of x counts as not integrable."""


@dataclass(frozen=True, eq=False)
class Truths:
    """What is true in each fit of a closure test.

    Attributes:
        predictions: Shape (fit, point).
        xf: The fitted functions at the starting scale, shape (fit, nucleus, function, node).
    """

    name: str
    predictions: Array
    xf: Array

    @classmethod
    def of(cls, pdf: InputSet, members: Sequence[int], setup: Setup) -> "Truths":
        """What the basis cannot hold, such as s - s̄, is left out, so that a perfect fit exists."""
        distribution, theory = setup.distribution, setup.theory
        q0, partons = theory.settings.q0, pdf.bound_in(theory.nuclei)[list(members)]
        if pdf.q != q0:
            partons = evolution(pdf.kind, theory.settings, pdf.q)(partons, q0**2)
        xf = np.array([combination(name) for name in distribution.basis]) @ partons
        if isinstance(bounds := setup.problem.constraints.get("positivity"), Bounded):
            excess = bounds.excess(torch.tensor(xf).flatten(2)).amax(dim=1)
            if broken := int((excess > 0).any(dim=1).sum()):
                worst = int((excess > 0).sum(dim=0).argmax())
                log.warning(
                    "%s breaks positivity in %d of the %d fits, most often by %s. No fit can "
                    "reproduce it there.",
                    *(pdf.name, broken, len(xf), bounds.labels[worst]),
                )
        size = len(theory.data.values)
        return cls(pdf.name, predict(setup.tables, distribution.to_partons @ xf, size), xf)


def true_members(pdf: InputSet, config: ClosureConfig) -> Sequence[int]:
    """The member of the set that each fit takes as its truth."""
    last = len(pdf.xf) - 1
    if isinstance(config.member, int):
        within("member", config.member, 0, last)
        return [config.member] * config.fit_count
    rule = f"at most {last} with member=each, since {pdf.name} has {last} members after member 0"
    require(config.fits <= last, "fits", config.fits, rule)
    return range(1, config.fits + 1)


def with_fake_data(setup: Setup, truths: Truths, config: ClosureConfig) -> Setup:
    """One case for each fit. Sum rules and references are measured too, and get the same noises."""
    problem, rules, model = setup.problem, config.model.sum_rules, config.model
    noise_scale, replicas_differ = config.noise_scale * (config.level > 0), config.level == 2
    offsets, errors = np.zeros((2, config.fit_count, len(problem.basis)))
    # Sum rules that include the momentum are exact in every set, and are not measured.
    measured = rules is not None and not rules.momentum
    if rules and measured:
        moments = [rules.moments.get(name) for name in problem.basis]
        true = _first_moments(truths.xf[:, 0], rules.x_min)
        for k, rule in enumerate(moments):
            if rule:
                offsets[:, k], errors[:, k] = true[:, k] - rule.value, rule.error
        drawn = {
            f: r and Moment(r.value, replicas_differ * r.error) for f, r in rules.moments.items()
        }
        model = replace(model, sum_rules=replace(rules, moments=drawn))
    features = FKLayer(problem.tables)(torch.tensor(truths.xf).flatten(2)).numpy()
    cases = []
    for fit, predictions in enumerate(truths.predictions):
        rng = generator(config.seed, fit, Stream.CLOSURE)
        noise = problem.sampling.colour(rng.standard_normal(len(predictions)))
        shifts = None
        if measured:
            shifts = offsets[fit] + noise_scale * errors[fit] * rng.standard_normal(errors.shape[1])
        loadings = problem.tables.loadings_of(fit + 1, rng)
        noise += (loadings - problem.tables.loadings) @ features[fit]
        cases.append(problem.case_for(predictions + noise_scale * noise, moment_shifts=shifts))
    # Exact data cannot be overfitted, so at level 0 all of them train.
    fraction = config.training.fraction if config.level else 1.0
    training = replace(config.training, pseudodata=replicas_differ, fraction=fraction)
    problem = replace(problem, config=replace(config, model=model, training=training), cases=cases)
    return replace(setup, problem=problem)


def _first_moments(xf: Array, x_min: float) -> Array:
    """Below the grid, x f goes on as the power of its first two nodes, if that is integrable."""
    moments = xf @ GRID.integral(x_min)
    if x_min >= GRID.x_min:
        return moments
    with np.errstate(all="ignore"):
        power = np.log(xf[..., 1] / xf[..., 0]) / np.diff(GRID.log_x[:2])
        tail = xf[..., 0] / power * (1 - (x_min / GRID.x_min) ** power)
    return moments + np.where(power > LEAST_POWER, tail, 0)
