"""A filtered register as a file, and the link to it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import urlencode

from sqlalchemy import Select, func, select
from sqlmodel import col

from pursefold.core.caller import Caller
from pursefold.core.context import Context, reading
from pursefold.core.downloads import MEDIA_TYPES, Download, TableFormat
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.domain.errors import TooLarge
from pursefold.formats.register_rows import RegisterRow, headings
from pursefold.formats.safe_csv import write_rows
from pursefold.formats.safe_xlsx import MOST_ROWS, write_xlsx
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.filters import ITS_LINES, RegisterFilter, Selection, TransactionFilter, selection_for
from pursefold.ledger.other_payees import OtherPayees, other_payees
from pursefold.ledger.saved_queries import with_ids
from pursefold.ledger.starting_lines import starting_among
from pursefold.store.query_limit import without_time_limit
from pursefold.store.sql import IDS_PER_STATEMENT, same_budget, total
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Account, Category, Group, Line, Payee, Tag, Tagging, Transaction

DOWNLOAD_PATH = "/budgets/{budget}/downloads/register"

_COLUMN_WIDTHS = (11, 13, 20, 28, 18, 22, 40, 16, 11, 18, 16, 9, 14)
_CHUNK_BYTES = 2**18


class RegisterExport(TransactionFilter):
    format: TableFormat = "csv"


class RegisterDownload(RegisterExport, RegisterFilter):
    pass


class CategorySum(Result):
    category: str | None
    """Null for lines that have none, transfers among them."""
    group: str | None
    rows: int
    total: Money


class ExportLink(Result):
    url: str
    """For a member who is signed in. It holds no secret, and gives the transactions as they are when it is opened."""
    start_date: dt.date | None
    end_date: dt.date | None
    rows: int
    """One for each matching line."""
    total: Money
    """In the budget's currency, like the other sums."""
    starting_balances: Money
    """The part of the total that is neither income nor spending."""
    categories: list[CategorySum]
    other_payees: OtherPayees


@reads
def export_transactions(context: Context, request: RegisterExport) -> ExportLink:
    """Totals by category of the matching transactions, and a link to them as a file, with a row for each split line."""
    selection = selection_for(context, request)
    query = _lasting_query(context, request, selection)
    sums = context.cached(("register sums", query), lambda: _sums(context, selection))
    return ExportLink(
        url=f"{context.caller.site.settings.public_url}{DOWNLOAD_PATH.format(budget=context.budget.id)}?{query}",
        start_date=selection.start,
        end_date=selection.end,
        rows=sum(one.rows for one in sums),
        total=sum((one.total for one in sums), context.money(0)),
        starting_balances=context.money(starting_among(context, selection)),
        categories=sums,
        other_payees=other_payees(context, request.payee),
    )


@without_time_limit()
def download_register(caller: Caller, request: RegisterDownload, budget: str) -> Download:
    """The rows go to disk a batch at a time, and are sent from there, so a slow reader holds no snapshot open."""
    with ExitStack() as on_failure, reading(caller, budget) as context:
        selection = selection_for(context, request)
        file = on_failure.enter_context(TemporaryFile())
        titles = headings(has_currencies=bool(context.foreign_accounts))
        if request.format == "csv":
            write_rows(chain([titles], (row[: len(titles)] for row in _rows(context, selection))), file)
        elif context.connection.execute(_matching(context, selection, func.count())).scalar_one() > MOST_ROWS:
            raise TooLarge("A sheet holds at most {most:,} rows. Narrow the filter, or take the CSV.", most=MOST_ROWS)
        else:
            write_xlsx("Transactions", titles, _COLUMN_WIDTHS, _rows(context, selection), file)
        on_failure.pop_all()
    headers = {
        "Content-Disposition": f'attachment; filename="transactions-{context.today}.{request.format}"',
        "Content-Length": str(file.tell()),
        "Cache-Control": "no-store",
    }
    return Download(_read_and_close(file), headers, MEDIA_TYPES[request.format])


