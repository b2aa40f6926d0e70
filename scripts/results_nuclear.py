"""Fit the proton alone and with nuclei, and redo their part of docs/results.md.

python scripts/results_nuclear.py [FOLDER]
"""

import numpy as np
from results_page import DOCS, fill, fitted, passed, with_error

import pdffit
from pdffit.compose import load_config
from pdffit.measurements.covariance import chi2
from pdffit.measurements.data import Data
from pdffit.plots.labels import density
from pdffit.plots.panels import Curve, panels
from pdffit.theory.selection import select_data

GROUPS = {
    "NMC p": "NMC_NC_NOTFIXED_P",
    "NMC d/p": "NMC_NC_NOTFIXED_EM",
    "SLAC p and d": "SLAC_NC",
    "BCDMS p": "BCDMS_NC_NOTFIXED_P",
    "BCDMS d": "BCDMS_NC_NOTFIXED_D",
    "CHORUS": "CHORUS",
    "NuTeV": "NUTEV",
    "HERA inclusive": "HERA.*_E[PM]-",
    "HERA charm and bottom": "HERA.*EAVG",
    "Nuclear ratios": ".*F2RATIO",
    "All with A = 1": "HERA|.*NOTFIXED_P_",
    "All": "",
}


def chi2_table(fits: dict) -> None:
    rows = {label: [label, ""] for label in GROUPS}
    for fit in fits.values():
        table, sets = fit.predictions, select_data(load_config(settings={"config": fit})).sets
        covariance = Data(sets).covariance()
        for label, pattern in GROUPS.items():
            keep = table.dataset.str.match(pattern).to_numpy()
            residuals = (table.theory - table.data).to_numpy()[keep]
            rows[label][1] = str(keep.sum())
            rows[label].append(f"{chi2(residuals, covariance[keep]):.3f}" if keep.any() else "")
    members = [fit.replicas.dropna() for fit in fits.values()]
    limits = [fit.config["training"]["epochs"] for fit in fits.values()]
    training = [
        ["Passed", "", *map(passed, fits.values())],
        [
            "Mean χ²/N of a member",
            "",
            *(f"{m.chi2.mean():.3f} ± {m.chi2.std():.3f}" for m in members),
        ],
        ["Median best epoch", "", *(f"{m.best_epoch.median():,.0f}" for m in members)],
        [
            "Members at the epoch limit",
            "",
            *(
                f"{(m.epochs == n).mean():.0%} at {n:,}"
                for m, n in zip(members, limits, strict=True)
            ),
        ],
    ]
    fill("unpolarised", ["Data", "Points", *fits], [*rows.values(), *training])


def protons(proton, nuclear) -> None:
    other, x, rows = pdffit.load("NNPDF40_nnlo_as_01180"), np.geomspace(1e-4, 0.7, 120), []
    curves = {}
    for flavour in ("u", "d", "g", "ubar", "dbar", "s+"):
        theirs = other.band(flavour, x, 10.0)[0]
        (alone, spread), (together, its) = (f.band(flavour, x, 10.0) for f in (proton, nuclear))
        pulls = abs(alone - theirs) / spread, abs(together - alone) / np.hypot(spread, its)
        largest = [pulls[0][x < 0.1], pulls[0][x >= 0.1], pulls[1]]
        rows.append([flavour, *(f"{pull.max():.1f}" for pull in largest)])
        curves[f"{density(flavour, 'unpolarised')} / NNPDF4.0"] = [
            Curve("proton_dis", x, alone / theirs, abs(spread / theirs)),
            Curve("nuclear_dis", x, together / theirs, abs(its / theirs)),
        ]
    header = ["Flavour", "From NNPDF4.0, x < 0.1", "x > 0.1", "Between the two fits"]
    fill("protons", header, rows)
    figure = panels(curves, "Q = 10 GeV", y_range=(0.4, 1.6), marks=[[1]])
    figure.savefig(DOCS / "protons.png", dpi=80)


def gluon_dip(proton) -> None:
    other, x = pdffit.load("NNPDF40_nnlo_as_01180"), np.array([0.1, 0.2, 0.25, 0.3, 0.4])
    few = {"replicas": 40, "report": False}
    fits = {
        "`proton_dis`": proton,
        "without BCDMS": fitted("no_bcdms", "proton_dis", data={"exclude": ["BCDMS*"]}, **few),
        "with `mhou=seven_point`": fitted("proton_mhou", "proton_dis", mhou="seven_point", **few),
    }
    rows = [
        [
            label,
            f"{fit.summary['chi2']:.3f}",
            *(with_error(ratio, 2) for ratio in (fit.xf("g", x, 10.0) / other.xf("g", x, 10.0)).T),
        ]
        for label, fit in fits.items()
    ]
    fill("dip", ["Fit", "χ²/N", *(f"x = {value}" for value in x)], rows)


def sum_rules(fit) -> None:
    rows = []
    for name, share in {
        "p": 1,
        "d": 1 / 2,
        "Fe56": 26 / 56,
        "Pb208": 82 / 208,
        "Kr84": 36 / 84,
    }.items():
        pdf, found = fit.nucleus(name), []
        for q in (1.0, 10.0, 100.0):
            momentum = pdf.moment("Sigma", 1e-9, n=2, q=q) + pdf.moment("g", 1e-9, n=2, q=q)
            found.append(
                [
                    momentum,
                    pdf.moment("u-", 1e-9, q=q) / (1 + share),
                    pdf.moment("d-", 1e-9, q=q) / (2 - share),
                ]
            )
        mean, worst = (
            abs(np.mean(found, axis=2) - 1).max(axis=0),
            abs(np.subtract(found, 1)).max(axis=(0, 2)),
        )
        rows.append([name, *(f"{m:.2%} ({w:.2%})" for m, w in zip(mean, worst, strict=True))])
    fill("sum_rules", ["Nucleus", "Momentum", "Up valence", "Down valence"], rows)


def modifications(fit) -> None:
    """EPPS21 is divided by CT18NLO, which stands in for its own CT18ANLO."""
    x, curves = np.geomspace(3e-3, 0.72, 80), {}
    epps, free = (pdffit.load(name) for name in ("EPPS21nlo_CT18Anlo_Pb208", "CT18NLO"))
    for label, flavour in {"all quarks": "Sigma", "valence quarks": "V", "the gluon": "g"}.items():
        curves[f"$R$ of {label}"] = [
            *(
                Curve.interval(n, x, fit.xf(flavour, x, 10.0, n) / fit.xf(flavour, x, 10.0))
                for n in ("Fe56", "Pb208")
            ),
            Curve(
                "EPPS21, Pb208", x, epps.band(flavour, x, 10.0)[0] / free.band(flavour, x, 10.0)[0]
            ),
        ]
    panels(curves, "Q = 10 GeV", y_range=(0.6, 1.4), marks=[[1]]).savefig(
        DOCS / "nuclei.png", dpi=80
    )


if __name__ == "__main__":
    proton, nuclear = fitted("proton_dis"), fitted("nuclear_dis")
    untuned = fitted("nuclear_untuned", replicas=30)
    chi2_table({"`proton_dis`": proton, "`nuclear_untuned`": untuned, "`nuclear_dis`": nuclear})
    protons(proton, nuclear)
    gluon_dip(proton)
    sum_rules(nuclear)
    modifications(nuclear)
