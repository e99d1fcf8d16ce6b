"""Making the stored rows say what a draft says, on both sides of each transfer."""

from typing import Any

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.domain.errors import InvalidInput
from pursefold.domain.ids import new_id
from pursefold.ledger.bank_transactions import is_reported, leave_to_the_bank
from pursefold.ledger.drafts import HEADER_FIELDS, Draft, DraftLine, load_draft
from pursefold.ledger.rule_uses import log_rule_uses
from pursefold.ledger.schedules import occurrences_of
from pursefold.ledger.transfer_sides import (
    drop_side,
    lacks_side,
    make_side,
    move_sides_along,
    remove_transactions,
    take_reported_sides,
)
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account, Line, Tagging, Transaction


def save(change: Change, draft: Draft, *, match_sides: bool = True) -> str:
    """Insert or update a transaction, and return its id. Without `match_sides`, a new transfer makes its other side."""
    stored = load_draft(change, draft.id) if draft.id else None
    account = change.get(Account, draft.account_id)
    _save_header(change, draft, account, stored)

    old_lines = {line.id: line for line in stored.lines} if stored else {}
    kept_ids = {line.id for line in draft.lines} & old_lines.keys()
    for line_id in old_lines.keys() - kept_ids:
        drop_side(change, old_lines[line_id])
        change.delete_where(Line, col(Line.id) == line_id)
    for line in draft.lines:
        _keep_or_drop_side(change, account, line, old_lines.get(line.id))
    if stored and _is_transfer(stored) and not _is_transfer(draft) and is_reported(change, draft):
        leave_to_the_bank(change, str(draft.id))
    if stored and stored.date != draft.date:
        move_sides_along(change, draft, draft.date)
    if match_sides and any(map(lacks_side, draft.lines)):
        take_reported_sides(change, [draft])
    for line in filter(lacks_side, draft.lines):
        side = make_side(change, draft, line, is_reported(change, draft))
        change.insert(Transaction(id=str(side.id), position=change.next_position(), **_header(change, side)))
        _save_lines(change, side, set())
    _save_lines(change, draft, kept_ids)

    old_tag_ids = stored.tag_ids if stored else set()
    for tag_id in old_tag_ids - draft.tag_ids:
        change.delete_where(Tagging, col(Tagging.transaction_id) == draft.id, col(Tagging.tag_id) == tag_id)
    for tag_id in draft.tag_ids - old_tag_ids:
        change.insert(Tagging(transaction_id=str(draft.id), tag_id=tag_id))
    log_rule_uses(change, [draft])
    return str(draft.id)


def remove(change: Change, draft: Draft) -> None:
    for line in draft.lines:
        drop_side(change, line)
    remove_transactions(change, col(Transaction.id) == draft.id)
    log_rule_uses(change, [draft])


def _save_header(change: Change, draft: Draft, account: Account, stored: Draft | None) -> None:
    if not stored or stored.account_id != account.id:
        require_open(account)
    if stored and stored.account_id != account.id:
        draft.starting_balance = draft.in_starting_balance = False
    if _is_transfer(draft):
        draft.starting_balance = False
    if draft.schedule_id and not draft.due_date and not (stored and stored.schedule_id == draft.schedule_id):
        draft.due_date = occurrences_of(change, change.get(Schedule, draft.schedule_id)).date_paid_on(draft.date)
    if draft.id:
        change.update(Transaction, draft.id, **_header(change, draft))
    else:
        draft.id = change.insert(Transaction(position=change.next_position(), **_header(change, draft))).id


def _header(change: Change, draft: Draft) -> dict[str, Any]:
    return {name: getattr(draft, name) for name in HEADER_FIELDS} | {"amount": change.currency.bounded(draft.amount)}


def _save_lines(change: Change, draft: Draft, stored_ids: set[str | None]) -> None:
    for position, line in enumerate(draft.lines):
        fields = {name: getattr(line, name) for name in ("amount", "category_id", "payee_id", "notes", "transfer_id")}
        if line.id in stored_ids:
            change.update(Line, str(line.id), position=position, **fields)
        else:
            change.insert(Line(id=str(line.id), transaction_id=str(draft.id), position=position, **fields))


def _is_transfer(draft: Draft) -> bool:
    return any(line.transfer_account_id for line in draft.lines)


def _keep_or_drop_side(change: Change, account: Account, line: DraftLine, old: DraftLine | None) -> None:
    other = change.get(Account, line.transfer_account_id) if line.transfer_account_id else None
    has_new_category = line.category_id is not None and (old is None or old.category_id != line.category_id)
    _check_category(account, other, line, has_new_category)
    line.id, line.transfer_id = old.id if old else new_id(Line.id_prefix), None
    if old and other and old.transfer_account_id == other.id:
        line.transfer_id = old.transfer_id
        _update_side(change, line, account, other, has_new_category)
    elif old:
        drop_side(change, old)


def _check_category(account: Account, other: Account | None, line: DraftLine, is_new: bool) -> None:
    if other and other.id == account.id:
        raise InvalidInput("A transfer needs two accounts, but both sides are {account:q}.", account=account.name)
    if other and not (account.off_budget or other.off_budget):
        if is_new:
            raise InvalidInput("A transfer between two on-budget accounts has no category: no money leaves the budget.")
        line.category_id = None
    elif account.off_budget and is_new and (other is None or other.off_budget):
        raise InvalidInput("{account:q} is off budget, so its transactions take no category.", account=account.name)


def _update_side(change: Change, line: DraftLine, account: Account, other: Account, has_new_category: bool) -> None:
    side = change.get(Line, str(line.transfer_id))
    category_id = side.category_id if account.off_budget or other.off_budget else None
    if account.off_budget and has_new_category:
        category_id, line.category_id = line.category_id, None
    change.update(Line, side.id, amount=-line.amount, category_id=category_id)
    if difference := -line.amount - side.amount:
        transaction = change.get(Transaction, side.transaction_id)
        change.update(Transaction, transaction.id, amount=change.currency.bounded(transaction.amount + difference))
