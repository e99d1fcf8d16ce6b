"""Making the stored rows say what a draft says, on both sides of each transfer."""

import datetime as dt

from sqlalchemy import select
from sqlmodel import col

from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.ids import new_id
from pursefold.domain.matching import NEAR_DAYS
from pursefold.domain.text import quoted
from pursefold.services.core.change import Change
from pursefold.services.history.rule_uses import log_rule_uses
from pursefold.services.schedules.stored import timetable_of
from pursefold.services.transactions.drafts import HEADER_FIELDS, Draft, DraftLine, drafts_of, load_draft
from pursefold.store.sql import Condition
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account, Line, Tagging, Transaction

_SIDES_APART = dt.timedelta(days=NEAR_DAYS)


def save(change: Change, draft: Draft) -> str:
    """Insert or update a transaction, and return its id."""
    stored = load_draft(change, draft.id) if draft.id else None
    account = change.get(Account, draft.account_id)
    if not stored or stored.account_id != account.id:
        _require_open(account)
    if draft.schedule_id and not draft.due_date and not (stored and stored.schedule_id == draft.schedule_id):
        draft.due_date = timetable_of(change, change.get(Schedule, draft.schedule_id)).date_paid_on(draft.date)
    header = {name: getattr(draft, name) for name in HEADER_FIELDS}
    header["amount"] = change.currency.bounded(draft.amount)
    if draft.id:
        change.update(Transaction, draft.id, **header)
    else:
        draft.id = change.insert(Transaction(position=change.next_position(), **header)).id

    old_lines = {line.id: line for line in stored.lines} if stored else {}
    for position, line in enumerate(draft.lines):
        _save_line(change, draft, account, position, line, old_lines.pop(line.id, None))
    for line_id, dropped in old_lines.items():
        _drop_other_side(change, dropped)
        change.delete_where(Line, col(Line.id) == line_id)

    old_tag_ids = stored.tag_ids if stored else set()
    for tag_id in old_tag_ids - draft.tag_ids:
        change.delete_where(Tagging, col(Tagging.transaction_id) == draft.id, col(Tagging.tag_id) == tag_id)
    for tag_id in draft.tag_ids - old_tag_ids:
        change.insert(Tagging(transaction_id=draft.id, tag_id=tag_id))
    log_rule_uses(change, [draft])
    return draft.id


def remove(change: Change, draft: Draft) -> None:
    """Delete a stored transaction, and the other side of each transfer in it."""
    for line in draft.lines:
        _drop_other_side(change, line)
    remove_transactions(change, col(Transaction.id) == draft.id)
    log_rule_uses(change, [draft])


def remove_transactions(change: Change, which: Condition) -> int:
    """Delete transactions with their lines and tags. The other sides of their transfers are the caller's to see to."""
    ids = select(col(Transaction.id)).where(change.owns(Transaction), which)
    change.delete_where(Tagging, col(Tagging.transaction_id).in_(ids))
    change.delete_where(Line, col(Line.transaction_id).in_(ids))
    return change.delete_where(Transaction, which)


def _save_line(
    change: Change, draft: Draft, account: Account, position: int, line: DraftLine, old: DraftLine | None
) -> None:
    other = change.get(Account, line.transfer_account_id) if line.transfer_account_id else None
    other_category_id = _place_category(account, other, line, old)
    line.id = old.id if old and old.id else new_id(Line.id_prefix)
    line.transfer_id = None
    if old and other and old.transfer_id and old.transfer_account_id == other.id:
        line.transfer_id = old.transfer_id
        _update_other_side(change, old.transfer_id, line, account, other, other_category_id)
    else:
        if old:
            _drop_other_side(change, old)
        if other:
            reported = _link_reported_side(change, draft, line, other, other_category_id) if old else None
            line.transfer_id = reported or _insert_other_side(change, draft, line, other, other_category_id)
    fields = {name: getattr(line, name) for name in ("amount", "category_id", "payee_id", "notes", "transfer_id")}
    if old:
        change.update(Line, line.id, position=position, **fields)
    else:
        change.insert(Line(id=line.id, transaction_id=str(draft.id), position=position, **fields))


