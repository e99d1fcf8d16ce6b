"""The band under the forecast's line: where the balance lies once everyday spending is taken off."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.domain.forecast import DayEnd, Stretch, spent_by
from pursefold.domain.messages import Message, message
from pursefold.ledger.rates import equivalent
from pursefold.reports.everyday_spending import Estimate, estimate_everyday
from pursefold.store.tables.ledger import Account, Category


class BandDay(Result):
    date: dt.date
    low: Money
    """The day's balance less the larger of the two estimates so far, as `high` is less the smaller."""
    high: Money


class EverydayEstimates(Result):
    as_budgeted: Money | None
    """Negative, up to the end date. Null if no everyday envelope has money or is given any."""
    at_recent_pace: Money | None
    """That of the last three months. Null if they had no everyday spending."""


class EnvelopeEstimates(EverydayEstimates):
    category: str | None
    """Null for uncategorized spending."""
    category_id: str | None


class EverydayBand(EverydayEstimates):
    closing: BandDay
    lowest: BandDay
    lowest_before_pay: BandDay | None
    may_be_below_zero: dt.date | None
    """The first day on which `low` is."""
    first_below_zero: dt.date | None
    """The first day on which even `high` is."""
    envelopes: list[EnvelopeEstimates]
    """The largest first."""
    days: list[BandDay]
    assumptions: list[Message]


def everyday_band(
    context: Context, account: Account | None, line: list[DayEnd], payday: dt.date | None
) -> EverydayBand | None:
    currency, end = context.currency_of(account.id if account else None), line[-1].date
    as_budgeted, at_recent_pace, card_ids = estimate_everyday(context, account, end)
    if equivalent(context, 1, context.currency, currency, context.today) is None:
        return None

    def converted(size: Fraction) -> int:
        return equivalent(context, round(size), context.currency, currency, context.today) or 0

    def estimates(id_: str | None) -> dict[str, Decimal | None]:
        return {
            name: currency.to_major(-converted(spent_by(estimate.get(id_, ()), end))) if estimate else None
            for name, estimate in named.items()
        }

    def band_day(day: DayEnd) -> BandDay:
        spent = [converted(spent_by(stretches, day.date)) for stretches in totals.values()]
        low, high = (currency.to_major(day.balance - size) for size in (max(spent), min(spent)))
        return BandDay(date=day.date, low=low, high=high)

    named = {"as_budgeted": as_budgeted, "at_recent_pace": at_recent_pace}
    totals = {name: _together(estimate) for name, estimate in named.items() if estimate}
    names: dict[str | None, str] = {id_: one.name for id_, one in context.by_id(Category).items()}
    envelopes = [
        EnvelopeEstimates(category=names.get(id_), category_id=id_, **estimates(id_))
        for id_ in as_budgeted | at_recent_pace
    ]
    if not (envelopes := sorted(filter(_largest, envelopes), key=_largest)):
        return None
    days = [band_day(day) for day in line]
    return EverydayBand(
        **{
            name: currency.to_major(-converted(spent_by(totals[name], end))) if name in totals else None
            for name in named
        },
        closing=days[-1],
        lowest=min(days, key=lambda day: day.low),
        lowest_before_pay=min(
            (day for day in days if payday and day.date < payday), key=lambda day: day.low, default=None
        ),
        may_be_below_zero=next((day.date for day in days if day.low < 0), None),
        first_below_zero=next((day.date for day in days if day.high < 0), None),
        envelopes=envelopes,
        days=days,
        assumptions=list(_assumptions(context, account, card_ids)),
    )


def _largest(one: EverydayEstimates) -> Decimal:
    return min(one.as_budgeted or Decimal(), one.at_recent_pace or Decimal())


def _together(estimate: Estimate) -> list[Stretch]:
    amounts: dict[tuple[dt.date, dt.date], Fraction] = defaultdict(Fraction)
    for first, last, amount in chain.from_iterable(estimate.values()):
        amounts[first, last] += amount
    return [Stretch(*span, amount) for span, amount in amounts.items()]


def _assumptions(context: Context, account: Account | None, card_ids: list[str]) -> Iterator[Message]:
    yield message(
        "The band lies between two estimates of everyday spending: that the envelopes spend what they are given, and "
        "that they keep the pace of the last three months. Neither counts scheduled bills or envelopes that save."
    )
    if account:
        yield message("{name:q} pays the share of it that it has paid lately.", name=account.name)
    for id_ in card_ids:
        yield message(
            "No payment of {card:q} is scheduled, so its purchases count here as they are made.",
            card=context.by_id(Account)[id_].name,
        )
