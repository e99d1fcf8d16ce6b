"""Finding transactions."""

import datetime as dt
from collections.abc import Iterator
from itertools import accumulate
from operator import sub

from sqlalchemy import exists, or_, select, tuple_
from sqlmodel import col

from pursefold.domain.errors import InvalidInput
from pursefold.services.balances import balance_after
from pursefold.services.core.context import Context
from pursefold.services.core.models import (
    AccountRef,
    Amount,
    CategoryRef,
    DayText,
    Page,
    PageSize,
    PayeeRef,
    Request,
    TagRef,
    TransactionRef,
)
from pursefold.services.core.operation import reads
from pursefold.services.core.resolve import find_exact, resolve, resolve_all
from pursefold.services.transactions.drafts import drafts_of
from pursefold.services.transactions.views import TransactionView, transaction_view, transaction_views
from pursefold.store.sql import Condition, contains_text, same_budget
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Account, Category, Line, Payee, Tag, Tagging, Transaction

_PLACE = (col(Transaction.date), col(Transaction.position))
# With no filter but these, the rows of a page follow each other in their account.
_KEEPS_RUNNING_BALANCE = {"account", "start_date", "end_date", "limit", "cursor"}


class OneTransaction(Request):
    transaction_id: TransactionRef


class TransactionFilter(Request):
    account: AccountRef | None = None
    start_date: DayText | None = None
    end_date: DayText | None = None
    category: CategoryRef | None = None
    """A part of a name will do, as for payee."""
    payee: PayeeRef | None = None
    tag: TagRef | None = None
    min_amount: Amount | None = None
    """Signed: spending is negative."""
    max_amount: Amount | None = None
    notes_contains: str | None = None
    uncategorized: bool = False
    """Only what still needs a category."""


class TransactionQuery(TransactionFilter):
    limit: PageSize = 50
    cursor: str | None = None


@reads
def list_transactions(context: Context, request: TransactionQuery) -> Page[TransactionView]:
    """Transactions, newest first. All dates are searched unless a range is given."""
    where = list(conditions_for(context, request))
    if request.cursor:
        where.append(tuple_(*_PLACE) < _read_cursor(request.cursor))
    found = context.all(Transaction, *where, order_by=[column.desc() for column in _PLACE], limit=request.limit + 1)
    rows = found[: request.limit]
    balances = None
    if rows and request.account and request.model_dump(exclude_defaults=True).keys() <= _KEEPS_RUNNING_BALANCE:
        balances = list(accumulate((row.amount for row in rows), sub, initial=balance_after(context, rows[0])))
    return Page(
        items=transaction_views(context, drafts_of(context, rows), balances),
        next_cursor=f"{rows[-1].date}_{rows[-1].position}" if len(found) > len(rows) else None,
    )


@reads
def get_transaction(context: Context, request: OneTransaction) -> TransactionView:
    """One transaction with its lines."""
    return transaction_view(context, request.transaction_id)


def conditions_for(context: Context, wanted: TransactionFilter) -> Iterator[Condition]:
    """What a transaction must meet. A blank filter is no filter."""
    if wanted.account:
        yield col(Transaction.account_id) == resolve(context, Account, wanted.account).id
    yield from _dated(context, wanted)
    if wanted.min_amount is not None:
        yield col(Transaction.amount) >= context.currency.to_minor(wanted.min_amount)
    if wanted.max_amount is not None:
        yield col(Transaction.amount) <= context.currency.to_minor(wanted.max_amount)
    if wanted.category:
        categories = resolve_all(context, Category, wanted.category)
        yield _has_line(context, col(Line.category_id).in_([category.id for category in categories]))
    if wanted.payee:
        yield _paid_to(context, wanted.payee)
    if wanted.tag:
        tag = resolve(context, Tag, wanted.tag.removeprefix("#"))
        tagged = select(col(Tagging.transaction_id)).where(context.owns(Tagging), col(Tagging.tag_id) == tag.id)
        yield col(Transaction.id).in_(tagged)
    if wanted.notes_contains:
        yield or_(
            contains_text(context.connection, col(Transaction.notes), wanted.notes_contains),
            _has_line(context, contains_text(context.connection, col(Line.notes), wanted.notes_contains)),
        )
    if wanted.uncategorized:
        yield col(Transaction.account_id).in_(on_budget_account_ids(context))
        yield _has_line(context, needs_category(context))


def on_budget_account_ids(context: Context) -> list[str]:
    return [account.id for account in context.by_id(Account).values() if not account.off_budget]


def needs_category(context: Context) -> Condition:
    """True of a line in an on-budget account that has no category and is no transfer within the budget."""
    return col(Line.category_id).is_(None) & ~_transfers_to(on_budget_account_ids(context))


def _dated(context: Context, wanted: TransactionFilter) -> Iterator[Condition]:
    start = context.day(wanted.start_date) if wanted.start_date else None
    end = context.day(wanted.end_date) if wanted.end_date else None
    if start and end:
        require_in_order(start, end)
    if start:
        yield col(Transaction.date) >= start
    if end:
        yield col(Transaction.date) <= end


def require_in_order(start: dt.date, end: dt.date) -> None:
    if start > end:
        raise InvalidInput(f"The range starts on {start}, after its end on {end}. Check start_date and end_date.")


def _paid_to(context: Context, reference: str) -> Condition:
    """A transfer's payee is its other account."""
    accounts = find_exact(context, Account, reference)
    payees = find_exact(context, Payee, reference) if accounts else resolve_all(context, Payee, reference)
    ids = [payee.id for payee in payees]
    matches = [col(Transaction.payee_id).in_(ids), _has_line(context, col(Line.payee_id).in_(ids))]
    if accounts:
        matches.append(_has_line(context, col(Line.transfer_id).is_not(None) & _transfers_to([accounts[0].id])))
    return or_(*matches)


def _has_line(context: Context, condition: Condition) -> Condition:
    lines = select(col(Line.transaction_id)).where(context.owns(Line), condition).correlate(None)
    return col(Transaction.id).in_(lines)


def _transfers_to(account_ids: list[str]) -> Condition:
    line, transaction = table_of(Line).alias(), table_of(Transaction).alias()
    return exists().where(
        same_budget(line.c.id, Line.transfer_id),
        same_budget(transaction.c.id, line.c.transaction_id),
        transaction.c.account_id.in_(account_ids),
    )


def _read_cursor(cursor: str) -> tuple[dt.date, int]:
    day, _, position = cursor.partition("_")
    try:
        if 0 <= int(position) < 2**63:
            return dt.date.fromisoformat(day), int(position)
    except ValueError:
        pass
    raise InvalidInput("That cursor is not one of ours. Send next_cursor as it came.")
