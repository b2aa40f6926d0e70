"""Tabulate ekore's anomalous dimensions and matching conditions on our Mellin contour.

Writes data/kernels_*.npz in under a minute. `make tables` runs it beside eko.
"""

import os

os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling takes far longer than the whole job

import numpy as np
from ekore.anomalous_dimensions.polarized import space_like as polarised
from ekore.anomalous_dimensions.unpolarized import space_like as unpolarised
from ekore.anomalous_dimensions.unpolarized import time_like
from ekore.harmonics import S1, cache
from ekore.operator_matrix_elements.polarized import space_like as polarised_matching
from ekore.operator_matrix_elements.unpolarized import space_like as unpolarised_matching
from scipy.linalg import block_diag

from pdffit.paths import DATA
from pdffit.qcd.kernels import STARTS
from pdffit.qcd.mellin import contour

NNLO = (3, 0)
NON_SINGLETS = (10101, 10201, 10200)  # eko's codes for plus, minus and valence
# Each kind's modules, with the trailing arguments that they take.
KINDS = {
    "helicity": (polarised, (), polarised_matching, ()),
    "unpolarised": (unpolarised, ((0,) * 7,), unpolarised_matching, (False,)),
}


def sectors(module, extra, n: complex, nf: int) -> list[np.ndarray]:
    singlet = module.gamma_singlet(NNLO, n, nf, *extra)
    others = np.array([module.gamma_ns(NNLO, mode, n, nf, *extra) for mode in NON_SINGLETS])
    return [block_diag(singlet[k], np.diag(others[:, k])) for k in range(3)]


def helicity_erratum(n: complex, nf: int) -> np.ndarray:
    """What ekore's polarised matching lacks at order a². See docs/errata.md."""
    as2 = polarised_matching.as2
    erratum = np.zeros((2, 3, 3), complex)
    # A_Hg = a_Hg + ζ2 γ_qg (γ_gg + β0 - γ_qq) / 2, where ekore has -a_Hg and no ζ2.
    gluon_minus_quark = 12 * (S1(n) - 2 / (n * (n + 1))) - as2.gamma0_qq(n, cache.reset())
    product = as2.gamma0_qg(n, 1) * gluon_minus_quark / 2
    erratum[1, 2, 0] = (1 + np.pi**2 / 6) * product - 2 * as2.A_hg(n, cache.reset(), 0.0)
    # The change of scheme in A_Hq counts the one heavy flavour, not the nf light ones.
    erratum[1, 2, 1] = as2.A_hq_ps(n, cache.reset(), 0.0, 1) - as2.A_hq_ps(
        n, cache.reset(), 0.0, nf
    )
    return erratum


def fragmentation() -> dict[str, np.ndarray]:
    """The matching is that of Cacciari, Nason and Oleari, hep-ph/0504192, at order a."""
    moments = contour(STARTS["fragmentation"])
    gamma = np.swapaxes(
        [[sectors(time_like, (), n, nf) for n in moments] for nf in (3, 4, 5)], 1, 2
    )
    erratum = np.zeros_like(gamma)  # the NNLO valence kernel has its minus part reversed
    erratum[:, 2, :, 4, 4] = 2 * gamma[:, 2, :, 3, 3]
    # Each of h and hbar gains 2 CF (2/z - 2 + z) (-1 - 2 ln z) ⊗ D_g.
    poles = sum(
        c * (2 / (moments + k) ** 2 - 1 / (moments + k)) for k, c in [(-1, 2), (0, -2), (1, 1)]
    )
    matching = np.zeros((2, 2, len(moments), 3, 3), complex)
    matching[:, 0, :, 2, 0] = 2 * 2 * 4 / 3 * poles
    return {"contour": moments, "gamma": gamma, "gamma_erratum": erratum, "matching": matching}


def main() -> None:
    np.savez_compressed(DATA / "kernels_fragmentation.npz", **fragmentation())
    for kind, (splitting, extra, matching, flags) in KINDS.items():
        moments = contour(STARTS[kind])
        gamma = [[sectors(splitting, extra, n, nf) for n in moments] for nf in (3, 4, 5)]
        match = [[matching.A_singlet((2, 0), n, nf, 0.0, *flags) for n in moments] for nf in (3, 4)]
        tables = {"gamma": np.swapaxes(gamma, 1, 2), "matching": np.swapaxes(match, 1, 2)}
        if kind == "helicity":
            errata = [[helicity_erratum(n, nf) for n in moments] for nf in (3, 4)]
            tables["matching_erratum"] = np.swapaxes(errata, 1, 2)
        assert all(np.isfinite(table).all() for table in tables.values())
        np.savez_compressed(DATA / f"kernels_{kind}.npz", contour=moments, **tables)


if __name__ == "__main__":
    main()
