"""Keeping each starting balance true: the account held this much on that day.

The transactions that a bank reports for earlier days are inside that amount. So the transaction that carries it is
dated before them and is less by their sum, whenever one of them comes, changes or goes.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import func, select, true
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.journal import Edit
from pursefold.store.sql import Condition, total
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.statements import ImportedTransaction

if TYPE_CHECKING:
    from pursefold.core.change import Change

STATED = {"starting_date", "starting_amount"}
_COUNTS = {"amount", "date", "account_id", "starting_balance", "in_starting_balance"}
_IS_INCLUDED = col(Transaction.in_starting_balance) == true()


def starting_transaction(context: Context, account_id: str) -> Transaction | None:
    return context.first(Transaction, _in(account_id), col(Transaction.starting_balance) == true())


def is_before_start(account: Account, day: dt.date) -> bool:
    return account.starting_date is not None and day < account.starting_date


def state_starting_balance(change: "Change", account_id: str, day: dt.date | None, amount: int | None) -> None:
    """What is dated that day or later then counts on top of it. With no day, the account has no starting balance."""
    later = [col(Transaction.date) >= day] if day else []
    change.update_where(Transaction, _in(account_id), _IS_INCLUDED, *later, in_starting_balance=False)
    change.update(Account, account_id, starting_date=day, starting_amount=amount)


def follow_edits(change: "Change", edits: Sequence[Edit], account_ids: Iterable[str]) -> None:
    """`account_ids` has those that got transactions which are not among the edits."""
    stated = {
        edit.row["id"]: edit.before or {}
        for edit in edits
        if edit.model is Account and any((side or {}).get(name) is not None for name in STATED for side in edit[2:])
    }
    edited, included = set[str](), set(account_ids)
    for model, row, before, after in edits:
        if model is Transaction and not _COUNTS.isdisjoint(after or before or ()):
            if row["starting_balance"]:
                edited.add(row["account_id"])
            if row["in_starting_balance"] or (after or {}).get("in_starting_balance"):
                included.add(row["account_id"])
    for account_id in sorted(edited | included | stated.keys()):
        for account in change.having(Account, id=account_id):
            start, old_day = starting_transaction(change, account_id), account.starting_date
            if account_id in stated:
                old_day = stated[account_id].get("starting_date", old_day)
            elif account_id in edited:  # To edit the transaction is to state the balance anew.
                day, amount = (start.date, start.amount) if start else (None, None)
                state_starting_balance(change, account_id, day, amount)
            if start:
                _carry(change, change.get(Account, account_id), start, old_day)


def _carry(change: "Change", account: Account, start: Transaction, old_day: dt.date | None) -> None:
    if account.starting_date is None or account.starting_amount is None:
        return
    if account.starting_date != old_day:
        _include_what_is_earlier(change, account.id, account.starting_date)
    included = select(total(col(Transaction.amount)), func.min(col(Transaction.date)))
    their_sum, first_day = change.connection.execute(
        included.where(change.owns(Transaction), _in(account.id), _IS_INCLUDED)
    ).one()
    amount = change.currency.bounded(account.starting_amount - their_sum)
    line = min(change.having(Line, transaction_id=start.id), key=lambda one: one.position)
    with change.unlocking():  # The balance that was reconciled stays as it is.
        change.update(Transaction, start.id, amount=amount, date=min(filter(None, (account.starting_date, first_day))))
        change.update(Line, line.id, amount=line.amount + amount - start.amount)


def _include_what_is_earlier(change: "Change", account_id: str, day: dt.date) -> None:
    booked = (
        change.owns(ImportedTransaction),
        col(ImportedTransaction.account_id) == account_id,
        ~col(ImportedTransaction.pending),
    )
    is_earlier = col(Transaction.id).in_(
        select(col(ImportedTransaction.became)).where(*booked, col(ImportedTransaction.date) < day)
    )
    ordinary = (_in(account_id), ~col(Transaction.starting_balance))
    change.update_where(Transaction, *ordinary, _IS_INCLUDED, col(Transaction.date) > day, in_starting_balance=False)
    change.update_where(Transaction, *ordinary, is_earlier, in_starting_balance=True)


def _in(account_id: str) -> Condition:
    return col(Transaction.account_id) == account_id
