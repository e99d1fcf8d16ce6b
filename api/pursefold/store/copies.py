"""Copying a whole database. A copy is always a SQLite file, whichever database it came from or goes to."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from sqlalchemy import JSON, Connection, MetaData, Table, delete, event, insert, inspect, select

from pursefold.store.database import Database
from pursefold.store.migrations import schema_of, upgrade
from pursefold.store.query_limit import without_time_limit
from pursefold.store.tables.base import rows_at_once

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


@without_time_limit()
def copy_database(database: Database, path: Path) -> None:
    """One snapshot, whatever its schema. Writers do not wait for it."""
    with database.read() as source, whole_or_absent(path) as draft:
        (_copy_pages if database.is_sqlite else _copy_tables)(source, draft)


def rows_of(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    """All of them, a few at a time."""
    everything = select(table).execution_options(yield_per=rows_at_once(table, _ROWS_AT_ONCE))
    for rows in connection.execute(everything).partitions():
        yield [row._asdict() for row in rows]


def _copy_pages(source: Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as target:
        cast(sqlite3.Connection, source.connection.driver_connection).backup(target)


def _copy_tables(source: Connection, path: Path) -> None:
    """The tables are read as the database has them, since it may be about to be migrated."""
    source.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")  # SQLite keeps a time without its zone.
    tables = MetaData()
    event.listen(tables, "column_reflect", _for_either_database)
    with closing(Database(f"sqlite:///{path}")) as copy, copy.change_schema() as target:
        upgrade(target, str(schema_of(source)))
        tables.reflect(source, only=inspect(target).get_table_names())
        for table in tables.tables.values():
            target.execute(delete(table))
            for rows in rows_of(source, table):
                target.execute(insert(table), rows)


def _for_either_database(_inspector: object, _table: object, column: dict[str, Any]) -> None:
    is_json = isinstance(column["type"], JSON)
    column["type"] = JSON(none_as_null=column["nullable"]) if is_json else column["type"].as_generic()
