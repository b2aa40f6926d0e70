"""`pdffit list`: the experiments and the data sets."""

from pdffit.compose import experiments, load_config
from pdffit.measurements.catalogue import catalogue
from pdffit.paths import CONFIGS
from pdffit.theory.selection import set_names


def run() -> None:
    print("Experiments (+experiment=NAME)")
    for name, description in experiments().items():
        print(f"  {name:16}{description}")
    print("\nData sets (data.sets=[NAME,...]), with their process and the data=GROUP that has them")
    names = sorted(path.stem for path in (CONFIGS / "data").glob("*.yaml"))
    groups = {name: set_names(load_config(settings={"data": name}).data) for name in names}
    for name, entry in catalogue().items():
        used = ", ".join(group for group, sets in groups.items() if name in sets) or "none"
        fetched = "; downloaded on first use" * ("source" in entry)
        print(f"  {name:42}{entry['process']:7}{used}{fetched}")
