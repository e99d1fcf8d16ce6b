"""The dates that a report covers, and those that it is compared with."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from pursefold.core.context import Context
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import BudgetCalendar, add_months, months_between
from pursefold.ledger.periods import range_named
from pursefold.reports.query_models import ReportQuery
from pursefold.reports.ranges import Ranged, RangeQuery, range_of, whole_months

_DAY = dt.timedelta(days=1)


class Shift(NamedTuple):
    """How far back a comparison lies: some of the budget's months, or else some days."""

    calendar: BudgetCalendar
    months: int = 0
    days: int = 0

    def of(self, span: Ranged) -> Ranged:
        start = self._day(span.start_date)
        return Ranged(start_date=start, end_date=max(start, self._day(span.end_date)))

    def of_each(self, spans: Sequence[Ranged]) -> list[Ranged | None]:
        """For spans that follow one another, so that these do too. None where a shorter month has no day for one."""
        starts = [self._day(one.start_date) for one in spans]
        ends = [start - _DAY for start in starts[1:]] + [self.of(last).end_date for last in spans[-1:]]
        return [
            Ranged(start_date=start, end_date=end) if start <= end else None
            for start, end in zip(starts, ends, strict=True)
        ]

    def _day(self, day: dt.date) -> dt.date:
        if not self.months:
            return day - dt.timedelta(days=self.days)
        month = self.calendar.month_of(day)
        earlier = add_months(month, -self.months)
        for edge in (self.calendar.first_day, self.calendar.last_day):
            if day == edge(month):
                return edge(earlier)
        return self.calendar.day_in(earlier, day.day)


def dates_for(context: Context, request: ReportQuery) -> tuple[Ranged, Shift | None]:
    calendar, span = context.calendar, _asked_range(context, request)
    if request.measure == "budgeted":
        span = whole_months(calendar, span)
    if not request.compare:
        return span, None
    shift = Shift(calendar, months=12) if request.compare == "previous_year" else _its_own_length(context, span)
    if shift.of(span).start_date < limits.FIRST_DAY:
        raise InvalidInput(
            "The comparison would begin before {year}. Choose a later or a shorter range, or no comparison.",
            year=str(limits.FIRST_DAY.year),
        )
    if request.measure != "budgeted" and span.start_date <= context.today < span.end_date:
        span = Ranged(start_date=span.start_date, end_date=context.today)
    return span, shift


def _asked_range(context: Context, request: ReportQuery) -> Ranged:
    if not request.period:
        return range_of(context, RangeQuery(start_date=request.start_date, end_date=request.end_date))
    if request.start_date or request.end_date:
        raise InvalidInput("Give either a period, or a start date and an end date.")
    start, end = range_named(context, request.period)
    return Ranged(start_date=start, end_date=end)


def _its_own_length(context: Context, span: Ranged) -> Shift:
    """Months differ in length, so whole ones, and those up to today, go back by months."""
    calendar = context.calendar
    first, last = calendar.month_of(span.start_date), calendar.month_of(span.end_date)
    if span.start_date == calendar.first_day(first) and span.end_date in (calendar.last_day(last), context.today):
        return Shift(calendar, months=months_between(first, last) + 1)
    return Shift(calendar, days=(span.end_date - span.start_date).days + 1)
