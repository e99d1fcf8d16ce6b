"""Entering transfers, and saying whether two transactions are one."""

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.core.models import AccountRef, CategoryRef, DayText, Notes, Request, Result, TransactionRef
from pursefold.core.operation import writes
from pursefold.core.resolve import resolve
from pursefold.core.starting_balances import decide_what_is_included
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.messages import message
from pursefold.ledger.drafts import Draft, load_draft
from pursefold.ledger.transfer_sides import forget_keeping_apart, keep_apart, link_sides
from pursefold.ledger.views import TransactionView, transaction_view
from pursefold.store.tables.ledger import Account
from pursefold.transactions.entry import NewTransaction, Size, create_transaction
from pursefold.transactions.search import OneTransaction


class NewTransfer(Request):
    from_account: AccountRef
    to_account: AccountRef
    amount: Size
    """Positive."""
    to_amount: Size | None = None
    """What arrives, if in another currency. By default, at the day's rate."""
    fee: Size | None = None
    """Leaves from_account besides the amount, and is spending."""
    fee_category: CategoryRef | None = None
    date: DayText | None = None
    notes: Notes = None
    category: CategoryRef | None = None
    """Only if one account is off budget."""
    allow_duplicate: bool = False


class TransferAnswer(OneTransaction):
    other_transaction_id: TransactionRef
    is_transfer: bool


class TransferAnswered(Result):
    is_transfer: bool
    sent: TransactionView
    received: TransactionView


@writes
def create_transfer(change: Change, request: NewTransfer) -> TransactionView:
    """Move money between two accounts, as two linked transactions. One that is already there is shown, not added."""
    source, target = resolve(change, Account, request.from_account), resolve(change, Account, request.to_account)
    if source.id == target.id:
        raise InvalidInput("Both sides are {account:q}. Name two different accounts.", account=source.name)
    currency = change.currency_of(source.id)
    amount = currency.to_major(-currency.to_minor(request.amount))
    fields = request.given("date", "notes", "category", "to_amount", "fee", "fee_category", "allow_duplicate")
    return create_transaction.within(
        change, NewTransaction(account=source.id, payee=target.id, amount=amount, **fields)
    )


@writes
def review_transfer(change: Change, request: TransferAnswer) -> TransferAnswered:
    """Link two transactions of opposite amounts as one transfer, or remember that they are none."""
    sides = (load_draft(change, id_) for id_ in (request.transaction_id, request.other_transaction_id))
    sent, received = sorted(sides, key=lambda side: side.amount)
    _require_possible_transfer(change, sent, received)
    ids, edits_before = [str(sent.id), str(received.id)], len(change.journal)
    described = {
        name: transaction_view(change, id_).describe() for name, id_ in zip(("sent", "received"), ids, strict=True)
    }
    if request.is_transfer:
        for one, other in ((sent, received), (received, sent)):
            require_open(change.get(Account, one.account_id))
            forget_keeping_apart(change, one, other)
        link_sides(change, [(sent, received)])
        decide_what_is_included(change, ids)
        change.record(message("Linked {sent} and {received} as a transfer", **described))
    else:
        keep_apart(change, sent, received)
        keep_apart(change, received, sent)
        if len(change.journal) > edits_before:
            change.record(message("Marked {sent} and {received} as not a transfer", **described))
    return TransferAnswered(
        is_transfer=request.is_transfer,
        sent=transaction_view(change, ids[0]),
        received=transaction_view(change, ids[1]),
    )


def _require_possible_transfer(change: Change, sent: Draft, received: Draft) -> None:
    if sent.account_id == received.account_id:
        account = change.get(Account, sent.account_id)
        raise InvalidInput("A transfer needs two accounts, but both sides are {account:q}.", account=account.name)
    is_exchange = change.currency_of(sent.account_id) != change.currency_of(received.account_id)
    if not sent.amount < 0 < received.amount or not (is_exchange or sent.amount == -received.amount):
        raise InvalidInput(
            "The sides of a transfer have opposite amounts, but these are {one} and {other}.",
            one=change.amount_to_word(sent.account_id, sent.amount),
            other=change.amount_to_word(received.account_id, received.amount),
        )
    for side in (sent, received):
        if side.is_split or side.starting_balance or side.lines[0].transfer_id:
            what = transaction_view(change, str(side.id)).describe()
            raise Conflict(
                "Nothing was changed: {what} is already a transfer, a split or a starting balance.", what=what
            )
