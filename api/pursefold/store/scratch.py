"""A transaction on SQLite that needs no lock until it is done, because it writes to private copies of the tables.

SQLite looks for a name among a connection's temporary tables first. So before a statement first writes to a table, one
budget's rows are copied to a temporary table of the same name, and every statement runs unchanged. Tables that are only
read are not copied. References are checked, and deletes cascade, when the difference is applied.
"""

# ruff: noqa: S608 - Only the names of our own tables and columns are put into statements.
import re
import sqlite3
from typing import Any, NamedTuple, cast
from weakref import WeakSet

from sqlalchemy import Connection, LargeBinary, Table, UniqueConstraint, event
from sqlmodel import SQLModel

from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import LoggedRow

_WRITTEN_TABLE = re.compile(r'\b(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')
# It may dwarf the ledger, and most changes only add to it, as their last step. Its copy starts out empty.
_LOG = table_of(LoggedRow).name
_CACHE_KB = 16_000


class _Difference(NamedTuple):
    """The statements that make a table like its copy."""

    deletes: list[str]
    inserts: list[str]
    updates: list[str]


class ScratchCopy:
    """The connection must be a new one, which is closed afterwards. That removes the copies, as does a crash."""

    def __init__(self, connection: Connection, budget_id: str) -> None:
        self._driver = cast(sqlite3.Connection, connection.connection.dbapi_connection)
        self._own = {"budget_id": budget_id}
        self._copies: dict[str, bool] = {}  # by table, whether its stored rows were copied
        self._rolled_back: set[str] = set()
        self._statements: list[str] = []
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

    def compare(self) -> bool:
        """Call last in the transaction, whose snapshot the copies are compared with. Tells whether they differ."""
        parents_first = [table for table in SQLModel.metadata.sorted_tables if table.name in self._copies]
        differences = [self._difference_in(table) for table in parents_first]
        self._statements = [
            *(statement for one in reversed(differences) for statement in one.deletes),
            *(statement for one in differences for statement in one.inserts),
            *(statement for one in differences for statement in one.updates),
        ]
        return bool(self._statements)

    def put_aside(self) -> None:
        """Call between the two transactions. From here on, names mean the real tables."""
        for cursor in self._cursors:  # One that was not read to its end would keep the snapshot.
            cursor.close()
        for name in self._copies:
            self._driver.execute(f'DROP TABLE temp."{name}"')
        self._driver.execute("PRAGMA foreign_keys = ON")
        self._driver.execute("PRAGMA shrink_memory")
        self._driver.execute(f"PRAGMA main.cache_size = -{3 * _CACHE_KB}")

    def apply(self) -> None:
        """Call under the write lock. It runs at most three statements a table, and no Python for any row."""
        for statement in self._statements:
            self._driver.execute(statement)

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
        stored = f'SELECT {values} FROM main."{name}" AS old WHERE {_is_copied(table)}'
        execute(f'INSERT INTO temp."{name}" ({_listed(table.columns.keys())}) {stored}', self._own)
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

    def _difference_in(self, table: Table) -> _Difference:
        """A row with a new unique value is deleted and inserted, since SQLite cannot swap two in one update."""
        name, key, columns = table.name, table.primary_key.columns.keys(), table.columns.keys()
        stored, copy, identity = f'main."{name}" AS old', f'temp."{name}" AS new', [*key, *_unique_columns(table)]
        same = " AND ".join(f'old."{one}" {"=" if one in key else "IS"} new."{one}"' for one in identity)
        difference = _Difference([], [], [])

        if self._keep(f"{name} added", f"SELECT * FROM {copy} WHERE NOT EXISTS (SELECT 1 FROM {stored} WHERE {same})"):
            listed = _listed(columns)
            difference.inserts.append(
                f'INSERT OR ROLLBACK INTO main."{name}" ({listed}) SELECT {listed} FROM temp."{name} added"'
            )
        if not self._copies[name]:
            return difference

        is_gone = f"{_is_copied(table)} AND NOT EXISTS (SELECT 1 FROM {copy} WHERE {same})"
        if self._keep(f"{name} gone", f"SELECT {_listed(key)} FROM {stored} WHERE {is_gone}"):
            difference.deletes.append(
                f'DELETE FROM main."{name}" WHERE ({_listed(key)}) IN (SELECT {_listed(key)} FROM temp."{name} gone")'
            )

        others = [one for one in columns if one not in identity and not isinstance(table.c[one].type, LargeBinary)]
        differs = [f'old."{one}" IS NOT new."{one}"' for one in others]
        edited = f"SELECT new.* FROM {copy} CROSS JOIN {stored} ON {same} WHERE {' OR '.join(differs)}"
        if others and self._keep(f"{name} edited", edited):
            edits = f'temp."{name} edited" AS new'
            any_differs = ", ".join(f"max({one})" for one in differs)
            found = self._driver.execute(f"SELECT {any_differs} FROM {edits} CROSS JOIN {stored} ON {same}").fetchone()
            # Setting a column rewrites its indexes, even if its value stays.
            values = ", ".join(f'"{one}" = new."{one}"' for one, differ in zip(others, found, strict=True) if differ)
            difference.updates.append(f"UPDATE OR ROLLBACK {stored} SET {values} FROM {edits} WHERE {same}")
        return difference

    def _keep(self, name: str, query: str) -> bool:
        """Tells whether it found any row."""
        self._driver.execute(f'CREATE TEMP TABLE "{name}" AS {query}', self._own)
        return self._driver.execute(f'SELECT 1 FROM temp."{name}" LIMIT 1').fetchall() != []


def _is_copied(table: Table) -> str:
    """A table whose key spans budgets, such as that of idempotency keys, is copied whole."""
    return "old.budget_id = :budget_id" if "budget_id" in table.primary_key.columns else "true"


def _unique_columns(table: Table) -> list[str]:
    uniques: list[Any] = [one for one in table.constraints if isinstance(one, UniqueConstraint)]
    uniques += [index for index in table.indexes if index.unique]
    return sorted({column.name for one in uniques for column in one.columns if not column.primary_key})


def _listed(columns: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)
