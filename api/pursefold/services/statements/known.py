"""What an account holds around the days of some incoming rows, in the form in which it is matched."""

import datetime as dt
from dataclasses import dataclass
from typing import NamedTuple, cast

from sqlalchemy import select

from pursefold.domain.matching import SAME_ID_DAYS, Days, Known, Origin
from pursefold.services.core.context import Context
from pursefold.store.sql import Condition, chunks, same_budget
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Payee, Transaction
from pursefold.store.tables.log import LoggedChange, LoggedRow
from pursefold.store.tables.statements import Sighting

_transaction, _payee, _sighting = (table_of(model) for model in (Transaction, Payee, Sighting))


class Stored(NamedTuple):
    id: str
    date: dt.date
    amount: int
    cleared: bool
    reconciled: bool
    imported_id: str | None
    imported_payee: str | None
    payee: str | None


class Seen(NamedTuple):
    id: str
    became: str
    source: str
    date: dt.date
    amount: int
    bank_id: str | None
    wording: int
    pending: bool
    made_it: bool


@dataclass(frozen=True)
class Holdings:
    """Both mappings go by the transaction's id. One that was seen and is not stored was deleted."""

    stored: dict[str, Stored]
    seen: dict[str, Seen]  # by this source
    known: list[Known]


def holdings_around(context: Context, account_id: str, source: str, days: Days) -> Holdings:
    margin = dt.timedelta(days=SAME_ID_DAYS)
    first, last = days[0] - margin, days[1] + margin
    stored = _stored(context, _transaction.c.account_id == account_id, _transaction.c.date.between(first, last))
    statement = select(*(_sighting.c[name] for name in Seen._fields)).where(
        context.owns(Sighting), _sighting.c.account_id == account_id, _sighting.c.date.between(first, last)
    )
    sightings = list(map(Seen._make, context.connection.execute(statement).all()))
    seen = {one.became: one for one in sightings if one.source == source}
    seen_by_others = {one.became: one for one in sightings if one.source != source}
    for ids in chunks(seen.keys() - stored.keys()):  # Moved to another day or account, unless they were deleted.
        stored |= _stored(context, _transaction.c.id.in_(ids))
    for undone in _taken_back(context, seen.keys() - stored.keys()):
        del seen[undone]

    known = [_known(row, seen.get(row.id), seen_by_others.get(row.id)) for row in stored.values()]
    known += [_as_seen(one, None) for one in seen.values() if one.became not in stored]
    return Holdings(stored, seen, known)


def _stored(context: Context, *where: Condition) -> dict[str, Stored]:
    statement = (
        select(*(_transaction.c[name] for name in Stored._fields[:-1]), _payee.c.name)
        .outerjoin(_payee, same_budget(_payee.c.id, _transaction.c.payee_id))
        .where(context.owns(Transaction), *where)
        .order_by(_transaction.c.date, _transaction.c.position)
    )
    return {row[0]: Stored._make(row) for row in context.connection.execute(statement).all()}


def _taken_back(context: Context, missing_ids: set[str]) -> set[str]:
    """Those that went because what made them was undone, which says nothing against their coming again."""
    edit, change = table_of(LoggedRow), table_of(LoggedChange)
    removed_by: dict[str, list[str]] = {}
    made_by: dict[str, str | None] = {}
    for ids in chunks(missing_ids):
        statement = (
            select(edit.c.row_id, edit.c.before, edit.c.after.is_(None), change.c.id, change.c.undid)
            .join(change, same_budget(change.c.id, edit.c.change_id))
            .where(context.owns(LoggedRow), edit.c.row_id.in_(ids))
            .order_by(change.c.version)
        )
        for row_id, before, is_delete, change_id, undid in context.connection.execute(statement):
            made_by.setdefault(row_id, before.get("change_id") if before else change_id)
            if is_delete:
                removed_by[row_id] = undid or []
                made_by[row_id] = made_by[row_id] or before["change_id"]
    return {row_id for row_id, undid in removed_by.items() if cast(str, made_by[row_id]) in undid}


def _known(row: Stored, seen: Seen | None, seen_by_another: Seen | None) -> Known:
    if seen:
        return _as_seen(seen, row.imported_payee or row.payee)
    names = f"{row.payee or ''} {row.imported_payee or ''}"
    if seen_by_another:
        return Known(row.id, Origin.OTHER_SOURCE, seen_by_another.date, seen_by_another.amount, names, row.imported_id)
    origin = Origin.OTHER_SOURCE if row.cleared and (row.imported_id or row.imported_payee) else Origin.TYPED
    return Known(row.id, origin, row.date, row.amount, names, row.imported_id)


def _as_seen(seen: Seen, payee: str | None) -> Known:
    return Known(
        seen.became, Origin.SAME_SOURCE, seen.date, seen.amount, payee, seen.bank_id, seen.wording, seen.pending
    )
