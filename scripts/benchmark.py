"""Time pdffit as its users call it, beside n3fit on the same cores.

    python scripts/benchmark.py [--n3fit PYTHON] [CASE ...]

PYTHON is an interpreter that has nnpdf 4.1.5; `make benchmark` sets one up. Every case starts
from an empty cache, but for the warm ones. Memory is the peak of the resident sizes of all
processes, added up.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

SCRIPTS = Path(__file__).resolve().parent
PDFFIT = [Path(sys.executable).with_name("pdffit")]
NEW_POINTS = """
import numpy as np, pdffit
x, q2 = np.exp(np.random.default_rng(0).uniform([-9, 0], [-0.2, 8], (1000, 2))).T
pdffit.structure_function("g1", "{runs}/main", x, q2)
"""
# g1 at 141 GeV, for 0.01 < y < 0.95. Together the points have the statistics of 500 with an error
# of 1e-4 in the asymmetry.
EIC_POINTS = """
import sys, numpy as np, pandas as pd, pdffit
rng, n = np.random.default_rng(0), int(sys.argv[1])
x = 10 ** rng.uniform(-4, -1, n)
q2 = np.exp(rng.uniform(np.log(np.maximum(1.1, 0.01 * x * 141**2)), np.log(0.95 * x * 141**2)))
stat = 2e-4 * x**-0.8 * max(n / 500, 1) ** 0.5
plan = pd.DataFrame(dict(observable="g1", target="p", x=x, Q2=q2, stat=stat))
plan.assign(sys="2%", norm="2%").to_csv("{output}.plan.csv", index=False)
pdffit.pseudodata(pdf="{runs}/main", template="{output}.plan.csv", output="{output}.csv")
"""
XF = """
import sys, time, numpy as np, pdffit
fit = pdffit.load(sys.argv[1])
for call in ("first", "later"):
    start = time.perf_counter()
    fit.xf("g", np.geomspace(0.01, 1, 10_000), 10.0)
    print("fit.xf", call, round(time.perf_counter() - start, 2), "s", file=sys.stderr)
