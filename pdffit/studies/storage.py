"""Where an Optuna study lives: in SQLite, a journal file or any database."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalFileSymlinkLock
from sqlalchemy import URL
from sqlalchemy.exc import (
    IntegrityError,
    NoSuchModuleError,
    OperationalError,
    ProgrammingError,
    SQLAlchemyError,
)

from pdffit.errors import FitError, InputError
from pdffit.paths import user_path, without_password

SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


@contextmanager
def open_study(storage: str, name: str) -> Iterator[optuna.Study]:
    """The study of this name, which is made if it is not there."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    shown = f"storage={without_password(storage)}"
    try:
        study = optuna.create_study(
            storage=_connect(storage), study_name=name, direction="minimize", load_if_exists=True
        )
    except (ImportError, NoSuchModuleError) as error:
        raise InputError(
            f'{shown} has no driver: {error}. For PostgreSQL, pip install ".[postgresql]".'
        ) from None
    except (
        SQLAlchemyError,
        StorageInternalError,
        OSError,
        ValueError,
        KeyError,
        TypeError,
    ) as error:
        raise InputError(f"{shown} cannot be opened as a study: {_reason(error)}") from None
    try:
        yield study
    except (SQLAlchemyError, StorageInternalError) as error:
        raise FitError(
            f"{shown} failed: {_reason(error)} The finished trials are safe; resume=true goes on."
        ) from None


def _connect(storage: str) -> BaseStorage:
    if "://" not in storage:
        (path := user_path(storage).absolute()).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix not in SQLITE_SUFFIXES:
            return _journal(path)
        storage = URL.create(
            "sqlite", database=str(path), query={"timeout": "60"}
        ).render_as_string()
    url = storage.replace("postgresql://", "postgresql+psycopg://", 1)
    for pause in (0.5, 1, 2):
        with suppress(IntegrityError, OperationalError, ProgrammingError):
            return RDBStorage(url)
        sleep(pause)  # workers that start together all try to make the tables
    return RDBStorage(url)


def _journal(path: Path) -> JournalStorage:
    """Optuna would append to any file, so a user's other file is kept from it."""
    with path.open("a+b") as file:
        file.seek(0)
        if not b'{"op_code"'.startswith(file.read(10)):
            raise ValueError("it is not an Optuna journal")
    return JournalStorage(JournalFileBackend(str(path), _MendingLock(path)))


class _MendingLock(JournalFileSymlinkLock):
    """Drops the half line that a kill or a full disk leaves, which the next would run into."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self.path = path

    def acquire(self) -> bool:
        held = super().acquire()
        with self.path.open("r+b") as file:
            file.seek(max(self.path.stat().st_size - 1, 0))
            if file.read() not in (b"", b"\n"):
                file.truncate(self.path.read_bytes().rfind(b"\n") + 1)
        return held


def _reason(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return without_password(str(error).partition("\n")[0]).rstrip(".") + "."
