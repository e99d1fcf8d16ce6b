"""A transaction on SQLite that needs no lock until it is done, because it writes to private copies of the tables.

SQLite looks for a name among a connection's temporary tables first. So before a statement first writes to a table, one
budget's rows are copied to a temporary table of the same name, and every statement runs unchanged. Tables that are only
read are not copied. References are checked at the end, and a delete cascades only when it is applied.
"""

# ruff: noqa: S608 - Only the names of our own tables and columns are put into statements.
import re
import sqlite3
from typing import Any, cast
from weakref import WeakSet

from sqlalchemy import Connection, LargeBinary, event
from sqlmodel import SQLModel

from pursefold.store.differences import Difference, is_copied, listed
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import LoggedRow

_WRITTEN_TABLE = re.compile(r'\b(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')
# It may dwarf the ledger, and most changes only add to it, as their last step. Its copy starts out empty.
_LOG = table_of(LoggedRow).name
_CACHE_KB = 16_000


class ScratchCopy:
    """The connection must be a new one, which is closed afterwards. That removes the copies, as does a crash."""

    def __init__(self, connection: Connection, budget_id: str) -> None:
        self._driver = cast(sqlite3.Connection, connection.connection.dbapi_connection)
        self._budget_id = budget_id
        self._copies: dict[str, bool] = {}  # by table, whether its stored rows were copied
        self._rolled_back: set[str] = set()
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        self._driver.executescript(f"""
            PRAGMA foreign_keys = OFF;
            PRAGMA temp_store = FILE;
            PRAGMA temp.cache_size = -{_CACHE_KB};
            PRAGMA temp.secure_delete = OFF;
            CREATE TEMP TABLE copies (name TEXT PRIMARY KEY, is_filled BOOLEAN);
            ANALYZE temp.sqlite_master;
        """)
        event.listen(connection, "before_cursor_execute", self._before_statement)
        event.listen(connection, "after_cursor_execute", self._after_statement)

    def difference(self) -> Difference:
        """Call last in the transaction."""
        return Difference(self._driver, self._budget_id, self._copies)

    def make_way_for(self, difference: Difference) -> None:
        """Call between the two transactions. From here on, names mean the stored tables."""
        for cursor in self._cursors:  # One that was not read to its end would keep the snapshot.
            cursor.close()
        for name in self._copies:
            self._driver.execute(f'DROP TABLE temp."{name}"')
        self._copies = {}
        self._driver.executescript(f"""
            PRAGMA foreign_keys = {int(difference.needs_foreign_keys)};
            PRAGMA shrink_memory;
            PRAGMA temp.cache_size = -2000;
            PRAGMA main.cache_size = -{3 * _CACHE_KB};
        """)

    def _before_statement(self, _connection: Connection, cursor: sqlite3.Cursor, statement: str, *_: Any) -> None:
        self._cursors.add(cursor)
        if statement.startswith("SAVEPOINT"):
            # Copies that are made inside a savepoint go with it. Many tries in a row must not each make them again.
            for name in sorted(self._rolled_back):
                self._copy(name)
            return
        written = None if statement.startswith("SELECT") else _WRITTEN_TABLE.search(statement)
        if written and written[1] == _LOG and statement.startswith("INSERT") and " SELECT " not in statement:
            self._create(_LOG)
            return
        if written:
            self._copy(written[1])
        if _LOG in self._copies and _LOG in statement:
            self._copy(_LOG)

    def _after_statement(self, _connection: Connection, _cursor: object, statement: str, *_: Any) -> None:
        if statement.startswith("ROLLBACK TO"):
            left = dict(self._driver.execute("SELECT name, is_filled FROM temp.copies"))
            self._rolled_back |= {name for name, is_filled in self._copies.items() if is_filled and not left.get(name)}
            self._copies = left

    def _create(self, name: str) -> None:
        if name not in self._copies:
            (definition,) = self._definitions("table", name)
            self._driver.execute(definition.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
            self._note(name, is_filled=False)

    def _copy(self, name: str) -> None:
        if self._copies.get(name):
            return
        self._create(name)
        table, execute = SQLModel.metadata.tables[name], self._driver.execute
        # A file's bytes never change, and no change reads them.
        values = ", ".join("x''" if isinstance(one.type, LargeBinary) else f'"{one.name}"' for one in table.columns)
        stored = f'SELECT {values} FROM main."{name}" AS old WHERE {is_copied(table)}'
        execute(f'INSERT INTO temp."{name}" ({listed(table.columns.keys())}) {stored}', {"budget_id": self._budget_id})
        for definition in self._definitions("index", name):
            execute(definition.replace("INDEX ", "INDEX temp.", 1))
        execute("INSERT INTO temp.sqlite_stat1 SELECT * FROM main.sqlite_stat1 WHERE tbl = ?", [name])
        execute("ANALYZE temp.sqlite_master")  # Only loads those statistics.
        self._note(name, is_filled=True)

    def _note(self, name: str, *, is_filled: bool) -> None:
        self._copies[name] = is_filled
        self._driver.execute("REPLACE INTO temp.copies VALUES (?, ?)", [name, is_filled])

    def _definitions(self, kind: str, table: str) -> list[str]:
        found = "SELECT sql FROM main.sqlite_master WHERE type = ? AND tbl_name = ? AND sql IS NOT NULL"
        return [definition for (definition,) in self._driver.execute(found, [kind, table])]
