"""The rows that one change has touched so far, each with its first `before` and its last `after`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert
from sqlmodel import SQLModel

from pursefold.services.core.guards import Fields
from pursefold.store.sql import chunks
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.log import LoggedRow


@dataclass(slots=True)
class Entry:
    table_name: str
    row_id: str
    transaction_id: str | None
    before: Fields | None
    after: Fields | None


def transaction_id_of(model: type[SQLModel], row: Fields) -> str | None:
    found: str | None = row["id"] if model is Transaction else row.get("transaction_id")
    return found


class Journal:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], Entry] = {}

    def add(self, model: type[SQLModel], row: Fields, before: Fields | None, after: Fields | None) -> None:
        key = (table_of(model).name, row["id"])
        entry = self._entries.get(key)
        if entry is None:
            self._entries[key] = Entry(*key, transaction_id_of(model, row), before, after)
            return
        if entry.before is not None:
            entry.before = {**(before or {}), **entry.before}
        entry.after = None if after is None else {**(entry.after or {}), **after}

    def __iter__(self) -> Iterator[Entry]:
        """What came of it all: a field or a row that ended as it began is left out."""
        for entry in self._entries.values():
            before, after = entry.before, entry.after
            if before is not None and after is not None:
                changed = [name for name in after if before[name] != after[name]]
                before, after = ({name: side[name] for name in changed} for side in (before, after))
            if before or after:
                yield Entry(entry.table_name, entry.row_id, entry.transaction_id, before, after)

    def write(self, connection: Connection, budget_id: str, change_id: str) -> None:
        for entries in chunks(self, 5_000):
            rows: list[dict[str, Any]] = [
                {"budget_id": budget_id, "change_id": change_id}
                | {name: getattr(entry, name) for name in Entry.__slots__}
                for entry in entries
            ]
            connection.execute(insert(table_of(LoggedRow)), rows)
