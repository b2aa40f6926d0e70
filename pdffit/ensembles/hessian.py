"""Symmetric Hessian members from the principal components of replicas (arXiv:1602.00005)."""

import numpy as np

from pdffit.qcd.grid import Array


def eigenvectors(z: Array, count: int) -> tuple[Array, Array]:
    """From deviations of shape (replica, point).

    Returns:
        Each member as weights on the replicas, shape (count, replica); and the Hessian error
        over the replicas' at each point.
    """
    directions = np.linalg.svd(z, full_matrices=False)[0][:, :count].T / np.sqrt(len(z) - 1)
    shifts = directions - directions.mean(axis=1, keepdims=True)
    return 1 / len(z) + shifts, np.linalg.norm(shifts @ z, axis=0) / z.std(axis=0, ddof=1)
