"""Transactions that a sync left out. They are named until the bank converts them or an owner dismisses them."""

import datetime as dt
from collections import Counter
from decimal import Decimal
from typing import Any

from pursefold.bank_sync.feeds import Received
from pursefold.core.models import Money, Result
from pursefold.store.tables.banks import BankAccount

_MOST_KEPT = 200
_MOST_DECIMALS = 8


class SkippedTransaction(Result):
    date: dt.date
    amount: Money
    """In its own currency."""
    currency: str
    payee: str | None


def skipped_of(source: BankAccount) -> list[SkippedTransaction]:
    return [_described(one) for one in source.skipped if not one["dismissed"]]


def skipped_after(source: BankAccount, received: Received) -> list[dict[str, Any]]:
    """For the days that were fetched, the bank's latest word counts. What was dismissed stays so."""
    since = received.since.isoformat()
    kept = [one for one in source.skipped if one["date"] < since]
    dismissed = Counter(_key(one) for one in source.skipped if one["dismissed"])
    for transaction in sorted(received.skipped, key=lambda transaction: transaction.date):
        amount = round(transaction.amount, min(_MOST_DECIMALS, -int(transaction.amount.as_tuple().exponent)))
        one = {
            "date": transaction.date.isoformat(),
            "amount": f"{amount:f}",
            "currency": transaction.currency,
            "payee": transaction.payee,
        }
        kept.append({**one, "dismissed": dismissed[_key(one)] > 0})
        dismissed[_key(one)] -= 1
    return kept[-_MOST_KEPT:]


def all_dismissed(source: BankAccount) -> list[dict[str, Any]]:
    return [{**one, "payee": None, "dismissed": True} for one in source.skipped]


def _key(one: dict[str, Any]) -> tuple[str, str, str]:
    return one["date"], one["amount"], one["currency"]


def _described(one: dict[str, Any]) -> SkippedTransaction:
    day = dt.date.fromisoformat(one["date"])
    return SkippedTransaction(date=day, amount=Decimal(one["amount"]), currency=one["currency"], payee=one["payee"])
