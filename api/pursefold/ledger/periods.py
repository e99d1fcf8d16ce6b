"""Ranges of dates and windows of months, as callers give them."""

import datetime as dt
from typing import Annotated

from pydantic import Field

from pursefold.core.context import Context
from pursefold.domain import limits
from pursefold.domain.dates import YearChoice, latest_months, period_named, this_year
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import by_reader, joined, message
from pursefold.domain.months import Month, add_months

# Within this many days, reading every transaction is quicker than going by another index.
SHORT_RANGE = dt.timedelta(days=200)

MonthCount = Annotated[int, Field(ge=1, le=1200)]


def range_start(context: Context, text: str) -> dt.date:
    """A month, a year or other period stands for its first day."""
    return _days_of(context, text, this_year)[0]


def range_end(context: Context, text: str, year: YearChoice = this_year) -> dt.date:
    """A period stands for its last day."""
    return _days_of(context, text, year)[1]


def range_named(context: Context, text: str) -> tuple[dt.date, dt.date]:
    """A whole range from one name. Words such as "this year" move with today's date."""
    if days := latest_months(text, context.calendar, context.today) or period_named(
        text, context.calendar, context.today
    ):
        return days
    raise InvalidInput(
        '{text:q} is not a period. Write one such as "2026-03", "Q3", "2025", "last month", "this year" or '
        '"last 12 months".',
        text=text,
    )


def require_in_order(start: dt.date, end: dt.date) -> None:
    if start > end:
        fault = message("The range starts on {start}, after its end on {end}.", start=start, end=end)
        raise InvalidInput(joined([fault, by_reader(programs=message("Check start_date and end_date."))]))


def months_ending(last: Month, count: int) -> list[Month]:
    """Oldest first, and none before the calendar's limit."""
    window = (add_months(last, offset) for offset in range(1 - count, 1))
    return [month for month in window if int(month[:4]) >= limits.FIRST_DAY.year]


def _days_of(context: Context, text: str, year: YearChoice) -> tuple[dt.date, dt.date]:
    """Where the text reads both ways, as "3 months ago" does, it is a day.

    A range takes the same year in a write as in a read, so that an edit reaches what a search has shown.
    """
    try:
        return context.day(text, year), context.day(text, year)
    except InvalidInput:
        if period := period_named(text, context.calendar, context.today, year):
            return period
        raise
