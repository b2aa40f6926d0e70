"""Time a Levenberg-Marquardt iteration of `pion_nlo` beside scipy's least_squares, on one core.

scipy gets one replica's training points, whitened beforehand, and an analytic Jacobian in numpy.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from pdffit.compose import load_config
from pdffit.qcd.grid import Z_GRID
from pdffit.training.setup import Setup
from pdffit.training.workers import Workers

REPLICAS, ITERATIONS = 36, 300


def ours(problem) -> tuple[float, float]:
    """Seconds per iteration and replica, with all that a worker does, and the training χ²/N."""
    with Workers("cpu", 1, REPLICAS) as workers, TemporaryDirectory() as folder:
        workers.train(problem, [99], Path(folder), until=1)
        start = perf_counter()
        outcome = workers.train(problem, range(1, REPLICAS + 1), Path(folder))
        return (perf_counter() - start) / outcome.epochs.sum(), outcome.curves[0, -1, 0]


def scipys(problem, method: str) -> tuple[float, float]:
    z, trains = Z_GRID.x, problem.sides(1)[0]
    whitening = problem.covariance[trains].whiten(np.eye(trains.sum()))
    table = whitening @ problem.loadings(1)[trains] @ problem.tables.linear[0].T
    data = whitening @ problem.targets(1)[0, trains]

    def network(weights):
        slopes, biases, kernel, _ = np.split(weights, [20, 40, 180])
        hidden, kernel = expit(np.outer(slopes, z) + biases[:, None]), kernel.reshape(7, 20)
        return hidden, kernel, kernel @ (hidden - hidden[:, -1:])

    def residuals(weights):
        return table @ network(weights)[2].ravel() ** 2 - data

    def jacobian(weights):
        hidden, kernel, roots = network(weights)
        rows, rise = 2 * table.reshape(len(data), 7, -1) * roots, hidden * (1 - hidden)
        first = [
            rows.reshape(len(data), -1)
            @ np.einsum("kh,hz->kzh", kernel, d - d[:, -1:]).reshape(-1, 20)
            for d in (rise * z, rise)
        ]
        last = rows.reshape(-1, len(z)) @ (hidden - hidden[:, -1:]).T
        return np.hstack([*first, last.reshape(len(data), -1), np.zeros((len(data), 7))])

    weights, start = problem.parametrisation([1]).weights.detach().numpy()[0], perf_counter()
    found = least_squares(
        residuals, weights, jacobian, method=method, max_nfev=ITERATIONS, x_scale=1.0
    )
    return (perf_counter() - start) / found.nfev, 2 * found.cost / len(data)


if __name__ == "__main__":
    config = load_config("pion_nlo", {"training.epochs": ITERATIONS, "training.patience": 1})
    problem = Setup.build(config).problem
    timings = {"pdffit": ours(problem), **{m: scipys(problem, m) for m in ("lm", "trf")}}
    for name, (seconds, chi2) in timings.items():
        ratio = seconds / timings["pdffit"][0]
        print(
            f"{name:7}{seconds * 1e3:6.2f} ms a step, {ratio:4.1f} times pdffit's; "
            f"chi2/N {chi2:.2f}",
            file=sys.stderr,
        )
