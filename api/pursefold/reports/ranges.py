"""Any range of dates, and the months or years that it falls into."""

import datetime as dt
from itertools import groupby
from typing import Literal

from sqlalchemy import func, select

from pursefold.core.context import Context
from pursefold.core.models import DayText, Request, Result
from pursefold.domain.months import Month, add_months
from pursefold.ledger.flows import first_month
from pursefold.ledger.periods import range_end, range_start, require_in_order
from pursefold.store.tables.ledger import BudgetedAmount
from pursefold.store.tables.totals import AccountTotal

Step = Literal["month", "year"]


class RangeQuery(Request):
    start_date: DayText | None = None
    """By default, the beginning of the budget's first month."""
    end_date: DayText | None = None
    """By default, the end of this month."""


class Ranged(Result):
    start_date: dt.date
    end_date: dt.date


class Period(Ranged):
    name: str
    """The month or the year, such as 2026-03 or 2026."""
    whole: bool
    """False if the range cuts it, or it is not over. It is then in no average and no comparison."""


def range_of(context: Context, request: RangeQuery) -> Ranged:
    start = range_start(context, request.start_date) if request.start_date else None
    end = range_end(context, request.end_date) if request.end_date else None
    end = end or context.calendar.last_day(context.calendar.month_of(max(context.today, start or context.today)))
    start = start or context.calendar.first_day(
        min(first_month(context) or context.calendar.month_of(end), context.calendar.month_of(end))
    )
    require_in_order(start, end)
    return Ranged(start_date=start, end_date=end)


def months_in(context: Context, span: Ranged) -> list[Month]:
    """Without those before the budget began, or after both today and its last entry."""
    latest = (select(func.max(model.month)).where(context.owns(model)) for model in (AccountTotal, BudgetedAmount))
    last = min(
        context.calendar.month_of(span.end_date),
        max(filter(None, [context.calendar.month_of(context.today), *map(context.connection.scalar, latest)])),
    )
    month, months = (
        max(
            context.calendar.month_of(span.start_date), first_month(context) or context.calendar.month_of(context.today)
        ),
        [],
    )
    while month <= last:
        months.append(month)
        month = add_months(month, 1)
    return months


def periods_in(context: Context, span: Ranged, step: Step = "month") -> list[tuple[Period, list[Month]]]:
    """Each with its months."""
    periods = []
    for name, some in groupby(months_in(context, span), lambda month: month if step == "month" else month[:4]):
        months = list(some)
        start, end = (
            max(context.calendar.first_day(months[0]), span.start_date),
            min(context.calendar.last_day(months[-1]), span.end_date),
        )
        is_uncut = (start, end) == (context.calendar.first_day(months[0]), context.calendar.last_day(months[-1])) and (
            step == "month" or len(months) == 12
        )
        periods.append(
            (Period(name=name, start_date=start, end_date=end, whole=is_uncut and end < context.today), months)
        )
    return periods
