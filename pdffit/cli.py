"""The `pdffit` command. Heavy imports wait until a command needs them."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from pdffit.errors import InputError, PdffitError, suggestion

HELP = """\
usage: pdffit COMMAND [key=value ...]

Neural-network fits of hadron structure with Monte Carlo replicas.

commands:
  fit      +experiment=NAME [key=value ...]          fit replicas and write an LHAPDF set
  predict  +experiment=NAME pdf=SET [key=value ...]  predictions and chi2 of any set
  list                                               experiments and data sets

common keys:
  replicas=100  seed=0  output=DIR  name=SET_NAME  device=auto|cpu|cuda
  theory.order=lo|nlo|nnlo  mhou=none|three_point|seven_point  data.sets=[A,B]
  config=FILE   start from a run's config.yaml in place of an experiment

SET is a run folder, an LHAPDF folder or the name of an LHAPDF set.
`--cfg job` prints every key with its value, and `--multirun key=a,b` sweeps.

example:
  pdffit fit +experiment=nnlo_mhou replicas=100
"""
COMMANDS = ("fit", "predict", "list")


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or {"-h", "--help"} & set(arguments):
        print(HELP, end="")
        return
    command, *rest = arguments
    try:
        if command not in COMMANDS:
            raise InputError(
                f"Unknown command '{command}'.{suggestion(command, COMMANDS)} See `pdffit --help`."
            )
        if command == "list":
            _list()
        else:
            _launch(command, rest)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PdffitError, OSError) as error:
        sys.exit(f"pdffit: {error}")
    except KeyboardInterrupt:
        print("pdffit: interrupted.", file=sys.stderr)
        sys.exit(130)


def _list() -> None:
    from pdffit.compose import experiments, load_config
    from pdffit.theory.selection import select_data

    print("Experiments (+experiment=NAME)")
    for name, description in experiments().items():
        print(f"  {name:16}{description}")
    print(
        "\nData sets (data.sets=[NAME,...]), with their process and points after the default cuts"
    )
    for dataset in select_data(load_config().data).sets:
        print(f"  {dataset.name:38}{dataset.process:6}{len(dataset):4}")


def _launch(command: str, arguments: Sequence[str]) -> None:
    import hydra
    from hydra.core.hydra_config import HydraConfig
    from hydra.types import RunMode
    from omegaconf import DictConfig

    from pdffit.compose import checked, prepare, readable_errors
    from pdffit.paths import CONFIGS

    @hydra.main(str(CONFIGS), "config", version_base="1.3")
    def job(composed: DictConfig) -> None:
        config = checked(composed)
        if HydraConfig.get().mode == RunMode.MULTIRUN:
            config.output = HydraConfig.get().runtime.output_dir
        import_module(f"pdffit.commands.{command}").run(config)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, to be put in one line
    prepared = prepare(arguments, sweep=bool({"-m", "--multirun"} & set(arguments)))
    # Hydra takes its flags only before or after all settings.
    settings = [a for a in prepared if "=" in a and not a.startswith("-")]
    sys.argv = [f"pdffit {command}", *(a for a in prepared if a not in settings), *settings]
    with readable_errors():
        job()
