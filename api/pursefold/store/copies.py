"""Copying a whole database. A copy is always a SQLite file, whichever database it came from or goes to."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from sqlalchemy import Connection, delete, insert, select
from sqlmodel import SQLModel

from pursefold.store.database import Database

_ROWS_AT_ONCE = 5_000
_UNFINISHED = ".unfinished-"


@contextmanager
def whole_or_absent(path: Path) -> Iterator[Path]:
    """Gives a path to write to, whose file takes the place of `path` only when it is complete."""
    with TemporaryDirectory(dir=path.parent, prefix=_UNFINISHED) as folder:
        draft = Path(folder) / path.name
        draft.touch(0o600)
        yield draft
        with closing(sqlite3.connect(draft)) as file:
            file.execute("PRAGMA journal_mode = DELETE")  # One file, with no log beside it.
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def remove_unfinished(folder: Path, begun_before: datetime) -> None:
    """What a process left that was killed while it made a copy."""
    for path in folder.glob(f"{_UNFINISHED}*"):
        if path.stat().st_mtime < begun_before.timestamp():
            shutil.rmtree(path)


def copy_sqlite_file(database: Database, path: Path) -> None:
    """One snapshot, page by page, so it works whatever the schema. Writers do not wait for it."""
    with database.read() as connection, whole_or_absent(path) as draft, closing(sqlite3.connect(draft)) as target:
        cast(sqlite3.Connection, connection.connection.driver_connection).backup(target)


def replace_rows(source: Connection, target: Connection) -> None:
    """Both must have the current schema."""
    tables = SQLModel.metadata.sorted_tables
    for table in reversed(tables):
        target.execute(delete(table))
    for table in tables:
        for rows in source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
            target.execute(insert(table), [row._asdict() for row in rows])
