"""Where the money went."""

import datetime as dt
from decimal import Decimal

from pursefold.core.context import Context
from pursefold.core.models import DayText, Money, PageSize, Request, Result
from pursefold.core.operation import reads
from pursefold.ledger.flows import flows_between, percent
from pursefold.ledger.periods import range_end, range_start, require_in_order
from pursefold.store.tables.ledger import Category, Group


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
    end = range_end(context, request.end_date) if request.end_date else context.today
    start = (
        range_start(context, request.start_date)
        if request.start_date
        else context.calendar.first_day(context.calendar.month_of(end))
    )
    require_in_order(start, end)
    categories, groups = context.by_id(Category), context.by_id(Group)
    flows = flows_between(context, start, end)
    sums: list[tuple[int, Category | None]] = [(flows.uncategorized_out, None), (flows.uncategorized_in, None)]
    for category_id, amount in flows.by_category.items():
        if request.include_income or not groups[categories[category_id].group_id].income:
            sums.append((amount, categories[category_id]))
    sums = sorted((pair for pair in sums if pair[0]), key=lambda pair: (pair[0], pair[1].key if pair[1] else ""))
    spent = sum(amount for amount, _ in sums if amount < 0)
    money_in = sum(amount for amount, _ in sums if amount > 0)
    items = [
        CategorySpending(
            category=category.name if category else None,
            category_id=category.id if category else None,
            group=groups[category.group_id].name if category else None,
            amount=context.money(amount),
            share_percent=percent(-amount, -spent) if amount < 0 else None,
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
