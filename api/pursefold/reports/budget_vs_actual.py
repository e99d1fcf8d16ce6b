"""What was budgeted against what was spent, over the months of any range."""

from decimal import Decimal
from typing import Any

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.domain.envelopes import left_of_budgeted
from pursefold.ledger.flows import percent
from pursefold.ledger.months import by_group
from pursefold.reports.query_sources import sums_in
from pursefold.reports.ranges import Ranged, RangeQuery, range_of, whole_months


class Use(Result):
    budgeted: Money
    spent: Money
    difference: Money
    """Budgeted plus spent. Unlike a balance, it has nothing from earlier months."""
    over: bool
    """More was spent than budgeted. Money that was moved out of an envelope is not spent."""
    used_percent: Decimal | None


class CategoryUse(Use):
    category: str | None
    """Null for spending that has no category."""
    category_id: str | None
    group: str | None


class BudgetUse(Ranged):
    items: list[CategoryUse]
    total: Use


@reads
def compare_with_budget(context: Context, request: RangeQuery) -> BudgetUse:
    """Budgeted and spent by category. Budgets are monthly, so the range is widened to whole months."""
    span = whole_months(context.calendar, range_of(context, request))
    (budgeted,), (spent,) = sums_in(context, [span], "budgeted"), sums_in(context, [span])
    sums: list[tuple[dict[str, Any], int, int]] = [
        (
            {"category": one.name, "category_id": one.id, "group": group.name},
            budgeted.amounts[one.id],
            spent.amounts[one.id],
        )
        for group, categories in by_group(context)
        for one in categories
        if not group.income
    ]
    sums.append((dict.fromkeys(("category", "category_id", "group")), 0, spent.amounts[None]))
    return BudgetUse(
        **dict(span),
        items=[CategoryUse(**names, **dict(_use(context, *figures))) for names, *figures in sums if any(figures)],
        total=_use(context, budgeted.amount, spent.amount),
    )


def _use(context: Context, budgeted: int, spent: int) -> Use:
    return Use(
        budgeted=context.money(budgeted),
        spent=context.money(spent),
        difference=context.money(budgeted + spent),
        over=left_of_budgeted(budgeted, spent) < 0,
        used_percent=percent(-spent, budgeted) if spent <= 0 else None,
    )
