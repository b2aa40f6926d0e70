"""Fit the ten experiments, and redo the tables of docs/results.md and the README's figure.

    python scripts/compare_with_paper.py [FOLDER]

Fits go to FOLDER, by default runs/paper. Those already finished there are not done again.
"""

import re
import sys
from pathlib import Path

import pdffit

PAGE = Path(__file__).parents[1] / "docs/results.md"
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


def fitted(folder: Path, experiment: str, **settings):
    if (folder / "summary.json").exists():
        return pdffit.load(folder)
    return pdffit.fit(experiment, output=folder, **settings)


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["-"] * len(header), *rows])


def chi2_table(runs: Path) -> str:
    rows = []
    for name, paper in CHI2.items():
        fit = fitted(runs / name, name)
        groups = [*(fit.summary["processes"].get(p) for p in PROCESSES), fit.summary]
        cells = [
            f"{g['chi2']:.2f} ({p:.2f})" if g else "" for g, p in zip(groups, paper, strict=True)
        ]
        passed = f"{(fit.replicas.verdict == 'passed').sum()} of {len(fit.replicas)}"
        rows.append([f"`{name}`", *cells, passed, f"{fit.replicas.dropna().chi2.max():.2f}"])
    return markdown(
        ["Experiment", "DIS", "W", "Jets", "Dijets", "Total", "Passed", "Worst member"], rows
    )


def moments_table(runs: Path) -> str:
    fits = [
        fitted(runs / "nnlo_mhou", "nnlo_mhou"),
        fitted(runs / "no_errata", "nnlo_mhou", theory={"errata": False}),
    ]
    rows = []
    for name, x_min, x_max, q, value, error in MOMENTS:
        row = [name, f"{x_min} to {x_max}", str(q), f"{value:.2f} ± {error:.2f}"]
        for fit in fits:
            ours = moment(fit, name, x_min, x_max, q)
            mean, spread = ours.mean(), ours.std(ddof=1)
            row += [
                f"{mean:.3f} ± {spread:.3f}",
                f"{(mean - value) / error:+.1f}",
                f"{spread / error:.2f}",
            ]
        rows.append(row)
    header = [
        "Moment",
        "x",
        "Q",
        "Paper",
        "pdffit",
        "Pull",
        "Error ratio",
        "Without errata",
        "Pull",
        "Error ratio",
    ]
    return markdown(header, rows)


def main() -> None:
    runs = Path(sys.argv[1] if sys.argv[1:] else "runs/paper")
    for name, table in {"chi2": chi2_table(runs), "moments": moments_table(runs)}.items():
        text = re.sub(
            rf"(<!-- {name} -->\n).*?(<!-- end -->)",
            rf"\1{table}\2",
            PAGE.read_text(encoding="utf-8"),
            count=1,
            flags=re.DOTALL,
        )
        PAGE.write_text(text, encoding="utf-8")
    pdffit.load(runs / "nnlo_mhou").plot().savefig(PAGE.with_name("distributions.png"), dpi=80)


if __name__ == "__main__":
    main()
