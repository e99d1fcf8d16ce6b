"""Taking a bank's rows into an account. Files and syncs both end here."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import col

from pursefold.domain.ids import new_ids
from pursefold.domain.matching import Days, Incoming
from pursefold.services.core.change import Change
from pursefold.services.statements import pending
from pursefold.services.statements.adding import add_transactions
from pursefold.services.statements.bulk import Fields, insert_all
from pursefold.services.statements.known import Seen, Stored
from pursefold.services.statements.plan import Plan, plan_for
from pursefold.store.sql import chunks
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.statements import Sighting


@dataclass(frozen=True)
class Taken:
    added_ids: list[str]
    matched: int
    updated: int  # those of the matched that were pending, and have been booked or altered
    removed: int
    skipped: int
    wrote: bool

    @property
    def added(self) -> int:
        return len(self.added_ids)


def take_in(
    change: Change, account_id: str, rows: Iterable[Incoming], source: str, covers: Days | None = None
) -> Taken:
    """Add what is new and match the rest. If anything was written, the caller gives the change its summary.

    Rows of one `source` match each other only exactly. `covers` is the days for which `rows` is all that the source
    has: a pending row of those days that is not among them is replaced or removed. A deleted row stays deleted.
    """
    return carry_out(change, plan_for(change, account_id, rows, source, covers))


def carry_out(change: Change, plan: Plan) -> Taken:
    edits_before = len(change.journal)
    seen, stored = plan.holdings.seen, plan.holdings.stored
    first_seen: dict[int, str] = {}
    updated = 0
    for place, found in plan.matched.items():
        transaction_id = found.known.transaction_id
        if transaction_id in seen:
            updated += _see_again(change, seen[transaction_id], stored[transaction_id], plan.rows[place])
        else:
            first_seen[place] = transaction_id
    _confirm(change, [(stored[transaction_id], plan.rows[place]) for place, transaction_id in first_seen.items()])

    removed = sum(pending.drop(change, plan, known) for known in plan.vanished)
    forgotten = [*plan.vanished, *(addition.replaces for addition in plan.added.values() if addition.replaces)]
    for ids in chunks(seen[known.transaction_id].id for known in forgotten):
        change.delete_where(Sighting, col(Sighting.id).in_(ids))

    added = add_transactions(change, plan)
    became = first_seen | added
    sightings = [
        {"id": id_, "account_id": plan.account_id, "source": plan.source, "became": became[place]}
        | {"made_it": place in added, **_as_reported(plan.rows[place])}
        for id_, place in zip(new_ids(Sighting.id_prefix, len(became)), became, strict=True)
    ]
    insert_all(change, {Sighting: sightings})
    wrote = bool(sightings) or len(change.journal) > edits_before
    return Taken(
        [added[place] for place in sorted(added)], len(plan.matched), updated, removed, len(plan.skipped), wrote
    )


def _see_again(change: Change, seen: Seen, stored: Stored, row: Incoming) -> bool:
    """Tells whether the transaction itself was brought up to date."""
    is_unaltered = (seen.date, seen.amount, seen.pending) == (row.date, row.amount, row.pending)
    if (is_unaltered and seen.bank_id == row.bank_id) or (row.pending and not seen.pending):
        return False
    change.update(Sighting, seen.id, **_as_reported(row))
    if seen.pending and not is_unaltered:
        pending.bring_up_to_date(change, seen, row)
        return True
    if row.bank_id and stored.imported_id == seen.bank_id != row.bank_id:
        change.update(Transaction, stored.id, imported_id=row.bank_id)
    return False


def _confirm(change: Change, pairs: list[tuple[Stored, Incoming]]) -> None:
    """A transaction that was there first is cleared and learns the bank's id and text. All else in it stays."""
    for ids in chunks(stored.id for stored, row in pairs if not stored.cleared and not row.pending):
        change.update_where(Transaction, col(Transaction.id).in_(ids), cleared=True)
    unnamed = [(stored.id, row) for stored, row in pairs if not (stored.imported_id or stored.imported_payee)]
    learned = {id_: {"imported_id": row.bank_id, "imported_payee": row.payee} for id_, row in unnamed}
    change.update_each(Transaction, learned)


def _as_reported(row: Incoming) -> Fields:
    return {
        "date": row.date,
        "amount": row.amount,
        "bank_id": row.bank_id,
        "wording": row.wording,
        "pending": row.pending,
    }
