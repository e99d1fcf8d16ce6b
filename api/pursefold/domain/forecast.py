"""A balance carried forward, day by day."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple


class DayEnd(NamedTuple):
    date: date
    change: int
    balance: int


def day_ends(balance: int, moves: Iterable[tuple[date, int]], first: date, last: date) -> list[DayEnd]:
    changes: Counter[date] = Counter()
    for day, amount in moves:
        changes[day] += amount
    days = []
    for offset in range((last - first).days + 1):
        day = first + timedelta(days=offset)
        balance += changes[day]
        days.append(DayEnd(day, changes[day], balance))
    return days


def lowest(days: Iterable[DayEnd]) -> DayEnd:
    """The first day on which the balance is at its lowest."""
    return min(days, key=lambda day: (day.balance, day.date))
