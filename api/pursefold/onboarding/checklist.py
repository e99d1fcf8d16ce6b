"""The first steps of a new budget. Nothing is stored: each is done when the budget shows it."""

import datetime as dt
from typing import NamedTuple

from sqlmodel import col

from pursefold.core import clock
from pursefold.core.context import Context
from pursefold.ledger.filters import UNREVIEWED
from pursefold.store.tables.ledger import Account, BudgetedAmount, Transaction

# After this, Home's list of what needs attention has whatever is left.
_NEW_FOR = dt.timedelta(days=30)


class FirstSteps(NamedTuple):
    has_accounts: bool
    has_transactions: bool
    has_budgeted: bool
    has_reviewed: bool


def first_steps(context: Context) -> FirstSteps | None:
    """None once all are done. Later imports, which wait for review in their turn, do not bring the list back."""
    has_budgeted = context.first(BudgetedAmount) is not None
    if has_budgeted and clock.now() - context.budget.created_at > _NEW_FOR:
        return None
    has_transactions = context.first(Transaction, ~col(Transaction.starting_balance)) is not None
    from_the_start = col(Transaction.date) <= context.budget.created_at.date()
    has_reviewed = has_transactions and context.first(Transaction, UNREVIEWED, from_the_start) is None
    steps = FirstSteps(bool(context.by_id(Account)), has_transactions, has_budgeted, has_reviewed)
    return None if all(steps) else steps
