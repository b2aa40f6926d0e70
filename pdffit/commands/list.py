"""`pdffit list`: the experiments and the data sets."""

from pdffit.compose import experiments
from pdffit.formats.files import read_yaml
from pdffit.measurements.catalogue import catalogue
from pdffit.paths import CONFIGS


def run() -> None:
    print("Experiments (+experiment=NAME)")
    for name, description in experiments().items():
        print(f"  {name:16}{description}")
    print("\nData sets (data.sets=[NAME,...]), with their process and the data=GROUP that has them")
    groups = {p.stem: read_yaml(p)["sets"] for p in sorted((CONFIGS / "data").glob("*.yaml"))}
    for name, entry in catalogue().items():
        used = ", ".join(group for group, sets in groups.items() if name in sets) or "none"
        fetched = "; downloaded on first use" * ("source" in entry)
        print(f"  {name:42}{entry['process']:7}{used}{fetched}")