"""
# 2,000 points whose statistical errors are all correlated, in a file with all of NumPy's digits.
MATRIX_FILES = """
import numpy as np, pandas as pd, pathlib
(folder := pathlib.Path("{output}")).mkdir(parents=True)
rows = np.arange(2000)
points = dict(x=np.geomspace(1e-3, 0.5, 2000), Q2=10 + rows % 7, value=0.1, stat=0.01, sys=0.002)
pd.DataFrame(points).to_csv(folder / "points.csv", index=False)
np.savetxt(folder / "matrix.txt", 1 / (1 + abs(rows - rows[:, None])))
card = "table: points.csv; correlation: matrix.txt; constants:;  observable: g1;  target: p"
(folder / "card.yaml").write_text(card.replace("; ", "\\n"))
"""
MATRIX = """
from pdffit.measurements.data import Data
from pdffit.userdata import read_extra
Data(read_extra("{runs}/matrix-files/card.yaml")).covariance()
"""
PYTHON, OUT = [sys.executable, "-c"], "output={output}"
MAIN = [*PDFFIT, "fit", "+experiment=nnlo_mhou", OUT]


def of_a_kind(run: str, experiment: str, sizes: list[int], *search: str) -> dict[str, list]:
    """The fit in several sizes, and every command that takes its experiment or its result."""
    chosen, source = [f"+experiment={experiment}", OUT], f"{{runs}}/{run}"
    fit, predict = [*PDFFIT, "fit", *chosen], [*PDFFIT, "predict", *chosen, f"pdf={source}"]
    return {
        run: fit,
        f"{run}-warm": fit,
        **{f"{run}-{n}": [*fit, f"replicas={n}"] for n in sizes},
        f"{run}-predict": predict,
        f"{run}-predict-warm": predict,
        **{
            f"{run}-{name}": [*PDFFIT, name, source, OUT] for name in ("report", "hessian", "merge")
        },
        f"{run}-compress": [*PDFFIT, "compress", source, OUT, "members=30"],
        f"{run}-trial": [*PDFFIT, "hyperopt", *chosen, "trials=1", *search],
        f"{run}-closure": [*PDFFIT, "closure", *chosen, f"pdf={source}", "fits=4", "replicas=10"],
        f"{run}-xf": [*PYTHON, XF, source],
    }


def with_new_data(run: str, experiment: str, template: str) -> dict[str, list]:
    """Pseudodata from a fit, and the fit reweighted with them."""
    source, chosen = f"{{runs}}/{run}", f"+experiment={experiment}"
    made = [f"pdf={source}", f"template={template}", f"{OUT}.csv"]
    data = f"extra_data=[{source}-pseudodata.csv]"
    return {
        f"{run}-pseudodata": [*PDFFIT, "pseudodata", chosen, *made],
        f"{run}-reweight": [*PDFFIT, "reweight", source, data, OUT],
    }


# A case writes to {output}, which is {runs}/ITS_NAME. Those that it reads from run before it.
CASES = {
    **of_a_kind("main", "nnlo_mhou", [1, 10, 1000], "replicas=27"),
    "python": [*PYTHON, "import pdffit; pdffit.fit('nnlo_mhou', output='{output}')"],
    "quick": [*PDFFIT, "fit", "+experiment=quick", OUT],
    **{f"pseudodata-{n}": [*PYTHON, EIC_POINTS, n] for n in (10, 500, 10_000)},
    **{
        f"{n}-points": [*MAIN, f"extra_data=[{{runs}}/pseudodata-{n}.csv]"]
        for n in (10, 500, 10_000)
    },
    "matrix-files": [*PYTHON, MATRIX_FILES],
    "matrix": [*PYTHON, MATRIX],
    "wide": [*MAIN, "model.network.hidden=[100,50]"],
    "deep": [*MAIN, "model.network.hidden=[20,20,20,20]"],
    "lm": [*MAIN, "training=lm"],
    "sidis": [*PDFFIT, "fit", "+experiment=helicity_sidis", OUT],
    "g1": [*PYTHON, NEW_POINTS],
    "compress": [*PDFFIT, "compress", "{runs}/main-1000", OUT],
    "reweight": [*PDFFIT, "reweight", "{runs}/main", "data.sets=[COMPASS_A1P_PI_PLUS]", OUT],
    "tables": [*PDFFIT, "tables", "+experiment=nnlo", OUT],
    **of_a_kind("pion", "pion_nlo", [1, 10, 1000], "hyperopt=auto", "replicas=10"),
    **with_new_data("pion", "pion_nlo", "TASSO_34_PI_PLUS_MINUS"),
    "kaon": [*PDFFIT, "fit", "+experiment=kaon_nnlo", OUT],
    "lm-iteration": [sys.executable, SCRIPTS / "lm_speed.py"],
    **of_a_kind("proton", "proton_dis", [1, 10, 1000], "hyperopt=nuclear", "replicas=10"),
    **with_new_data("proton", "proton_dis", "HERA_CC_318GEV_EP-SIGMARED"),
    "proton-tables": [
        *PDFFIT,
        "tables",
        "+experiment=proton_dis",
        "data.sets=[]",
        "data.include=[HERA_*]",
        OUT,
    ],
    **of_a_kind("nuclear", "nuclear_dis", [1, 10, 1000], "hyperopt=nuclear", "replicas=10"),
    **with_new_data("nuclear", "nuclear_dis", "SLAC_FE_D_F2RATIO"),
    "list": [*PDFFIT, "list"],
    "help": [*PDFFIT, "--help"],
}
DEFAULT = [name for name in CASES if name != "nuclear-1000"]  # an hour, and 17 GB of sets


def with_sources(names: list[str], runs: Path) -> set[str]:
    """These cases, and those that they read from unless their output is there."""
    found = {name for case in names for name in re.findall(r"{runs}/([\w-]+)", str(CASES[case]))}
    missing = [name for name in found if not (runs / f"{name}-cache").exists()]
    return {*names, *with_sources(missing, runs)} if missing else set(names)


def measure(command: list[str], cache: Path) -> tuple[float, float]:
    """Seconds and gigabytes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, env=os.environ | {"PDFFIT_CACHE": str(cache)}, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, peak / 1e9


def n3fit_rate(python: str) -> float:
    """Replica-epochs per second in its fastest mode, without its start-up."""
    command = [python, SCRIPTS / "n3fit_speed.py", "tensorflow", "100", "100", "experiment"]
    return float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--keep", metavar="FOLDER", help="keeps the runs, for later cases too")
    parser.add_argument("--n3fit", metavar="PYTHON")
    parser.add_argument("cases", nargs="*", metavar="CASE", default=DEFAULT, help=", ".join(CASES))
    arguments = parser.parse_args()
    peer = n3fit_rate(arguments.n3fit) if arguments.n3fit else None
    print(f"n3fit: {peer:.0f} replica-epochs/s" if peer else "n3fit: not run")

    with TemporaryDirectory() as temporary:
        scratch = arguments.keep or temporary
        wanted = with_sources(arguments.cases, Path(scratch))
        for name in filter(wanted.__contains__, CASES):
            paths = {"output": Path(scratch, name), "runs": Path(scratch)}
            command = [str(part).format(**paths) for part in CASES[name]]
            seconds, gigabytes = measure(
                command, Path(scratch, f"{name.removesuffix('-warm')}-cache")
            )
            line = f"{name:22}{seconds:7.1f} s{gigabytes:6.2f} GB"
            with suppress(FileNotFoundError, KeyError):
                summary = json.loads((paths["output"] / "summary.json").read_text())
                rate = summary["replica_epochs"] / summary["seconds"]["training"]
                is_comparable = name.startswith(("main", "python"))
                line += f"{rate:9.0f} replica-epochs/s"
                line += f", {rate / peer:.0f} times n3fit" if peer and is_comparable else ""
                line += f"; chi2/N {summary['chi2']:.3f} on {summary['device']}; " + ", ".join(
                    f"{k} {s:.1f} s" for k, s in summary["seconds"].items()
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
