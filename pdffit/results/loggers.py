"""Where a fit is recorded, beyond its own folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.formats.files import SCRATCH
from pdffit.results.folder import saved_settings
from pdffit.results.resumable import CHECKPOINTS
from pdffit.results.run import Fit, Result


def check_logger(config: Config) -> None:
    if config.logger.kind == "wandb" and not find_spec("wandb"):
        raise InputError(
            'logger=wandb needs the wandb package: pip install ".[wandb]" in the clone.'
        )


@contextmanager
def logger(config: Config, folder: Path) -> Iterator[Callable[[Result], None]]:
    """Gives the function that records the finished run. It connects first, to fail early."""
    if config.logger.kind == "csv":  # training.csv is part of every run folder
        yield lambda result: None
        return

    import wandb

    settings = config.logger
    try:
        run = wandb.init(
            project=settings.project,
            entity=settings.entity,
            mode="offline" if settings.offline else None,
            name=config.name,
            dir=folder,
            config=saved_settings(config),
            reinit="create_new",
        )
    except wandb.Error as error:
        raise InputError(
            f"logger=wandb cannot start: {str(error).splitlines()[0]} Or set "
            "logger.offline=true. Then add resume=true."
        ) from None

    def record(result: Result) -> None:
        if isinstance(result, Fit):
            curves = result.curves.groupby("epoch").agg(
                chi2_training=("chi2_training", "median"),
                chi2_validation=("chi2_validation", "median"),
                running=("replica", "size"),
            )
            for epoch, row in curves.iterrows():
                run.log(row.to_dict(), step=epoch)
            run.log({"chi2_by_dataset": wandb.Table(dataframe=result.chi2.reset_index())})
        run.summary.update({k: value for k, value in result.summary.items() if k != "datasets"})
        artifact = wandb.Artifact(config.name.replace("+", "_"), type=type(result).__name__.lower())
        for path in folder.iterdir():
            if not path.name.startswith(("wandb", CHECKPOINTS, SCRATCH)):
                add = artifact.add_dir if path.is_dir() else artifact.add_file
                add(str(path), name=path.name)
        run.log_artifact(artifact)

    with run:
        yield record
