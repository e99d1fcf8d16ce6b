"""A month day by day: what was spent and received, and the bills that are still to pay."""

import datetime as dt
from collections import defaultdict

from pursefold.budgeting.months import OneMonth
from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.ledger.filters import RegisterFilter
from pursefold.reports.query_sums import sum_lines
from pursefold.reports.ranges import Ranged, span_of
from pursefold.schedules.bills import Bill, BillView, bills_until, is_within_reach


class CalendarDay(Result):
    date: dt.date
    spent: Money
    """Negative, and net of refunds."""
    income: Money
    bills: list[BillView]
    """Those that are unpaid. Before today, they were missed."""


class MonthCalendar(Ranged):
    month: str
    spent: Money
    income: Money
    bills_due: Money
    """Of all its days. Bills are known up to five years ahead."""
    days: list[CalendarDay]
    missed_earlier: list[BillView]
    """In the month under way, the unpaid bills of earlier ones."""


@reads
def get_calendar(context: Context, request: OneMonth) -> MonthCalendar:
    """Each day of a month, with its spending, its income and its unpaid bills."""
    month = context.month(request.month)
    span = span_of(context.calendar, month)
    dates = [span.start_date + dt.timedelta(days=at) for at in range((span.end_date - span.start_date).days + 1)]
    days = [Ranged(start_date=date, end_date=date) for date in dates]
    spent = [one.amount for one in sum_lines(context, RegisterFilter(flow="spending"), None, days)]
    income = [one.amount for one in sum_lines(context, RegisterFilter(flow="income"), None, days)]
    bills = bills_until(context, span.end_date) if is_within_reach(context, month) else []
    due_on: dict[dt.date, list[Bill]] = defaultdict(list)
    for bill in bills:
        due_on[bill.due].append(bill)
    earlier = [bill for bill in bills if bill.due < span.start_date] if month == context.month(None) else []
    return MonthCalendar(
        **dict(span),
        month=month,
        spent=context.money(sum(spent)),
        income=context.money(sum(income)),
        bills_due=context.money(sum(bill.amount for date in dates for bill in due_on[date])),
        days=[
            CalendarDay(
                date=date,
                spent=context.money(money_out),
                income=context.money(money_in),
                bills=[bill.view(context) for bill in due_on[date]],
            )
            for date, money_out, money_in in zip(dates, spent, income, strict=True)
        ],
        missed_earlier=[bill.view(context) for bill in earlier],
    )
