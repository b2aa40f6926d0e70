"""Time pdffit as its users call it, beside n3fit on the same cores.

    python scripts/benchmark.py [--n3fit PYTHON] [CASE ...]

PYTHON is an interpreter that has nnpdf 4.1.5; `make benchmark` sets one up. Every case starts
from an empty cache. Memory is the peak of the resident sizes of all processes, added up.
"""

import argparse
import json
import os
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
# g1 at 141 GeV, for 0.01 < y < 0.95, with the statistical error of 1e-4 in the asymmetry.
EIC_POINTS = """
import numpy as np, pandas as pd, pdffit
rng = np.random.default_rng(0)
x = 10 ** rng.uniform(-4, -1, 500)
q2 = np.exp(rng.uniform(np.log(np.maximum(1.1, 0.01 * x * 141**2)), np.log(0.95 * x * 141**2)))
plan = pd.DataFrame(dict(observable="g1", target="p", x=x, Q2=q2, stat=2e-4 * x**-0.8))
plan.assign(sys="2%", norm="2%").to_csv("{runs}/plan.csv", index=False)
pdffit.pseudodata(pdf="{runs}/main", template="{runs}/plan.csv", output="{runs}/eic.csv")
"""
XF = """
import sys, time, numpy as np, pdffit
fit = pdffit.load("{runs}/main")
for call in ("first", "later"):
    start = time.perf_counter()
    fit.xf("g", np.geomspace(1e-5, 1, 10_000), 10.0)
    print("fit.xf", call, round(time.perf_counter() - start, 2), "s", file=sys.stderr)
"""
PYTHON, MAIN = [sys.executable, "-c"], ["+experiment=nnlo_mhou", "output={output}"]
# A case writes to {output}, which is {runs}/ITS_NAME. Those that it reads from run before it.
CASES = {
    "main": [*PDFFIT, "fit", *MAIN],
    "quick": [*PDFFIT, "fit", "+experiment=quick", "output={output}"],
    "python": [*PYTHON, "import pdffit; pdffit.fit('nnlo_mhou', output='{output}')"],
    "predict": [*PDFFIT, "predict", *MAIN, "pdf={runs}/main"],
    "report": [*PDFFIT, "report", "{runs}/main", "output={output}"],
    "hessian": [*PDFFIT, "hessian", "{runs}/main", "output={output}"],
    "xf": [*PYTHON, XF],
    "1000-points": [*PYTHON, NEW_POINTS],
    "pseudodata": [*PYTHON, EIC_POINTS],
    "eic": [*PDFFIT, "fit", *MAIN, "extra_data=[{runs}/eic.csv]"],
    "1000-replicas": [*PDFFIT, "fit", *MAIN, "replicas=1000"],
    "compress": [*PDFFIT, "compress", "{runs}/1000-replicas", "output={output}"],
    "trial": [*PDFFIT, "hyperopt", *MAIN, "trials=1", "replicas=27"],
    "closure": [*PDFFIT, "closure", *MAIN, "pdf={runs}/main", "replicas=20"],
    **{
        name: [*PDFFIT, "fit", f"+experiment={name}", "output={output}"]
        for name in ("helicity_sidis", "pion_nlo", "kaon_nnlo", "proton_dis", "nuclear_dis")
    },
    "lm": [*PDFFIT, "fit", *MAIN, "training=lm"],
    "lm-iteration": [sys.executable, SCRIPTS / "lm_speed.py"],
    "help": [*PDFFIT, "--help"],
}
NEEDS = {"eic": "pseudodata", "compress": "1000-replicas"}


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
    parser.add_argument("--keep", metavar="FOLDER", help="a new folder that keeps the runs")
    parser.add_argument("--n3fit", metavar="PYTHON")
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES)
    )
    arguments = parser.parse_args()
    peer = n3fit_rate(arguments.n3fit) if arguments.n3fit else None
    print(f"n3fit: {peer:.0f} replica-epochs/s" if peer else "n3fit: not run")

    with TemporaryDirectory() as temporary:
        scratch = arguments.keep or temporary
        wanted = {*arguments.cases, *map(NEEDS.get, arguments.cases)}
        if any("{runs}/main" in str(CASES.get(name)) for name in wanted):
            wanted.add("main")
        for name in filter(wanted.__contains__, CASES):
            paths = {"output": Path(scratch, name), "runs": Path(scratch)}
            command = [str(part).format(**paths) for part in CASES[name]]
            seconds, gigabytes = measure(command, Path(scratch, f"{name}-cache"))
            line = f"{name:16}{seconds:7.1f} s{gigabytes:6.2f} GB"
            with suppress(FileNotFoundError, KeyError):
                summary = json.loads((paths["output"] / "summary.json").read_text())
                rate = summary["replica_epochs"] / summary["seconds"]["training"]
                line += f"{rate:9.0f} replica-epochs/s"
                line += (
                    f", {rate / peer:.0f} times n3fit" if peer and MAIN[0] in CASES[name] else ""
                )
                line += f"; chi2/N {summary['chi2']:.3f} on {summary['device']}; " + ", ".join(
                    f"{k} {s:.1f} s" for k, s in summary["seconds"].items()
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
