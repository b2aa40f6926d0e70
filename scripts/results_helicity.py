"""Fit the helicity experiments, and redo their part of docs/results.md and the README's figure.

python scripts/results_helicity.py [FOLDER]
"""

from results_page import DOCS, fill, fitted, passed, with_error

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
        fit = fitted(name)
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
    fits, rows = (
        [fitted("nnlo_mhou"), fitted("no_errata", "nnlo_mhou", theory={"errata": False})],
        [],
    )
    for name, x_min, x_max, q, value, error in MOMENTS:
        rows.append([name, f"{x_min} to {x_max}", str(q), f"{value:.2f} ± {error:.2f}"])
        for ours in (moment(fit, name, x_min, x_max, q) for fit in fits):
            pull, ratio = (ours.mean() - value) / error, ours.std(ddof=1) / error
            rows[-1] += [with_error(ours), f"{pull:+.1f}", f"{ratio:.2f}"]
    beside = ["Pull", "Error ratio"]
    fill(
        "moments", ["Moment", "x", "Q", "Paper", "pdffit", *beside, "Without errata", *beside], rows
    )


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
    sea()
    fitted("nnlo_mhou").plot().savefig(DOCS / "distributions.png", dpi=80)
