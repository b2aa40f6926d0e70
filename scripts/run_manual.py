"""Run every command and Python example of the manual, in a temporary folder.

    python scripts/run_manual.py [PAGE ...]

Fits, searches and closure tests are made small, and Slurm is replaced by local processes. The
tests run docs/extending.md.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "docs/data.md", ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
"""The first makes the run `today`, which others read."""

SMALLER = {
    "fit": ["replicas=3"],
    "hyperopt": ["replicas=3", "trials=1"],
    "closure": ["replicas=3", "fits=2"],
}


def commands(page: Path) -> list[list[str]]:
    found = []
    for language, block in re.findall(
        r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8")
    ):
        if language == "python" and page.name != "extending.md":
            found.append([sys.executable, "-c", block.replace("replicas=100", "replicas=3")])
        if language == "csv":
            found.append([sys.executable, "-c", f"open('mine.csv', 'w').write({block!r})"])
        if language == "text":  # the record of a long computation
            continue
        block = block.replace("\\\n", "").replace("python train.py", f"python {ROOT}/train.py")
        block = re.sub(r"launcher=slurm( +hydra.launcher\S+)*", "launcher=submitit_local", block)
        for line in re.findall(r"(?m)^(?:pdffit|python) .*", block.replace("/shared/", "")):
            program, *words = shlex.split(line, comments=True)
            smaller = SMALLER.get("fit" if words[0].endswith("train.py") else words[0], [])
            found.append([str(Path(sys.executable).with_name(program)), *words, *smaller])
    return found


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for page in dict.fromkeys([Path(name).resolve() for name in sys.argv[1:]] or PAGES):
            for command in commands(page):
                print(page.name, shlex.join(command[1:]).partition("\n")[0], flush=True)
                subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
