"""Which of a bank's rows are inside their account's starting balance."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.starting_balances import STATED
from pursefold.domain.matching import Incoming
from pursefold.store.sql import same_budget
from pursefold.store.tables.ledger import Account
from pursefold.store.tables.log import LoggedChange, LoggedRow


@dataclass(frozen=True)
class Included:
    places: set[int] = field(default_factory=set)
    # Those of the starting day itself, and whether the bank's balance showed which of them are included.
    on_the_day: set[int] = field(default_factory=set)
    is_proved: bool = False


def included_in_start(context: Context, account: Account, rows: Sequence[Incoming], closing: int | None) -> Included:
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
    # A balance given on its own day is the one that the bank showed then. An earlier day's is from a statement's top.
    is_inside = bool(same_day) and (day == context.today or _was_stated_on(context, account, day))
    return Included(earlier.union(same_day) if is_inside else earlier, set(same_day))


def _was_stated_on(context: Context, account: Account, day: dt.date) -> bool:
    edits = select(col(LoggedChange.made_at), col(LoggedRow.after)).where(
        context.owns(LoggedRow), col(LoggedRow.row_id) == account.id, same_budget(LoggedChange.id, LoggedRow.change_id)
    )
    zone = ZoneInfo(context.budget.time_zone)
    return any(
        made_at.astimezone(zone).date() == day and any((after or {}).get(name) is not None for name in STATED)
        for made_at, after in context.connection.execute(edits)
    )
