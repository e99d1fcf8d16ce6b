"""What money in another currency is worth, for figures that are shown but never stored.

The rate at which a transaction is booked, and `MissingRate`, are in `core/rates.py`.
"""

import datetime as dt
from bisect import bisect_right
from collections import Counter

from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.rates import OLDEST_RATE, unit_rate
from pursefold.domain.conversions import UnitRate, rounded
from pursefold.domain.money import Currency
from pursefold.ledger.balances import balances_on, booked_on
from pursefold.store.tables.ledger import Line, Transaction
from pursefold.store.tables.rates import OLDEST_FIRST, ExchangeRate


def latest_rate(context: Context, currency: Currency, day: dt.date) -> UnitRate | None:
    """Up to that day, however old."""
    if currency == context.currency:
        return UnitRate(1)
    stored = _latest(context, currency, day)
    return unit_rate(context, currency, stored) if stored else None


def can_be_booked(context: Context, currency: Currency, day: dt.date) -> bool:
    """Whether there is a rate for a transaction of that day."""
    if currency == context.currency:
        return True
    stored = _latest(context, currency, day)
    return stored is not None and day - stored.date <= OLDEST_RATE


def _latest(context: Context, currency: Currency, day: dt.date) -> ExchangeRate | None:
    def load() -> list[ExchangeRate]:
        return context.all(ExchangeRate, col(ExchangeRate.currency) == currency.code, order_by=OLDEST_FIRST)

    rates = context.derived(("rates", currency.code), [ExchangeRate], load)
    later = bisect_right(rates, day, key=lambda rate: rate.date)
    return rates[later - 1] if later else None


def equivalent(context: Context, amount: int, source: Currency, target: Currency, day: dt.date) -> int | None:
    """At the latest rates up to that day. None where one is not known."""
    if source == target:
        return amount
    source_rate, target_rate = latest_rate(context, source, day), latest_rate(context, target, day)
    return rounded(amount * source_rate / target_rate) if source_rate and target_rate else None


def worth_of(context: Context, account_id: str | None, amount: int, day: dt.date | None = None) -> int | None:
    """An amount of this account in the budget's currency, at the latest rate or else at that of the account's balance.

    None where neither is known.
    """
    day = day or context.today
    if account_id not in context.foreign_accounts:
        return amount
    if rate := latest_rate(context, context.currency_of(account_id), day):
        return rounded(amount * rate)
    held, booked = balances_on(context, day).total[str(account_id)], booked_on(context, day)[str(account_id)]
    return rounded(amount * UnitRate(booked, held)) if held * booked > 0 else None if amount else 0


def booked_amount(context: Context, transaction: Transaction) -> int:
    """What it counts for in the budget's currency."""
    if transaction.account_id not in context.foreign_accounts:
        return transaction.amount
    return sum(line.budget_amount or 0 for line in context.having(Line, transaction_id=transaction.id))


def worths_on(context: Context, day: dt.date, balances: Counter[str] | None = None) -> Counter[str]:
    """Each account's balance in the budget's currency. With no rate up to that day, it is what was booked."""
    worths = Counter(balances_on(context, day).total if balances is None else balances)
    for account_id, currency in context.foreign_accounts.items():
        if rate := latest_rate(context, currency, day):
            worths[account_id] = rounded(worths[account_id] * rate)
        elif worths[account_id]:
            worths[account_id] = booked_on(context, day)[account_id]
    return worths
