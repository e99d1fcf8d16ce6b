"""How a scratch copy differs from the stored tables, as a few statements that each write many rows."""

# ruff: noqa: S608 - Only the names of our own tables and columns are put into statements.
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sqlalchemy import ForeignKeyConstraint, LargeBinary, Table, UniqueConstraint
from sqlmodel import SQLModel

from pursefold.store.tables.base import ledger_models, table_of
from pursefold.store.tables.log import LoggedRow


class Difference:
    """It is kept in temporary tables, named for a table and for what happened to its rows: added, edited or gone."""

    def __init__(self, driver: sqlite3.Connection, budget_id: str, copies: Mapping[str, bool]) -> None:
        """Make it in the snapshot that the copies came from. `copies` tells which have their table's stored rows."""
        self._driver, self._own = driver, {"budget_id": budget_id}
        self._kept: set[str] = set()
        self._deletes: list[str] = []
        self._writes: list[str] = []
        for name, is_filled in copies.items():
            self._compare(SQLModel.metadata.tables[name], is_filled)

        # SQLite checks references row by row, which would nearly double the time under the lock. So they are checked
        # as sets, and those of rows that cannot change without the budget's version are checked here.
        versioned = {table_of(LoggedRow), *map(table_of, ledger_models())}
        references = [one for table in SQLModel.metadata.tables.values() for one in table.foreign_key_constraints]
        self._require_none(check for one in references if one.table in versioned for check in self._checks_of(one))
        self._checks = [check for one in references if one.table not in versioned for check in self._checks_of(one)]
        self.needs_foreign_keys = any(
            f"{one.referred_table.name} gone" in self._kept and (one.ondelete or copies.get(one.table.name) is False)
            for one in references
        )

    def __bool__(self) -> bool:
        return bool(self._kept)

    def apply(self) -> None:
        """Call under the write lock, when the copies have been dropped. No Python runs for any row."""
        for statement in (*self._deletes, *self._writes):
            self._driver.execute(statement)
        self._require_none(self._checks)

    def _compare(self, table: Table, is_filled: bool) -> None:
        """A row with a new unique value is deleted and inserted, since SQLite cannot swap two in one update."""
        name, key, columns = table.name, table.primary_key.columns.keys(), table.columns.keys()
        stored, copy, identity = f'main."{name}" AS old', f'temp."{name}" AS new', [*key, *_unique_columns(table)]
        same = " AND ".join(f'old."{one}" {"=" if one in key else "IS"} new."{one}"' for one in identity)

        if self._keep(f"{name} added", f"SELECT * FROM {copy} WHERE NOT EXISTS (SELECT 1 FROM {stored} WHERE {same})"):
            added = f'SELECT {listed(columns)} FROM temp."{name} added"'
            self._writes.append(f'INSERT OR ROLLBACK INTO main."{name}" ({listed(columns)}) {added}')
        if not is_filled:
            return

        is_gone = f"{is_copied(table)} AND NOT EXISTS (SELECT 1 FROM {copy} WHERE {same})"
        if self._keep(f"{name} gone", f"SELECT {listed(identity)} FROM {stored} WHERE {is_gone}"):
            gone = f'SELECT {listed(key)} FROM temp."{name} gone"'
            self._deletes.append(f'DELETE FROM main."{name}" WHERE ({listed(key)}) IN ({gone})')

        others = [one for one in columns if one not in identity and not isinstance(table.c[one].type, LargeBinary)]
        differs = [f'old."{one}" IS NOT new."{one}"' for one in others]
        edited = f"SELECT new.* FROM {copy} CROSS JOIN {stored} ON {same} WHERE {' OR '.join(differs)}"
        if others and self._keep(f"{name} edited", edited):
            edits = f'temp."{name} edited" AS new'
            any_differs = ", ".join(f"max({one})" for one in differs)
            (found,) = self._driver.execute(f"SELECT {any_differs} FROM {edits} CROSS JOIN {stored} ON {same}")
            # Setting a column rewrites its indexes, even if its value stays.
            values = ", ".join(f'"{one}" = new."{one}"' for one, differ in zip(others, found, strict=True) if differ)
            self._writes.append(f"UPDATE OR ROLLBACK {stored} SET {values} FROM {edits} WHERE {same}")

    def _keep(self, name: str, query: str) -> bool:
        """Tells whether it found any row."""
        self._driver.execute(f'CREATE TEMP TABLE "{name}" AS {query}', self._own)
        if self._driver.execute(f'SELECT 1 FROM temp."{name}" LIMIT 1').fetchall():
            self._kept.add(name)
        return name in self._kept

    def _checks_of(self, reference: ForeignKeyConstraint) -> Iterator[str]:
        """Each finds rows that refer to nothing. A table's name means its copy for as long as there is one."""
        child, parent = reference.table.name, reference.referred_table.name
        pairs = [(one.parent.name, one.column.name) for one in reference.elements]
        refers = " AND ".join(f'child."{own}" = parent."{other}"' for own, other in pairs)
        is_set = " AND ".join(f'child."{own}" IS NOT NULL' for own, _ in pairs)
        dangles = f'{is_set} AND NOT EXISTS (SELECT 1 FROM "{parent}" AS parent WHERE {refers})'
        for written in self._kept & {f"{child} added", f"{child} edited"}:
            yield f'SELECT 1 FROM temp."{written}" AS child WHERE {dangles}'
        if f"{parent} gone" in self._kept:
            children = f'temp."{parent} gone" AS parent CROSS JOIN "{child}" AS child ON {refers}'
            yield f"SELECT 1 FROM {children} WHERE {dangles}"

    def _require_none(self, checks: Iterable[str]) -> None:
        for check in checks:
            if self._driver.execute(f"{check} LIMIT 1").fetchall():
                raise sqlite3.IntegrityError(f"A reference would be broken: {check}")


def is_copied(table: Table) -> str:
    """A condition on `old`. A table whose key spans budgets, such as that of idempotency keys, is copied whole."""
    return "old.budget_id = :budget_id" if "budget_id" in table.primary_key.columns else "true"


def listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _unique_columns(table: Table) -> list[str]:
    uniques: list[Any] = [one for one in table.constraints if isinstance(one, UniqueConstraint)]
    uniques += [index for index in table.indexes if index.unique]
    return sorted({column.name for one in uniques for column in one.columns if not column.primary_key})
