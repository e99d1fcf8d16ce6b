"""Asking Frankfurter, or a server like it, for rates. A request holds two currency codes and two dates."""

import datetime as dt
import json
import time
from decimal import Context, Decimal
from http import HTTPStatus
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel, Field, TypeAdapter

from pursefold import outbound
from pursefold.domain import limits
from pursefold.outbound import FetchFailed
from pursefold.settings import PUBLIC_RATES_URL

_REPLY_SECONDS = 5
_REPLY_BYTES = 256 * 1024  # A year of one currency takes 25 KB.
_NO_SUCH_RATES = (HTTPStatus.NOT_FOUND, HTTPStatus.UNPROCESSABLE_ENTITY)
# The source rounds to five decimals or so, which leaves a smaller rate few digits. Its inverse has them all.
_SMALLEST_PRECISE = Decimal("0.1")
_DIGITS_KEPT = Context(prec=8)

Rates = dict[dt.date, Decimal]


class RateQuestion(NamedTuple):
    code: str
    budget_code: str
    first: dt.date
    last: dt.date


class _Quote(BaseModel):
    date: dt.date
    base: str
    quote: str
    rate: Annotated[Decimal, Field(strict=True, ge=0, lt=limits.RATE)]


_REPLY = TypeAdapter(list[_Quote])


class RateSource:
    """All of its requests together take at most `seconds`, and it asks nothing twice."""

    def __init__(self, url: str, seconds: float) -> None:
        self._url, self._ends = url, time.monotonic() + seconds
        self._answers: dict[RateQuestion, Rates] = {}

    @property
    def seconds_left(self) -> float:
        return self._ends - time.monotonic()

    def rates(self, question: RateQuestion) -> Rates:
        """What one unit of `code` was worth on each day that has a rate. Raises FetchFailed unless all is sound."""
        if question not in self._answers:
            self._answers[question] = self._precise_rates(question)
        return self._answers[question]

    def _precise_rates(self, question: RateQuestion) -> Rates:
        code, budget_code, first, last = question
        rates = self._ask(code, budget_code, first, last)
        if any(rate < _SMALLEST_PRECISE for rate in rates.values()):
            inverses = self._ask(budget_code, code, first, last)
            rates = {day: rate for day, rate in rates.items() if rate >= _SMALLEST_PRECISE}
            rates = {day: _DIGITS_KEPT.divide(1, one) for day, one in inverses.items() if one > 1} | rates
        return {day: _DIGITS_KEPT.plus(rate) for day, rate in rates.items()}

    def _ask(self, base: str, quote: str, first: dt.date, last: dt.date) -> Rates:
        if self.seconds_left <= 0:
            raise FetchFailed("there was no time left to ask")
        reply = outbound.internet.fetch(
            f"{self._url}/v2/rates?{urlencode({'base': base, 'quotes': quote, 'from': first, 'to': last})}",
            headers={"Accept": "application/json"},
            max_bytes=_REPLY_BYTES,
            seconds=min(_REPLY_SECONDS, self.seconds_left),
            may_be_local=self._url != PUBLIC_RATES_URL,
        )
        if reply.status in _NO_SUCH_RATES:
            return {}
        if reply.status != HTTPStatus.OK:
            raise FetchFailed(f"the reply has the status {reply.status}")
        try:
            quotes = _REPLY.validate_python(json.loads(reply.body, parse_float=Decimal, parse_int=Decimal))
        except (ValueError, ArithmeticError, RecursionError):
            raise FetchFailed("the reply is no list of rates") from None
        if any((one.base, one.quote) != (base, quote) for one in quotes):
            raise FetchFailed("the reply is about other currencies")
        # For a first day with no rate, the source gives the one before it.
        return {one.date: one.rate for one in quotes if first <= one.date <= last}
