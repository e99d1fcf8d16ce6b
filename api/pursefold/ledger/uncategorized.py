"""The lines that still need a category, summed by day. Every page and report asks, so only written months are read."""

import datetime as dt
from typing import NamedTuple

from sqlalchemy import case, func, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.touched import Touched
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.filters import ITS_LINES, needs_category, on_budget
from pursefold.store.sql import Condition, total
from pursefold.store.tables.ledger import Account, Transaction

_MOST_MONTHS_REVISED = 4


class UncategorizedDay(NamedTuple):
    """Of one account."""

    date: dt.date
    account_id: str
    money_in: int
    money_out: int
    transactions: int
    reviewed: int  # those of its transactions that do not also wait for a review


def uncategorized_days(context: Context) -> list[UncategorizedDay]:
    def revise(days: list[UncategorizedDay], touched: Touched) -> list[UncategorizedDay]:
        if touched.includes(Account) or len(touched.months) > _MOST_MONTHS_REVISED:
            return _load(context)
        for first, last in (
            (context.calendar.first_day(month), context.calendar.last_day(month)) for month in touched.months
        ):
            days = [day for day in days if not first <= day.date <= last]
            days += _load(context, col(Transaction.date).between(first, last))
        return days

    return context.revised("uncategorized days", lambda: _load(context), revise)


def _load(context: Context, *where: Condition) -> list[UncategorizedDay]:
    place, amount = (col(Transaction.date), col(Transaction.account_id)), BUDGET_AMOUNT
    sums = (total(case((has_sign, amount), else_=0)) for has_sign in (amount > 0, amount < 0))
    count = func.count(col(Transaction.id).distinct())
    statement = (
        select(*place, *sums, count, count.filter(~col(Transaction.needs_review)))
        .where(context.owns(Transaction), ITS_LINES, on_budget(context), needs_category(context), *where)
        .group_by(*place)
    )
    return list(map(UncategorizedDay._make, context.connection.execute(statement).all()))
