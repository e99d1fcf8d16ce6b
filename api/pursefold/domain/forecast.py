"""A balance carried forward, day by day."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple


class DayEnd(NamedTuple):
    date: date
    change: int
    balance: int


class Stretch(NamedTuple):
    """An amount that is spent evenly over these days."""

    first: date
    last: date
    amount: Fraction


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


def spendable(margins: Sequence[int]) -> list[int]:
    """What an envelope can spend in each month and still pay its later bills.

    A month's margin is what the envelope gets, less its bills.
    """
    least_ahead = list(accumulate(reversed(list(accumulate(margins))), min))
    so_far = [0, *(max(amount, 0) for amount in reversed(least_ahead))]
    return [later - earlier for earlier, later in pairwise(so_far)]


def spent_by(stretches: Iterable[Stretch], day: date) -> Fraction:
    """Up to the end of that day."""
    return sum(
        (
            amount * Fraction((min(day, last) - first).days + 1, (last - first).days + 1)
            for first, last, amount in stretches
            if first <= day
        ),
        Fraction(),
    )
