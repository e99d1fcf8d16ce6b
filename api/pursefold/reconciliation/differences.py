"""Explaining the gap between an account and its bank's figure. Nothing is written."""

import datetime as dt
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import AccountRef, Amount, DayText, Money, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain.messages import Message, message
from pursefold.ledger.balances import balances_on
from pursefold.ledger.drafts import drafts_of
from pursefold.ledger.in_currency import InCurrency, currency_fields
from pursefold.ledger.periods import range_end
from pursefold.ledger.views import TransactionView, transaction_views
from pursefold.store.tables.ledger import Account, Transaction

Cause = Literal["entered_twice", "other_account", "after_cutoff", "same_amount"]
Counted = Literal["all", "cleared_only"]

_MOST_LISTED = 10
# A transaction typed on the day of the purchase and the bank's own copy of it lie a few days apart.
_TWINS_WITHIN = dt.timedelta(days=3)


class BankFigure(Request):
    account: AccountRef
    expected_balance: Amount
    """What the bank says."""
    as_of: DayText | None = None
    """The date of that figure; today by default."""
    balance_counts: Counted = "all"
    lookback_days: Annotated[int, Field(ge=1, le=36_500)] = 90


class Explanation(Result):
    cause: Cause
    transactions: list[TransactionView]


class Gap(InCurrency):
    account: str
    account_id: str
    as_of: dt.date
    searched_from: dt.date
    balance_counts: Counted
    balance: Money
    """The one that was compared."""
    all_balance: Money
    cleared_balance: Money
    expected_balance: Money
    difference: Money
    """The bank's figure less the balance."""
    explanations: list[Explanation]
    """Strongest first. Each is as large as the whole difference; combinations are not searched."""
    left_out: int
    date_error: Message | None
    """Why nothing can be locked as of this date."""


@reads
def reconcile_account(context: Context, request: BankFigure) -> Gap:
    """Compare an account with the bank's figure, and list what could explain a difference. Writes nothing."""
    account = resolve(context, Account, request.account)
    as_of = range_end(context, request.as_of) if request.as_of else context.today
    currency = context.currency_of(account.id)
    expected, lookback = currency.to_minor(request.expected_balance), dt.timedelta(request.lookback_days)
    balances, cleared_only = balances_on(context, as_of), request.balance_counts == "cleared_only"
    balance = (balances.cleared if cleared_only else balances.total)[account.id]
    found = []
    if difference := expected - balance:
        of_that_size = context.all(
            Transaction,
            col(Transaction.amount).in_([difference, -difference]),
            col(Transaction.date).between(as_of - lookback, as_of + lookback),
            order_by=[col(Transaction.date).desc(), col(Transaction.position).desc()],
        )
        of_that_size = [one for one in of_that_size if context.currency_of(one.account_id) == currency]
        far_sides = {
            one.id for one in drafts_of(context, of_that_size) if one.lines[0].transfer_account_id == account.id
        }
        # This account has its side of those already.
        candidates = [one for one in of_that_size if one.id not in far_sides]
        found = list(_causes(candidates, account.id, as_of, difference, cleared_only))
    explanations = [
        Explanation(cause=cause, transactions=transaction_views(context, drafts_of(context, named)))
        for cause, named in found[:_MOST_LISTED]
    ]
    return Gap(
        **currency_fields(context, currency),
        account=account.name,
        account_id=account.id,
        as_of=as_of,
        searched_from=as_of - lookback,
        balance_counts=request.balance_counts,
        balance=currency.to_major(balance),
        all_balance=currency.to_major(balances.total[account.id]),
        cleared_balance=currency.to_major(balances.cleared[account.id]),
        expected_balance=currency.to_major(expected),
        difference=currency.to_major(difference),
        explanations=explanations,
        left_out=len(found) - len(explanations),
        date_error=_date_error(as_of, context.today),
    )


def _date_error(as_of: dt.date, today: dt.date) -> Message | None:
    if as_of <= today:
        return None
    return message("{as_of} is after today, {today}. Give the date of the bank's figure.", as_of=as_of, today=today)


def _causes(
    candidates: list[Transaction], account_id: str, as_of: dt.date, difference: int, cleared_only: bool
) -> Iterator[tuple[Cause, list[Transaction]]]:
    """`candidates` are those as large as the difference, newest first."""
    own = [one for one in candidates if one.account_id == account_id and one.date <= as_of]
    surplus = [one for one in own if one.amount == -difference and (one.cleared or not cleared_only)]
    twins = [[later, earlier] for later, earlier in pairwise(surplus) if later.date - earlier.date <= _TWINS_WITHIN]
    for pair in sorted(twins, key=lambda pair: (pair[0].payee_id != pair[1].payee_id, pair[0].date - pair[1].date)):
        yield "entered_twice", pair
    missing = [one for one in candidates if one.amount == difference]
    for one in missing:
        if one.account_id != account_id and one.date <= as_of:
            yield "other_account", [one]
    for one in reversed(missing):
        if one.account_id == account_id and one.date > as_of:
            yield "after_cutoff", [one]
    named = {one.id for pair in twins for one in pair}
    for one in own:
        if one.id not in named:
            yield "same_amount", [one]
