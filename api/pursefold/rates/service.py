"""Listing and typing exchange rates. A day may have a typed rate beside a fetched one, which it then hides."""

import datetime as dt
import decimal
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import exists, tuple_
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.deletes import Deleted
from pursefold.core.models import Amount, DayText, Page, PageSize, Request, Result
from pursefold.core.operation import reads, writes
from pursefold.domain import limits
from pursefold.domain.errors import Conflict, InvalidInput, NotFound
from pursefold.domain.messages import Message, message
from pursefold.domain.money import Currency
from pursefold.ledger.periods import range_end, range_start
from pursefold.store.sql import Condition
from pursefold.store.tables.base import table_of
from pursefold.store.tables.rates import ExchangeRate

_EVERY_DIGIT = decimal.Context(prec=len(str(limits.RATE)) + limits.RATE_DECIMALS)


def _has_few_decimals(rate: Decimal) -> Decimal:
    if rate != rate.quantize(Decimal(1).scaleb(-limits.RATE_DECIMALS), context=_EVERY_DIGIT):
        raise ValueError(message("A rate has at most {most} decimals.", most=limits.RATE_DECIMALS))
    return rate


CurrencyCode = Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]


class OneRate(Request):
    currency: CurrencyCode
    date: DayText


class NewRate(OneRate):
    rate: Annotated[Amount, Field(gt=0, lt=limits.RATE), AfterValidator(_has_few_decimals)]
    """What one unit of that currency is worth in the budget's."""


class RateQuery(Request):
    currency: CurrencyCode | None = None
    start_date: DayText | None = None
    end_date: DayText | None = None
    limit: PageSize = 30
    cursor: Annotated[str, Field(pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}[A-Z]{3}$")] | None = None


class RateView(Result):
    currency: str
    date: dt.date
    rate: str
    """What one unit of `currency` is worth in `budget_currency`."""
    budget_currency: str
    fetched: bool
    """False for one that was typed."""


@reads
def list_rates(context: Context, request: RateQuery) -> Page[RateView]:
    """Exchange rates, newest first."""
    currency, day, typed = col(ExchangeRate.currency), col(ExchangeRate.date), table_of(ExchangeRate).alias().c
    is_hidden = exists().where(
        typed.budget_id == context.budget.id, typed.currency == currency, typed.date == day, ~typed.fetched
    )
    where: list[Condition] = [~col(ExchangeRate.fetched) | ~is_hidden]
    if request.currency:
        where.append(currency == Currency.from_code(request.currency).code)
    if request.start_date:
        where.append(day >= range_start(context, request.start_date))
    if request.end_date:
        where.append(day <= range_end(context, request.end_date))
    if request.cursor:
        where.append(tuple_(day, currency) <= (context.day(request.cursor[:-3]), request.cursor[-3:]))
    found = context.all(ExchangeRate, *where, order_by=[day.desc(), currency.desc()], limit=request.limit + 1)
    return Page(
        items=[_view(context, rate) for rate in found[: request.limit]],
        next_cursor=f"{found[-1].date}{found[-1].currency}" if len(found) > request.limit else None,
    )


@writes
def set_rate(change: Change, request: NewRate) -> RateView:
    """Set a currency's exchange rate for a day. No transaction changes."""
    code, day = Currency.from_code(request.currency).code, change.day(request.date)
    if code == change.currency.code:
        raise InvalidInput("{code} is the budget's own currency, so it has no rate.", code=code)
    rate = ExchangeRate(currency=code, date=day, rate=as_stored(request.rate))
    if typed := change.having(ExchangeRate, currency=code, date=day, fetched=False):
        change.update(ExchangeRate, typed[0].id, rate=rate.rate)
    else:
        change.insert(rate)
    change.record(message("Set {rate}", rate=_in_words(change, rate)))
    return _view(change, rate)


@writes
def delete_rate(change: Change, request: OneRate) -> Deleted:
    """Delete a typed exchange rate."""
    code, day = Currency.from_code(request.currency).code, change.day(request.date)
    stored = {rate.fetched: rate for rate in change.having(ExchangeRate, currency=code, date=day)}
    if not stored:
        raise NotFound("There is no rate for {code} on {day}.", code=code, day=day)
    if False not in stored:
        raise Conflict("That rate was fetched, and would come back. Set your own for that day instead.")
    change.delete(ExchangeRate, stored[False].id)
    change.record(message("Deleted {what}", what=_in_words(change, stored[False])))
    return Deleted(id=stored[False].id, summary=change.summary)


def as_stored(rate: Decimal) -> str:
    return f"{rate.normalize(_EVERY_DIGIT):f}"


def _in_words(context: Context, rate: ExchangeRate) -> Message:
    """The rate goes as text, because a page would round an amount."""
    return message(
        "the rate of {day}: 1 {code} = {rate} {own}",
        day=rate.date,
        code=rate.currency,
        rate=rate.rate,
        own=context.currency.code,
    )


def _view(context: Context, rate: ExchangeRate) -> RateView:
    return RateView(
        currency=rate.currency,
        date=rate.date,
        rate=rate.rate,
        budget_currency=context.currency.code,
        fetched=rate.fetched,
    )
