"""Recurrences as callers send and see them."""

import calendar
import datetime as dt
from typing import Annotated

from pydantic import Field

from pursefold.core.context import Context
from pursefold.core.models import DayText, Request, Result
from pursefold.domain import limits
from pursefold.domain.dates import first_from
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import counted
from pursefold.domain.recurrence import WEEKDAYS, Frequency, Pattern, Recurrence, Weekday, WeekendMove

_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


class PatternFields(Request):
    nth: int
    """The day of the month or, with a weekday, which one of those. -1 is the last."""
    weekday: Weekday | None = None


class RecurrenceFields(Request):
    start: DayText
    frequency: Frequency
    interval: int = 1
    """2 for every second day, week, month or year."""
    patterns: Annotated[list[PatternFields], Field(max_length=31)] | None = None
    """For monthly, in place of the start's day."""
    weekend: WeekendMove | None = None
    """Moves a Saturday or Sunday to the Friday before or the Monday after."""
    until: DayText | None = None
    count: int | None = None
    """Ends it after so many dates, counted from the start."""


class PatternView(Result):
    nth: int
    weekday: Weekday | None


class RecurrenceView(Result):
    start: dt.date
    frequency: Frequency
    interval: int
    patterns: list[PatternView]
    weekend: WeekendMove | None
    until: dt.date | None
    count: int | None

    def rhythm(self) -> str:
        """'every 2 months on day 5', with no dates."""
        if self.frequency == "once":
            return "once"
        days = f" on {' and '.join(map(pattern_words, self.patterns))}" if self.patterns else ""
        return every(self.frequency, self.interval) + days

    def describe(self) -> str:
        """For a sentence: 'every 2 months on day 5 from 2026-01-10'."""
        if self.frequency == "once":
            return f"once on {self.start}"
        words = f"{self.rhythm()} from {self.start}"
        if self.until or self.count:
            words += f" until {self.until}" if self.until else f", {counted(self.count or 0, 'time')}"
        if self.weekend:
            words += f", moved from a weekend to {'Friday' if self.weekend == 'before' else 'Monday'}"
        return words


def every(frequency: Frequency, interval: int) -> str:
    """'every 2 months', of anything that repeats."""
    period = _PERIODS[frequency]
    return f"every {period if interval == 1 else counted(interval, period)}"


def recurrence_from(context: Context, fields: RecurrenceFields) -> Recurrence:
    # What repeats within a year may well have begun already. Any other start with no year is the coming one.
    coming = first_from(context.today.replace(day=1)) if fields.frequency in ("once", "yearly") else None
    start = context.day(fields.start, coming)
    recurrence = Recurrence(
        start,
        fields.frequency,
        fields.interval,
        tuple(dict.fromkeys(Pattern(pattern.nth, pattern.weekday) for pattern in fields.patterns or ())),
        fields.weekend,
        context.day(fields.until, first_from(max(start, context.today))) if fields.until else None,
        fields.count,
    )
    if not any(recurrence.dates(limits.FIRST_DAY)):
        raise InvalidInput("That recurrence has no date at all. Check its start, its end and its patterns.")
    return recurrence


def recurrence_view(stored: object) -> RecurrenceView:
    return RecurrenceView.model_validate(Recurrence.from_json(stored), from_attributes=True)


def pattern_words(pattern: PatternView) -> str:
    day = calendar.day_name[WEEKDAYS.index(pattern.weekday)] if pattern.weekday else "day"
    if pattern.nth == -1:
        return f"the last {day}"
    place = abs(pattern.nth)
    words = f"the {_ORDINALS[place - 1]} {day}" if pattern.weekday else f"day {place}"
    return f"{words} from the end" if pattern.nth < 0 else words
