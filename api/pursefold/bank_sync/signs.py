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
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.statements import ImportedTransaction, Match


def reverse_synced(change: Change, account_id: str, provider_key: str, fetched_since: dt.date) -> None:
    """What nobody has worked on is taken out if it is about to come again, so that it meets the matching and the rules.

    The rest has its sign reversed where that is safe, and goes back to Review either way.
    """
    sightings = change.all(
        ImportedTransaction,
        col(ImportedTransaction.account_id) == account_id,
        col(ImportedTransaction.source) == provider_key,
    )
    stored = [row for ids in chunks(one.became for one in sightings) for row in change.having(Transaction, id=ids)]
    drafts = {draft.id: draft for draft in drafts_of(change, stored)}
    for sighting in sightings:
        draft = drafts.get(sighting.became)
        is_untouched = draft is not None and _is_untouched(draft, sighting)
        # One that matched a typed transaction matched the wrong one.
        if sighting.date >= fetched_since and (is_untouched or not sighting.made_it):
            change.delete(ImportedTransaction, sighting.id)
            change.delete_where(
                Match, col(Match.transaction_id) == sighting.became, col(Match.sighting_id) == sighting.id
            )
        else:
            change.update(ImportedTransaction, sighting.id, amount=-sighting.amount)
        if draft and is_untouched and sighting.date >= fetched_since:
            remove(change, draft)
        elif draft:
            _reverse(change, draft, sighting)


def remove_opening_balance(change: Change, account_id: str) -> bool:
    """Tells whether the account is left without one. One that is reconciled stays."""
    start = starting_transaction(change, account_id)
    if start and start.reconciled:
        return False
    if start:
        remove(change, load_draft(change, start.id))
        change.settle()
    return True


def _is_as_reported(draft: Draft, sighting: ImportedTransaction) -> bool:
    return sighting.made_it and (draft.account_id, draft.amount) == (sighting.account_id, sighting.amount)


def _is_untouched(draft: Draft, sighting: ImportedTransaction) -> bool:
    is_worked_on = draft.reconciled or draft.is_split or draft.tag_ids or draft.lines[0].transfer_id
    return _is_as_reported(draft, sighting) and draft.needs_review and not is_worked_on


def _reverse(change: Change, draft: Draft, sighting: ImportedTransaction) -> None:
    other_sides = [line.transfer_transaction_id for line in draft.lines if line.transfer_transaction_id]
    if _is_as_reported(draft, sighting) and not any(change.get(Transaction, id_).cleared for id_ in other_sides):
        for line in draft.lines:
            line.amount = -line.amount
        with suppress(Locked), change.attempt():
            save(change, draft)
    change.update(Transaction, sighting.became, needs_review=True)
