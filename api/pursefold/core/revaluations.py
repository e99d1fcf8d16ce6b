"""Booking what money in another currency has gained or lost. On budget that goes to To Budget, and is no income."""

import datetime as dt
from typing import TYPE_CHECKING

from sqlalchemy import func, select
from sqlmodel import col

from pursefold.domain.postings import Totals
from pursefold.store.sql import total
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.totals import AccountTotal

if TYPE_CHECKING:
    from pursefold.core.change import Change


def book_revaluation(change: "Change", account_id: str, day: dt.date, gain: int) -> None:
    """The account's own balance stays as it is."""
    transaction = change.insert(
        Transaction(
            account_id=account_id, date=day, position=change.next_position(), amount=0, cleared=True, revaluation=True
        )
    )
    change.insert(Line(transaction_id=transaction.id, amount=0))
    change.give_budget_amount(transaction.id, gain)


def revalue_emptied_accounts(change: "Change", differences: Totals) -> bool:
    """An empty account is worth nothing, whatever was booked in it. Returns whether it booked anything."""
    moved = {
        account_id for sums in (differences.amount, differences.booked) for (account_id, _), by in sums.items() if by
    }
    has_booked = False
    for account_id in sorted(moved & change.foreign_accounts.keys()):
        sums = select(total(col(AccountTotal.amount)), total(col(AccountTotal.booked)))
        in_account = (change.owns(AccountTotal), col(AccountTotal.account_id) == account_id)
        held, booked = change.connection.execute(sums.where(*in_account)).one()
        if booked and not held and not change.by_id(Account)[account_id].off_budget:
            its_own = (change.owns(Transaction), col(Transaction.account_id) == account_id)
            last_day = change.connection.execute(select(func.max(col(Transaction.date))).where(*its_own)).scalar_one()
            book_revaluation(change, account_id, last_day, -booked)
            has_booked = True
    return has_booked
