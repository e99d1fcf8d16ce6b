"""Reading a stranger's SQLite file: stored columns of real tables only, so that none of its own SQL ever runs."""

import errno
import sqlite3
from collections import namedtuple
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, TooLarge

SQLITE_HEADER = b"SQLite format 3\0"

# How a column is read, whatever type a row stores in it.
TEXT = "nullif(CAST({} AS TEXT), '')"
FLAG = "coalesce(CAST({} AS INTEGER) != 0, 0)"
NUMBER = "coalesce(CAST({} AS REAL), 0)"
RAW = "{}"

# A default fills every row that was there before its column, so a long one makes much from a small file.
_LONGEST_DEFAULT = 200
# Deleted transactions and the lines of splits are rows too.
_ROWS_PER_TRANSACTION = 3


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # A view or a virtual table has no pages of its own.
        stored = connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
        self._names = {name for (name,) in stored}

    def __contains__(self, table: str) -> bool:
        return table in self._names

    def columns(self, table: str) -> set[str]:
        """`table_info` leaves out generated columns, which are SQL from the file."""
        described = self._connection.execute(f"PRAGMA table_info({table})") if table in self else ()
        return {name.lower() for _, name, _, _, default, _ in described if len(default or "") <= _LONGEST_DEFAULT}

    def rows(self, table: str, where: str = "1", order: str = "", /, **columns: str) -> Iterator[Any]:
        """Named tuples of these columns, which `where` and `order` may use.

        Older exports lack tables and columns: such a table has no rows, and such a column is null.
        """
        row_type: Any = namedtuple("Row", columns)  # type: ignore[misc]
        found = self._select("*", table, f"{where} ORDER BY {order}" if order else where, columns)
        return map(partial(tuple.__new__, row_type), found)

    def count(self, table: str, where: str = "1", /, **columns: str) -> int:
        return sum(count for (count,) in self._select("count(*)", table, where, columns))

    def distinct(self, table: str, column: str, where: str, /, **columns: str) -> Iterator[Any]:
        return (value for (value,) in self._select(f"DISTINCT {column}", table, where, columns))

    def _select(self, what: str, table: str, where: str, columns: dict[str, str]) -> Iterable[Any]:
        if table not in self:
            return ()
        stored = self.columns(table)
        read = ", ".join(
            f"{kind.format(name if name.lower() in stored else 'NULL')} AS {name}" for name, kind in columns.items()
        )
        self._require_bounded(table, read, columns)
        statement = f"SELECT {what} FROM (SELECT {read} FROM {table} NOT INDEXED) WHERE {where}"  # noqa: S608 - our own names
        return self._connection.execute(statement)

    def _require_bounded(self, table: str, read: str, columns: Iterable[str]) -> None:
        """Pages that point at each other can hold rows without end. All but transactions are held in memory."""
        is_held = table != "transactions"
        most = limits.EXPORT_ROWS if is_held else limits.TRANSACTIONS_PER_BUDGET * _ROWS_PER_TRANSACTION
        past_the_limit = f"SELECT 1 FROM {table} NOT INDEXED LIMIT 1 OFFSET {most}"  # noqa: S608 - our own names
        if self._connection.execute(past_the_limit).fetchone():
            raise TooLarge(
                "The export's table {table} has more than the limit of {most:,} rows.", table=table, most=most
            )
        sizes = " + ".join(f"total(length(CAST({name} AS BLOB)))" for name in columns)
        size = f"SELECT {sizes} FROM (SELECT {read} FROM {table} NOT INDEXED)"  # noqa: S608 - our own names
        if is_held and self._connection.execute(size).fetchone()[0] > limits.EXPORT_TEXT_BYTES:
            raise TooLarge(
                "The export's table {table} has more than the limit of {megabytes} MB of text.",
                table=table,
                megabytes=limits.EXPORT_TEXT_BYTES // 1024**2,
            )


@contextmanager
def open_database(path: Path) -> Iterator[Tables]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.text_factory = methodcaller("decode", "utf-8", "replace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.EXPORT_VALUE_BYTES)
            connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA query_only = ON")
            yield Tables(connection)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # The driver decodes SQLite's message strictly.
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_FULL:  # Rows are sorted in temporary files.
            raise OSError(errno.ENOSPC, "The disk is full") from error
        if code == sqlite3.SQLITE_TOOBIG:
            raise TooLarge(
                "A row of the export's database may have at most {megabytes} MB.",
                megabytes=limits.EXPORT_VALUE_BYTES // 1024**2,
            ) from error
        raise InvalidInput("The database in the export is damaged. Export it again.") from error
