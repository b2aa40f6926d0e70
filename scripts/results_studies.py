"""Test the method and fill the tables of docs/studies.md and docs/reports.md."""

import numpy as np
import pandas as pd
from make_truths import write_truths
from results_page import RUNS, fill, fitted, with_error

import pdffit

TRUTHS = RUNS / "truths"
FAMILIES = {"NNPDFpol1.1": "nnpdfpol11", "smooth": "smooth"}


def closure(name: str, experiment: str, **settings) -> dict:
    folder = RUNS / f"closure_{name}"
    if (folder / "summary.json").exists():
        return pdffit.load(folder).summary
    return pdffit.closure(experiment, output=folder, resume=True, **settings).summary


def ratio(figures: dict) -> str:
    return f"{figures['bias_variance']:.2f} ± {figures['bias_variance_error']:.2f}"


def closure_row(summary: dict) -> list[str]:
    *_, middle, large = summary["x_ranges"].values()
    small = summary["x_ranges"].get("0.0001 to 0.01")
    name, worst = max(summary["functions"].items(), key=lambda pair: pair[1]["largest"])
    return [
        ratio(summary),
        f"{summary['coverage']:.2f}",
        *(f"{own['bias_variance']:.2f}" if own else "" for own in (small, middle, large)),
        f"{worst['largest']:.2f}, {name} at {worst['largest_at']:.2g}",
        f"{summary['replicas_passed'] / summary['replicas_trained']:.0%}",
    ]


COLUMNS = [
    "Data space",
    "Coverage",
    "x < 0.01",
    "0.01 to 0.5",
    "0.5 to 0.7",
    "Largest at any x",
    "Passed",
]


def helicity_closure() -> None:
    if not TRUTHS.exists():
        write_truths(TRUTHS)
    variants = {
        "default": {"replicas": 20},
        "`noise_scale=0.7`": {"replicas": 8, "noise_scale": 0.7},
        "`method=published`": {"replicas": 8, "method": "published"},
    }
    found = {
        (variant, family): closure(
            f"{name}_{k}", "nnlo_mhou", pdf=TRUTHS / f"{name}_quoted", member="each", fits=50, **own
        )
        for k, (variant, own) in enumerate(variants.items())
        for family, name in FAMILIES.items()
    }
    rows = [[*labels, *closure_row(summary)] for labels, summary in found.items()]
    fill("closure", ["Fit", "Truths", *COLUMNS], rows, "studies")
    moments = [found["default", family]["each_moment"] for family in FAMILIES]
    rows = [
        [
            name,
            *(cell for m in moments for cell in (ratio(m[name]), f"{m[name]['mean_pull']:+.2f}")),
        ]
        for name in moments[0]
    ]
    header = [cell for family in FAMILIES for cell in (family, "Mean pull")]
    fill("closure_moments", ["Moment", *header], rows, "studies")


def other_closures() -> None:
    each = {"member": "each"}
    tests = [
        ("pion_nlo", "JAM20", {"pdf": "JAM20-SIDIS_FF_pion_nlo", "fits": 25, "replicas": 6}),
        ("pion_nlo", "its members", {"pdf": "pdffit_pion_nlo", "fits": 25, "replicas": 6, **each}),
        ("proton_dis", "NNPDF4.0", {"pdf": "NNPDF40_nnlo_as_01180", "fits": 16, "replicas": 5}),
        ("proton_dis", "CT18", {"pdf": "CT18NNLO", "fits": 16, "replicas": 5, **each}),
        (
            "nuclear_dis",
            "its members",
            {"pdf": fitted("nuclear_dis"), "fits": 12, "replicas": 4, **each},
        ),
    ]
    rows = [
        [
            f"`{experiment}`",
            truths,
            f"{own['fits']} × {own['replicas']}",
            *closure_row(closure(f"{experiment}_{k}", experiment, **own)),
        ]
        for k, (experiment, truths, own) in enumerate(tests)
    ]
    fill("closure_others", ["Fit", "Truths", "Fits × replicas", *COLUMNS], rows, "studies")


def search_table() -> None:
    summary = pdffit.hyperopt(
        "nnlo_mhou", method="published", trials=30, replicas=12, output=RUNS / "search", resume=True
    ).summary
    rows = [
        [
            name,
            ", ".join(str(trial[f"width_{k}"]) for k in range(1, trial["layers"])),
            f"{trial['activation']}, {trial['initialiser']}, {trial['optimiser']}",
            *(f"{trial[key]:.1e}" for key in ("learning_rate", "clipnorm")),
            f"{trial['chi2_pdf']:.3f} ± {trial['spread']:.3f}",
            *(f"{trial[key]:.2f}" for key in ("phi2", "chi2")),
        ]
        for name, trial in {
            "the paper's": summary["own_model"],
            "selected": summary["best"],
        }.items()
    ]
    settings = ["Hidden layers", "Choices", "Learning rate", "Clipnorm"]
    fill(
        "search", ["Model", *settings, "`chi2_pdf` ± `spread`", "`phi2`", "`chi2`"], rows, "studies"
    )
    print("Search:", summary["fates"])


def reweighting_table() -> None:
    prior, x, q2 = fitted("thousand", "nnlo_mhou", replicas=1000), np.array([5e-4, 1e-3, 2e-3]), 10
    g1 = pdffit.structure_function("g1", prior, x, q2)[1:]
    mean, sigma, points = g1.mean(axis=0), g1.std(axis=0), RUNS / "three_points.csv"
    columns = {"x": x, "Q2": q2, "value": mean + sigma, "stat": 1.5 * sigma}
    pd.DataFrame({"observable": "g1", "target": "p", **columns}).to_csv(points, index=False)
    if not (RUNS / "reweighted").exists():
        pdffit.reweight(prior, extra_data=[points], output=RUNS / "reweighted")
    sets = (
        prior,
        pdffit.load(RUNS / "reweighted"),
        fitted("refitted", "nnlo_mhou", extra_data=[points]),
    )
    rows = [
        [
            "∫Δg from 0.001 to 1, at 10 GeV",
            *(with_error(s.moment("g", 1e-3, 1, q=10), 2) for s in sets),
        ],
        [
            "g1 at the middle point",
            *(with_error(pdffit.structure_function("g1", s, x[1], q2)[1:], 1) for s in sets),
        ],
    ]
    after = f"Reweighted, {sets[1].summary['effective_replicas']:.0f} effective"
    fill("reweighting", ["", "Before, 1,000 replicas", after, "Refitted, 100"], rows, "reports")


if __name__ == "__main__":
    helicity_closure()
    other_closures()
    search_table()
    reweighting_table()
