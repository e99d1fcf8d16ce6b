"""New rows that are older than their account's starting balance, which as a rule holds them already."""

import datetime as dt
from typing import NamedTuple

from sqlalchemy import select
from sqlmodel import col

from pursefold.domain.text import counted, name_key
from pursefold.services.accounts import STARTING_BALANCE
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.statements.plan import Plan
from pursefold.services.transactions.drafts import load_draft
from pursefold.services.transactions.saving import save
from pursefold.store.tables.ledger import Payee, Transaction


class Backdating(NamedTuple):
    """How the starting balance must change for the account's balance to stay."""

    start: Transaction
    older_rows: int
    date: dt.date
    amount: int
    is_wanted: bool

    def warning(self, context: Context) -> str:
        cause = f"The starting balance of {self.start.date} is later than {counted(self.older_rows, 'new row')}."
        if self.start.reconciled:
            return f"{cause} If it holds them already, they now count twice. It is reconciled, so it stays as it is."
        if not self.is_wanted:
            return f"{cause} If it holds them already, they now count twice: import with keep_balance instead."
        moved = f"{context.money(self.amount)} on {self.date}"
        return f"{cause} It becomes {moved}, so that they do not count twice."

    def cleared_change(self, day: dt.date) -> int:
        """What it does to the cleared balance on a day that is not before the new rows."""
        if not (self.is_wanted and self.start.cleared):
            return 0
        return self.amount - (self.start.amount if self.start.date <= day else 0)


def backdating_for(context: Context, plan: Plan, is_wanted: bool) -> Backdating | None:
    payee = select(col(Payee.id)).where(context.owns(Payee), col(Payee.key) == name_key(STARTING_BALANCE))
    its_own = (col(Transaction.account_id) == plan.account_id, col(Transaction.payee_id).in_(payee))
    starts = context.all(Transaction, *its_own, limit=2)
    if len(starts) != 1:
        return None
    (start,) = starts
    rows = [one.row for one in plan.added.values() if one.row.account == plan.account_id and one.row.date < start.date]
    if not rows:
        return None
    amount = context.currency.bounded(start.amount - sum(row.amount for row in rows))
    return Backdating(start, len(rows), min(row.date for row in rows), amount, is_wanted and not start.reconciled)


def backdate(change: Change, backdating: Backdating) -> None:
    draft = load_draft(change, backdating.start.id)
    draft.date = backdating.date
    draft.lines[0].amount += backdating.amount - draft.amount
    save(change, draft)
