"""What becomes of a stored transaction when a bank first reports it. What a person set in it stays."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import col

from pursefold.core.attachments import move_attachments
from pursefold.core.change import Change
from pursefold.domain.ids import new_id
from pursefold.domain.matching import Incoming, Known, Origin, Pair
from pursefold.ledger.drafts import load_draft
from pursefold.ledger.joins import place_difference
from pursefold.ledger.transfer_sides import remove_transactions
from pursefold.ledger.writes import save
from pursefold.statements.candidates import Stored
from pursefold.statements.plan import Plan
from pursefold.store.tables.ledger import Line, Tagging, Transaction
from pursefold.store.tables.statements import Match

Fields = dict[str, Any]


def confirm(change: Change, plan: Plan, imported_row_ids: Mapping[int, str]) -> None:
    """For the matched rows at these places."""
    updates, matches = {}, []
    for place, imported_row_id in imported_row_ids.items():
        row, pair = plan.rows[place], plan.matched[place]
        known, stored = pair.known, plan.candidates.stored[pair.known.transaction_id]
        if known.together_with:
            _join(change, known)
        if known.estimate and row.amount != known.amount:
            _settle_estimate(change, stored.id, row.amount)
        updates[stored.id] = _learned(stored, pair, row)
        if pair.doubtful or not known.is_reported:
            matches.append(_as_match(change, stored, pair, row) | {"imported_row_id": imported_row_id})
    change.update_each(Transaction, {id_: fields for id_, fields in updates.items() if fields})
    change.insert_all({Match: matches})


def _settle_estimate(change: Change, transaction_id: str, amount: int) -> None:
    draft = load_draft(change, transaction_id)
    place_difference(draft, amount)
    save(change, draft)


def _learned(stored: Stored, pair: Pair, row: Incoming) -> Fields:
    fields: Fields = {} if stored.cleared or row.pending else {"cleared": True}
    if not pair.known.is_reported or not (stored.imported_id or stored.imported_payee):
        fields |= {"imported_id": row.bank_id or stored.imported_id, "imported_payee": row.payee}
    if pair.known.origin is Origin.MADE and not stored.reconciled:
        fields["date"] = row.date
    return fields | {"needs_review": True} if pair.doubtful else fields


def _as_match(change: Change, stored: Stored, pair: Pair, row: Incoming) -> Fields:
    return {
        "id": new_id(Match.id_prefix),
        "transaction_id": stored.id,
        "position": change.next_position(),
        "doubtful": pair.doubtful,
        "unmatched": False,
        "bank_date": row.date,
        "bank_amount": row.amount,
        "bank_payee": row.payee,
        "bank_notes": row.notes,
        "bank_payee_id": None,
        "bank_category_id": None,
        "own_date": stored.date,
        "own_amount": pair.known.amount if pair.known.together_with else stored.amount,
        "own_cleared": stored.cleared,
        "own_reported": pair.known.is_reported,
    }


def _join(change: Change, known: Known) -> None:
    """Make one split of the sides that the bank reports as one amount."""
    first = load_draft(change, known.transaction_id)
    for position, other_id in enumerate(known.together_with, len(first.lines)):
        other = load_draft(change, other_id)
        change.update(Transaction, str(first.id), amount=known.amount)
        change.update(Line, str(other.lines[0].id), transaction_id=first.id, position=position, notes=other.notes)
        for tag_id in other.tag_ids - first.tag_ids:
            change.insert(Tagging(transaction_id=str(first.id), tag_id=tag_id))
        first.tag_ids |= other.tag_ids
        move_attachments(change, other_id, str(first.id))
        remove_transactions(change, col(Transaction.id) == other_id)
