"""How much waits for a person. Every page shows it, so it must be cheap in a large budget."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.domain.months import add_months
from pursefold.execution.proposals import count_waiting_proposals
from pursefold.store.tables.ledger import Account, Transaction
from pursefold.transactions.register import to_review_by_account


class Waiting(NamedTuple):
    to_review: int
    proposals: int


def count_waiting(context: Context) -> Waiting:
    # A proposal can expire while the version stays, so that count is not cached.
    return Waiting(to_review_by_account(context).total(), count_waiting_proposals(context))


def unreconciled_accounts(context: Context) -> list[Account]:
    """Open on-budget accounts that had transactions last month, and have nothing reconciled since that month began."""
    month = add_months(context.calendar.month_of(context.today), -1)
    accounts = {one.id: one for one in context.by_id(Account).values() if not (one.closed or one.off_budget)}
    recent = (col(Transaction.account_id).in_(accounts), col(Transaction.date) >= context.calendar.first_day(month))
    statement = (
        select(col(Transaction.account_id))
        .where(context.owns(Transaction), *recent)
        .group_by(col(Transaction.account_id))
        .having(
            func.min(Transaction.date) <= context.calendar.last_day(month),
            func.count().filter(col(Transaction.reconciled)) == 0,
        )
    )
    behind = set(context.connection.scalars(statement))
    return [account for account in accounts.values() if account.id in behind]
