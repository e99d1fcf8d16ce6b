"""Inserting the rows of a statement within a change, however many they are."""

from collections.abc import Sequence
from typing import Any

from pursefold.core.change import Change
from pursefold.store.bulk import insert_many
from pursefold.store.sql import chunks
from pursefold.store.statistics import measure_after_bulk_insert
from pursefold.store.tables.base import LedgerRow, table_of
from pursefold.store.tables.ledger import Transaction

# Up to here the log keeps a copy of each row, so that the activity and a proposal can show it.
_MOST_LOGGED = 300
_ROWS_PER_STEP = 5_000
_DAYS = ("date", "due_date", "bank_date", "own_date")

Fields = dict[str, Any]


def insert_all(change: Change, tables: dict[type[LedgerRow], list[Fields]]) -> None:
    """Each row has all its fields but `budget_id` and `change_id`. A transaction comes with all its lines."""
    if all(len(rows) <= _MOST_LOGGED for rows in tables.values()):
        for model, rows in tables.items():
            if rows:
                change.insert_fields(model, [row | {"budget_id": change.budget.id, "change_id": None} for row in rows])
        return
    for model, rows in tables.items():
        for some in chunks(rows, _ROWS_PER_STEP):
            _insert_unlogged(change, model, some)
    measure_after_bulk_insert(change.connection, [model for model, rows in tables.items() if len(rows) > 1_000])
    change.count_in_unlogged(tables.get(Transaction, ()))


def _insert_unlogged(change: Change, model: type[LedgerRow], rows: Sequence[Fields]) -> None:
    names = [name for name in table_of(model).columns.keys() if name in rows[0]]  # noqa: SIM118
    columns = [
        [row[name] and row[name].isoformat() for row in rows] if name in _DAYS else [row[name] for row in rows]
        for name in names
    ]
    values = list(zip([change.budget.id] * len(rows), [change.id] * len(rows), *columns, strict=True))
    insert_many(change.connection, model, ["budget_id", "change_id", *names], values)
