"""The `pdffit` command. Heavy imports wait until a command needs them."""

import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pdffit.commands import execute
from pdffit.errors import InputError, PdffitError, suggestion

HELP = """\
usage: pdffit COMMAND [SET ...] [key=value ...]

Neural-network fits of hadron structure with Monte Carlo replicas.

commands:
  fit         +experiment=NAME                    fit replicas; write an LHAPDF set and a report
  hyperopt    +experiment=NAME trials=200         k-fold search for the best model
  closure     +experiment=NAME pdf=SET fits=25    test the errors on data from a known set
  merge       RUN [RUN ...] output=DIR            join the parts of a fit that was split over jobs
  predict     +experiment=NAME pdf=SET            predictions and chi2 of any set
  pseudodata  +experiment=NAME pdf=SET template=FILE_OR_DATASET output=FILE
  tables      +experiment=NAME output=DIR         our FK tables in PineAPPL's format
  report      SET [SET ...] [q=10] [figures=pdf]  a page that compares runs and sets
  compress    SET members=100                     fewer replicas with the same statistics
  hessian     SET members=40                      a Hessian set from replicas
  reweight    SET extra_data=[FILE]               the effect of new data, without a refit
  list                                            experiments and data sets

common keys:
  replicas=100  seed=0  output=DIR  name=SET_NAME  device=auto|cpu|cuda
  theory.order=lo|nlo|nnlo  mhou=none|three_point|seven_point
  data.sets=[A,B]  extra_data=[FILE]  iterate=RUN  logger=csv|wandb
  resume=true   go on with the unfinished run in output
  report=false  skip the report; `pdffit report RUN` makes it later
  config=FILE   start from a run's config.yaml in place of an experiment

SET is a run folder, an LHAPDF folder or the name of an LHAPDF set.
`--cfg job` prints every key with its value, and `--multirun key=a,b` sweeps.

example:
  pdffit fit +experiment=nnlo_mhou replicas=100
"""
CONFIGURED = ("fit", "hyperopt", "closure", "predict", "pseudodata", "tables")
"""Commands whose settings Hydra composes."""
ON_SETS = ("merge", "report", "compress", "hessian", "reweight")
"""Commands that take sets, then settings."""


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or {"-h", "--help"} & set(arguments):
        print(HELP, end="")
        return
    command, *rest = arguments
    if command == "--version":
        print("pdffit", import_module("importlib.metadata").version("pdffit"))
        return
    try:
        if command in CONFIGURED:
            import_module("pdffit.launch").launch(command, rest)
        elif command in ON_SETS:
            execute(command, *_sets_and_settings(rest))
        elif command == "list":
            if rest:
                raise InputError(f"`pdffit list` takes no arguments, but got '{rest[0]}'.")
            execute(command)
        else:
            hint = suggestion(command, [*CONFIGURED, *ON_SETS, "list"])
            raise InputError(f"Unknown command '{command}'.{hint} See `pdffit --help`.")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PdffitError, OSError) as error:
        sys.exit(f"pdffit: {error}")
    except KeyboardInterrupt:
        print("pdffit: interrupted.", file=sys.stderr)
        sys.exit(130)


def _sets_and_settings(arguments: Sequence[str]) -> tuple[list[str], dict[str, str | None]]:
    """A folder may have = in its name.

    >>> _sets_and_settings(["runs/a", "q=5", "output=null"])
    (['runs/a'], {'q': '5', 'output': None})
    """
    sets, settings = [], {}
    for argument in arguments:
        if re.match(r"\+?[\w.]+=", argument) and not Path(argument).exists():
            key, _, value = argument.lstrip("+").partition("=")
            settings[key] = None if value == "null" else value
        elif argument.startswith("--"):
            raise InputError(f"Cannot read '{argument}'. Settings are key=value.")
        else:
            sets.append(argument)
    return sets, settings
