"""Entering many transactions at once: all of them, or none."""

from typing import Annotated, Literal

from pydantic import Field

from pursefold.core.change import Change
from pursefold.core.models import Money, Request, Result
from pursefold.core.operation import writes
from pursefold.domain import limits
from pursefold.domain.errors import Duplicate, InvalidInput, Refusal
from pursefold.domain.messages import counted
from pursefold.ledger.drafts import Draft, load_draft
from pursefold.ledger.duplicates import require_new
from pursefold.ledger.views import TransactionView, transaction_views
from pursefold.ledger.writes import save
from pursefold.store.tables.ledger import Account
from pursefold.transactions.entry import NewTransaction, draft_from

Effect = Literal["stays_in_budget", "leaves_budget", "enters_budget", "outside_budget"]

_MOST_FAULTS_LISTED = 50


class NewTransactions(Request):
    transactions: Annotated[list[NewTransaction], Field(min_length=1, max_length=limits.ITEMS_PER_BATCH)]
    allow_duplicate: bool = False
    """For every row."""


class TransferAdded(Result):
    id: str
    amount: Money
    from_account: str
    to_account: str
    effect: Effect


class TransactionsAdded(Result):
    items: list[TransactionView]
    """In the order in which they were sent."""
    total: Money
    transfers: list[TransferAdded]


@writes
def create_transactions(change: Change, request: NewTransactions) -> TransactionsAdded:
    """Add several transactions, all or none. Use it for more than one. Give a transfer once, from either side."""
    saved: dict[int, Draft] = {}
    faults: dict[int, Refusal] = {}
    for number, row in enumerate(request.transactions, 1):
        try:
            with change.attempt():  # The later rows are still checked, and must not meet half of this one.
                draft = draft_from(change, row)
                require_new(change, draft, request.allow_duplicate or row.allow_duplicate, in_bulk=True)
                transaction_id = save(change, draft)
            saved[number] = load_draft(change, transaction_id)
        except Refusal as refusal:
            faults[number] = refusal
    if faults:
        raise _refusal(faults, saved)
    drafts = list(saved.values())
    items = transaction_views(change, drafts)
    total = change.money(sum(draft.amount for draft in drafts))
    change.record(f"Added {items[0].describe()}")
    if len(items) > 1:
        change.summary += f" and {len(items) - 1:,} more, {total} in all"
    return TransactionsAdded(items=items, total=total, transfers=_transfers(change, drafts))


def _refusal(faults: dict[int, Refusal], saved: dict[int, Draft]) -> Refusal:
    """Duplicates alone are a question, not an error."""
    # The saved rows are about to be rolled back, so their ids would lead nowhere.
    row_of = {
        id_: f"row {number}"
        for number, draft in saved.items()
        for id_ in (draft.id, *(line.transfer_transaction_id for line in draft.lines))
    }
    sentences = [f"Nothing was added: {len(faults):,} of {counted(len(faults) + len(saved), 'row')} cannot be used."]
    for number, fault in list(faults.items())[:_MOST_FAULTS_LISTED]:
        reason = str(fault).removeprefix("Nothing was added: ")
        if isinstance(fault, Duplicate):
            reason = reason.replace(fault.existing_id, row_of.get(fault.existing_id, fault.existing_id))
        sentences.append(f"Row {number}: {reason}")
    if rest := list(faults)[_MOST_FAULTS_LISTED:]:
        sentences.append(f"Also rows {', '.join(map(str, rest))}.")
    if saved:
        sentences.append("The others are fine, but were not written either. Mend or drop those named, and send again.")
    message = "\n".join(sentences)
    twins = [fault.existing_id for fault in faults.values() if isinstance(fault, Duplicate)]
    stored = [id_ for id_ in twins if id_ not in row_of]
    return Duplicate(message, stored[0]) if stored and len(twins) == len(faults) else InvalidInput(message)


def _transfers(change: Change, drafts: list[Draft]) -> list[TransferAdded]:
    accounts, found = change.by_id(Account), []
    for draft in drafts:
        for line in draft.lines:
            if line.transfer_account_id:
                own, other = accounts[draft.account_id], accounts[line.transfer_account_id]
                source, target = (own, other) if line.amount < 0 else (other, own)
                found.append(
                    TransferAdded(
                        id=str(draft.id),
                        amount=change.money(abs(line.amount)),
                        from_account=source.name,
                        to_account=target.name,
                        effect=_effect_on_budget(source, target),
                    )
                )
    return found


def _effect_on_budget(source: Account, target: Account) -> Effect:
    if source.off_budget:
        return "outside_budget" if target.off_budget else "enters_budget"
    return "leaves_budget" if target.off_budget else "stays_in_budget"
