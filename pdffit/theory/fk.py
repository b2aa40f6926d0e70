"""FK tables: partonic weights folded with the coupling and the evolution, Eqs. (3.14)-(3.16)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pdffit.processes.base import Ratio, Term
from pdffit.qcd.coupling import reexpansion
from pdffit.qcd.grid import Array
from pdffit.theory.beams import Beam, Scales

CENTRAL = Scales()


@dataclass(frozen=True, eq=False)
class FKTable:
    """What some points gain from x f at the starting scale: a constant, linear or quadratic form.

    Attributes:
        rows: The points.
        inputs: The entries of the flattened (parton, node) that matter.
        weights: Shape (row,), (row, input) or (row, input, input); the last is symmetric.
    """

    rows: Array
    inputs: Array
    weights: Array

    @property
    def degree(self) -> int:
        return self.weights.ndim - 1

    def __call__(self, xf: Array) -> Array:
        """From (member, parton, node) to (member, row)."""
        f = xf.reshape(len(xf), -1)[:, self.inputs]
        if self.degree == 2:
            return np.transpose([np.vecdot(f @ form, f) for form in self.weights])
        return f @ self.weights.T if self.degree else np.tile(self.weights, (len(xf), 1))


def predict(tables: Iterable[FKTable], xf: Array, size: int) -> Array:
    """Predictions of shape (member, point)."""
    predictions = np.zeros((len(xf), size))
    for table in tables:
        predictions[:, table.rows] += table(xf)
    return predictions


def fk_tables(
    ratio: Ratio, size: int, beams: Mapping[str, Beam], scales: Scales = CENTRAL
) -> list[FKTable]:
    """The tables of an observable at `size` points. The denominator's beams must be fixed."""
    denominator = np.ones(size)
    for term in ratio.denominator:
        denominator[term.rows] = 0
    for table in _fold_all(ratio.denominator, beams, scales):
        denominator[table.rows] += table.weights
    tables = _fold_all(ratio.numerator, beams, scales)
    with np.errstate(all="ignore"):  # the caller refuses what is not finite
        for table in tables:
            table.weights.T[...] /= denominator[table.rows]
    return tables


def _fold_all(terms: Sequence[Term], beams: Mapping[str, Beam], scales: Scales) -> list[FKTable]:
    """One table for each degree."""
    tables = [
        _fold(term, [beams[name.partition(":")[0]] for name in term.beams], scales)
        for term in terms
    ]
    by_degree = ([table for table in tables if table.degree == degree] for degree in range(3))
    return [_add(alike) for alike in by_degree if alike]


def _add(tables: Sequence[FKTable]) -> FKTable:
    rows = np.unique(np.concatenate([table.rows for table in tables]))
    inputs = np.unique(np.concatenate([table.inputs for table in tables]))
    degree = tables[0].degree
    total = np.zeros((len(rows), *[len(inputs)] * degree), tables[0].weights.dtype)
    for table in tables:
        block = np.ix_(*[np.searchsorted(inputs, table.inputs)] * degree)
        for row, weights in zip(np.searchsorted(rows, table.rows), table.weights, strict=True):
            total[(row, *block)] += weights
    return FKTable(rows, inputs, total)


def _fold(term: Term, beams: list[Beam], scales: Scales) -> FKTable:
    order, xi = len(term.weights) - 1, scales.renormalisation
    a = beams[0].evolution.coupling(xi**2 * term.q2, term.nf)
    powers = a ** (term.power + np.arange(order + 1))[:, None]
    factors = reexpansion(term.power, order, term.nf, np.log(xi**2)) @ powers
    weights = np.einsum("kr,kr...->r...", factors, term.weights)

    # Nodes below a point's x have no weight, and columns below those have no effect.
    first = min(
        np.argmax(weights.any(axis=tuple(np.delete(range(weights.ndim), k))))
        for k in range(2, weights.ndim)
    )
    weights = weights[(..., *[slice(first, None)] * len(beams))]
    evolved, inputs = [], np.zeros(0, int)
    for beam in beams:
        shares, values = beam.at(term.q2, term.nf, scales.factorisation, order)
        values = values[:, :, first:]
        if beam.xf is None:
            inputs = np.flatnonzero(values.any(axis=(0, 1, 2)))
            values = values[..., inputs]
        evolved.append((shares, np.ascontiguousarray(values)))

    contract = _one_beam if len(beams) == 1 else _two_beams
    table = contract(weights, term.channels, evolved)
    table = table.squeeze(tuple(k + 1 for k, beam in enumerate(beams) if beam.xf is not None))
    if table.ndim == 3:
        table = ((table + table.swapaxes(1, 2)) / 2).astype(np.float32)
    return FKTable(term.rows, inputs, table)


def _one_beam(weights: Array, channels: Array, evolved: list[tuple[Array, Array]]) -> Array:
    ((shares, values),) = evolved
    on_partons = (channels.swapaxes(1, 2) @ weights).reshape(len(weights), -1)
    table = np.zeros((len(weights), values.shape[-1]))
    for share, value in zip(shares.T, values, strict=True):
        near = share != 0
        table[near] += share[near, None] * on_partons[near] @ value.reshape(-1, table.shape[1])
    return table


def _two_beams(weights: Array, channels: Array, evolved: list[tuple[Array, Array]]) -> Array:
    table = []
    for row, (on_nodes, pairs) in enumerate(zip(weights, channels, strict=True)):
        first, second = (np.tensordot(shares[row], values, 1) for shares, values in evolved)
        partners = np.einsum("cpq,cqim->pim", pairs, on_nodes[:, None] @ second, optimize=True)
        table.append(np.tensordot(first, partners, ([0, 1], [0, 1])))
    return np.array(table)
