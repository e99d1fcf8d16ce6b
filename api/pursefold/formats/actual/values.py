"""Dates, months and amounts as Actual stores them."""

import datetime as dt
import re
from calendar import monthrange
from typing import NamedTuple

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import Month
from pursefold.formats.import_warnings import Place


class Day(NamedTuple):
    date: dt.date
    moved: bool = False
    # Actual sums by a date's digits, so 30 February is in February, and a 13th month is in none.
    in_a_month: bool = True


def day_of(stored: object) -> Day | None:
    """The integer YYYYMMDD, or the nearest date to it that a budget can hold."""
    number = _digits_of(stored)
    if number is None or number <= 0:
        return None
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    if not limits.FIRST_DAY.year <= year <= limits.LAST_DAY.year:
        return Day(limits.FIRST_DAY if year < limits.FIRST_DAY.year else limits.LAST_DAY, moved=True)
    real_month = min(max(month, 1), 12)
    real_day = min(max(day, 1), monthrange(year, real_month)[1])
    return Day(dt.date(year, real_month, real_day), (real_month, real_day) != (month, day), real_month == month)


def month_from(stored: object) -> Month | None:
    """The integer YYYYMM, or the text YYYY-MM."""
    year, month = divmod(_digits_of(stored) or 0, 100)
    return f"{year}-{month:02}" if limits.FIRST_DAY.year <= year <= limits.LAST_DAY.year and 1 <= month <= 12 else None


def amount_of(stored: object, place: Place) -> int:
    amount = 0 if stored is None else _integer_of(stored)
    if amount is None:
        raise InvalidInput(
            "The amount stored for {where} is {stored:q}, which is no whole number of hundredths, and amounts "
            "are never rounded. Correct it in Actual, then export again.",
            where=place(),
            stored=str(stored)[:40],
        )
    return amount


def _digits_of(stored: object) -> int | None:
    is_iso = isinstance(stored, str) and re.fullmatch(r"\d{4}-\d\d(-\d\d)?", stored)
    return _integer_of(str(stored).replace("-", "") if is_iso else stored)


def _integer_of(stored: object) -> int | None:
    if isinstance(stored, int) or (isinstance(stored, float) and stored.is_integer()):
        return int(stored)
    return int(stored) if isinstance(stored, str) and re.fullmatch(r"-?[0-9]{1,19}", stored) else None
