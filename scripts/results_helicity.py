"""Fit the helicity experiments, and redo their part of docs/results.md and the README's figure.

python scripts/results_helicity.py [FOLDER]
"""

import os
from unittest.mock import patch

import numpy as np
import pandas as pd
from results_page import DOCS, RUNS, fill, fitted, passed, published, with_error

from pdffit.plots.labels import density
from pdffit.plots.panels import Curve, panels
from pdffit.processes.target_mass import target_mass

BANDS = DOCS.parents[1] / "shared/reference/polarised/helicity_bands_Q2_10.csv"
"""Other groups' x Δf at Q² = 10 GeV², with the columns set, flavour, x, mean and std."""

PROCESSES = ("dis", "w", "jet", "dijet")
# Tables 4.1 and 4.2 of arXiv:2503.11814: χ²/N of each process, then of all.
CHI2 = {
    "lo": (1.15, 1.34, 1.04, 1.06, 1.12),
    "lo_mhou": (1.03, 1.36, 1.04, 1.05, 1.03),
    "nlo": (0.97, 1.08, 1.03, 1.08, 0.98),
    "nlo_mhou": (0.86, 0.82, 1.03, 1.08, 0.90),
    "nnlo": (0.95, 1.13, 1.05, 1.09, 0.97),
    "nnlo_mhou": (0.93, 1.17, 1.03, 1.07, 0.95),
    "no_positivity": (0.91, 0.98, 1.00, 1.07, 0.93),
    "no_dijets": (0.92, 1.05, 1.02, None, 0.93),
    "no_jets": (0.91, 0.98, None, 1.07, 0.94),
    "no_jlab": (0.88, 0.66, 1.01, 1.08, 0.94),
}
# Tables 5.1 and 5.2: the moment, its range in x, Q in GeV, and the paper's value and error.
MOMENTS = [
    ("Δg", 0.001, 1, 10, 0.11, 0.81),
    ("Δg", 0.02, 0.5, 10, 0.31, 0.08),
    ("Δg", 0.05, 1, 10, 0.20, 0.04),
    ("½ΔΣ", 0.001, 1, 10, 0.14, 0.09),
    ("½ΔΣ", 0.02, 0.5, 10, 0.17, 0.03),
    ("½ΔΣ", 0.05, 1, 10, 0.16, 0.02),
    ("Δg + ½ΔΣ", 0.001, 1, 10, 0.24, 0.88),
    ("Δg + ½ΔΣ", 0.02, 0.5, 10, 0.48, 0.08),
    ("Δg + ½ΔΣ", 0.05, 1, 10, 0.36, 0.04),
    ("Δu⁺", 0.001, 1, 2, 0.81, 0.07),
    ("Δu⁺", 0.001, 1, 10, 0.79, 0.08),
    ("Δd⁺", 0.001, 1, 2, -0.40, 0.05),
    ("Δd⁺", 0.001, 1, 10, -0.39, 0.06),
    ("Δs⁺", 0.001, 1, 2, -0.13, 0.13),
    ("Δs⁺", 0.001, 1, 10, -0.13, 0.13),
    ("x(Δu⁻ − Δd⁻)", 0.001, 1, 2, 0.17, 0.02),
    ("x(Δu⁻ − Δd⁻)", 0.001, 1, 10, 0.13, 0.01),
]
# Each moment's power of x, from 1, and its weight on each flavour.
DEFINITIONS = {
    "Δg": (1, {"g": 1}),
    "½ΔΣ": (1, {"Sigma": 0.5}),
    "Δg + ½ΔΣ": (1, {"g": 1, "Sigma": 0.5}),
    "Δu⁺": (1, {"u+": 1}),
    "Δd⁺": (1, {"d+": 1}),
    "Δs⁺": (1, {"s+": 1}),
    "x(Δu⁻ − Δd⁻)": (2, {"V3": 1}),
}


def moment(fit, name: str, x_min: float, x_max: float, q: float):
    n, weights = DEFINITIONS[name]
    return sum(weight * fit.moment(f, x_min, x_max, n, q) for f, weight in weights.items())


def chi2_table() -> None:
    rows = []
    for name, paper in CHI2.items():
        fit = published(name)
        groups = [*(fit.summary["processes"].get(p) for p in PROCESSES), fit.summary]
        cells = [
            f"{g['chi2']:.2f} ({p:.2f})" if g else "" for g, p in zip(groups, paper, strict=True)
        ]
        rows.append([f"`{name}`", *cells, passed(fit), f"{fit.replicas.dropna().chi2.max():.2f}"])
    fill(
        "chi2",
        ["Experiment", "DIS", "W", "Jets", "Dijets", "Total", "Passed", "Worst member"],
        rows,
    )


