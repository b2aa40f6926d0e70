"""Test the method of the main fit, and fill the tables of docs/studies.md and docs/reports.md."""

import numpy as np
import pandas as pd
from results_page import RUNS, fill, fitted, with_error

import pdffit

TRUTHS = {
    "the fit's mean": (RUNS / "nnlo_mhou", 0),
    "its member 1": (RUNS / "nnlo_mhou", 1),
    "NNPDFpol1.1": ("NNPDFpol11_100", 0),
}
FIGURES = ["bias_variance", "coverage"]


def closure(name: str, experiment: str, **settings) -> dict:
    return pdffit.closure(experiment, output=RUNS / name, resume=True, **settings).summary


def closure_row(summary: dict) -> list[str]:
    spaces = summary, summary["x"]
    return [f"{s[key]:.2f} ± {s[f'{key}_error']:.2f}" for s in spaces for key in FIGURES]


def closure_table() -> None:
    own, rows = fitted("nnlo_mhou"), []
    for k, (truth, (pdf, member)) in enumerate(TRUTHS.items()):
        for name in ("nnlo_mhou", "faithful"):
            summary = closure(f"closure_{name}_{k}", name, pdf=pdf, member=member, replicas=20)
            rows.append([truth, f"`{name}`", *closure_row(summary)])
    halved = closure("closure_halved", "faithful", pdf=own, replicas=8, error_scale=0.5)
    rows.append(["the fit's mean", "`faithful`, 8 replicas, errors halved", *closure_row(halved)])
    header = [
        f"{figure}, {s}" for s in ("data", "x") for figure in ("√(bias/variance)", "Coverage")
    ]
    fill("closure", ["Truth", "Experiment", *header], rows, "studies")
    print("Level 0:", closure("closure_exact", "nnlo_mhou", pdf=own, level=0)["chi2"])
    cured = fitted("faithful")
    print("faithful:", cured.summary["chi2"], with_error(cured.moment("g", 0.02, 0.5, q=10)))


def search_table() -> None:
    summary = pdffit.hyperopt(
        "nnlo_mhou", trials=30, replicas=12, output=RUNS / "search", resume=True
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
    closure_table()
    search_table()
    reweighting_table()
