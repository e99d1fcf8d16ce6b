"""Which of a change's rows must stay as they are when some of them cannot be undone.

A transaction stays whole, with the other side of its transfer and what a bank reported of it. A move of budgeted money
stays whole. What stays keeps what it needs, such as the new category that it is in. All else can go back.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from pursefold.activity.bank_checks import Tables
from pursefold.activity.obstacles import transactions_in
from pursefold.core.change import Change
from pursefold.core.change_log import Recorded, rows_now
from pursefold.core.guards import Fields
from pursefold.store.sql import chunks
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.ledger import BudgetedAmount, Category, Hold, Line, Payee, Tag, Transaction
from pursefold.store.tables.log import LoggedChange, LoggedRow
from pursefold.store.tables.people import Budget

# By these a row is a part of a transaction, or is its other side.
_TO_A_TRANSACTION = {"transaction_id", "became", "transfer_id", "payment_line_id", "imported_row_id"}
_BUDGETING = (BudgetedAmount, Hold)
# A transaction can do without one of these when it is brought back. It cannot do without its account.
_LABELS = (Category, Payee, Tag)
# A bank link remembers only whether these were undone, to fetch their days again.
_OF_BANK_LINKS = ("run_bank_sync", "link_bank_accounts", "confirm_bank_balance")


class _Row(NamedTuple):
    model: Recorded
    id: str
    before: Fields | None
    after: Fields | None
    whole: Fields  # as far as it is known

    def references(self) -> Iterator[tuple[str, str]]:
        """Each column that names a row, with each id that it held."""
        for side in (self.before or {}, self.after or {}, self.whole):
            for name, value in side.items():
                if value and (name in _TO_A_TRANSACTION or name.endswith("_id")) and name != "budget_id":
                    yield name, value

    @property
    def is_of_a_transaction(self) -> bool:
        return self.model is Transaction or not _TO_A_TRANSACTION.isdisjoint(self.model.model_fields)

    def changes(self, name: str) -> bool:
        return self.before is not None and name in (self.after or {})


class _Links:
    """Between the ids of rows, and keys that stand for whatever else several rows share."""

    def __init__(self) -> None:
        self._kept_by: dict[Any, set[Any]] = defaultdict(set)

    def keeps(self, staying: Any, needed: Any) -> None:
        self._kept_by[staying].add(needed)

    def together(self, one: Any, other: Any) -> None:
        self.keeps(one, other)
        self.keeps(other, one)

    def kept_by(self, staying: Collection[Any]) -> set[Any]:
        found, waiting = set(staying), list(staying)
        while waiting:
            more = self._kept_by[waiting.pop()] - found
            found |= more
            waiting += more
        return found


def rows_that_stay(change: Change, target: LoggedChange, tables: Tables, blocked: Collection[str]) -> set[str]:
    """The ids of the blocked rows, and of all the others that stay with them."""
    rows = _rows_of(change, target, tables)
    # An undo stands or falls with the changes that it marks as undone. A budget's settings bear on every row.
    if target.undid or target.undid_in_part or Budget in tables or target.operation in _OF_BANK_LINKS:
        return set(rows)
    links = _Links()
    reshapes = any(
        row.after is None and not (row.is_of_a_transaction or row.model in _BUDGETING) for row in rows.values()
    )
    for row in rows.values():
        _link_references(links, row, rows)
        if row.model is Transaction:
            _link_transaction(links, row)
        elif not (row.is_of_a_transaction or row.model in _BUDGETING) and (reshapes or row.changes("position")):
            links.together(row.id, "a merge, a delete or a new order")
    _link_transfers(links, change, rows.values())
    _link_moves(links, change, rows.values())
    return links.kept_by(blocked) & rows.keys()


def _rows_of(change: Change, target: LoggedChange, tables: Tables) -> dict[str, _Row]:
    logged = {one.row_id: one.transaction_id for one in change.having(LoggedRow, change_id=target.id)}
    rows = {}
    for model, written in tables.items():
        sides: dict[str, tuple[Fields | None, Fields | None]] = {
            **{id_: (None, after) for id_, after in written.inserted.items()},
            **{id_: (before, None) for id_, before in written.deleted.items()},
            **written.updated,
        }
        now = rows_now(change, model, sides)
        for id_, (before, after) in sides.items():
            whole = {"transaction_id": logged.get(id_), **now.get(id_, {}), **(before or {}), **(after or {})}
            rows[id_] = _Row(model, id_, before, after, whole)
    return rows


def _link_references(links: _Links, row: _Row, rows: dict[str, _Row]) -> None:
    for name, id_ in row.references():
        other = rows.get(id_)
        if name in _TO_A_TRANSACTION or name == "rule_id":
            links.together(row.id, id_)
        elif name == "payee_id" and row.is_of_a_transaction:
            links.keeps(row.id, ("spellings", id_))
        elif row.model is PayeeAlias and not row.whole.get("renamed_to"):
            links.keeps(("spellings", id_), row.id)
        if name == "account_id" and row.model is Transaction:
            links.keeps(transactions_in(id_), row.id)
        if other is None:
            continue
        if other.after is None and row.is_of_a_transaction and other.model in _LABELS:
            links.keeps(id_, row.id)
        elif other.after is None or not (row.is_of_a_transaction or row.model in (*_BUDGETING, Category)):
            links.together(row.id, id_)
        elif other.before is None or name == "account_id":
            links.keeps(row.id, id_)


def _link_transaction(links: _Links, row: _Row) -> None:
    fields = defaultdict[str, Any](lambda: None, row.whole)  # Of one that was since deleted, only some are known.
    if fields["starting_balance"] or row.changes("in_starting_balance"):
        links.together(row.id, fields["account_id"])
    if (row.after or {}).get("reconciled"):
        links.together(row.id, ("reconciliation", fields["account_id"]))
    # One that was added may have replaced one that was deleted, which must not come back beside it.
    same_amount, pending = ("amount", fields["account_id"], fields["amount"]), ("pending", fields["account_id"])
    if row.before is None:
        links.keeps(row.id, same_amount)
        links.keeps(row.id, pending)
    elif row.after is None:
        links.keeps(same_amount, row.id)
        if fields["imported_payee"] and not fields["cleared"]:
            links.keeps(pending, row.id)


def _link_transfers(links: _Links, change: Change, rows: Collection[_Row]) -> None:
    """Both sides' dates can change with no line being written."""
    for ids in chunks(row.id for row in rows if row.model is Transaction):
        for line in change.having(Line, transaction_id=ids):
            if line.transfer_id:
                links.together(line.transaction_id, line.id)
                links.together(line.id, line.transfer_id)


