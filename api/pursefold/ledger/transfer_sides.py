"""The other side of a transfer: finding the one that its bank reported, making one, and letting go of it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.core.starting_balances import is_before_start
from pursefold.domain.ids import new_id
from pursefold.domain.matching import Known, Origin
from pursefold.ledger.bank_transactions import (
    BankMatch,
    bank_matches,
    is_reported,
    is_uncategorized_or_new,
    leave_to_the_bank,
    payee_id_of_bank_text,
    record_match,
)
from pursefold.ledger.drafts import Draft, DraftLine, load_draft
from pursefold.store.sql import Condition
from pursefold.store.tables.ledger import Account, Line, Tagging, Transaction
from pursefold.store.tables.statements import Match

Transfer = tuple[Draft, DraftLine]


def as_a_side(known: Known, other_account: Account) -> Known:
    """A bank's text for a transfer tends to have that word, or the other account's name."""
    return replace(known, payee=f"transfer {other_account.name}", payee_id=other_account.id)


def sums_of(sides: Sequence[Known]) -> list[Known]:
    """A bank may report as one amount what is several lines of one split in the other account."""
    if len(sides) < 2:
        return []
    others = tuple(side.transaction_id for side in sides[1:])
    return [replace(sides[0], amount=sum(side.amount for side in sides), together_with=others)]


def lacks_side(line: DraftLine) -> bool:
    return bool(line.transfer_account_id and not line.transfer_id)


def take_reported_sides(change: Change, drafts: Sequence[Draft]) -> None:
    """Where the other bank has already reported a transfer that lacks its side, that transaction becomes the side."""
    accounts = change.by_id(Account)
    transfers: dict[str, Transfer] = {}
    wanted: dict[str, list[Known]] = defaultdict(list)
    for draft in drafts:
        sides = defaultdict(list)
        for line in filter(lacks_side, draft.lines):
            transfers[str(line.id)] = (draft, line)
            side = Known(str(line.id), Origin.MADE, draft.date, -line.amount)
            sides[str(line.transfer_account_id)].append(as_a_side(side, accounts[draft.account_id]))
        for account_id, its_sides in sides.items():
            wanted[account_id] += its_sides + sums_of(its_sides)
    for account_id, known in wanted.items():
        for found in bank_matches(change, account_id, known, is_uncategorized_or_new):
            _link(change, found, [transfers[line_id] for line_id in found.known.transaction_ids])


def make_side(change: Change, draft: Draft, line: DraftLine, is_from_a_bank: bool) -> Draft:
    """The caller inserts it. Its own bank's report will be matched to it."""
    accounts = change.by_id(Account)
    other = accounts[str(line.transfer_account_id)]
    require_open(other)
    side = DraftLine(-line.amount, _hand_over_category(change, draft, line), id=new_id(Line.id_prefix))
    side.transfer_id, line.transfer_id = line.id, side.id
    return Draft(
        other.id,
        draft.date,
        [side],
        notes=line.notes or draft.notes,
        in_starting_balance=is_from_a_bank and is_before_start(other, draft.date),
        id=new_id(Transaction.id_prefix),
    )


def drop_side(change: Change, line: DraftLine) -> None:
    """Delete it, unless its bank reported it or it is a line of a split. It then stays, as an ordinary one."""
    if not (line.transfer_id and change.having(Line, id=line.transfer_id)):
        return
    side = load_draft(change, line.transfer_id)
    if side.is_split:
        change.update(Line, line.transfer_id, transfer_id=None)
    elif is_reported(change, side):
        change.update(Line, line.transfer_id, transfer_id=None)
        leave_to_the_bank(change, str(side.id))
        show_as_imported(change, side)
    else:
        remove_transactions(change, col(Transaction.id) == side.id)


def show_as_imported(change: Change, side: Draft) -> None:
    """Make what was a transfer's side the transaction that an import would have added."""
    payee_id = payee_id_of_bank_text(change, side.imported_payee)
    change.update(Transaction, str(side.id), payee_id=payee_id, needs_review=True, schedule_id=None, due_date=None)


def move_sides_along(change: Change, draft: Draft, day: dt.date) -> None:
    """A transfer's dates change together until a bank has reported one of its sides."""
    if is_reported(change, draft):
        return
    for line in draft.lines:
        if line.transfer_id:
            side = load_draft(change, line.transfer_id)
            if side.date != day and not (side.reconciled or is_reported(change, side)):
                change.update(Transaction, str(side.id), date=day)
                move_sides_along(change, side, day)


def remove_transactions(change: Change, which: Condition) -> int:
    """Delete transactions with all their parts. The other sides of their transfers are the caller's to see to."""
    ids = select(col(Transaction.id)).where(change.owns(Transaction), which)
    for part in (Match, Tagging, Line):
        change.delete_where(part, col(part.transaction_id).in_(ids))
    return change.delete_where(Transaction, which)


def _link(change: Change, found: BankMatch, transfers: Sequence[Transfer]) -> None:
    reported = found.reported
    own_line = reported.lines[0]
    for position, (draft, line) in enumerate(transfers):
        is_off_budget = change.by_id(Account)[draft.account_id].off_budget
        category_id = _hand_over_category(change, draft, line) or (own_line.category_id if is_off_budget else None)
        side = Line(
            transaction_id=str(reported.id),
            position=position,
            amount=-line.amount,
            category_id=category_id,
            transfer_id=line.id,
        )
        if position:
            line.transfer_id = change.insert(side).id
        else:
            line.transfer_id = str(own_line.id)
            change.update(Line, line.transfer_id, **side.model_dump(include={"amount", "category_id", "transfer_id"}))
    change.update(Transaction, str(reported.id), payee_id=None, needs_review=found.doubtful)
    record_match(change, found)


def _hand_over_category(change: Change, draft: Draft, line: DraftLine) -> str | None:
    """A category belongs on the side where money enters or leaves the budget. Returns the other side's."""
    accounts = change.by_id(Account)
    if not accounts[draft.account_id].off_budget or accounts[str(line.transfer_account_id)].off_budget:
        return None
    category_id, line.category_id = line.category_id, None
    return category_id
