"""Running a write and rolling it back, to see what it would do."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Connection

from pursefold.activity.details import ChangedRow, changed_rows
from pursefold.core.change import Change
from pursefold.core.journal import net_edits
from pursefold.core.models import Money, Result
from pursefold.domain import limits
from pursefold.domain.envelopes import Figures, History, Mode, figures_by_month
from pursefold.domain.messages import Message, message
from pursefold.domain.money import Currency
from pursefold.domain.months import Month
from pursefold.execution.fingerprints import fingerprint_of
from pursefold.ledger.balances import balances_on
from pursefold.ledger.months import history_of
from pursefold.store.tables.ledger import Account, Category
from pursefold.store.tables.log import LoggedRow

T = TypeVar("T")

_MONTHS_SHOWN = 12
_ROWS_SHOWN = 100


class Shift(Result):
    name: str
    foreign_currency: str | None = None
    """Of an account that is not in the budget's."""
    before: Money
    after: Money


class MonthEffect(Result):
    month: str
    to_budget: Shift | None
    balances: list[Shift]
    """Of the envelopes whose balance would change."""


class Effect(Result):
    summary: Message
    accounts: list[Shift]
    """Balances with every transaction counted, future ones too."""
    months: list[MonthEffect]
    """The latest of the months that it touches, and this month if its figures would move."""
    earlier_months: list[str]
    """Other months that it touches."""
    rows: list[ChangedRow]
    """The first hundred of the rows that it would change."""
    row_count: int
    fingerprint: str
    """Of the rows that it would change."""
    waits_because: Message | None = None
    """Under guarded access, the limit for which it would wait as a proposal."""


@contextmanager
def rolled_back(connection: Connection) -> Iterator[None]:
    savepoint = connection.begin_nested()
    try:
        yield
    finally:
        savepoint.rollback()


def with_effect(change: Change, write: Callable[[], T]) -> tuple[T, Effect]:
    before, old_currency = _Figures.of(change), change.currency
    result = write()
    change.settle()
    after = _Figures.of(change)

    def shifts(old: Any, new: Any) -> list[Shift]:
        names, foreign = before.names | after.names, {**before.foreign_accounts, **after.foreign_accounts}
        pairs = ((id_, old.get(id_, 0), new.get(id_, 0)) for id_ in names)
        moved = (shift(names[id_], foreign.get(id_), a, b) for id_, a, b in pairs if a != b)
        return [one for one in moved if one.before != one.after]

    def shift(name: str, foreign: Currency | None, old: int, new: int) -> Shift:
        """The write may give the budget a currency with other decimals."""
        was, becomes = (foreign or old_currency).to_major(old), (foreign or change.currency).to_major(new)
        return Shift(name=name, foreign_currency=foreign.code if foreign else None, before=was, after=becomes)

    def month_effect(month: Month, old: Figures, new: Figures) -> MonthEffect:
        to_budget = shift("To Budget", None, old.to_budget, new.to_budget)
        moves = change.mode is Mode.ENVELOPE and to_budget.before != to_budget.after
        return MonthEffect(
            month=month, to_budget=to_budget if moves else None, balances=shifts(old.balances, new.balances)
        )

    touched = _months_that_differ(before.history, after.history)
    shown = sorted({*touched[-_MONTHS_SHOWN:], change.calendar.month_of(change.today)})
    old, new = (figures_by_month(shown, side.history, change.mode) for side in (before, after))
    months = [month_effect(month, old[month], new[month]) for month in shown]
    edits = [edit for edit in net_edits(change.journal) if not getattr(edit.model, "is_bookkeeping", False)]
    return result, Effect(
        summary=change.summary or message("Nothing would change"),
        accounts=shifts(before.balances, after.balances),
        months=[month for month in months if month.to_budget or month.balances],
        earlier_months=[month for month in touched if month not in shown],
        rows=changed_rows(change, [LoggedRow(**edit.as_logged()) for edit in edits[:_ROWS_SHOWN]]),
        row_count=len(edits),
        fingerprint=fingerprint_of(change),
    )


@dataclass(frozen=True)
class _Figures:
    names: dict[str, str]
    balances: Counter[str]
    history: History
    foreign_accounts: Mapping[str, Currency]

    @classmethod
    def of(cls, change: Change) -> "_Figures":
        rows = [*change.by_id(Account).values(), *change.by_id(Category).values()]
        return cls(
            {row.id: row.name for row in rows},
            balances_on(change, limits.LAST_DAY).total,
            history_of(change),
            change.foreign_accounts,
        )


def _months_that_differ(before: History, after: History) -> list[Month]:
    months: set[Month] = set()
    for name in ("budgeted", "spent", "carryover_switches", "holds", "revalued"):
        old, new = getattr(before, name), getattr(after, name)
        months |= {month for month in old.keys() | new.keys() if old.get(month) != new.get(month)}
    return sorted(months)
