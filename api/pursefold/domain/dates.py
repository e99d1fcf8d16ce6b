"""Reading the dates and months that callers send."""

import re
from datetime import date

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import Month, month_of
from pursefold.domain.text import quoted


def parse_day(text: str) -> date:
    match = re.fullmatch(r"(\d{4})-(\d\d?)-(\d\d?)", text.strip(), re.ASCII)
    if match is None:
        raise InvalidInput(f"{quoted(text)} is not a date. Write it as YYYY-MM-DD.")
    return _calendar_day(text, "date", *map(int, match.groups()))


def parse_month(text: str) -> Month:
    match = re.fullmatch(r"(\d{4})-(\d\d?)", text.strip(), re.ASCII)
    if match is None:
        raise InvalidInput(f"{quoted(text)} is not a month. Write it as YYYY-MM.")
    return month_of(_calendar_day(text, "month", int(match[1]), int(match[2]), 1))


def _calendar_day(text: str, kind: str, year: int, month: int, day: int) -> date:
    if not limits.FIRST_DAY.year <= year <= limits.LAST_DAY.year:
        raise InvalidInput(f"The {kind} {quoted(text)} is outside {limits.FIRST_DAY.year} to {limits.LAST_DAY.year}.")
    try:
        return date(year, month, day)
    except ValueError:
        raise InvalidInput(f"The {kind} {quoted(text)} does not exist in the calendar.") from None
