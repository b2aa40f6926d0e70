"""Weights on a lattice in ln x1 and ln x2, for points that differ only in their scale."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csc_array

from pdffit.nlo.observables import Hits
from pdffit.nlo.subtraction import Events
from pdffit.qcd.grid import GRID, Array

STEP = 0.08
X_MAX = 0.6
"""Where all events need a parton beyond this, the steps are too wide to follow its (1 - x)^β."""


class Lattice:
    """Its nodes are in ln(x √s / Q), where an event falls in the same place for every Q.

    Args:
        scales: Q of the points, increasing.
        lowest: The least x √s / Q that an event can have.
        factor: μ / Q.
    """

    def __init__(
        self, scales: Array, sqrt_s: float, lowest: float, channels: int, factor: float
    ) -> None:
        self.scales, self.sqrt_s, self.factor = scales, sqrt_s, factor
        self.top = np.log(sqrt_s / scales[0])
        self.nodes = np.arange(np.log(lowest) - 2 * STEP, self.top + 3 * STEP, STEP)
        # By the first point whose cuts an event passes, order, two nodes, spin and channel.
        self.sums = np.zeros((len(scales), 2, len(self.nodes), len(self.nodes), 2, channels))

    def fill(self, found: Iterable[tuple[Events, Hits]]) -> None:
        size, parts = len(self.nodes), []
        for events, hits in found:
            first = np.broadcast_to(np.searchsorted(self.scales, hits.least), hits.q.shape)
            is_below_1 = hits.q > np.exp(abs(hits.boost) - self.top)
            kept = np.flatnonzero((hits.factor > 0) & is_below_1 & (first < len(self.scales)))
            log_q, weights = np.log(hits.q[kept]), events.weights[..., kept]
            if events.slope is not None:
                weights += events.slope[..., kept] * 2 * (log_q + np.log(self.factor))
            place = (np.outer([1, -1], hits.boost[kept]) - log_q - self.nodes[0]) / STEP
            parts.append((2 * first[kept] + events.order, place, weights * hits.factor[kept]))
        layer, place, weights = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))

        node, count = place.astype(np.int32), len(layer)
        one, two = _cubic(place - node)
        near = np.add.outer(np.arange(-1, 3) * size, np.arange(-1, 3)).ravel()
        cells = np.add.outer((layer * size + node[0]) * size + node[1], near)
        rows = (layer.max(initial=0) + 1) * size**2
        shares = (one[:, :, None] * two[:, None]).ravel()
        spread = csc_array((shares, cells.ravel(), 16 * np.arange(count + 1)), (rows, count))
        sums = self.sums.reshape(-1, self.sums[0, 0, 0, 0].size)
        sums[:rows] += spread @ weights.reshape(sums.shape[1], count).T

    def on_grid(self) -> Array:
        """Shape (point, spin, order, channel, node, node)."""
        shifted = GRID.at(np.outer(self.scales / self.sqrt_s, np.exp(self.nodes)))
        sums = self.sums.cumsum(axis=0).transpose(0, 4, 1, 5, 2, 3)
        return np.array([to.T @ point @ to for point, to in zip(sums, shifted, strict=True)])


def _cubic(t: Array) -> Array:
    """Lagrange's weights for the nodes -1, 0, 1 and 2, on a new last axis."""
    outer, inner = t * (t - 1) / 6, (t + 1) * (t - 2) / 2
    return np.stack([outer * (2 - t), inner * (t - 1), -inner * t, outer * (t + 1)], axis=-1)
