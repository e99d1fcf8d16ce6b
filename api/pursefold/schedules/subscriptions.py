"""Subscriptions and bills, found in the history."""

import datetime as dt
from collections import defaultdict

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import Money, Page, PayeeRef, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve_all
from pursefold.domain.conversions import UnitRate, rounded
from pursefold.domain.recurrence import Frequency
from pursefold.domain.repeats import HISTORY, Charge, Series, find_series
from pursefold.ledger.drafts import drafts_of
from pursefold.ledger.filters import on_budget
from pursefold.ledger.in_currency import InCurrency, currency_fields
from pursefold.ledger.other_payees import OtherPayees, other_payees
from pursefold.ledger.rates import booked_amount, worth_of
from pursefold.ledger.views import TransactionView, transaction_views
from pursefold.store.sql import chunks
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Payee, Transaction


class RepeatQuery(Request):
    payee: PayeeRef | None = None


class ChargeView(Result):
    id: str
    date: dt.date
    amount: Money


class PriceChange(Result):
    date: dt.date
    before: Money
    after: Money


class RepeatingCharge(InCurrency):
    payee: str
    payee_id: str
    account: str
    """Of the latest charge, like the category."""
    account_id: str
    category: str | None
    category_id: str | None
    frequency: Frequency
    interval: int
    amount: Money
    """The latest price or, if it varies, the mean of the last year's."""
    varies: bool
    cost_a_year: Money
    """At that amount, in the budget's currency. Positive."""
    next_date: dt.date
    lapsed: bool
    """The charge expected on next_date never came."""
    schedule: str | None
    """The one that expects it already."""
    price_changes: list[PriceChange]
    charges: list[ChargeView]
    """Newest first, like the price changes."""


class RepeatingCharges(Page[RepeatingCharge]):
    searched_from: dt.date
    cost_a_year: Money
    """Of those that have not lapsed."""
    other_payees: OtherPayees


@reads
def find_repeating_charges(context: Context, request: RepeatQuery) -> RepeatingCharges:
    """Subscriptions and bills found in the history, by cost a year, with price changes and lapsed ones."""
    payee_ids = {payee.id for payee in resolve_all(context, Payee, request.payee)} if request.payee else None
    found = context.cached(("repeating charges", context.today), lambda: _all_repeating(context))
    items = [one for one in found if payee_ids is None or one.payee_id in payee_ids]
    return RepeatingCharges(
        items=items,
        other_payees=other_payees(context, request.payee),
        searched_from=context.today - HISTORY,
        cost_a_year=sum((one.cost_a_year for one in items if not one.lapsed), context.money(0)),
    )


def _all_repeating(context: Context) -> list[RepeatingCharge]:
    found = [series for charges in _charges_by_payee(context) for series in find_series(charges, context.today)]
    latest = {
        view.id: view
        for ids in chunks(series.charges[-1].id for series in found)
        for view in transaction_views(
            context, drafts_of(context, context.all(Transaction, col(Transaction.id).in_(ids)))
        )
    }
    views = [_view(context, series, latest[series.charges[-1].id]) for series in found]
    return sorted(views, key=lambda view: (view.lapsed, -view.cost_a_year, view.payee))


def _charges_by_payee(context: Context) -> list[list[Charge]]:
    statement = (
        select(col(Transaction.payee_id), col(Transaction.date), col(Transaction.amount), col(Transaction.id))
        .add_columns(col(Transaction.account_id))
        .where(context.owns(Transaction), on_budget(context), col(Transaction.amount) < 0)
        .where(
            col(Transaction.date).between(context.today - HISTORY, context.today),
            ~col(Transaction.starting_balance),
            ~col(Transaction.revaluation),
        )
        .order_by(col(Transaction.date), col(Transaction.position))
    )
    charges, foreign = defaultdict(list), context.foreign_accounts
    for payee_id, day, amount, transaction_id, account_id in context.connection.execute(statement).all():
        if payee_id:
            charges[payee_id, foreign.get(account_id)].append(Charge(day, amount, transaction_id))
    return list(charges.values())


def _view(context: Context, series: Series, latest: TransactionView) -> RepeatingCharge:
    currency, a_year = context.currency_of(latest.account_id), -series.amount * series.cadence.per_year
    schedules = [
        one.name
        for one in context.by_id(Schedule).values()
        if not one.ended
        and (one.payee_id, context.currency_of(one.account_id)) == (latest.payee_id, currency)
        and (one.id == latest.schedule_id or one.min_amount <= series.amount <= one.max_amount)
    ]
    if (cost := worth_of(context, latest.account_id, a_year)) is None:
        charge = context.get(Transaction, latest.id)
        cost = rounded(a_year * UnitRate(booked_amount(context, charge), charge.amount))
    return RepeatingCharge(
        **currency_fields(context, currency),
        payee=str(latest.payee),
        payee_id=str(latest.payee_id),
        account=latest.account,
        category=latest.lines[0].category if len(latest.lines) == 1 else None,
        account_id=latest.account_id,
        category_id=latest.lines[0].category_id if len(latest.lines) == 1 else None,
        frequency=series.cadence.frequency,
        interval=series.cadence.interval,
        amount=currency.to_major(series.amount),
        varies=series.varies,
        cost_a_year=context.money(cost),
        next_date=series.next_date,
        lapsed=series.has_lapsed(context.today),
        schedule=next(iter(schedules), None),
        price_changes=[
            PriceChange(date=new.date, before=currency.to_major(old.amount), after=currency.to_major(new.amount))
            for old, new in reversed(series.price_changes)
        ],
        charges=[
            ChargeView(id=one.id, date=one.date, amount=currency.to_major(one.amount))
            for one in reversed(series.charges)
        ],
    )
