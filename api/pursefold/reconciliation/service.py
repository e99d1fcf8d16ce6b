"""Locking the transactions that agree with the bank's balance."""

import datetime as dt

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.models import Amount, DayText, Money
from pursefold.core.operation import writes
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.messages import by_reader, counted, message
from pursefold.ledger.in_currency import InCurrency
from pursefold.ledger.requests import OneAccount
from pursefold.reconciliation.differences import BankFigure, Counted, Gap, reconcile_account
from pursefold.store.tables.ledger import Transaction


class Statement(OneAccount):
    expected_balance: Amount
    """What the bank says."""
    as_of: DayText | None = None
    balance_counts: Counted = "all"


class Reconciled(InCurrency):
    account: str
    as_of: dt.date
    balance: Money
    locked: int
    """Transactions that were not locked before."""


@writes
def lock_reconciliation(change: Change, request: Statement) -> Reconciled:
    """If the account matches the bank's figure, mark the transactions that count as reconciled, which locks them."""
    gap = compare(change, request)
    if gap.date_error:
        raise InvalidInput(gap.date_error)
    cleared_only = request.balance_counts == "cleared_only"
    if gap.difference:
        raise Conflict(
            "Nothing was locked: {account:q} has {balance} on {as_of}, counting {which}, so the difference is "
            "{difference}.{advice}",
            account=gap.account,
            balance=gap.to_word(gap.balance),
            as_of=gap.as_of,
            which=message("cleared transactions only") if cleared_only else message("all transactions"),
            difference=gap.to_word(gap.difference),
            advice=by_reader(programs=message(" reconcile_account lists what could explain it.")),
        )
    counts = [col(Transaction.account_id) == gap.account_id, col(Transaction.date) <= gap.as_of]
    if cleared_only:
        counts.append(col(Transaction.cleared).is_(True))
    if locked := change.update_where(Transaction, *counts, ~col(Transaction.reconciled), cleared=True, reconciled=True):
        change.record(
            message(
                "Reconciled {account:q} at {balance} on {as_of}, locking {transactions}",
                account=gap.account,
                balance=gap.to_word(gap.balance),
                as_of=gap.as_of,
                transactions=counted(locked, "transaction"),
            )
        )
    return Reconciled(
        **gap.model_dump(include={"currency", "is_foreign", "account", "as_of", "balance"}), locked=locked
    )


def compare(change: Change, statement: Statement) -> Gap:
    return reconcile_account.within(change, BankFigure(**statement.model_dump(include=set(Statement.model_fields))))
