"""The other side of a transfer: finding the one that its bank reported, making one, and letting go of it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.domain.ids import new_id
from pursefold.domain.matching import NEAR_DAYS, Known, Origin
from pursefold.ledger.bank_transactions import (
    BankMatch,
    bank_matches,
    is_reported,
    is_undecided,
    leave_to_the_bank,
    payee_id_of_bank_text,
    record_match,
)
from pursefold.ledger.drafts import Draft, DraftLine, load_draft
from pursefold.ledger.matches import matches_of
from pursefold.store.sql import Condition
from pursefold.store.tables.ledger import Account, Category, Line, Payee, Tagging, Transaction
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


def find_or_make_sides(
    change: Change, drafts: Sequence[Draft], match: bool = True, by_hand: bool = False
) -> list[Draft]:
    """For each transfer that lacks its other side. One that the other bank has already reported becomes that side.

    Returns the sides that it made, for the caller to insert. Their own bank's report will be matched to them.
    """
    transfers = {str(line.id): (draft, line) for draft in drafts for line in draft.lines if _lacks_side(line)}
    in_doubt: set[str] = set()
    for account_id, known in _wanted_sides(change, drafts).items() if transfers and match else ():
        for found in _reported_sides(change, account_id, known):
            _link(change, found, [transfers.pop(line_id) for line_id in found.known.transaction_ids])
        # Only an edit by hand overrules what a person has categorized. Otherwise Review shows the side that is made.
        left = [one for one in known if transfers.keys() >= {*one.transaction_ids}]
        for found in bank_matches(change, account_id, left, _is_plain, typed_too=_is_plain) if left else ():
            if by_hand and not found.was_typed:
                _link(
                    change, found._replace(doubtful=True), [transfers.pop(id_) for id_ in found.known.transaction_ids]
                )
            else:
                in_doubt.update(found.known.transaction_ids)
        for side in known if by_hand else ():
            transfer = None if side.together_with else transfers.get(side.transaction_id)
            if transfer and is_reported(change, transfer[0]) and (slow := _slow_side(change, account_id, side)):
                _link(change, slow, [transfers.pop(side.transaction_id)])
    return [_make_side(change, draft, line, line.id in in_doubt) for draft, line in transfers.values()]


def link_sides(change: Change, pairs: Sequence[tuple[Draft, Draft]]) -> None:
    """Make one transfer of each two stored transactions. Both keep their dates, and what their banks said."""
    accounts, lines, headers = change.by_id(Account), {}, {}
    in_doubt = {
        one.transaction_id for one in matches_of(change, (str(one.id) for two in pairs for one in two)) if one.doubtful
    }
    for one, other in (sides for pair in pairs for sides in (pair, pair[::-1])):
        line = one.lines[0]
        takes_category = accounts[other.account_id].off_budget and not accounts[one.account_id].off_budget
        category_id = line.category_id if takes_category else None
        lines[str(line.id)] = {"transfer_id": other.lines[0].id, "category_id": category_id}
        still_waits = one.needs_review and (takes_category or one.id in in_doubt)
        headers[str(one.id)] = {"payee_id": None, "needs_review": still_waits}
    change.update_each(Line, lines)
    change.update_each(Transaction, headers)


def keep_apart(change: Change, one: Draft, other: Draft) -> None:
    """Remember that `other`, of another account, is not the other side of `one`."""
    if not _refusals(change, one, other):
        change.insert(
            Match(
                transaction_id=str(one.id),
                position=change.next_position(),
                doubtful=False,
                unmatched=True,
                bank_date=other.date,
                bank_amount=other.amount,
                bank_payee=other.imported_payee,
                own_date=one.date,
                own_amount=one.amount,
            )
        )


def forget_keeping_apart(change: Change, one: Draft, other: Draft) -> None:
    for refusal in _refusals(change, one, other):
        change.delete(Match, refusal.id)


def gives_way(change: Change, draft: Draft, line: DraftLine, old: DraftLine) -> bool:
    """Whether a corrected amount makes the side that we made the double of one that its bank has reported."""
    if line.amount == old.amount:
        return False
    side = load_draft(change, str(old.transfer_id))
    if side.is_split or side.cleared or is_reported(change, side):
        return False
    known = as_a_side(Known("", Origin.MADE, draft.date, -line.amount), change.get(Account, draft.account_id))
    return bool(_reported_sides(change, side.account_id, [known]))


def drop_side(change: Change, line: DraftLine) -> None:
    """Delete it, unless its bank reported it or it is a line of a split. It then stays, as an ordinary one."""
    if not (line.transfer_id and change.having(Line, id=line.transfer_id)):
        return
    side = load_draft(change, line.transfer_id)
    if not (side.is_split or is_reported(change, side)):
        remove_transactions(change, col(Transaction.id) == side.id)
        return
    change.update(Line, line.transfer_id, transfer_id=None)
    rest = [one for one in side.lines if one.id != line.transfer_id]
    if is_reported(change, side) and not any(one.transfer_id or one.category_id or one.payee_id for one in rest):
        change.delete_where(Line, col(Line.id).in_([one.id for one in rest]))  # They were shares of one deposit.
        change.update(Line, line.transfer_id, amount=side.amount, position=0)
        show_as_imported(change, side)
        leave_to_the_bank(change, str(side.id))


def show_as_imported(change: Change, side: Draft) -> None:
    """Give what was a transfer's side the payee and category that it had, or what an import would have given it."""
    earlier = change.having(Match, transaction_id=side.id)
    payees = change.having(Payee, id=[one.bank_payee_id for one in earlier if one.bank_payee_id])
    payee_id = payees[0].id if payees else payee_id_of_bank_text(change, side.imported_payee)
    change.update(Transaction, str(side.id), payee_id=payee_id, needs_review=True, schedule_id=None, due_date=None)
    for category in change.having(Category, id=[one.bank_category_id for one in earlier if one.bank_category_id]):
        change.update_where(Line, col(Line.transaction_id) == side.id, category_id=category.id)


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


