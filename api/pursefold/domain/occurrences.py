"""Which of a schedule's dates are still open, and which of them a payment settles."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from pursefold.domain import limits
from pursefold.domain.recurrence import Recurrence

OpenState = Literal["missed", "due", "upcoming"]
State = Literal[OpenState, "paid", "skipped"]

_EARLIEST_PAYMENT_DAYS = 45
_MONTH = timedelta(days=31)


def open_state(due: date, today: date) -> OpenState:
    return "missed" if due < today else "due" if due == today else "upcoming"


@dataclass(frozen=True)
class Occurrences:
    recurrence: Recurrence
    open_from: date | None  # Earlier dates are history. None for a schedule that was ended.
    paid: Mapping[date, str]  # the id of the transaction that pays each
    skipped: Collection[date]

    def dates(self, first: date = limits.FIRST_DAY, last: date = limits.LAST_DAY) -> Iterator[date]:
        return self.recurrence.dates(max(first, self.open_from), last) if self.open_from else iter(())

    def open_dates(self, first: date = limits.FIRST_DAY, last: date = limits.LAST_DAY) -> Iterator[date]:
        return filter(self._is_open, self.dates(first, last))

    def last_date(self, today: date) -> date | None:
        """The latest date that has passed or been paid."""
        yesterday = today - timedelta(days=1)
        # Looking back a month first spares a daily schedule the walk over its whole life.
        passed = list(self.dates(today - _MONTH, yesterday)) or list(self.dates(last=yesterday))
        return max([*passed, *self.paid], default=None)

    def state_of(self, due: date, today: date) -> State:
        if due in self.paid:
            return "paid"
        return "skipped" if due in self.skipped else open_state(due, today)

    def open_date_near(self, day: date, days: int) -> date | None:
        """Only the nearest date counts, so that a second purchase today does not pay tomorrow's."""
        return next(filter(self._is_open, self.recurrence.near(day, days)[:1]), None)

    def date_paid_on(self, day: date) -> date | None:
        """For a payment that is known to be this schedule's: the nearest date if it is open, else the last missed."""
        return self.open_date_near(day, _EARLIEST_PAYMENT_DAYS) or max(self.open_dates(last=day), default=None)

    def _is_open(self, due: date) -> bool:
        return self.open_from is not None and due >= self.open_from and due not in self.paid and due not in self.skipped
