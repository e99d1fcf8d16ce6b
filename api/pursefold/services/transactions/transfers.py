"""Entering transfers, and keeping one movement from being written from both its sides."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field
from sqlmodel import col

from pursefold.domain.errors import Duplicate, InvalidInput
from pursefold.domain.text import quoted
from pursefold.services.core.change import Change
from pursefold.services.core.models import AccountRef, Amount, CategoryRef, DayText, Notes, Request
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import resolve
from pursefold.services.transactions.drafts import Draft, drafts_of
from pursefold.services.transactions.entry import TransactionFields, draft_from, require_new
from pursefold.services.transactions.saving import save
from pursefold.services.transactions.views import TransactionView, transaction_view
from pursefold.store.tables.ledger import Account, Transaction

Effect = Literal["stays_in_budget", "leaves_budget", "enters_budget", "outside_budget"]

# Two banks usually post one movement a day apart. Two days apart, it counts as two.
_ONE_DAY = dt.timedelta(days=1)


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
    """Move money between two accounts, as two linked rows. One that is already there is shown, not added."""
    source, target = resolve(change, Account, request.from_account), resolve(change, Account, request.to_account)
    if source.id == target.id:
        raise InvalidInput(f"Both sides are {quoted(source.name)}. Name two different accounts.")
    amount = change.money(-change.currency.to_minor(request.amount))
    fields = request.given("date", "notes", "category")
    draft = draft_from(change, TransactionFields(account=source.id, payee=target.id, amount=amount, **fields))
    require_new_on_both_sides(change, draft, request.allow_duplicate)
    view = transaction_view(change, save(change, draft))
    change.summary = f"Added the transfer {view.describe()}"
    return view


def require_new_on_both_sides(change: Change, draft: Draft, allow_duplicate: bool) -> None:
    require_new(change, draft, allow_duplicate)
    if not allow_duplicate and (twin := _other_side_entered(change, draft) or _made_as_other_side(change, draft)):
        raise Duplicate(
            f"Nothing was added: this and {twin} look like the two sides of one transfer, which would then be "
            f"written twice: {transaction_view(change, twin).describe()}. "
            "If they really are two movements, set allow_duplicate to true.",
            twin,
        )


def effect_on_budget(source: Account, target: Account) -> Effect:
    if source.off_budget:
        return "outside_budget" if target.off_budget else "enters_budget"
    return "leaves_budget" if target.off_budget else "stays_in_budget"


def _other_side_entered(change: Change, draft: Draft) -> str | None:
    """An ordinary row in a transfer's other account, such as the card's own "payment received"."""
    for line in draft.lines:
        if line.transfer_account_id:
            for row in drafts_of(change, _near(change, line.transfer_account_id, -line.amount, draft.date)):
                if not any(one.transfer_id for one in row.lines):
                    return row.id
    return None


def _made_as_other_side(change: Change, draft: Draft) -> str | None:
    """A row that a transfer from another account made here. A second payment from the same side is no such row."""
    rows = _near(change, draft.account_id, draft.amount, draft.date)
    for row, stored in zip(rows, drafts_of(change, rows), strict=True):
        line = stored.lines[0]
        is_same_route = draft.lines[0].transfer_account_id in (None, line.transfer_account_id)
        if line.transfer_transaction_id and is_same_route:
            entered_first = change.get(Transaction, line.transfer_transaction_id)
            if entered_first.position < row.position:
                return entered_first.id
    return None


def _near(change: Change, account_id: str, amount: int, day: dt.date) -> list[Transaction]:
    return change.all(
        Transaction,
        col(Transaction.account_id) == account_id,
        col(Transaction.date).between(day - _ONE_DAY, day + _ONE_DAY),
        col(Transaction.amount) == amount,
    )
