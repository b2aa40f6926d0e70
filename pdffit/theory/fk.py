"""FK tables: partonic weights folded with the coupling and the evolution, Eqs. (3.14)-(3.16)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdffit.processes.base import Ratio, Term
from pdffit.qcd.coupling import Coupling, reexpansion
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, Scales, log_shares

CENTRAL = Scales()

Evolved = list[tuple[Array, Array]]
"""What `Beam.at` gives, for each beam."""


@dataclass(frozen=True, eq=False)
class FKTable:
    """What some points gain from x f at the starting scale: a constant, linear or quadratic form.

    Attributes:
        rows: The points.
        inputs: The entries of the flattened (nucleus, parton, node) that matter.
        weights: Shape (row,), (row, input) or (row, input, input); the last is symmetric.
        divides: Whether it adds to the points' denominators.
    """

    rows: Array
    inputs: Array
    weights: Array
    divides: bool = False

    @property
    def degree(self) -> int:
        return self.weights.ndim - 1

    def __call__(self, xf: Array) -> Array:
        """From (member, ..., parton, node) to (member, row)."""
        f = xf.reshape(len(xf), -1)[:, self.inputs]
        if self.degree == 2:
            return np.transpose([np.vecdot(f @ form, f) for form in self.weights])
        return f @ self.weights.T if self.degree else np.tile(self.weights, (len(xf), 1))


@dataclass(frozen=True, eq=False)
class MemberTables:
    """An FKTable for each member of a reference set, with the members on a first axis."""

    rows: Array
    inputs: Array
    weights: Array
    divides: bool = False

    def __getitem__(self, member: int) -> FKTable:
        return FKTable(self.rows, self.inputs, self.weights[member], self.divides)


def predict(tables: Iterable[FKTable], xf: Array, size: int) -> Array:
    """Predictions of shape (member, point)."""
    numerator, denominator = sides = np.zeros((2, len(xf), size))
    divided = np.zeros(size, bool)
    for table in tables:
        sides[int(table.divides)][:, table.rows] += table(xf)
        divided[table.rows] |= table.divides
    with np.errstate(all="ignore"):  # callers refuse what is not finite
        return np.divide(numerator, denominator, out=numerator.copy(), where=divided)


def empty_rows(tables: Iterable[FKTable], size: int) -> Array:
    """The points whose numerator is zero whatever the distributions, or is not finite."""
    total = np.zeros(size)
    for table in (table for table in tables if not table.divides):
        total[table.rows] += abs(table.weights).reshape(len(table.rows), -1).sum(axis=1)
    return np.flatnonzero((total == 0) | ~np.isfinite(total))


def fk_tables(
    ratio: Ratio, size: int, beams: Mapping[str, Beam], scales: Scales = CENTRAL
) -> list[FKTable]:
    """The tables of an observable at `size` points. Constant denominators are divided out."""
    return [tables[0] for tables in member_tables(ratio, size, beams, scales)]


def member_tables(
    ratio: Ratio, size: int, beams: Mapping[str, Beam], scales: Scales = CENTRAL
) -> list[MemberTables]:
    """The same, where one of the fixed beams may have many members.

    The matrix elements take their coupling from the first of the beams.
    """
    xi = scales.at(ratio.lowest_q2(size))
    numerators, denominators = (
        _fold_all(terms, beams, xi) for terms in (ratio.numerator, ratio.denominator)
    )
    for constant in (t for t in denominators if not t[0].degree):
        divisor = np.ones((len(constant.weights), size))
        divisor[:, constant.rows] = constant.weights
        with np.errstate(all="ignore"):
            for table in numerators:
                table.weights.T[...] /= divisor[:, table.rows].T
    return numerators + [replace(t, divides=True) for t in denominators if t[0].degree]


def _fold_all(terms: Sequence[Term], beams: Mapping[str, Beam], xi: Array) -> list[MemberTables]:
    """One table for each degree and nucleus, given the μF/Q and μR/Q of each point."""
    alike, coupling = defaultdict(list), next(iter(beams.values())).evolution.coupling
    for term in terms:
        own = [beams.get(name) or beams[name.partition(":")[0]] for name in term.beams]
        key = tuple(beam.nucleus or 0 for beam in own if beam.xf is None)
        alike[key].append(_fold(term, own, coupling, *xi[:, term.rows]))
    return [_add(alike[key]) for key in sorted(alike, key=len)]


def _add(tables: Sequence[MemberTables]) -> MemberTables:
    rows = np.unique(np.concatenate([table.rows for table in tables]))
    inputs = np.unique(np.concatenate([table.inputs for table in tables]))
    degree, members = tables[0][0].degree, max(len(table.weights) for table in tables)
    total = np.zeros((members, len(rows), *[len(inputs)] * degree), tables[0].weights.dtype)
    for table in tables:
        block: tuple[Any, ...] = (..., *np.ix_(*[np.searchsorted(inputs, table.inputs)] * degree))
        for k, row in enumerate(np.searchsorted(rows, table.rows)):
            total[:, row][block] += table.weights[:, k]
    return MemberTables(rows, inputs, total)


def _fold(
    term: Term, beams: list[Beam], coupling: Coupling, xi_f: Array, xi_r: Array
) -> MemberTables:
    order = len(term.weights) - 1
    powers = coupling(xi_r**2 * term.q2, term.nf) ** (term.power + np.arange(order + 1))[:, None]
    factors = sum(
        reexpansion(term.power, order, term.nf, np.log(ratio**2)) @ powers * share
        for ratio, share in zip(*log_shares(xi_r), strict=True)
    )
    weights = np.einsum("kr,kr...->r...", factors, term.weights)
    # Nodes below a point's x have no weight, and columns below those have no effect.
    firsts = [
        int(np.argmax(weights.any(axis=tuple(np.delete(range(weights.ndim), k)))))
        for k in range(2, weights.ndim)
    ]
    if len(firsts) == 2 and beams[0].evolution is beams[1].evolution:
        firsts = [min(firsts)] * 2
    weights = weights[(..., *(slice(first, None) for first in firsts))]
    evolved, inputs = [], []
    for beam, first in zip(beams, [*firsts, 0], strict=False):
        shares, values = beam.at(term.q2, term.nf, xi_f, order)
        values = values[:, :, first:]
        if beam.xf is None:
            used = np.flatnonzero(values.any(axis=(0, 1, 2)))
            values = values[..., used]
            inputs.append(used + (beam.nucleus or 0) * len(PARTONS) * beam.evolution.grid.size)
        evolved.append((shares, np.ascontiguousarray(values)))
    table = _CONTRACTIONS[len(beams)](weights, term, evolved)
    fixed = [k + 1 for k, beam in enumerate(beams) if beam.xf is not None]
    table = np.moveaxis(table, fixed, range(len(fixed)))
    table = table.reshape(-1, len(term.rows), *map(len, inputs))
    if len(inputs) == 2:
        return _symmetric(term.rows, inputs, table)
    return MemberTables(term.rows, inputs[0] if inputs else np.zeros(0, int), table)


def _symmetric(rows: Array, inputs: list[Array], table: Array) -> MemberTables:
    both = np.union1d(*inputs)
    if not np.array_equal(inputs[0], inputs[1]):
        table, part = np.zeros((*table.shape[:2], len(both), len(both))), table
        first, second = (np.searchsorted(both, own) for own in inputs)
        table[..., first[:, None], second] = part
    return MemberTables(rows, both, ((table + table.mT) / 2).astype(np.float32))


def _no_beam(weights: Array, term: Term, evolved: Evolved) -> Array:
    return np.vecdot(weights, term.channels)


def _one_beam(weights: Array, term: Term, evolved: Evolved) -> Array:
    ((shares, values),) = evolved
    on_partons = (term.channels.mT @ weights).reshape(len(weights), -1)
    table = np.zeros((len(weights), values.shape[-1]))
    for share, value in zip(shares.T, values, strict=True):
        near = share != 0
        table[near] += share[near, None] * on_partons[near] @ value.reshape(-1, table.shape[1])
    return table


def _two_beams(weights: Array, term: Term, evolved: Evolved) -> Array:
    """The beam with fewer columns meets the weights first."""
    if evolved[0][1].shape[-1] < evolved[1][1].shape[-1]:
        return _two_beams(weights.mT, replace(term, channels=term.channels.mT), evolved[::-1]).mT
    table = []
    for row, (on_nodes, pairs) in enumerate(zip(weights, term.channels, strict=True)):
        first, second = _at_row(evolved, row)
        partners = np.tensordot(pairs, on_nodes[:, None] @ second, ([0, 2], [0, 1]))
        table.append(np.tensordot(first, partners, ([0, 1], [0, 1])))
    return np.array(table)


def _three_beams(weights: Array, term: Term, evolved: Evolved) -> Array:
    assert term.outgoing is not None
    table = []
    for row, on_nodes in enumerate(weights):
        first, second, third = _at_row(evolved, row)
        hadron = np.tensordot(term.outgoing[row], third, (1, 1))
        operands = on_nodes, term.channels[row], first, second, hadron
        table.append(np.einsum("cij,cpqr,pia,qjb,crm->abm", *operands, optimize=("greedy", 1e9)))
    return np.array(table)


def _at_row(evolved: Evolved, row: int) -> Iterator[Array]:
    for shares, values in evolved:
        near = np.flatnonzero(shares[row])
        yield np.tensordot(shares[row, near[0] : near[-1] + 1], values[near[0] : near[-1] + 1], 1)


_CONTRACTIONS = (_no_beam, _one_beam, _two_beams, _three_beams)
"""By the number of beams. Each gives shape (row, column of each beam)."""
