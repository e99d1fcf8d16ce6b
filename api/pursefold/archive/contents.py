"""Which tables and columns an archive holds."""

from functools import cache
from typing import Any

from sqlalchemy import Column
from sqlmodel import SQLModel

from pursefold.core.change_log import recorded_models
from pursefold.store.tables.automation import PostingMark
from pursefold.store.tables.base import LedgerRow, NamedRow, table_of

# A table outside the ledger goes in only if it is named here, so that no credential does by accident.
_BESIDE_THE_LEDGER: list[type[SQLModel]] = [PostingMark]


@cache
def archived_models() -> dict[str, type[SQLModel]]:
    """By table name, each after the tables that it refers to."""
    ledger = [model for model in recorded_models().values() if issubclass(model, LedgerRow)]
    models = {table_of(model): model for model in (*ledger, *_BESIDE_THE_LEDGER)}
    return {table.name: models[table] for table in SQLModel.metadata.sorted_tables if table in models}


@cache
def archived_columns(model: type[SQLModel]) -> list[Column[Any]]:
    """A name's key follows from the name, and a row's position from the order of the rows."""
    derived = {"budget_id", "change_id", "position", *(["key"] if issubclass(model, NamedRow) else [])}
    return [column for column in table_of(model).columns if column.name not in derived]
