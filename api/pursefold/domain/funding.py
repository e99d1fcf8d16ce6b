"""The order in which a month's money goes to envelopes. Amounts are minor units."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from enum import Enum, auto
from typing import NamedTuple


class Purpose(Enum):
    OVERSPENDING = auto()
    BILLS = auto()
    TARGET = auto()


class Need(NamedTuple):
    category_id: str
    purpose: Purpose
    amount: int
    due: date | None = None


def without_overlap(needs: Iterable[Need]) -> list[Need]:
    """Each need is all that its envelope lacks up to that point, so what an earlier one gets counts towards it."""
    given, steps = Counter[str](), []
    for need in needs:
        if (more := need.amount - given[need.category_id]) > 0:
            given[need.category_id] += more
            steps.append(need._replace(amount=more))
    return steps


def short_of_bills(bills: int, balance: int, budgeted: int, carries_over: bool) -> int:
    """An envelope that carries a debt on purpose needs the bills' own money, and not the debt's too."""
    if not bills:
        return 0
    for_bills_alone = max(bills - budgeted, 0)
    return for_bills_alone if carries_over and balance + for_bills_alone < 0 else max(bills - balance, 0)
