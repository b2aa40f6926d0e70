"""A subset of replicas with the statistics of all, in the spirit of arXiv:1504.06469."""

import numpy as np

from pdffit.qcd.grid import Array

RANDOM_SUBSETS = 200
RESTARTS = 8


def statistics(z: Array) -> dict[str, Array]:
    """Of an ensemble of shape (replica, point)."""
    unit = (z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 1e-12)  # all may be one replica
    square = unit * unit
    return {
        "mean": z.mean(axis=0),
        "deviation": z.std(axis=0),
        "skewness": np.mean(square * unit, axis=0),
        "kurtosis": np.mean(square * square, axis=0),
        "correlation": unit.T @ unit / len(z),
    }


def choose(z: Array, count: int, rng: np.random.Generator) -> Array:
    """The replicas whose first four moments and covariance are nearest those of all.

    Each is an average over replicas, so the squared distance of a subset s is s·K s, for a
    matrix K of centred scalar products. Every moment weighs the same for a random subset. The
    best swap of two replicas is made until none helps.
    """
    # What a replica adds, to first order, to the mean, variance, skewness and kurtosis.
    whole = statistics(z)
    skewness, kurtosis = whole["skewness"], whole["kurtosis"]
    shares = [
        z,
        z**2,
        z**3 - 3 * z - 1.5 * skewness * z**2,
        z**4 - 4 * skewness * z - 2 * kurtosis * z**2,
    ]
    products = [share @ share.T for share in shares] + [(z @ z.T) ** 2]
    centred = (k - k.mean(axis=0) - k.mean(axis=1, keepdims=True) + k.mean() for k in products)
    kernel = np.sum([k / np.trace(k) for k in centred], axis=0)
    subsets = [_descend(kernel, rng.permutation(len(z))[:count]) for _ in range(RESTARTS)]
    return np.sort(min(subsets, key=lambda subset: kernel[np.ix_(subset, subset)].sum()))


def _descend(kernel: Array, subset: Array) -> Array:
    own = np.diag(kernel)
    while True:
        rows = kernel[subset]
        pull = rows.sum(axis=0)
        change = (2 * pull + own) + (own - 2 * pull)[subset, None] - 2 * rows
        change[:, subset] = np.inf
        place, replica = np.unravel_index(change.argmin(), change.shape)
        if change[place, replica] > -1e-14:
            return subset
        subset[place] = replica


def beats_random(z: Array, subset: Array, rng: np.random.Generator) -> dict[str, float]:
    """For each statistic, the share of random subsets that are further from the whole."""
    whole = statistics(z)

    def distances(rows: Array) -> list[float]:
        return [np.mean((value - whole[name]) ** 2) for name, value in statistics(z[rows]).items()]

    random = [distances(rng.permutation(len(z))[: len(subset)]) for _ in range(RANDOM_SUBSETS)]
    return dict(
        zip(whole, np.mean(np.greater(random, distances(subset)), axis=0).tolist(), strict=True)
    )