def _read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _lasting_query(context: Context, request: RegisterExport, selection: Selection) -> str:
    """With ids for whole names and dates for words, so that it means the same next month, and after a renaming."""
    fields = with_ids(context, {name: str(getattr(request, name)) for name in sorted(request.filters)})
    fields |= {name: str(day) for name, day in (("start_date", selection.start), ("end_date", selection.end)) if day}
    return urlencode({"format": request.format} | fields)


def _matching(context: Context, selection: Selection, *columns: Any) -> Select[*tuple[Any, ...]]:
    lines = select(*columns).select_from(Transaction).join(Line, ITS_LINES)
    return lines.where(context.owns(Transaction), *selection.headers, *selection.lines, *selection.shortcuts)


def _sums(context: Context, selection: Selection) -> list[CategorySum]:
    statement = _matching(context, selection, col(Line.category_id), func.count(), total(BUDGET_AMOUNT))
    categories, groups = context.by_id(Category), context.by_id(Group)
    sums = [
        CategorySum(
            category=categories[id_].name if id_ else None,
            group=groups[categories[id_].group_id].name if id_ else None,
            rows=rows,
            total=context.money(amount),
        )
        for id_, rows, amount in context.connection.execute(statement.group_by(col(Line.category_id)))
    ]
    return sorted(sums, key=lambda one: (one.total, one.category or ""))


def _rows(context: Context, selection: Selection) -> Iterator[RegisterRow]:
    """Oldest first."""
    names = {id_: row.name for model in (Account, Category, Payee) for id_, row in context.by_id(model).items()}
    groups = {id_: context.by_id(Group)[one.group_id].name for id_, one in context.by_id(Category).items()}
    foreign = context.foreign_accounts
    batches = context.connection.execute(_lines(context, selection).execution_options(yield_per=IDS_PER_STATEMENT))
    for batch in batches.partitions():
        tags = _tags(context, [line.id for line in batch])
        for line in batch:
            currency = foreign.get(line.account_id, context.currency)
            yield RegisterRow(
                date=line.date,
                amount=currency.to_major(line.amount),
                account=names[line.account_id],
                payee=names.get(line.payee_id, ""),
                group=groups.get(line.category_id, ""),
                category=names.get(line.category_id, ""),
                notes=" / ".join(dict.fromkeys(filter(None, (line.notes, line.own_notes)))),
                tags=", ".join(sorted(tags[line.id], key=str.casefold)),
                state="reconciled" if line.reconciled else "cleared" if line.cleared else "uncleared",
                transfer_account=names.get(line.transfer_account_id, ""),
                transaction_id=line.id,
                currency=currency.code,
                budget_amount=context.money(line.in_budget),
            )


def _lines(context: Context, selection: Selection) -> Select[*tuple[Any, ...]]:
    header, other_line, other_header = table_of(Transaction).c, table_of(Line).alias(), table_of(Transaction).alias()
    return (
        _matching(
            context,
            selection,
            *(header[name] for name in ("id", "date", "account_id", "notes", "cleared", "reconciled")),
            *(col(Line.amount), col(Line.category_id), col(Line.notes).label("own_notes")),
            BUDGET_AMOUNT.label("in_budget"),
            func.coalesce(Line.payee_id, Transaction.payee_id).label("payee_id"),
            other_header.c.account_id.label("transfer_account_id"),
        )
        .outerjoin(other_line, same_budget(other_line.c.id, Line.transfer_id))
        .outerjoin(other_header, same_budget(other_header.c.id, other_line.c.transaction_id))
        .order_by(header.date, header.position, col(Line.position))
    )


def _tags(context: Context, transaction_ids: list[str]) -> defaultdict[str, list[str]]:
    tags, found = context.by_id(Tag), defaultdict(list)
    for tagging in context.all(Tagging, col(Tagging.transaction_id).in_(transaction_ids)):
        found[tagging.transaction_id].append(tags[tagging.tag_id].name)
    return found
