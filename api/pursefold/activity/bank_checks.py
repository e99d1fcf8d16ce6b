"""What an undo must see to, so that each payment that a bank made is still in its account once."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

from sqlmodel import col

from pursefold.activity.obstacles import Later
from pursefold.core.change import Change
from pursefold.core.change_log import Recorded, Written, rows_now
from pursefold.core.starting_balances import STATED
from pursefold.domain.matching import NEAR_DAYS
from pursefold.store.sql import chunks
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.statements import ImportedTransaction

Tables = Mapping[Recorded, Written]

_NEAR = dt.timedelta(days=NEAR_DAYS)


def leave_out_starting_balance_moves(change: Change, tables: Tables) -> None:
    """The write path moved a starting balance for what it includes, and moves it again for what is then left."""
    transactions, lines = tables.get(Transaction, Written()), tables.get(Line, Written())
    for start in change.having(Transaction, starting_balance=True) if transactions.updated else ():
        if start.id in transactions.updated and _was_moved(change, tables, start.account_id):
            _leave_out(transactions, start.id, {"amount", "date"})
            _leave_out(lines, change.having(Line, transaction_id=start.id, position=0)[0].id, {"amount"})


def require_none_reported_since(change: Change, tables: Tables, later: Later) -> None:
    """A transaction that a later statement or sync lists too is not this change's alone to take away."""
    own = tables.get(ImportedTransaction, Written())
    found_later = later.first_values(ImportedTransaction.__tablename__) if own.inserted or own.updated else {}
    ours = [
        one
        for ids in chunks(found_later.keys() & {*own.inserted, *own.updated})
        for one in change.having(ImportedTransaction, id=ids)
    ]
    relisted = (one for one in ours if found_later[one.id].get("listed_in", one.listed_in) != one.listed_in)
    of_its_transactions = (
        one
        for ids in chunks(tables.get(Transaction, Written()).inserted)
        for one in change.having(ImportedTransaction, became=ids)
    )
    for seen in chain(
        relisted, (one for one in of_its_transactions if one.id not in own.inserted and later.inserted(one))
    ):
        raise later.blocks(f"the bank has reported the transaction {seen.became} of {seen.date} again", seen.id)


def require_none_doubled(change: Change, tables: Tables, later: Later) -> None:
    """While a transaction was gone, the bank or a person may have entered the same payment afresh."""
    returning = tables.get(Transaction, Written()).deleted
    their_sightings = {row["became"]: row for row in tables.get(ImportedTransaction, Written()).deleted.values()}
    still_seen = {one.became for ids in chunks(returning) for one in change.having(ImportedTransaction, became=ids)}
    by_place = defaultdict(list)
    for row in returning.values():
        if not row["starting_balance"]:
            by_place[row["account_id"], row["amount"]].append(row)
    days = [row["date"] for row in returning.values()] or [change.today]
    for amounts in chunks({amount for _, amount in by_place}):
        near = (col(Transaction.date).between(min(days) - _NEAR, max(days) + _NEAR), ~col(Transaction.starting_balance))
        for twin in change.all(Transaction, col(Transaction.amount).in_(amounts), *near):
            rows = [row for row in by_place[twin.account_id, twin.amount] if abs(row["date"] - twin.date) <= _NEAR]
            if not rows or twin.id in tables[Transaction].inserted or not later.inserted(twin):
                continue
            sightings = change.having(ImportedTransaction, became=twin.id)
            for row in rows:
                if row["id"] in still_seen:  # Statements went on finding it, so only a person can have doubled it.
                    is_doubled = not sightings
                elif seen := their_sightings.get(row["id"]):
                    is_doubled = all(one.source != seen["source"] or one.date == seen["date"] for one in sightings)
                else:
                    is_doubled = bool(sightings)
                if is_doubled:
                    raise later.blocks(f"the payment of {row['date']} came in again, as {twin.id}", twin.id)


def _was_moved(change: Change, tables: Tables, account_id: str) -> bool:
    before, _ = tables.get(Account, Written()).updated.get(account_id, ({}, {}))
    written = tables[Transaction]
    rows = (
        *written.deleted.values(),
        *(before for before, _ in written.updated.values()),
        *rows_now(change, Transaction, [*written.inserted, *written.updated]).values(),
    )
    return not STATED.isdisjoint(before) or any(row.get("in_starting_balance") for row in rows)


def _leave_out(written: Written, row_id: str, names: set[str]) -> None:
    if sides := written.updated.pop(row_id, None):
        before, after = ({name: value for name, value in side.items() if name not in names} for side in sides)
        if after:
            written.updated[row_id] = (before, after)
