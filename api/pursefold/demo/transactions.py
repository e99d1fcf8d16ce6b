"""The sample household's transactions, month by month."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import Any

from pursefold.demo.household import BILLS, CARD, CASH, CHECKING, EVENTS, HABITS, SAVINGS
from pursefold.domain.months import Month
from pursefold.transactions.entry import NewTransaction

_PRICE_ROSE_MONTHS_AGO = 3


def transactions_until(today: dt.date, months: list[Month]) -> dict[Month, list[NewTransaction]]:
    """The same date always gives the same history."""
    found: dict[Month, list[NewTransaction]] = {}
    card_statement = Decimal(0)
    for month in months:
        months_ago = months[::-1].index(month)
        transactions = [*_ordinary(month, months_ago), *_transfers(month, card_statement)]
        card_statement = sum((one.amount for one in transactions if one.account == CARD), Decimal(0))
        found[month] = [
            one for one in sorted(transactions, key=lambda one: str(one.date)) if str(one.date) <= str(today)
        ]
    return found


def pension_gain_cents(month: Month) -> int:
    return Random(f"pension {month}").randint(-380_00, 720_00)  # noqa: S311


def _ordinary(month: Month, months_ago: int) -> Iterator[NewTransaction]:
    chance = Random(month)  # noqa: S311

    def between(least: int, most: int) -> Decimal:
        return Decimal(chance.randint(least * 100, most * 100)) / 100

    for bill in BILLS:
        amount = Decimal((months_ago > _PRICE_ROSE_MONTHS_AGO and bill.earlier_amount) or bill.amount)
        amount += round(amount * between(-bill.varies_percent, bill.varies_percent) / 100, 2)
        yield _transaction(month, bill.day, bill.payee, amount, account=bill.account, category=bill.category)
    for habit in HABITS:
        stride = 28 // habit.times_a_month
        for turn in range(habit.times_a_month):
            day, amount = turn * stride + chance.randint(1, stride), -between(habit.least, habit.most)
            yield _transaction(
                month, day, chance.choice(habit.payees), amount, account=habit.account, category=habit.category
            )
    for event in EVENTS:
        if event.months_ago == months_ago:
            yield _transaction(
                month, event.day, event.payee, Decimal(event.amount), category=event.category, **event.more
            )
    food, other = -between(40, 90), -between(35, 95)
    lines = [{"category": "Groceries", "amount": food}, {"category": "Household", "amount": other}]
    yield _transaction(month, chance.randint(8, 20), "BigBox", food + other, lines=lines)


def _transfers(month: Month, card_statement: Decimal) -> Iterator[NewTransaction]:
    yield _transaction(month, 2, SAVINGS, Decimal(-900), account=CHECKING)
    yield _transaction(month, 2, CASH, Decimal(-30), account=CHECKING, notes="Cash machine")
    if card_statement:
        yield _transaction(month, 21, CARD, card_statement, account=CHECKING, notes="Last month's statement")


def _transaction(
    month: Month, day: int, payee: str, amount: Decimal, account: str = CARD, **more: Any
) -> NewTransaction:
    date = f"{month}-{day:02}"
    return NewTransaction(account=account, date=date, payee=payee, amount=amount, **more)
