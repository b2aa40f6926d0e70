"""What is random about a replica. All of it follows from the seed and the replica's number."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from pdffit.measurements.covariance import Covariance
from pdffit.qcd.grid import Array


class Stream(IntEnum):
    PSEUDODATA = 0
    SPLIT = 1
    WEIGHTS = 2
    EXPONENTS = 3
    SUM_RULES = 4
    CLOSURE = 5
    REFERENCES = 6


def generator(seed: int, replica: int, stream: Stream) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(replica, stream)))


def pseudodata(values: Array, covariance: Covariance, seed: int, replica: int) -> Array:
    """One Gaussian draw about the values. Negative values stay."""
    noise = generator(seed, replica, Stream.PSEUDODATA).standard_normal(len(values))
    return values + covariance.colour(noise)


def split(
    sizes: Sequence[int], fraction: float, seed: int, replica: int, unsplit: int = 0
) -> Array:
    """Which points train: floor(fraction n) of each set of n points, or all up to n = unsplit.

    Where that is none, one point trains with probability fraction n.
    """
    rng = generator(seed, replica, Stream.SPLIT)
    shares = [(fraction if size > unsplit else 1) * size + 1e-9 for size in sizes]  # 0.7 × 10 is 7
    counts = [int(share) or int(rng.random() < share) for share in shares]
    trains = np.concatenate([rng.permutation(n) < k for n, k in zip(sizes, counts, strict=True)])
    if not trains.any():
        trains[rng.integers(len(trains))] = True
    return trains


def projection_noise(seed: int, name: str, size: int) -> Array:
    """Unit normal draws for a projected data set, unrelated to any replica's or other set's."""
    return np.random.default_rng(
        np.random.SeedSequence(seed, spawn_key=(0, *name.encode()))
    ).standard_normal(size)