def moments_table() -> None:
    fits = {
        "Default": fitted("nnlo_mhou"),
        "Published": published("nnlo_mhou"),
        "Without errata": published("no_errata", "nnlo_mhou", theory={"errata": False}),
    }
    rows, ratios = [], []
    for name, x_min, x_max, q, value, error in MOMENTS:
        ours = [moment(fit, name, x_min, x_max, q) for fit in fits.values()]
        limits = f"{x_min} to {x_max}"
        rows.append([name, limits, str(q), f"{value:.2f} ± {error:.2f}", *map(with_error, ours)])
        ratios.append([replicas.std(ddof=1) / error for replicas in ours])
    rows.append(["Median error, over the paper's", "", "", "1"])
    rows[-1] += [f"{ratio:.2f}" for ratio in np.median(ratios, axis=0)]
    fill("moments", ["Moment", "x", "Q", "Paper", *fits], rows)


def bands() -> None:
    fit, others, x = fitted("nnlo_mhou"), pd.read_csv(BANDS), np.geomspace(1e-3, 0.9, 150)
    others = others[others.x >= x[0]].replace("NNPDFpol20_nnlo_as_01180", "NNPDFpol2.0")
    curves = {
        density(flavour, "helicity"): [
            Curve("pdffit", x, *fit.band(flavour, x, 10**0.5)),
            *(
                Curve(name, *own[["x", "mean", "std"]].to_numpy().T)
                for name, own in rows.groupby("set", sort=False)
            ),
        ]
        for flavour, rows in others.groupby("flavour", sort=False)
    }
    panels(curves, "Q² = 10 GeV²").savefig(DOCS / "bands.png", dpi=80)


def as_in_yadism(name: str, x, q2, mass: float) -> dict:
    """Its target-mass corrections: 2x F1 = F2 - FL without the term γ² F2, and 2ξ g1 for 2x g1."""
    if name == "F1":
        f2, fl = (target_mass(function, x, q2, mass) for function in ("F2", "FL"))
        return {"F2": (f2["F2"] - fl["F2"]) / (2 * x[:, None]), "FL": -fl["FL"] / (2 * x[:, None])}
    xi_over_x = 2 / (1 + np.sqrt(1 + 4 * x**2 * mass**2 / q2)) if name == "g1" else np.ones(len(x))
    return {key: xi_over_x[:, None] * w for key, w in target_mass(name, x, q2, mass).items()}


def up_quark() -> None:
    fits = {"default": fitted("nnlo_mhou"), "published": published("nnlo")}
    with (
        patch("pdffit.processes.fonll.target_mass", as_in_yadism),
        patch.dict(os.environ, PDFFIT_CACHE=str(RUNS / "cache_as_in_yadism")),
    ):
        fits["published, with yadism's F1 and g1"] = published("as_in_yadism", "nnlo")
        fits["and without errata"] = published("as_in_peers", "nnlo", theory={"errata": False})
    rows = [
        [
            label,
            f"{fit.summary['chi2']:.2f}",
            *(with_error(fit.xf(f, x, 10**0.5)) for f in ("u+", "d+") for x in (0.3, 0.5)),
        ]
        for label, fit in fits.items()
    ]
    rows.append(["NNPDFpol2.0", "0.97", "0.295 ± 0.013", "0.148 ± 0.017"])
    rows[-1] += ["-0.082 ± 0.012", "-0.030 ± 0.009"]
    header = [f"xΔ{quark}⁺({x})" for quark in "ud" for x in (0.3, 0.5)]
    fill("up", ["Fit", "χ²/N", *header], rows)


def small_x_limit() -> None:
    rows, lows = [], (1e-3, 1e-5, 1e-9)
    for limit in (0.75, 0.85, 0.95):
        alpha = {"Sigma": {"alpha": [0.5, limit]}, "g": {"alpha": [0.65, limit]}}
        name = "nnlo_mhou" if limit == 0.85 else f"alpha_{limit}"
        fit = fitted(name, "nnlo_mhou", model={"exponents": alpha})
        cells = [with_error(moment(fit, f, low, 1, 10), 2) for f in ("Δg", "½ΔΣ") for low in lows]
        rows.append([str(limit), f"{fit.summary['chi2']:.3f}", *cells])
    header = [
        f"{name} from {low:.0e}".replace("e-0", "e-") for name in ("Δg", "½ΔΣ") for low in lows
    ]
    fill("alpha", ["Largest α", "χ²/N", *header], rows, "method")


def sea() -> None:
    fits = [fitted("nnlo_mhou"), fitted("helicity_sidis")]
    flavours = {
        "Δū": "ubar",
        "Δd̄": "dbar",
        "Δs": "s",
        "Δs̄": "sbar",
        "Δs⁺": "s+",
        "Δs − Δs̄": "s-",
        "Δg": "g",
    }
    rows = [
        [label, *(with_error(fit.moment(f, 0.01, 1, q=10)) for fit in fits)]
        for label, f in flavours.items()
    ]
    fill("sea", ["∫ from x = 0.01 to 1", "`nnlo_mhou`", "`helicity_sidis`"], rows)
    fits[0].plot(10, ["ubar", "dbar", "s", "sbar"], fits[1:]).savefig(DOCS / "sea.png", dpi=60)


if __name__ == "__main__":
    chi2_table()
    moments_table()
    up_quark()
    small_x_limit()
    sea()
    if BANDS.exists():
        bands()
    fitted("nnlo_mhou").plot().savefig(DOCS / "distributions.png", dpi=80)
