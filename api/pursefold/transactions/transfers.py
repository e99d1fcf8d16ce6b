"""Entering transfers."""

from typing import Annotated

from pydantic import Field

from pursefold.core.change import Change
from pursefold.core.models import AccountRef, Amount, CategoryRef, DayText, Notes, Request
from pursefold.core.operation import writes
from pursefold.core.resolve import resolve
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.views import TransactionView
from pursefold.store.tables.ledger import Account
from pursefold.transactions.entry import NewTransaction, create_transaction


class NewTransfer(Request):
    from_account: AccountRef
    to_account: AccountRef
    amount: Annotated[Amount, Field(gt=0)]
    """Positive."""
    date: DayText | None = None
    notes: Notes = None
    category: CategoryRef | None = None
    """Only if one account is off budget."""
    allow_duplicate: bool = False


@writes
def create_transfer(change: Change, request: NewTransfer) -> TransactionView:
    """Move money between two accounts, as two linked transactions. One that is already there is shown, not added."""
    source, target = resolve(change, Account, request.from_account), resolve(change, Account, request.to_account)
    if source.id == target.id:
        raise InvalidInput("Both sides are {account:q}. Name two different accounts.", account=source.name)
    amount = change.money(-change.currency.to_minor(request.amount))
    fields = request.given("date", "notes", "category", "allow_duplicate")
    entry = NewTransaction(account=source.id, payee=target.id, amount=amount, **fields)
    return create_transaction.within(change, entry)
