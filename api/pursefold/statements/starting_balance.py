"""Which of a bank's rows are inside their account's starting balance."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from pursefold.domain.matching import Incoming
from pursefold.store.tables.ledger import Account


@dataclass(frozen=True)
class Included:
    places: set[int] = field(default_factory=set)
    # Those of the starting day itself, and whether the bank's balance showed which of them are included.
    on_the_day: set[int] = field(default_factory=set)
    is_proved: bool = False


def included_in_start(account: Account, rows: Sequence[Incoming], closing: int | None, today: dt.date) -> Included:
    """`closing` is the bank's balance after the last of the rows."""
    day = account.starting_date
    if day is None:
        return Included()
    booked = {place: row for place, row in enumerate(rows) if not row.pending}
    earlier = {place for place, row in booked.items() if row.date < day}
    same_day = [place for place, row in booked.items() if row.date == day]
    if closing is not None and same_day:
        morning = closing - sum(row.amount for row in booked.values() if row.date >= day)
        for order in (same_day, same_day[::-1]):  # A file's days may run either way.
            balances = list(accumulate((rows[place].amount for place in order), initial=morning))
            if account.starting_amount in balances:
                return Included(earlier.union(order[: balances.index(account.starting_amount)]), set(same_day), True)
    # Today's balance is the one that the bank shows now. An earlier day's is taken from the top of a statement.
    return Included(earlier.union(same_day) if day == today else earlier, set(same_day))
