"""Write sets of helicity PDFs that serve as the truths of `pdffit closure member=each`.

    python scripts/make_truths.py FOLDER

There are two families: the members of NNPDFpol1.1, and smooth functions with random parameters.
Each gives two sets of 50 truths. Use FAMILY_tuning to choose a model, and keep FAMILY_quoted for
the figures that are published.
"""

import sys
from pathlib import Path

import numpy as np

import pdffit
from pdffit.compose import load_config
from pdffit.distributions.pdfs import to_partons
from pdffit.formats.lhapdf import write_set
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import FINE_GRID, GRID
from pdffit.results.export import Exporter
from pdffit.theory.beams import evolution
from pdffit.theory.inputs import References

FLAVOURS = ("u", "ubar", "d", "dbar", "s+", "g")
TO_PARTONS = to_partons(FLAVOURS, zero=("s-",))
X = FINE_GRID.x
COUNT = 100
POSITIVITY_Q2 = 5.0


def nnpdfpol11(rng: np.random.Generator) -> np.ndarray:
    """x Δf at 1 GeV, shape (truth, flavour, x). Below the set's x = 1e-5, it falls as a power."""
    pdf = pdffit.load("NNPDFpol11_100")
    xf = np.stack([pdf.xf(f, np.maximum(X, pdf.set.x_min), 1.0) for f in FLAVOURS], axis=1)
    return xf * np.minimum(X / pdf.set.x_min, 1) ** rng.uniform(0.1, 1, (COUNT, 1, 1))


def smooth(rng: np.random.Generator) -> np.ndarray:
    """The same for x^a (1 - x)^b times a polynomial in √x.

    Half of the gluons and of the sea quarks change sign, between x = 0.003 and 0.3.
    """

    def uniform(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (COUNT, 1))

    def shape(a: tuple[float, float], b: tuple[float, float], crossing: float) -> np.ndarray:
        """With ∫ |Δf| dx = 1 from x = 0.001."""
        node = 10 ** uniform(-2.5, -0.5)
        factor = np.where(uniform(0, 1) < crossing, np.sqrt(X / node) - 1, 1 + uniform(0, 6) * X)
        xf = X ** uniform(*a) * (1 - X) ** uniform(*b) * factor
        return xf / (abs(xf) @ FINE_GRID.integral(1e-3))[:, None]

    def sea(mean: float) -> np.ndarray:
        return rng.normal(mean, 0.05, (COUNT, 1)) * shape((0.1, 1), (6, 10), 0.5)

    ubar, dbar, strange = sea(0.02), sea(-0.05), 2 * sea(-0.03)
    up = uniform(0.65, 0.9) * shape((0.5, 1.1), (2.8, 3.8), 0)
    down = -uniform(0.2, 0.4) * shape((0.4, 1.1), (3.5, 5.5), 0)
    sign = np.where(uniform(0, 1) < 0.8, 1, -1)
    gluon = sign * uniform(0.1, 1) * shape((0.1, 1.2), (4, 8), 0.5)
    return np.stack([up + ubar, ubar, down + dbar, dbar, strange, gluon], axis=1)


def saturated(xf: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """Unchanged far below the bound, and never above it."""
    return xf / (1 + (xf / bound) ** 6) ** (1 / 6)


def within_integrability(xf: np.ndarray) -> np.ndarray:
    """At x = 1e-5, Eq. (3.19) of arXiv:2503.11814 allows |x Δf| = 0.3 at three deviations.

    The bound passes through that value as x^(1/4). It cuts the gluon of a few members of
    NNPDFpol1.1, which reaches 7.9 at x = 1e-4.
    """
    return saturated(xf, 0.3 * (X / 1e-5) ** 0.25)


def within_positivity(xf: np.ndarray, theory) -> np.ndarray:
    """Partons at 1 GeV whose helicity at Q² = 5 GeV² saturates smoothly at 95% of f."""
    source, flavours = References(theory)["unpolarised"], np.array([*map(combination, FLAVOURS)])
    unpolarised = evolution("unpolarised", theory, source.q)(source.xf[0], POSITIVITY_Q2)
    bound = 0.95 * (1 - X**30) * np.maximum(flavours @ unpolarised @ GRID.at(X).T, 1e-12)
    up = evolution("helicity", theory, theory.q0, FINE_GRID)
    forward = flavours @ up.operator(POSITIVITY_Q2).transpose(1, 3, 0, 2) @ TO_PARTONS[:7]
    forward = forward.transpose(2, 0, 3, 1)[:, :-1, :, :-1].reshape(-1, 6 * (len(X) - 1))
    evolved = xf[..., :-1].reshape(len(xf), -1) @ forward.T
    inside = saturated(evolved, bound[:, :-1].ravel())
    back = np.linalg.solve(forward, inside.T).T.reshape(len(xf), len(FLAVOURS), -1)
    return TO_PARTONS @ np.pad(back, [(0, 0), (0, 0), (0, 1)])


def write_truths(folder: Path) -> None:
    theory = load_config("nnlo_mhou").theory
    exporter = Exporter("helicity", theory, reused=True)
    for seed, family in enumerate([nnpdfpol11, smooth]):
        truths = within_positivity(
            within_integrability(family(np.random.default_rng(seed))), theory
        )
        for use, xf in zip(("quoted", "tuning"), np.split(truths, 2), strict=True):
            info = {"SetDesc": "Truths for closure tests", "Particle": 2212, **exporter.info}
            write_set(folder / f"{family.__name__}_{use}", info, exporter.subgrids(xf), [{}] * 50)


if __name__ == "__main__":
    write_truths(Path(sys.argv[1]))
