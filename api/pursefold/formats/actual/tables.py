"""The database inside an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pursefold.domain.errors import InvalidInput
from pursefold.formats.actual.archive import EXPORT_AGAIN
from pursefold.formats.databases import FLAG, NUMBER, RAW, TEXT, Tables, open_database

__all__ = ["FLAG", "NUMBER", "RAW", "TEXT", "Tables", "open_tables"]

_NEEDED = {
    "accounts": {"id", "name"},
    "category_groups": {"id", "name"},
    "categories": {"id", "name", "cat_group"},
    "transactions": {"id", "acct", "date", "amount"},
}


@contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    with open_database(path) as tables:
        _require_a_budget(tables)
        yield tables


def _require_a_budget(tables: Tables) -> None:
    for table, needed in _NEEDED.items():
        if missing := needed - tables.columns(table):
            lacks = f"column {table}.{min(missing)}" if table in tables else f"table {table}"
            raise InvalidInput(f"The database in the zip is not Actual Budget's: it has no {lacks}. {EXPORT_AGAIN}")
