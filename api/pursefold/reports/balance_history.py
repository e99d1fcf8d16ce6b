"""An account's balance over time."""

import datetime as dt
from typing import Literal

from dateutil.relativedelta import relativedelta
from sqlalchemy import select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import AccountRef, DayText, Money, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.ledger.balances import balances_on
from pursefold.ledger.in_currency import InCurrency, currency_fields
from pursefold.ledger.periods import range_end, range_start, require_in_order
from pursefold.ledger.starting_lines import starting_lines
from pursefold.store.sql import total
from pursefold.store.tables.ledger import Account, Transaction
from pursefold.store.tables.totals import AccountTotal

_MOST_DAILY_POINTS = 186


class BalanceQuery(Request):
    account: AccountRef
    start_date: DayText | None = None
    """3 months before end_date by default."""
    end_date: DayText | None = None
    """Today by default."""


class BalancePoint(Result):
    date: dt.date
    change: Money
    balance: Money
    """At the end of that day."""


class PastBalance(BalancePoint):
    starting_balances: Money
    """In the balance, but not in the change."""


class BalanceHistory(InCurrency):
    account: str
    account_id: str
    start_date: dt.date
    end_date: dt.date
    opening_balance: Money
    """Before the first day."""
    closing_balance: Money
    change: Money
    starting_balances: Money
    """In the closing balance, but not in the change."""
    step: Literal["day", "month"]
    """Month for a range of more than half a year."""
    items: list[PastBalance]
    """Only where the balance moved."""


@reads
def balance_history(context: Context, request: BalanceQuery) -> BalanceHistory:
    """An account's balance over time: by day, or by month for more than half a year."""
    account = resolve(context, Account, request.account)
    end = range_end(context, request.end_date) if request.end_date else context.today
    start = range_start(context, request.start_date) if request.start_date else end - relativedelta(months=3)
    require_in_order(start, end)
    balance = opening = balances_on(context, start - dt.timedelta(days=1)).total[account.id]
    is_daily = (end - start).days < _MOST_DAILY_POINTS
    currency, items, started = context.currency_of(account.id), [], 0
    for day, moved in (_by_day if is_daily else _by_month)(context, account.id, start, end):
        starting = (
            sum(one.own_amount for one in starting_lines(context, start, day) if one.account_id == account.id) - started
        )
        if moved or starting:
            balance, started = balance + moved, started + starting
            items.append(
                PastBalance(
                    date=day,
                    change=currency.to_major(moved - starting),
                    starting_balances=currency.to_major(starting),
                    balance=currency.to_major(balance),
                )
            )
    return BalanceHistory(
        **currency_fields(context, currency),
        account=account.name,
        account_id=account.id,
        start_date=start,
        end_date=end,
        opening_balance=currency.to_major(opening),
        closing_balance=currency.to_major(balance),
        change=currency.to_major(balance - opening - started),
        starting_balances=currency.to_major(started),
        step="day" if is_daily else "month",
        items=items,
    )


def _by_day(context: Context, account_id: str, start: dt.date, end: dt.date) -> list[tuple[dt.date, int]]:
    day = col(Transaction.date)
    statement = (
        select(day, total(col(Transaction.amount)))
        .where(context.owns(Transaction), col(Transaction.account_id) == account_id, day.between(start, end))
        .group_by(day)
        .order_by(day)
    )
    return [(date, change) for date, change in context.connection.execute(statement)]


def _by_month(context: Context, account_id: str, start: dt.date, end: dt.date) -> list[tuple[dt.date, int]]:
    """The first and the last month may be cut, so only those between them come from the stored totals."""

    def cut(first: dt.date, last: dt.date) -> tuple[dt.date, int]:
        return last, sum(change for _, change in _by_day(context, account_id, first, last))

    month = col(AccountTotal.month)
    between = (
        col(AccountTotal.account_id) == account_id,
        month > context.calendar.month_of(start),
        month < context.calendar.month_of(end),
    )
    whole = [
        (context.calendar.last_day(row.month), row.amount)
        for row in context.all(AccountTotal, *between, order_by=[month])
    ]
    return [
        cut(start, context.calendar.last_day(context.calendar.month_of(start))),
        *whole,
        cut(context.calendar.first_day(context.calendar.month_of(end)), end),
    ]