def _place_category(account: Account, other: Account | None, line: DraftLine, old: DraftLine | None) -> str | None:
    """A category belongs on the side where money enters or leaves the budget. Returns one for the other side."""
    if other and other.id == account.id:
        raise InvalidInput(f"A transfer needs two accounts, but both sides are {quoted(account.name)}.")
    is_new = line.category_id is not None and (old is None or old.category_id != line.category_id)
    if other and not (account.off_budget or other.off_budget):
        if is_new:
            raise InvalidInput("A transfer between two on-budget accounts has no category: no money leaves the budget.")
        line.category_id = None
    elif account.off_budget and is_new:
        if other is None or other.off_budget:
            raise InvalidInput(f"{quoted(account.name)} is off budget, so its transactions take no category.")
        moved, line.category_id = line.category_id, None
        return moved
    return None


def _link_reported_side(
    change: Change, draft: Draft, line: DraftLine, other: Account, category_id: str | None
) -> str | None:
    """A stored row that becomes a transfer takes the other bank's row for it, if nobody has filed that yet."""
    rows = change.all(
        Transaction,
        col(Transaction.account_id) == other.id,
        col(Transaction.date).between(draft.date - _SIDES_APART, draft.date + _SIDES_APART),
        col(Transaction.amount) == -line.amount,
        col(Transaction.imported_id).is_not(None) | col(Transaction.imported_payee).is_not(None),
    )
    for row in drafts_of(change, sorted(rows, key=lambda row: (abs(row.date - draft.date), row.position))):
        side = row.lines[0]
        if not (row.is_split or side.transfer_id) and (row.needs_review or not side.category_id):
            if change.get(Account, draft.account_id).off_budget:
                category_id = category_id or side.category_id
            change.update(Transaction, str(row.id), payee_id=None, needs_review=False)
            change.update(Line, str(side.id), category_id=category_id, transfer_id=line.id)
            return side.id
    return None


def _insert_other_side(change: Change, draft: Draft, line: DraftLine, other: Account, category_id: str | None) -> str:
    _require_open(other)
    transaction = Transaction(
        account_id=other.id,
        date=draft.date,
        position=change.next_position(),
        amount=-line.amount,
        notes=line.notes or draft.notes,
    )
    change.insert(transaction)
    other_line = Line(transaction_id=transaction.id, amount=-line.amount, category_id=category_id, transfer_id=line.id)
    return change.insert(other_line).id


def _update_other_side(
    change: Change, other_id: str, line: DraftLine, account: Account, other: Account, category_id: str | None
) -> None:
    other_line = change.get(Line, other_id)
    if account.off_budget or other.off_budget:
        category_id = category_id or other_line.category_id
    change.update(Line, other_id, amount=-line.amount, category_id=category_id)
    if difference := -line.amount - other_line.amount:
        transaction = change.get(Transaction, other_line.transaction_id)
        change.update(Transaction, transaction.id, amount=change.currency.bounded(transaction.amount + difference))


def _drop_other_side(change: Change, line: DraftLine) -> None:
    """One that is a line of a split stays, as an ordinary line, so that the split still matches its bank's amount."""
    if line.transfer_id is None:
        return
    in_other_transaction = col(Line.transaction_id) == line.transfer_transaction_id
    if change.first(Line, in_other_transaction, col(Line.id) != line.transfer_id):
        change.update(Line, line.transfer_id, transfer_id=None)
    else:
        remove_transactions(change, col(Transaction.id) == line.transfer_transaction_id)


def _require_open(account: Account) -> None:
    if account.closed:
        raise Conflict(f"The account {quoted(account.name)} is closed. Reopen it first, or name another.")
