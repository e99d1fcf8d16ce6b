"""Finding transactions."""

import datetime as dt
from collections.abc import Sequence
from itertools import accumulate
from operator import sub
from typing import Any

from sqlalchemy import Select, func, select, tuple_
from sqlmodel import col

from pursefold.domain.errors import InvalidInput
from pursefold.services.balances import balance_after
from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Page, PageSize, Request, TransactionRef
from pursefold.services.core.operation import reads
from pursefold.services.core.resolve import resolve
from pursefold.services.transactions.drafts import drafts_of
from pursefold.services.transactions.filters import Selection, TransactionFilter, selection_for
from pursefold.services.transactions.views import TransactionView, transaction_view, transaction_views
from pursefold.store.sql import chunks, same_budget, total
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.totals import AccountTotal

_PLACE = (col(Transaction.date), col(Transaction.position))


class OneTransaction(Request):
    transaction_id: TransactionRef


class Paging(Request):
    limit: PageSize = 50
    cursor: str | None = None


class TransactionQuery(Paging, TransactionFilter):
    pass


class TransactionPage(Page[TransactionView]):
    start_date: dt.date | None
    end_date: dt.date | None
    matches: int | None
    """On all pages together. Only the first page has it, like the total."""
    total: Money | None
    """The net of every match, on all pages. Of a split, only the lines that match count."""
    shares: dict[str, Money]
    """By transaction id, for each split on this page that matches only in part: the sum of those lines."""


@reads
def list_transactions(context: Context, request: TransactionQuery) -> TransactionPage:
    """Transactions, newest first, with the total of all matches. All dates are searched unless a range is given."""
    selection = selection_for(context, request)
    rows, next_cursor = page_of(context, selection, request)
    filters = request.model_dump(include=set(TransactionFilter.model_fields), exclude_defaults=True).keys()
    balances = None
    if rows and request.account and filters <= {"account", "start_date", "end_date"}:
        balances = list(accumulate((row.amount for row in rows), sub, initial=balance_after(context, rows[0])))
    drafts = drafts_of(context, rows)
    splits = [draft for draft in drafts if draft.is_split and selection.lines]
    matching = matching_line_ids(context, selection, [str(draft.id) for draft in splits])
    shares = {
        str(draft.id): sum(line.amount for line in draft.lines if line.id in matching)
        for draft in splits
        if any(line.id not in matching for line in draft.lines)
    }
    count = amount = None
    if not request.cursor:
        if next_cursor is None:
            count, amount = len(rows), sum(shares.get(row.id, row.amount) for row in rows)
        elif filters <= {"account"}:
            count, amount = _stored_count_and_total(context, request.account)
        else:
            count, amount = count_and_total(context, selection)
    return TransactionPage(
        items=transaction_views(context, drafts, balances),
        next_cursor=next_cursor,
        start_date=selection.start,
        end_date=selection.end,
        matches=count,
        total=None if amount is None else context.money(amount),
        shares={id_: context.money(share) for id_, share in shares.items()},
    )


@reads
def get_transaction(context: Context, request: OneTransaction) -> TransactionView:
    """One transaction with its lines."""
    return transaction_view(context, request.transaction_id)


def page_of(context: Context, selection: Selection, paging: Paging) -> tuple[list[Transaction], str | None]:
    """The rows, newest first, and the cursor of the next page."""
    where = list(selection.transactions)
    if paging.cursor:
        where.append(tuple_(*_PLACE) < _read_cursor(paging.cursor))
    found = context.all(Transaction, *where, order_by=[column.desc() for column in _PLACE], limit=paging.limit + 1)
    rows = found[: paging.limit]
    return rows, f"{rows[-1].date}_{rows[-1].position}" if len(found) > len(rows) else None


def matching_line_ids(context: Context, selection: Selection, transaction_ids: Sequence[str]) -> set[str]:
    statement = _with_lines(context, select(col(Line.id))).where(*selection.lines)
    return {
        line_id
        for ids in chunks(transaction_ids)
        for line_id in context.connection.scalars(statement.where(col(Transaction.id).in_(ids)))
    }


def count_and_total(context: Context, selection: Selection) -> tuple[int, int]:
    if selection.lines:
        sums = _with_lines(context, select(func.count(col(Transaction.id).distinct()), total(col(Line.amount))))
    else:
        sums = select(func.count(), total(col(Transaction.amount))).where(context.owns(Transaction))
    count, amount = context.connection.execute(sums.where(*selection.transactions, *selection.lines)).one()
    return count, amount


def _stored_count_and_total(context: Context, account: str | None) -> tuple[int, int]:
    context.settle()
    sums = select(total(col(AccountTotal.transactions)), total(col(AccountTotal.amount)))
    where = [col(AccountTotal.account_id) == resolve(context, Account, account).id] if account else []
    count, amount = context.connection.execute(sums.where(context.owns(AccountTotal), *where)).one()
    return count, amount


def _with_lines(context: Context, statement: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    its_own = same_budget(Line.transaction_id, Transaction.id)
    return statement.select_from(Transaction).join(Line, its_own).where(context.owns(Transaction))


def _read_cursor(cursor: str) -> tuple[dt.date, int]:
    day, _, position = cursor.partition("_")
    try:
        if 0 <= int(position) < 2**63:
            return dt.date.fromisoformat(day), int(position)
    except ValueError:
        pass
    raise InvalidInput("That cursor is not one of ours. Send next_cursor as it came.")