def _refusals(change: Change, one: Draft, other: Draft) -> list[Match]:
    found = change.having(Match, transaction_id=one.id, unmatched=True, bank_date=other.date, bank_amount=other.amount)
    return [match for match in found if match.bank_payee == other.imported_payee]


def _lacks_side(line: DraftLine) -> bool:
    return bool(line.transfer_account_id and not line.transfer_id)


def _is_plain(draft: Draft) -> bool:
    return not (draft.is_split or draft.lines[0].transfer_id)


def _wanted_sides(change: Change, drafts: Sequence[Draft]) -> dict[str, list[Known]]:
    """By the other account. Each goes by the id of the line that lacks it."""
    wanted: dict[str, list[Known]] = defaultdict(list)
    for draft in drafts:
        sides = defaultdict(list)
        for line in filter(_lacks_side, draft.lines):
            side = Known(str(line.id), Origin.MADE, draft.date, -line.amount)
            sides[str(line.transfer_account_id)].append(as_a_side(side, change.by_id(Account)[draft.account_id]))
        for account_id, its_sides in sides.items():
            wanted[account_id] += its_sides + sums_of(its_sides)
    return wanted


def _reported_sides(change: Change, account_id: str, known: Sequence[Known]) -> list[BankMatch]:
    return bank_matches(
        change, account_id, known, partial(is_undecided, change), typed_too=lambda one: not one.payee_id
    )


def _slow_side(change: Change, account_id: str, side: Known) -> BankMatch | None:
    """When a person calls a bank's transaction a transfer, the money may have taken a second week to arrive."""
    week = dt.timedelta(days=NEAR_DAYS if side.amount > 0 else -NEAR_DAYS)
    found = _reported_sides(change, account_id, [replace(side, date=side.date + week)])
    return found[0]._replace(known=side, doubtful=True) if found else None


def _make_side(change: Change, draft: Draft, line: DraftLine, needs_review: bool) -> Draft:
    other = change.by_id(Account)[str(line.transfer_account_id)]
    require_open(other)
    side = DraftLine(-line.amount, _hand_over_category(change, draft, line), id=new_id(Line.id_prefix))
    side.transfer_id, line.transfer_id = line.id, side.id
    notes = line.notes or draft.notes
    return Draft(other.id, draft.date, [side], notes=notes, needs_review=needs_review, id=new_id(Transaction.id_prefix))


def _link(change: Change, found: BankMatch, transfers: Sequence[Transfer]) -> None:
    record_match(change, found)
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


def _hand_over_category(change: Change, draft: Draft, line: DraftLine) -> str | None:
    """A category belongs on the side where money enters or leaves the budget. Returns the other side's."""
    accounts = change.by_id(Account)
    if not accounts[draft.account_id].off_budget or accounts[str(line.transfer_account_id)].off_budget:
        return None
    category_id, line.category_id = line.category_id, None
    return category_id
