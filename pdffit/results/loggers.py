"""Where a fit is recorded, beyond its own folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from pdffit.config import Config
from pdffit.errors import InputError
from pdffit.results.run import Fit


def check_logger(config: Config) -> None:
    if config.logger.kind == "wandb" and not find_spec("wandb"):
        raise InputError(
            'logger=wandb needs the wandb package: pip install ".[wandb]" in the clone.'
        )


@contextmanager
def logger(config: Config, folder: Path) -> Iterator[Callable[[Fit], None]]:
    """Gives the function that records the finished fit. It connects first, to fail early."""
    if config.logger.kind == "csv":  # training.csv is part of every run folder
        yield lambda fit: None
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
            config=asdict(config),
            reinit="create_new",
        )
    except wandb.Error as error:
        (folder / "config.yaml").unlink()
        raise InputError(
            f"logger=wandb cannot start: {str(error).splitlines()[0]} Or set logger.offline=true."
        ) from None

    def record(fit: Fit) -> None:
        curves = fit.curves.groupby("epoch").agg(
            chi2_training=("chi2_training", "median"),
            chi2_validation=("chi2_validation", "median"),
            running=("replica", "size"),
        )
        for epoch, row in curves.iterrows():
            run.log(row.to_dict(), step=epoch)
        run.log({"chi2_by_dataset": wandb.Table(dataframe=fit.chi2.reset_index())})
        run.summary.update({key: value for key, value in fit.summary.items() if key != "datasets"})
        artifact = wandb.Artifact(config.name.replace("+", "_"), type="fit")
        for path in set(folder.iterdir()) - {folder / "wandb"}:
            (artifact.add_dir if path.is_dir() else artifact.add_file)(str(path), name=path.name)
        run.log_artifact(artifact)

    with run:
        yield record
