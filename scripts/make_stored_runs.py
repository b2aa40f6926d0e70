"""Make tests/stored/format_1.tar.xz: tiny runs of the release that wrote format version 1.

    git worktree add ../format_1 f226bd0
    python scripts/make_stored_runs.py ../format_1

The LHAPDF sets are thinned, the reports are left out, and the folder in which the runs were made
is written as @FOLDER@. commands.json in the archive has the command line of each run.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

ARCHIVE = Path(__file__).parents[1] / "tests/stored/format_1.tar.xz"
MAIN = "import socket; socket.gethostname = lambda: 'host'; from pdffit.cli import main; main()"
TINY = [
    "data.sets=[COMPASS15_NC_NOTFIXED_MUP_G1,COMPASS15_NC_NOTFIXED_MUD_G1,"
    "STAR-2013_2JET_510GEV_D-ALL]",
    "model.network.hidden=[4]",
    "model.positivity=null",
    "model.integrability=null",
    "training.epochs=300",
    "training.learning_rate=0.02",
    "training.chi2_threshold=100",
    "training.patience=1",
    "training.compression=0",
    "training.veto_sigmas=1000",
    "workers=1",
    "resume=true",
]
QUICK, OWN_DATA = ["+experiment=quick", *TINY], "extra_data=[mine.csv]"
CLOSURE = ["closure", *QUICK, "pdf=fit", "fits=2", "replicas=3"]
SEARCH = [
    "hyperopt=auto",
    "hyperopt.folds=2",
    "hyperopt.always_fitted=[]",
    "hyperopt.space.width=[3,5]",
    "hyperopt.space.learning_rate=[0.01,0.03]",
]
COMMANDS = {
    "fit": ["fit", *QUICK, OWN_DATA, "replicas=12"],
    "compressed": ["compress", "fit", "members=11"],
    "closure": CLOSURE,
    "search": ["hyperopt", *QUICK, *SEARCH, "trials=1", "replicas=2"],
    "unfinished_fit": ["fit", "+experiment=faithful", *TINY, OWN_DATA, "replicas=2"],
    "unfinished_closure": CLOSURE,
}


def run(name: str, release: Path, folder: Path) -> None:
    """An unfinished run is killed at its first checkpoint."""
    command = [sys.executable, "-c", MAIN, *COMMANDS[name], f"output={name}"]
    environment = os.environ | {"PYTHONPATH": str(release)}
    if not name.startswith("unfinished"):
        subprocess.run(command, cwd=folder, env=environment, check=True)
        return
    command.append("checkpoint_seconds=0")
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        while not any(folder.glob(f"{name}/checkpoints/*.npz")):
            if process.poll() is not None:
                sys.exit(f"{name} ended before it could be interrupted.")
            time.sleep(0.002)
        process.kill()


def thin(member: Path) -> None:
    """Keep 25 nodes in x, 3 in Q for each subgrid, and 4 digits."""
    header, *blocks, _ = member.read_text().split("---\n")
    parts = [header]
    for block in blocks:
        x, q, partons, *rows = (line.split() for line in block.splitlines())
        in_x, in_q = (np.linspace(0, len(v) - 1, n).astype(int) for v, n in ((x, 25), (q, 3)))
        values = np.array(rows, float).reshape(len(x), len(q), -1)[np.ix_(in_x, in_q)]
        lines = [[x[k] for k in in_x], [q[k] for k in in_q], partons]
        lines += [[f"{value:.4g}" for value in row] for row in values.reshape(-1, len(partons))]
        parts.append("".join(" ".join(line) + "\n" for line in lines))
    member.write_text("---\n".join([*parts, ""]))


def main(release: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        (folder / "commands.json").write_text(json.dumps(COMMANDS, indent=2))
        (folder / "mine.csv").write_text(
            "observable,target,x,Q2,value,stat\ng1,p,0.1,20,0.35,0.1\ng1,d,0.2,20,0.08,0.05\n"
        )
        for name in COMMANDS:
            run(name, release, folder)
            if name == "fit":
                for member in folder.glob("fit/lhapdf/*/*.dat"):
                    thin(member)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                if path.suffix == ".html" or ".pdffit-" in str(path):
                    continue
                if path.suffix in (".yaml", ".json"):
                    path.write_text(path.read_text().replace(str(folder), "@FOLDER@"))
                entry = tarfile.TarInfo(str(path.relative_to(folder)))
                entry.size = path.stat().st_size
                with path.open("rb") as file:
                    archive.addfile(entry, file)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
