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
pdffit.structure_function("g1", "{fitted}", x, q2)
"""
# The arguments may name {output}, a new folder, and {fitted}, the run of the first case.
CASES = {
    "main": [*PDFFIT, "fit", "+experiment=nnlo_mhou", "output={fitted}"],
    "1000-replicas": [*PDFFIT, "fit", "+experiment=nnlo_mhou", "replicas=1000", "output={output}"],
    "quick": [*PDFFIT, "fit", "+experiment=quick", "output={output}"],
    "python": [sys.executable, "-c", "import pdffit; pdffit.fit('nnlo_mhou', output='{output}')"],
    "predict": [*PDFFIT, "predict", "+experiment=nnlo_mhou", "pdf={fitted}", "output={output}"],
    "1000-points": [sys.executable, "-c", NEW_POINTS],
    "help": [*PDFFIT, "--help"],
}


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
    parser.add_argument("--n3fit", metavar="PYTHON")
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES)
    )
    arguments = parser.parse_args()
    peer = n3fit_rate(arguments.n3fit) if arguments.n3fit else None
    print(f"n3fit: {peer:.0f} replica-epochs/s" if peer else "n3fit: not run")

    with TemporaryDirectory() as scratch:
        for name in dict.fromkeys(["main", *arguments.cases]):
            paths = {"output": Path(scratch, name), "fitted": Path(scratch, "main")}
            command = [str(part).format(**paths) for part in CASES[name]]
            seconds, gigabytes = measure(command, Path(scratch, f"{name}-cache"))
            line = f"{name:16}{seconds:7.1f} s{gigabytes:6.2f} GB"
            with suppress(FileNotFoundError, KeyError):
                summary = json.loads((paths["output"] / "summary.json").read_text())
                rate = summary["replica_epochs"] / summary["seconds"]["training"]
                line += f"{rate:9.0f} replica-epochs/s on {summary['device']}"
                line += f", {rate / peer:.0f} times n3fit" if peer else ""
                line += f"; chi2/N {summary['chi2']:.3f}; " + ", ".join(
                    f"{k} {s:.1f} s" for k, s in summary["seconds"].items()
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
