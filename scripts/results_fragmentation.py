"""Fit the pions and the kaons, repeat the paper's studies, and redo their part of docs/results.md.

python scripts/results_fragmentation.py [FOLDER]
"""

from results_page import DOCS, fill, fitted, passed, published

# Table 1 of arXiv:2204.10331: SIA, SIDIS and all.
PAPER = {
    "pion_nlo": (1.03, 0.47, 0.68),
    "pion_nnlo": (1.15, 0.52, 0.76),
    "kaon_nlo": (0.58, 0.64, 0.62),
    "kaon_nnlo": (0.57, 0.54, 0.55),
}
STUDIES = [("q2_min", 2.25), ("q2_min", 1.0)]
PION_STUDIES = [
    ("compass_correlation", 1.0),
    ("compass_correlation", 0.0),
    ("processes", ["sia"]),
    ("processes", ["sidis"]),
]
REPLICAS = 20
"""Of each study."""


def chi2_table() -> None:
    rows = []
    for name, paper in PAPER.items():
        summary = (fit := published(name)).summary
        groups = [*summary["processes"].values(), summary]
        cells = [f"{g['chi2_mapff']:.2f} ({p:.2f})" for g, p in zip(groups, paper, strict=True)]
        rows.append(
            [f"`{name}`", str(summary["points"]), f"{summary['chi2']:.2f}", *cells, passed(fit)]
        )
    fill("fragmentation", ["Experiment", "Points", "χ²/N", "SIA", "SIDIS", "Total", "Passed"], rows)


def default_table() -> None:
    rows = []
    for name in PAPER:
        summary = (fit := fitted(name)).summary
        cells = [f"{group['chi2']:.2f}" for group in (*summary["processes"].values(), summary)]
        rows.append([f"`{name}`", *cells, passed(fit)])
    fill("fragmentation_default", ["Experiment", "SIA", "SIDIS", "Total", "Passed"], rows)


def orders() -> None:
    rows = []
    for hadron in ("pion", "kaon"):
        nlo, nnlo = fitted(f"{hadron}_nlo"), fitted(f"{hadron}_nnlo")
        for z in (0.5, 0.7):
            rows.append([hadron, str(z)])
            for flavour in ("u", "Sigma", "b+", "g"):
                (before,), (error,) = nlo.band(flavour, z, 5.0)
                rows[-1].append(
                    f"{nnlo.band(flavour, z, 5.0)[0][0] / before:.2f} ({error / before:.2f})"
                )
    fill("orders", ["Hadron", "z", "u", "All quarks", "b + b̄", "Gluon"], rows)
    figure = fitted("pion_nlo").plot(
        5.0, ["u", "dbar", "d", "s+", "b+", "g"], [fitted("pion_nnlo")]
    )
    figure.savefig(DOCS / "pions.png", dpi=70)


def studies() -> None:
    def cell(experiment: str, key: str, value: object) -> str:
        name = f"{experiment}_{key}_{''.join(value) if isinstance(value, list) else value}"
        summary = published(name, experiment, replicas=REPLICAS, data={key: value}).summary
        return f"{summary['chi2_mapff']:.2f} ({summary['chi2']:.2f} on {summary['points']})"

    rows = [
        [
            f"`data.{key}={value}`".replace("'", ""),
            *(
                cell(name, key, value) if "pion" in name or (key, value) in STUDIES else ""
                for name in PAPER
            ),
        ]
        for key, value in STUDIES + PION_STUDIES
    ]
    fill("studies", ["Setting", *(f"`{name}`" for name in PAPER)], rows)


if __name__ == "__main__":
    chi2_table()
    default_table()
    orders()
    studies()
