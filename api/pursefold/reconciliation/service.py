"""Locking the transactions that agree with the bank's balance."""

import datetime as dt

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.models import Amount, DayText, Money, Result
from pursefold.core.operation import writes
from pursefold.core.resolve import resolve
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.messages import counted, message
from pursefold.domain.text import quoted
from pursefold.ledger.balances import balances_on
from pursefold.ledger.periods import range_end
from pursefold.ledger.requests import OneAccount
from pursefold.reconciliation.differences import Counted
from pursefold.store.tables.ledger import Account, Transaction


class Statement(OneAccount):
    expected_balance: Amount
    """What the bank says."""
    as_of: DayText | None = None
    balance_counts: Counted = "all"


class Reconciled(Result):
    account: str
    as_of: dt.date
    balance: Money
    locked: int
    """Transactions that were not locked before."""


@writes
def lock_reconciliation(change: Change, request: Statement) -> Reconciled:
    """If the account matches the bank's figure, mark the rows that count as reconciled, which locks them."""
    account = resolve(change, Account, request.account)
    as_of = range_end(change, request.as_of) if request.as_of else change.today
    if as_of > change.today:
        raise InvalidInput(
            "{as_of} is after today, {today}. Give the date of the bank's figure.", as_of=as_of, today=change.today
        )
    balances, cleared_only = balances_on(change, as_of), request.balance_counts == "cleared_only"
    balance = (balances.cleared if cleared_only else balances.total)[account.id]
    if difference := change.currency.to_minor(request.expected_balance) - balance:
        raise Conflict(
            f"Nothing was locked: {quoted(account.name)} has {change.money(balance)} on {as_of}, counting "
            f"{'cleared rows only' if cleared_only else 'all rows'}, so the difference is {change.money(difference)}. "
            "reconcile_account lists what could explain it."
        )
    counts = [col(Transaction.account_id) == account.id, col(Transaction.date) <= as_of, ~col(Transaction.reconciled)]
    if cleared_only:
        counts.append(col(Transaction.cleared).is_(True))
    if locked := change.update_where(Transaction, *counts, cleared=True, reconciled=True):
        change.record(
            message(
                "Reconciled {account:q} at {balance} on {as_of}, locking {transactions}",
                account=account.name,
                balance=change.money(balance),
                as_of=as_of,
                transactions=counted(locked, "transaction"),
            )
        )
    return Reconciled(account=account.name, as_of=as_of, balance=change.money(balance), locked=locked)
