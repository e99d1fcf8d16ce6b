"""Where the money went."""

import datetime as dt
from collections import Counter
from decimal import Decimal

from sqlalchemy import case, select
from sqlmodel import col

from pursefold.domain.months import first_day, month_of
from pursefold.services.core.context import Context
from pursefold.services.core.models import DayText, Money, PageSize, Request, Result
from pursefold.services.core.operation import reads
from pursefold.services.transactions.search import needs_category, on_budget_account_ids, require_in_order
from pursefold.store.sql import same_budget, total
from pursefold.store.tables.ledger import Category, Group, Line, Transaction


class SpendingQuery(Request):
    start_date: DayText | None = None
    """The first of end_date's month by default."""
    end_date: DayText | None = None
    """Today by default."""
    include_income: bool = False
    limit: PageSize = 20


class CategorySpending(Result):
    category: str | None
    """Null for what has no category. Money out and money in are then two items."""
    category_id: str | None
    group: str | None
    amount: Money
    share_percent: Decimal | None
    """Of all spending. Null where money came in."""


class Spending(Result):
    start_date: dt.date
    end_date: dt.date
    items: list[CategorySpending]
    left_out: int
    """Categories past the limit. The totals cover them too."""
    spent: Money
    money_in: Money
    net: Money


@reads
def spending_by_category(context: Context, request: SpendingQuery) -> Spending:
    """Net spending by category, largest first. Counts each line of a split, and no transfer within the budget."""
    end = context.day(request.end_date)
    start = context.day(request.start_date) if request.start_date else first_day(month_of(end))
    require_in_order(start, end)
    categories, groups = context.by_id(Category), context.by_id(Group)
    sums = [
        (amount, categories[category_id] if category_id else None)
        for (category_id, _), amount in _sums(context, start, end).items()
        if amount and (request.include_income or not category_id or not groups[categories[category_id].group_id].income)
    ]
    sums.sort(key=lambda pair: (pair[0], pair[1].key if pair[1] else ""))
    spent = sum(amount for amount, _ in sums if amount < 0)
    money_in = sum(amount for amount, _ in sums if amount > 0)
    items = [
        CategorySpending(
            category=category.name if category else None,
            category_id=category.id if category else None,
            group=groups[category.group_id].name if category else None,
            amount=context.money(amount),
            share_percent=round(Decimal(100 * amount) / spent, 1) if amount < 0 else None,
        )
        for amount, category in sums[: request.limit]
    ]
    return Spending(
        start_date=start,
        end_date=end,
        items=items,
        left_out=len(sums) - len(items),
        spent=context.money(spent),
        money_in=context.money(money_in),
        net=context.money(spent + money_in),
    )


def _sums(context: Context, start: dt.date, end: dt.date) -> Counter[tuple[str | None, bool]]:
    """By category. Unfiled money in is kept apart from unfiled money out, or a pay cheque would hide the spending."""
    came_in = case((col(Line.amount) > 0, col(Line.amount)), else_=0)
    statement = (
        select(col(Line.category_id), total(col(Line.amount)), total(came_in))
        .select_from(Transaction)
        .join(Line, same_budget(Line.transaction_id, Transaction.id))
        .where(
            context.owns(Transaction),
            col(Transaction.account_id).in_(on_budget_account_ids(context)),
            col(Transaction.date).between(start, end),
            col(Line.category_id).is_not(None) | needs_category(context),
        )
        .group_by(col(Line.category_id))
    )
    sums: Counter[tuple[str | None, bool]] = Counter()
    for category_id, net, money_in in context.connection.execute(statement):
        apart = 0 if category_id else money_in
        sums[category_id, False], sums[category_id, True] = net - apart, apart
    return sums
