"""Remembering, for each account and layout, how its statements are read."""

import datetime as dt
from hashlib import sha256

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import Request
from pursefold.formats.statements.documents import Document
from pursefold.formats.statements.model import Fees, Signs, Statement, number_key
from pursefold.formats.tables.amounts import DecimalMark
from pursefold.formats.tables.dates import DateOrder
from pursefold.statements.columns import Columns
from pursefold.store.tables.ledger import Transaction
from pursefold.store.tables.statements import StatementMapping

_TRANSACTIONS_COMPARED = 2_000


class RememberedChoices(Request):
    """What a mapping holds, in the database and in an archive."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    signs: Signs | None = None
    """What a person chose."""
    shown_signs: Signs | None = None
    """What the last file showed."""
    fees: Fees | None = None
    part: str | None = None
    number: str | None = None
    columns: Columns | None = None


def layout_key(document: Document) -> str:
    return f"{document.format} {sha256(document.layout.encode()).hexdigest()[:8]}"


def remembered(context: Context, account_id: str, document: Document) -> RememberedChoices:
    stored = _stored(context, account_id, document)
    return RememberedChoices.model_validate(stored.choices if stored else {})


def account_with_layout(context: Context, document: Document) -> str | None:
    """One that remembers how to read it."""
    return min((one.account_id for one in context.having(StatementMapping, layout=layout_key(document))), default=None)


def history(context: Context, account_id: str) -> frozenset[tuple[dt.date, int]]:
    """The dates and amounts of the account's latest transactions, which a file that overlaps them must agree with."""
    latest = (
        select(col(Transaction.date), col(Transaction.amount))
        .where(context.owns(Transaction), col(Transaction.account_id) == account_id)
        .order_by(col(Transaction.date).desc(), col(Transaction.position).desc())
        .limit(_TRANSACTIONS_COMPARED)
    )
    return frozenset((day, amount) for day, amount in context.connection.execute(latest))


def remember(change: Change, account_id: str, document: Document, statement: Statement) -> bool:
    """What a person chose, and what this file settled and the next may not. Tells whether any of it is new."""
    stored = _stored(change, account_id, document)
    before = stored.choices if stored else {}
    is_numbered = statement.account is not None and statement.part == statement.account
    learnt = {
        "date_order": statement.date_order,
        "decimal_mark": statement.decimal_mark,
        "signs": statement.choices.signs,
        "shown_signs": statement.signs,
        "fees": statement.fees,
        "part": None if is_numbered else statement.part,
        "number": number_key(statement.account),
    }
    choices = {
        name: value for name, value in before.items() if name != "columns" and not (is_numbered and name == "part")
    }
    choices |= {name: str(value) for name, value in learnt.items() if value}
    if statement.choices.columns:
        choices["columns"] = ",".join(f"{role}={column}" for role, column in statement.choices.columns.items())
    if stored:
        change.update(StatementMapping, stored.id, choices=choices)
    elif choices:
        change.insert(StatementMapping(account_id=account_id, layout=layout_key(document), choices=choices))
    return choices != before


def _stored(context: Context, account_id: str, document: Document) -> StatementMapping | None:
    its_own = (col(StatementMapping.account_id) == account_id, col(StatementMapping.layout) == layout_key(document))
    return context.first(StatementMapping, *its_own)
