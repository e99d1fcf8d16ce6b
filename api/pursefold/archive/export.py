"""Writing a budget's archive."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from sqlalchemy import select
from sqlmodel import SQLModel

from pursefold.archive.contents import archived_columns, archived_models
from pursefold.archive.files import attached_files
from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.context import Context, reading
from pursefold.core.downloads import Download, disposition
from pursefold.formats.archive import Batch, BudgetSettings, write_archive
from pursefold.store.query_limit import without_time_limit
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Line

EXPORT_PATH = "/budgets/{budget}/export"

_ROWS_PER_BATCH = 5_000
_CHUNK_BYTES = 2**18
_FILE_NAME_CHARACTERS = 50


@without_time_limit()
def export_budget(caller: Caller, budget: str | None, file: IO[bytes]) -> str:
    """Write one snapshot of the budget, and return a name for the file. Whoever may read the budget may do this."""
    with reading(caller, budget) as context:
        settings = BudgetSettings(
            name=context.budget.name,
            currency=context.currency.code,
            decimals=context.currency.exponent,
            mode=context.mode,
            time_zone=context.budget.time_zone,
            month_start_day=context.calendar.start_day,
        )
        tables = {name: _batches(context, model) for name, model in archived_models().items()}
        write_archive(file, settings, tables, attached_files(context), clock.now())
    words = "".join(letter if letter.isalnum() else " " for letter in settings.name[:_FILE_NAME_CHARACTERS]).split()
    return "-".join([*words, f"{context.today}.pursefold.zip"])


def download_archive(caller: Caller, budget: str) -> Download:
    """It goes to disk and is sent from there, so a slow reader holds no snapshot open."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        name = export_budget(caller, budget, file)
        on_failure.pop_all()
    headers = {
        "Content-Disposition": disposition(name),
        "Content-Length": str(file.tell()),
        "Cache-Control": "no-store",
    }
    return Download(_chunks_of(file), headers, "application/zip")


def _chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


def _batches(context: Context, model: type[SQLModel]) -> Iterator[Batch]:
    table, columns = table_of(model), archived_columns(model)
    first = ("transaction_id", "position") if model is Line else ("position",)
    order = [*(table.c[name] for name in first if name in table.c), *table.primary_key]
    statement = select(*columns).where(context.owns(model)).order_by(*order)
    names = [column.name for column in columns]
    for rows in context.connection.execute(statement.execution_options(yield_per=_ROWS_PER_BATCH)).partitions():
        yield [{name: value for name, value in zip(names, row, strict=True) if value is not None} for row in rows]
