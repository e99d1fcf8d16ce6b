"""How long money was held before it was spent. What came in first is spent first."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

PAYMENTS_AVERAGED = 10


class CashDay(NamedTuple):
    date: dt.date
    money_in: int
    money_out: int  # positive


class CashHistory:
    """The nth unit that went out is the nth that came in, so running totals find any payment's money."""

    def __init__(self, days: Sequence[CashDay]) -> None:
        """Oldest first."""
        self._dates = [day.date for day in days]
        self._in_by = list(accumulate(day.money_in for day in days))
        self._out_by = dict(zip(self._dates, accumulate(day.money_out for day in days), strict=True))

    def ages(self, payments: Sequence[tuple[dt.date, int]]) -> Iterator[Fraction]:
        """In days. Each payment is a date and a size, newest first, and none is left out between them."""
        out_by: dict[dt.date, int] = {}
        for day, size in payments:
            last = out_by.get(day, self._out_by[day])
            out_by[day] = last - size
            yield Fraction(self._days_held(day, last - size, last), size)

    def _days_held(self, day: dt.date, first: int, last: int) -> int:
        """Summed over those units. What had not yet come in, as in an overdraft, was held for no time."""
        held, at = 0, bisect_right(self._in_by, first)
        while first < last and at < len(self._dates) and self._dates[at] < day:
            reached = min(last, self._in_by[at])
            held += (reached - first) * (day - self._dates[at]).days
            first, at = reached, at + 1
        return held
