"""Updating what an investment or a property is worth, and telling contributions from gains."""

import datetime as dt
from collections import Counter

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.core.context import Context
from pursefold.core.models import Amount, DayText, Money, Result
from pursefold.core.operation import reads, writes
from pursefold.core.resolve import resolve
from pursefold.domain.errors import InvalidInput
from pursefold.domain.ids import new_id
from pursefold.domain.messages import message
from pursefold.ledger.balances import balances_on
from pursefold.ledger.drafts import Draft, DraftLine, load_draft
from pursefold.ledger.filters import ITS_LINES
from pursefold.ledger.gains import has_a_value, is_gain
from pursefold.ledger.periods import range_end, range_start, require_in_order
from pursefold.ledger.requests import OneAccount
from pursefold.ledger.writes import add, remove
from pursefold.store.sql import same_budget
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.valuations import Valuation


class NewValue(OneAccount):
    value: Amount
    date: DayText | None = None
    """Today by default."""


class ValueUpdated(Result):
    """In the account's currency."""

    id: str
    """Of the transaction that is the gain or loss."""
    account: str
    date: dt.date
    value: Money
    gain: Money
    balance: Money
    """Today's."""


class GainsQuery(OneAccount):
    start_date: DayText | None = None
    end_date: DayText | None = None


class Gains(Result):
    """In the account's currency. The first four figures add up to the value."""

    account: str
    currency: str
    opening: Money
    """What it held before start_date, or its starting balance."""
    contributions: Money
    withdrawals: Money
    gains: Money
    """Changes in value, with dividends and interest, less fees."""
    value: Money
    valued_on: dt.date | None
    """The day of the latest value."""


@writes
def update_account_value(change: Change, request: NewValue) -> ValueUpdated:
    """Set an investment's or a property's value. The difference is a gain or loss."""
    account, day = resolve(change, Account, request.account), change.day(request.date)
    _require_valuable(change, account, day)
    currency = change.currency_of(account.id)
    value = currency.to_minor(request.value)
    transaction_id = new_id(Transaction.id_prefix)
    for earlier_id, its_day in _valued_days(change, account.id).items():
        if its_day == day and not (earlier := load_draft(change, earlier_id)).reconciled:
            remove(change, earlier, replaced_by=transaction_id)
    gain = currency.bounded(value - balances_on(change, day).total[account.id])
    add(change, [Draft(account.id, day, [DraftLine(gain)], cleared=True, revaluation=True, id=transaction_id)])
    change.insert(Valuation(account_id=account.id, transaction_id=transaction_id, value=value))
    change.record(
        message(
            "Updated the value of {account:q} to {value} on {date}, a loss of {size}"
            if gain < 0
            else "Updated the value of {account:q} to {value} on {date}, a gain of {size}",
            account=account.name,
            value=change.amount_to_word(account.id, value),
            date=day,
            size=change.amount_to_word(account.id, abs(gain)),
        )
    )
    return ValueUpdated(
        id=transaction_id,
        account=account.name,
        date=day,
        value=currency.to_major(value),
        gain=currency.to_major(gain),
        balance=currency.to_major(balances_on(change, change.today).total[account.id]),
    )


@reads
def get_account_gains(context: Context, request: GainsQuery) -> Gains:
    """An investment's or a property's contributions and gains."""
    account = resolve(context, Account, request.account)
    start = range_start(context, request.start_date) if request.start_date else dt.date.min
    end = range_end(context, request.end_date) if request.end_date else context.today
    require_in_order(start, end)
    lines = (
        select(col(Transaction.date), col(Transaction.starting_balance), col(Line.amount))
        .add_columns(is_gain(context, [account.id]).label("is_gain"))
        .join(Line, ITS_LINES)
        .where(context.owns(Transaction), col(Transaction.account_id) == account.id, col(Transaction.date) <= end)
    )
    sums, currency = Counter[str](), context.currency_of(account.id)
    for line in context.connection.execute(lines):
        if line.starting_balance or line.date < start:
            sums["opening"] += line.amount
        elif line.is_gain:
            sums["gains"] += line.amount
        else:
            sums["contributions" if line.amount > 0 else "withdrawals"] += line.amount
    return Gains(
        account=account.name,
        currency=currency.code,
        **{name: currency.to_major(sums[name]) for name in ("opening", "contributions", "withdrawals", "gains")},
        value=currency.to_major(sums.total()),
        valued_on=max((day for day in _valued_days(context, account.id).values() if day <= end), default=None),
    )


def _require_valuable(change: Change, account: Account, day: dt.date) -> None:
    require_open(account)
    if not has_a_value(account):
        raise InvalidInput(
            "{account:q} is neither an investment nor a property. Change its kind first, or reconcile it.",
            account=account.name,
        )
    if day > change.today:
        raise InvalidInput("{date} is still to come. Give a value of today or of an earlier day.", date=day)
    if account.starting_date and day < account.starting_date:
        raise InvalidInput(
            "{account:q} begins on {start}. For an earlier value, change its starting balance.",
            account=account.name,
            start=account.starting_date,
        )


def _valued_days(context: Context, account_id: str) -> dict[str, dt.date]:
    """By transaction."""
    statement = select(col(Transaction.id), col(Transaction.date)).where(
        context.owns(Valuation),
        col(Valuation.account_id) == account_id,
        same_budget(Transaction.id, Valuation.transaction_id),
    )
    return dict(context.connection.execute(statement).all())