def _link_moves(links: _Links, change: Change, rows: Collection[_Row]) -> None:
    """In a month where some amounts rose and others fell, money may have moved between them."""
    by_month = defaultdict(list)
    for row in rows:
        if row.model in _BUDGETING:
            by_month[row.whole.get("month")].append(row)
    moves = {month for month, amounts in by_month.items() if len({_rose(row) for row in amounts}) > 1}
    if None in by_month:  # An amount that was since set to zero has no row to tell its month.
        moves = set(by_month) if len({_rose(row) for amounts in by_month.values() for row in amounts}) > 1 else set()
        for month in moves:
            links.together(("move", month), ("move", None))
    for month in moves:
        for row in by_month[month]:
            links.together(row.id, ("move", month))
    # What was budgeted in a past month may have followed its transactions to their new categories.
    past_moves = {month for month in moves if month and month < change.calendar.month_of(change.today)}
    recategorized = {row.whole["transaction_id"] for row in rows if row.model is Line and row.changes("category_id")}
    for id_, transaction in rows_now(change, Transaction, recategorized if past_moves else ()).items():
        if (month := change.calendar.month_of(transaction["date"])) in past_moves:
            links.together(id_, ("move", month))


def _rose(row: _Row) -> bool:
    return bool((row.after or {}).get("amount", 0) > (row.before or {}).get("amount", 0))
