"""Putting right what was synced with the wrong signs."""

import datetime as dt
from contextlib import suppress

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.guards import Locked
from pursefold.core.starting_balances import starting_transaction
from pursefold.ledger.drafts import Draft, drafts_of, load_draft
from pursefold.ledger.writes import remove, save
from pursefold.store.sql import chunks
from pursefold.store.tables.attachments import Attachment
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.statements import ImportedTransaction, Match


def reverse_synced(change: Change, account_id: str, provider_key: str, fetched_since: dt.date) -> None:
    """What nobody has worked on is taken out if it is about to come again, so that it meets the matching and the rules.

    The rest has its sign reversed where that is safe, and goes back to Review either way.
    """
    imported_rows = change.all(
        ImportedTransaction,
        col(ImportedTransaction.account_id) == account_id,
        col(ImportedTransaction.source) == provider_key,
    )
    stored = [row for ids in chunks(one.became for one in imported_rows) for row in change.having(Transaction, id=ids)]
    drafts = {draft.id: draft for draft in drafts_of(change, stored)}
    with_files = {one.transaction_id for one in change.having(Attachment)}
    for imported_row in imported_rows:
        draft = drafts.get(imported_row.became)
        is_untouched = draft is not None and draft.id not in with_files and _is_untouched(draft, imported_row)
        # One that matched a typed transaction matched the wrong one.
        if imported_row.date >= fetched_since and (is_untouched or not imported_row.made_it):
            change.delete(ImportedTransaction, imported_row.id)
            change.delete_where(
                Match, col(Match.transaction_id) == imported_row.became, col(Match.imported_row_id) == imported_row.id
            )
        else:
            change.update(ImportedTransaction, imported_row.id, amount=-imported_row.amount)
        if draft and is_untouched and imported_row.date >= fetched_since:
            remove(change, draft)
        elif draft:
            _reverse(change, draft, imported_row)


def remove_opening_balance(change: Change, account_id: str) -> bool:
    """Tells whether the account is left without one. One that is reconciled stays."""
    start = starting_transaction(change, account_id)
    if start and start.reconciled:
        return False
    if start:
        remove(change, load_draft(change, start.id))
        change.settle()
    return True


def attachments_of_opening_balance(change: Change, account_id: str) -> list[Attachment]:
    start = starting_transaction(change, account_id)
    return change.having(Attachment, transaction_id=start.id) if start else []


def _is_as_reported(draft: Draft, imported_row: ImportedTransaction) -> bool:
    return imported_row.made_it and (draft.account_id, draft.amount) == (imported_row.account_id, imported_row.amount)


def _is_untouched(draft: Draft, imported_row: ImportedTransaction) -> bool:
    is_worked_on = draft.reconciled or draft.is_split or draft.tag_ids or draft.lines[0].transfer_id
    return _is_as_reported(draft, imported_row) and draft.needs_review and not is_worked_on


def _reverse(change: Change, draft: Draft, imported_row: ImportedTransaction) -> None:
    other_sides = [line.transfer_transaction_id for line in draft.lines if line.transfer_transaction_id]
    if _is_as_reported(draft, imported_row) and not any(change.get(Transaction, id_).cleared for id_ in other_sides):
        for line in draft.lines:
            line.amount = -line.amount
        with suppress(Locked), change.attempt():
            save(change, draft)
    change.update(Transaction, imported_row.became, needs_review=True)
