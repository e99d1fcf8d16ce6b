"""Budget months. A month is its text, "YYYY-MM", which sorts in order of time."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from pursefold.domain import limits

Month = str

EARLIEST_MONTH = limits.FIRST_DAY.isoformat()[:7]
_LATEST_MONTH = limits.LAST_DAY.isoformat()[:7]

LATEST_START_DAY = 31
_NAMED_FOR_ITS_END_FROM = 16


@dataclass(frozen=True)
class BudgetCalendar:
    """Which of a budget's months a date is in. `Context.calendar` is the one to ask.

    A month begins on `start_day`, or on the last day of a calendar month that is too short for it. It is named for the
    calendar month that has most of its days. The first and the last month reach just to the limits on dates.
    """

    start_day: int = 1

    def month_of(self, day: date) -> Month:
        month = day.isoformat()[:7]
        if self.start_day == 1 or not limits.FIRST_DAY <= day <= limits.LAST_DAY:
            return month
        has_begun = day >= _day_of(month, self.start_day)
        return min(max(add_months(month, self._months_ahead - (not has_begun)), EARLIEST_MONTH), _LATEST_MONTH)

    def first_day(self, month: Month) -> date:
        if self.start_day == 1 or not EARLIEST_MONTH < month <= _LATEST_MONTH:
            return date.fromisoformat(f"{month}-01")
        return _day_of(add_months(month, -self._months_ahead), self.start_day)

    def last_day(self, month: Month) -> date:
        return self.first_day(add_months(month, 1)) - timedelta(days=1)

    def day_in(self, month: Month, day_number: int) -> date:
        """The month's date with that number, such as its 15th, or the nearest that it has."""
        day = _day_of(add_months(month, (day_number < self.start_day) - self._months_ahead), day_number)
        return min(max(day, self.first_day(month)), self.last_day(month))

    @property
    def _months_ahead(self) -> int:
        """How far a month's name is ahead of the calendar month in which it begins."""
        return int(self.start_day >= _NAMED_FOR_ITS_END_FROM)


# For what is no budget's own: another app's months, or a date that only stands for a month's name.
CALENDAR_MONTHS = BudgetCalendar()


def add_months(month: Month, count: int) -> Month:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + count, 12)
    return f"{year:04}-{index + 1:02}"


def months_between(first: Month, last: Month) -> int:
    return (int(last[:4]) - int(first[:4])) * 12 + int(last[5:]) - int(first[5:])


def _day_of(calendar_month: Month, day_number: int) -> date:
    year, number = int(calendar_month[:4]), int(calendar_month[5:])
    return date(year, number, min(day_number, monthrange(year, number)[1]))
