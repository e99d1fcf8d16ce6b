"""Money into and out of the budget. Every report sums through here, so that they all agree.

Each line of a split counts in its own category. Off-budget accounts, and transfers within the budget, count nowhere.
"""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from sqlalchemy import case, func, select
from sqlmodel import col

from pursefold.domain import limits
from pursefold.domain.months import Month, first_day, last_day, month_of
from pursefold.services.core.context import Context
from pursefold.services.months import history_of
from pursefold.services.transactions.filters import needs_category, on_budget
from pursefold.store.sql import Condition, same_budget, total
from pursefold.store.tables.ledger import Line, Transaction
from pursefold.store.tables.totals import AccountTotal

# Up to this many days it is quicker to walk the dates than all the lines that have no category.
_SHORT_RANGE = dt.timedelta(days=200)


@dataclass
class Flows:
    """Unfiled money in is kept apart from unfiled money out, or a pay cheque would hide the spending."""

    by_category: Counter[str] = field(default_factory=Counter)
    unfiled_in: int = 0
    unfiled_out: int = 0

    def income(self, context: Context) -> int:
        return self.unfiled_in + self._sum(context, income=True)

    def spent(self, context: Context) -> int:
        """Negative, and net of refunds."""
        return self.unfiled_out + self._sum(context, income=False)

    def _sum(self, context: Context, income: bool) -> int:
        return sum(self.by_category[id_] for id_ in category_ids(context, income))


def flows_between(context: Context, start: dt.date = limits.FIRST_DAY, end: dt.date = limits.LAST_DAY) -> Flows:
    found = Flows()
    for flows in flows_by_month(context, start, end).values():
        found.by_category.update(flows.by_category)
        found.unfiled_in += flows.unfiled_in
        found.unfiled_out += flows.unfiled_out
    return found


def flows_in(context: Context, month: Month) -> Flows:
    return flows_by_month(context, first_day(month), last_day(month))[month]


def flows_by_month(context: Context, start: dt.date, end: dt.date) -> defaultdict[Month, Flows]:
    """Whole months come from the stored totals. Only a month that the range cuts is summed from its lines."""
    found: defaultdict[Month, Flows] = defaultdict(Flows)
    for month, spent in history_of(context).spent.items():
        first, last = max(start, first_day(month)), min(end, last_day(month))
        if (first, last) == (first_day(month), last_day(month)):
            found[month].by_category.update(spent)
    for month in {month_of(start), month_of(end)}:
        first, last = max(start, first_day(month)), min(end, last_day(month))
        if (first, last) != (first_day(month), last_day(month)):
            found[month].by_category.update(_filed(context, first, last))
    for day, came_in, went_out in _unfiled(context, start, end):
        found[month_of(day)].unfiled_in += came_in
        found[month_of(day)].unfiled_out += went_out
    return found


def category_ids(context: Context, income: bool) -> list[str]:
    return [envelope.id for envelope in history_of(context).envelopes if envelope.income == income]


def first_month(context: Context) -> Month | None:
    """The first month in which anything was entered or budgeted."""
    budgeted = history_of(context).budgeted
    entered = context.connection.scalar(select(func.min(AccountTotal.month)).where(context.owns(AccountTotal)))
    return min([*budgeted, *([entered] if entered else [])], default=None)


def percent(part: int | Decimal, whole: int | Decimal) -> Decimal | None:
    """A share of nothing, or of a negative amount, has no reading."""
    return round(Decimal(100 * part) / whole, 1) + 0 if whole > 0 else None  # Adding 0 turns -0.0 into 0.0.


def _filed(context: Context, start: dt.date, end: dt.date) -> dict[str, int]:
    statement = (
        select(col(Line.category_id), total(col(Line.amount)))
        .where(*_lines_on_budget(context), col(Transaction.date).between(start, end))
        .group_by(col(Line.category_id))
    )
    return {category_id: amount for category_id, amount in context.connection.execute(statement) if category_id}


def _unfiled(context: Context, start: dt.date, end: dt.date) -> list[tuple[dt.date, int, int]]:
    """Each day's money in and money out."""

    def by_day(*where: Condition) -> list[tuple[dt.date, int, int]]:
        amount = col(Line.amount)
        money_in, money_out = (total(case((has_sign, amount), else_=0)) for has_sign in (amount > 0, amount < 0))
        statement = (
            select(col(Transaction.date), money_in, money_out)
            .where(*_lines_on_budget(context), needs_category(context), *where)
            .group_by(col(Transaction.date))
        )
        return [(day, came_in, went_out) for day, came_in, went_out in context.connection.execute(statement)]

    if end - start <= _SHORT_RANGE:
        return by_day(col(Transaction.date).between(start, end))
    return [row for row in context.cached("unfiled by day", by_day) if start <= row[0] <= end]


def _lines_on_budget(context: Context) -> list[Condition]:
    return [context.owns(Transaction), same_budget(Line.transaction_id, Transaction.id), on_budget(context)]
