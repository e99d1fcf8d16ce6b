"""Entering one charge across several categories."""

from typing import Annotated

from pydantic import Field

from pursefold.domain import limits
from pursefold.services.core.change import Change
from pursefold.services.core.models import AccountRef, Amount, CategoryRef, DayText, Notes, PayeeRef, Request
from pursefold.services.core.operation import writes
from pursefold.services.transactions.entry import NewTransaction, create_transaction
from pursefold.services.transactions.views import TransactionView


class SplitPart(Request):
    category: CategoryRef
    amount: Amount
    notes: Notes = None


class NewSplit(Request):
    account: AccountRef
    amount: Amount
    """The total, negative for money out. The splits must sum to it."""
    splits: Annotated[list[SplitPart], Field(min_length=2, max_length=limits.LINES_PER_SPLIT)]
    payee: PayeeRef | None = None
    date: DayText | None = None
    notes: Notes = None
    cleared: bool | None = None
    allow_duplicate: bool = False


@writes
def create_split_transaction(change: Change, request: NewSplit) -> TransactionView:
    """Add one transaction across two or more categories. One that is already there is shown, not added."""
    fields = request.model_dump(exclude_unset=True)
    return create_transaction.within(change, NewTransaction(lines=fields.pop("splits"), **fields))
