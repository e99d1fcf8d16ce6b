"""Spending against what was budgeted: as it stands, and where its pace leads."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from pursefold.budgeting.months import OneMonth
from pursefold.core.context import Context
from pursefold.core.models import GroupRef, Money, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve_all
from pursefold.domain.envelopes import left_of_budgeted
from pursefold.domain.months import Month
from pursefold.ledger.flows import percent
from pursefold.ledger.months import by_group, month_figures
from pursefold.reports.query_sources import sums_in
from pursefold.reports.query_sums import Key
from pursefold.reports.ranges import Ranged, span_of
from pursefold.store.tables.ledger import Category, Group

CategoryStatus = Literal["over", "under", "on_budget", "money_in"]
Outlook = Literal["over", "heading_over", "on_track", "money_in"]


class ComparisonQuery(OneMonth):
    group: GroupRef | None = None


class Compared(Result):
    category: str
    category_id: str
    group: str
    budgeted: Money
    spent: Money
    status: CategoryStatus
    difference: Money
    """What is left of the budgeted amount, negative if over. Zero where money came in."""
    used_percent: Decimal | None
    balance: Money
    """With what rolled over from earlier months."""


class BudgetComparison(Result):
    month: str
    items: list[Compared]
    """Furthest over first. A category with nothing budgeted or spent is left out."""
    budgeted: Money
    spent: Money
    over_by: Money
    under_by: Money
    money_in: Money
    uncategorized_out: Money | None
    """In no item and no other total. Null for a single group."""


class Projected(Result):
    category: str | None
    """Null for spending that has no category."""
    category_id: str | None
    budgeted: Money
    spent: Money
    projected: Money
    status: Outlook


class Projection(Result):
    month: str
    days_gone: int
    days: int
    already_over: int
    """Categories, those with nothing budgeted included."""
    heading_over: int
    budgeted: Money
    spent: Money
    """Like the projected total, it leaves out categories where money came in."""
    projected: Money
    items: list[Projected]


@reads
def budget_vs_actual(context: Context, request: ComparisonQuery) -> BudgetComparison:
    """Budgeted against spent for each spending category, with those that are over first."""
    month = context.month(request.month)
    figures, money = month_figures(context, month), context.money
    spending = _spending(context, span_of(context.calendar, month))
    wanted = {group.id for group in resolve_all(context, Group, request.group)} if request.group else None
    items = []
    for group, category in _envelopes(context):
        budgeted, spent = figures.budgeted.get(category.id, 0), spending[category.id]
        if (budgeted or spent) and (wanted is None or group.id in wanted):
            items.append(
                Compared(
                    category=category.name,
                    category_id=category.id,
                    group=group.name,
                    budgeted=money(budgeted),
                    spent=money(spent),
                    status=_status(budgeted, spent),
                    difference=money(0 if spent > 0 else left_of_budgeted(budgeted, spent)),
                    used_percent=None if spent > 0 else percent(-spent, budgeted),
                    balance=money(figures.balances[category.id]),
                )
            )
    zero = money(0)
    return BudgetComparison(
        month=month,
        items=sorted(items, key=lambda item: item.difference),
        budgeted=sum((item.budgeted for item in items), zero),
        spent=sum((item.spent for item in items), zero),
        over_by=sum((-item.difference for item in items if item.status == "over"), zero),
        under_by=sum((item.difference for item in items if item.status == "under"), zero),
        money_in=sum((item.spent for item in items if item.status == "money_in"), zero),
        uncategorized_out=None if request.group else money(spending[None]),
    )


@reads
def spending_projection(context: Context, request: OneMonth) -> Projection:
    """Where each category ends the month if its daily pace so far goes on."""
    month = context.month(request.month)
    days = (context.calendar.last_day(month) - context.calendar.first_day(month)).days + 1
    days_gone = min(max((context.today - context.calendar.first_day(month)).days + 1, 0), days)
    items = sorted(_projected(context, month, days_gone, days), key=lambda item: item.budgeted + item.projected)
    going_out, zero = [item for item in items if item.status != "money_in"], context.money(0)
    return Projection(
        month=month,
        days_gone=days_gone,
        days=days,
        already_over=sum(item.status == "over" for item in items if item.category),
        heading_over=sum(item.status == "heading_over" for item in items if item.category),
        budgeted=sum((item.budgeted for item in items), zero),
        spent=sum((item.spent for item in going_out), zero),
        projected=sum((item.projected for item in going_out), zero),
        items=items,
    )


def _projected(context: Context, month: Month, days_gone: int, days: int) -> Iterator[Projected]:
    under_way = 0 < days_gone < days
    whole = _spending(context, span_of(context.calendar, month))
    first_day = context.calendar.first_day(month)
    so_far = _spending(context, Ranged(start_date=first_day, end_date=context.today)) if under_way else Counter()

    def item(category: Category | None, budgeted: int, spent: int, spent_so_far: int) -> Projected:
        # A transaction dated later this month does not set the pace, but the month cannot end short of it.
        at_this_pace = round(Fraction(spent_so_far * days, days_gone)) if under_way else 0
        projected = spent if spent > 0 else min(spent, at_this_pace)
        return Projected(
            category=category.name if category else None,
            category_id=category.id if category else None,
            budgeted=context.money(budgeted),
            spent=context.money(spent),
            projected=context.money(projected),
            status=_outlook(budgeted, spent, projected),
        )

    amounts = month_figures(context, month).budgeted
    for _, one in _envelopes(context):
        if amounts.get(one.id) or whole[one.id]:
            yield item(one, amounts.get(one.id, 0), whole[one.id], so_far[one.id])
    if whole[None]:
        yield item(None, 0, whole[None], so_far[None])


def _spending(context: Context, span: Ranged) -> Counter[Key]:
    return sums_in(context, [span])[0].amounts


def _envelopes(context: Context) -> list[tuple[Group, Category]]:
    return [(group, one) for group, categories in by_group(context) if not group.income for one in categories]


def _status(budgeted: int, spent: int) -> CategoryStatus:
    if spent > 0:
        return "money_in"
    left = left_of_budgeted(budgeted, spent)
    return "over" if left < 0 else "under" if left > 0 else "on_budget"


def _outlook(budgeted: int, spent: int, projected: int) -> Outlook:
    if spent > 0:
        return "money_in"
    if left_of_budgeted(budgeted, spent) < 0:
        return "over"
    return "heading_over" if left_of_budgeted(budgeted, projected) < 0 else "on_track"
