"""`pdffit list`: the experiments and the data sets."""

from pdffit.compose import experiments, load_config
from pdffit.measurements.catalogue import catalogue
from pdffit.theory.selection import select_data


def run() -> None:
    print("Experiments (+experiment=NAME)")
    for name, description in experiments().items():
        print(f"  {name:16}{description}")
    print(
        "\nData sets (data.sets=[NAME,...]), with their process and points after the default cuts"
    )
    fitted = load_config().data.sets
    for dataset in select_data(load_config(settings={"data.sets": catalogue().keys()})).sets:
        note = "" if dataset.name in fitted else "  a projection, for `pdffit pseudodata`"
        print(f"  {dataset.name:38}{dataset.process:6}{len(dataset):4}{note}")
