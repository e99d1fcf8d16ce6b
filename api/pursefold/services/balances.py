"""Account balances, from the stored month totals and the few rows of the month under way."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from sqlalchemy import case, select, tuple_
from sqlmodel import col

from pursefold.domain.months import first_day, month_of
from pursefold.services.core.context import Context
from pursefold.store.sql import Condition, total
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.totals import AccountTotal


class Balances(NamedTuple):
    """Each by account id."""

    total: Counter[str]
    cleared: Counter[str]


def balances_on(context: Context, day: date) -> Balances:
    """At the end of that day."""
    return _balances(context, day, col(Transaction.date) <= day)


def balance_after(context: Context, transaction: Transaction) -> int:
    """The running balance on this row of its account's register."""
    place = tuple_(col(Transaction.date), col(Transaction.position))
    up_to_it = place <= (transaction.date, transaction.position)
    return _balances(context, transaction.date, up_to_it).total[transaction.account_id]


def _balances(context: Context, day: date, within_the_month: Condition) -> Balances:
    context.settle()
    month = month_of(day)
    earlier_months = (
        select(col(AccountTotal.account_id), total(col(AccountTotal.amount)), total(col(AccountTotal.cleared)))
        .where(context.owns(AccountTotal), col(AccountTotal.month) < month)
        .group_by(col(AccountTotal.account_id))
    )
    cleared_amount = case((col(Transaction.cleared), col(Transaction.amount)), else_=0)
    this_month = (
        select(col(Transaction.account_id), total(col(Transaction.amount)), total(cleared_amount))
        .where(context.owns(Transaction), col(Transaction.date) >= first_day(month), within_the_month)
        .group_by(col(Transaction.account_id))
    )
    balances = Balances(Counter(), Counter())
    for account_id, amount, cleared in context.connection.execute(earlier_months.union_all(this_month)):
        balances.total[account_id] += amount
        balances.cleared[account_id] += cleared
    return balances
