"""Typing exchange rates."""

import datetime as dt
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from pursefold.core.change import Change
from pursefold.core.models import Amount, DayText, Request, Result
from pursefold.core.operation import writes
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.money import Currency
from pursefold.store.tables.rates import ExchangeRate


class OneRate(Request):
    currency: Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]
    date: DayText


class NewRate(OneRate):
    rate: Annotated[Amount, Field(gt=0, max_digits=32, decimal_places=20)]
    """What one unit of that currency is worth in the budget's."""


class RateView(Result):
    currency: str
    date: dt.date
    rate: str
    fetched: bool


@writes
def set_rate(change: Change, request: NewRate) -> RateView:
    """Set a currency's exchange rate for one day. Transactions that are already there keep their budget amounts."""
    code, day, rate = Currency.from_code(request.currency).code, change.day(request.date), as_stored(request.rate)
    if code == change.currency.code:
        raise InvalidInput("{code} is the budget's own currency, so it has no rate.", code=code)
    if stored := change.having(ExchangeRate, currency=code, date=day):
        change.update(ExchangeRate, stored[0].id, rate=rate, fetched=False)
    else:
        change.insert(ExchangeRate(currency=code, date=day, rate=rate))
    change.record(
        message(
            "Set the rate of {code} on {day} to {rate} {own}",
            code=code,
            day=day,
            rate=Decimal(rate),
            own=change.currency.code,
        )
    )
    return RateView(currency=code, date=day, rate=rate, fetched=False)


def as_stored(rate: Decimal) -> str:
    return f"{rate.normalize():f}"
