"""Listing and summing expenses and credits. Amounts are positive, but for a refund or income paid back."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator

from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import DayText, GroupRef, Money, NoInput, Page, PageSize, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain import limits
from pursefold.ledger.drafts import drafts_of
from pursefold.ledger.filters import Selection, TransactionFilter, needs_category, on_budget, selection_for
from pursefold.ledger.flows import Flows, category_ids, flows_between
from pursefold.ledger.lookups import Paging, find, matching_line_ids
from pursefold.ledger.months import by_group
from pursefold.ledger.views import LineView, TransactionView, transaction_views
from pursefold.store.sql import Condition
from pursefold.store.tables.ledger import Category, Group, Line, Transaction


class Dates(Request):
    start_date: DayText | None = None
    end_date: DayText | None = None


class CreditQuery(Paging, Dates):
    limit: PageSize = 100


class ExpenseQuery(CreditQuery):
    category: GroupRef | None = None


class Dated(Result):
    start_date: dt.date | None
    end_date: dt.date | None


class Expense(Result):
    id: str
    date: dt.date
    amount: Money
    category: str | None
    subcategory: str | None
    note: str


class Credit(Result):
    id: str
    date: dt.date
    amount: Money
    source: str
    note: str


class Expenses(Page[Expense], Dated):
    total_spent: Money
    """On all pages together."""


class Credits(Page[Credit], Dated):
    total_credited: Money
    """On all pages together."""


class GroupTotal(Result):
    category: str | None
    """Null for what has no category."""
    total: Money


class ExpenseSummary(Dated):
    by_category: list[GroupTotal]
    total_spent: Money


class Balance(Result):
    starting_balances: Money
    total_credited: Money
    total_spent: Money
    balance: Money


class CategoryMap(Result):
    categories: dict[str, list[str]]
    """An empty list takes any subcategory."""


@reads
def list_expenses(context: Context, request: ExpenseQuery) -> Expenses:
    """Expenses, newest first."""
    group = resolve(context, Group, request.category) if request.category else None
    selection = expenses_selected(context, request, group)
    lines, next_cursor = _page(context, selection, request)
    totals = _spent_by_group(context, _flows(context, selection))
    categories, groups = context.by_id(Category), context.by_id(Group)
    items = [
        Expense(
            id=_id_of(transaction, line),
            date=transaction.date,
            amount=0 - line.budget_amount,
            category=groups[categories[line.category_id].group_id].name if line.category_id else None,
            subcategory=line.category,
            note=line.notes or transaction.notes or "",
        )
        for transaction, line in lines
    ]
    total = context.money(totals[group.id] if group else totals.total())
    return Expenses(
        items=items, next_cursor=next_cursor, start_date=selection.start, end_date=selection.end, total_spent=total
    )


@reads
def list_credits(context: Context, request: CreditQuery) -> Credits:
    """Money received, newest first."""
    is_income = col(Line.category_id).in_(category_ids(context, income=True))
    selection = _selected(context, request, is_income | (needs_category(context) & (col(Line.amount) > 0)))
    lines, next_cursor = _page(context, selection, request)
    items = [
        Credit(
            id=_id_of(transaction, line),
            date=transaction.date,
            amount=line.budget_amount,
            source=line.payee or transaction.payee or "",
            note=line.notes or transaction.notes or "",
        )
        for transaction, line in lines
    ]
    total = context.money(_flows(context, selection).income(context))
    return Credits(
        items=items, next_cursor=next_cursor, start_date=selection.start, end_date=selection.end, total_credited=total
    )


@reads
def summarize_expenses(context: Context, request: Dates) -> ExpenseSummary:
    """Total spending by category, largest first. All dates count unless a range is given."""
    selection = _dated(context, request)
    totals, groups = _spent_by_group(context, _flows(context, selection)), context.by_id(Group)
    return ExpenseSummary(
        start_date=selection.start,
        end_date=selection.end,
        by_category=[
            GroupTotal(category=groups[group_id].name if group_id else None, total=context.money(total))
            for group_id, total in totals.most_common()
            if total
        ],
        total_spent=context.money(totals.total()),
    )


@reads
def get_balance(context: Context, request: NoInput) -> Balance:
    """All that was ever credited, less all that was spent, on top of any starting balances."""
    flows = flows_between(context)
    credited, spent = flows.income(context), -flows.spent(context)
    return Balance(
        starting_balances=context.money(flows.starting_balances),
        total_credited=context.money(credited),
        total_spent=context.money(spent),
        balance=context.money(flows.starting_balances + credited - spent),
    )


@reads
def get_category_map(context: Context, request: NoInput) -> CategoryMap:
    """The categories of expenses, each with its subcategories."""
    return CategoryMap(
        categories={
            group.name: [] if group.open else [one.name for one in categories]
            for group, categories in by_group(context)
            if not (group.income or group.hidden)
        }
    )


def expenses_selected(context: Context, dates: Dates | None = None, group: Group | None = None) -> Selection:
    categories = context.by_id(Category)
    ids = [id_ for id_ in category_ids(context, income=False) if not group or categories[id_].group_id == group.id]
    is_expense: Condition = col(Line.category_id).in_(ids)
    if not group:
        is_expense |= needs_category(context) & (col(Line.amount) < 0)
    return _selected(context, dates or Dates(), is_expense)


def _selected(context: Context, dates: Dates, of_line: Condition) -> Selection:
    selection = _dated(context, dates)
    selection.lines += [on_budget(context), ~col(Transaction.starting_balance), of_line]
    return selection


def _dated(context: Context, dates: Dates) -> Selection:
    return selection_for(context, TransactionFilter(start_date=dates.start_date, end_date=dates.end_date))


def _page(
    context: Context, selection: Selection, paging: Paging
) -> tuple[Iterator[tuple[TransactionView, LineView]], str | None]:
    found, next_cursor, _ = find(context, selection, paging)
    matching = matching_line_ids(context, selection, [transaction.id for transaction in found])
    views = transaction_views(context, drafts_of(context, found))
    return (
        (transaction, line) for transaction in views for line in transaction.lines if line.id in matching
    ), next_cursor


def _id_of(transaction: TransactionView, line: LineView) -> str:
    return line.id if len(transaction.lines) > 1 else transaction.id


def _flows(context: Context, selection: Selection) -> Flows:
    return flows_between(context, selection.start or limits.FIRST_DAY, selection.end or limits.LAST_DAY)


def _spent_by_group(context: Context, flows: Flows) -> Counter[str | None]:
    totals: Counter[str | None] = Counter({None: -flows.uncategorized_out})
    categories = context.by_id(Category)
    for category_id in category_ids(context, income=False):
        totals[categories[category_id].group_id] -= flows.by_category[category_id]
    return totals
