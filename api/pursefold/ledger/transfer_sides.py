"""The other side of a transfer: finding the one that its bank reported, making one, and letting go of it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.attachments import move_attachments
from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.core.context import Context
from pursefold.domain.ids import new_id
from pursefold.domain.matching import NEAR_DAYS, TRANSIT_DAYS, Known, Origin
from pursefold.ledger.bank_transactions import (
    BankMatch,
    bank_matches,
    is_reported,
    is_undecided,
    leave_to_the_bank,
    payee_id_of_bank_text,
    record_match,
    unmatched_from,
)
from pursefold.ledger.drafts import Draft, DraftLine, drafts_of, line_takes_category, load_draft
from pursefold.ledger.exchanges import side_amount, wanted_side
from pursefold.ledger.matches import matches_of
from pursefold.store.sql import Condition
from pursefold.store.tables.attachments import Attachment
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
    return [replace(sides[0], amount=sum(side.amount for side in sides), together_with=others, estimate=None)]


def find_or_make_sides(
    change: Change, drafts: Sequence[Draft], match: bool = True, by_hand: bool = False, reopened: Collection[str] = ()
) -> list[Draft]:
    """For each transfer that lacks its other side. One that the other bank has already reported becomes that side.

    It also takes the place of a side that no bank has reported, for the lines whose ids are in `reopened`.
    Returns the sides that it made, for the caller to insert. Their own bank's report will be matched to them.
    """
    transfers = {
        str(line.id): (draft, line)
        for draft in drafts
        for line in draft.lines
        if _lacks_side(line) or (line.id in reopened and _has_unreported_side(change, line))
    }
    in_doubt: set[str] = set()
    for account_id in sorted({str(line.transfer_account_id) for _, line in transfers.values()}) if match else ():
        in_doubt |= _take_reported_sides(change, account_id, transfers, by_hand)
    return [
        _make_side(change, *transfer, id_ in in_doubt)
        for id_, transfer in transfers.items()
        if _lacks_side(transfer[1])
    ]


def link_sides(change: Change, pairs: Sequence[tuple[Draft, Draft]]) -> None:
    """Make one transfer of each two stored transactions. Both keep their dates, and what their banks said."""
    lines, headers = {}, {}
    in_doubt = {
        one.transaction_id for one in matches_of(change, (str(one.id) for two in pairs for one in two)) if one.doubtful
    }
    for one, other in (sides for pair in pairs for sides in (pair, pair[::-1])):
        line = replace(one.lines[0], transfer_account_id=other.account_id)
        category_id, _ = categories_of_sides(change, (one, line), other.lines[0].category_id)
        lines[str(line.id)] = {"transfer_id": other.lines[0].id, "category_id": category_id}
        still_waits = one.needs_review and (line_takes_category(change, one, line) or one.id in in_doubt)
        headers[str(one.id)] = {"payee_id": None, "needs_review": still_waits}
    change.update_each(Line, lines)
    change.update_each(Transaction, headers)


def categories_of_sides(
    context: Context, transfer: Transfer, other_category_id: str | None = None
) -> tuple[str | None, str | None]:
    """The line's and its other side's. A category belongs on the side where money enters or leaves the budget."""
    draft, line = transfer
    accounts, category_id = context.by_id(Account), line.category_id or other_category_id
    if accounts[draft.account_id].off_budget == accounts[str(line.transfer_account_id)].off_budget:
        return None, None
    return (category_id, None) if line_takes_category(context, draft, line) else (None, category_id)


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


def drop_side(change: Change, line: DraftLine) -> None:
    """Delete it, unless its bank reported it or it is a line of a split. It then stays, as an ordinary one."""
    if not (line.transfer_id and change.having(Line, id=line.transfer_id)):
        return
    side = load_draft(change, line.transfer_id)
    if not (side.is_split or is_reported(change, side)):
        move_attachments(change, str(side.id), change.get(Line, str(line.id)).transaction_id)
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
    for part in (Attachment, Match, Tagging, Line):
        change.delete_where(part, col(part.transaction_id).in_(ids))
    return change.delete_where(Transaction, which)


def _refusals(change: Change, one: Draft, other: Draft) -> list[Match]:
    found = change.having(Match, transaction_id=one.id, unmatched=True, bank_date=other.date, bank_amount=other.amount)
    return [match for match in found if match.bank_payee == other.imported_payee]


def _lacks_side(line: DraftLine) -> bool:
    return bool(line.transfer_account_id and not line.transfer_id)


def _is_plain(draft: Draft) -> bool:
    return not (draft.is_split or draft.lines[0].transfer_id)


def _has_unreported_side(change: Change, line: DraftLine) -> bool:
    side = load_draft(change, line.transfer_id) if line.transfer_id else None
    return side is not None and not (side.is_split or side.reconciled or is_reported(change, side))


def _take_reported_sides(change: Change, account_id: str, transfers: dict[str, Transfer], by_hand: bool) -> set[str]:
    """Those with this account that need no side made leave `transfers`. Returns those whose side may be a double."""
    wanted, in_doubt = list(_wanted_sides(change, account_id, transfers)), set[str]()

    def left() -> list[Known]:
        return [known for known in wanted if transfers.keys() >= {*known.transaction_ids}]

    def taken(found: BankMatch) -> list[Transfer]:
        return [transfers.pop(line_id) for line_id in found.known.transaction_ids]

    for found in _reported_sides(change, account_id, wanted):
        _link(change, found, taken(found))
    for found in bank_matches(change, account_id, left(), _is_plain, typed_too=_is_plain):
        draft = transfers[found.known.transaction_id][0]
        if by_hand and not found.was_typed:  # Only an edit by hand overrules what a person has categorized.
            _link(change, found._replace(doubtful=True), taken(found))
        elif (
            any(field == "payee" for _, field in draft.set_by_rules) and _is_plain(draft) and is_reported(change, draft)
        ):
            _leave_to_review(change, taken(found)[0], found.reported)
        else:
            in_doubt.update(found.known.transaction_ids)
    of_banks = [known for known in left() if is_reported(change, transfers[known.transaction_id][0])]
    for found in _linked_already(change, account_id, of_banks, transfers):
        drop_side(change, found.reported.lines[0])
        _link(change, found, taken(found))
    for found in _slow_sides(change, account_id, [known for known in left() if known in of_banks], transfers):
        _link(change, found, taken(found))
    return in_doubt


def _wanted_sides(change: Change, account_id: str, transfers: dict[str, Transfer]) -> Iterator[Known]:
    """Each goes by the id of the line that wants it."""
    refused = unmatched_from(change, account_id) if any(line.transfer_id for _, line in transfers.values()) else {}
    by_transaction = defaultdict(list)
    for draft, line in transfers.values():
        if line.transfer_account_id == account_id:
            side = wanted_side(change, draft, line)
            side.unmatched_from = refused.get(line.transfer_transaction_id or "", ())
            by_transaction[draft.id].append(as_a_side(side, change.by_id(Account)[draft.account_id]))
    for sides in by_transaction.values():
        yield from sides + sums_of(sides)


def _reported_sides(change: Change, account_id: str, known: Sequence[Known]) -> list[BankMatch]:
    return bank_matches(
        change, account_id, known, partial(is_undecided, change), typed_too=lambda one: not one.payee_id
    )


def _linked_already(
    change: Change, account_id: str, sides: Sequence[Known], transfers: dict[str, Transfer]
) -> list[BankMatch]:
    """No side is looked for among a split's lines. So one that was marked from its other end got a side made."""
    of_splits = [side for side in sides if transfers[side.transaction_id][0].is_split]
    own_ids = {transfers[side.transaction_id][0].account_id for side in of_splits}

    def has_a_made_side(other: Draft) -> bool:
        line = other.lines[0]
        return not other.is_split and {line.transfer_account_id} == own_ids and _has_unreported_side(change, line)

    return bank_matches(change, account_id, of_splits, has_a_made_side)


def _slow_sides(
    change: Change, account_id: str, sides: Sequence[Known], transfers: dict[str, Transfer]
) -> list[BankMatch]:
    """Last month's deposit is left to last month's withdrawal, though nobody has linked those two."""
    sides = [replace(side, may_be_slow=True) for side in sides if not side.estimate]
    if not _reported_sides(change, account_id, sides):
        return []
    drafts, reach = [transfers[side.transaction_id][0] for side in sides], dt.timedelta(days=TRANSIT_DAYS + NEAR_DAYS)
    alike = change.all(
        Transaction,
        col(Transaction.account_id).in_({one.account_id for one in drafts}),
        col(Transaction.amount).in_({-side.amount for side in sides}),
        col(Transaction.date).between(min(one.date for one in sides) - reach, max(one.date for one in sides) + reach),
        ~col(Transaction.starting_balance),
    )
    own_ids = {one.id for one in drafts}
    rivals = [one for one in drafts_of(change, alike) if one.id not in own_ids and _is_plain(one)]
    known = [*sides, *(Known(str(one.id), Origin.MADE, one.date, -one.amount) for one in rivals)]
    return [found for found in _reported_sides(change, account_id, known) if found.known.may_be_slow]


def _leave_to_review(change: Change, transfer: Transfer, other: Draft) -> None:
    """Both stay what their banks reported, and Review asks whether they are one transfer."""
    draft, line = transfer
    line.transfer_account_id = None
    line.category_id = line.category_id if line_takes_category(change, draft, line) else None
    draft.payee_id, draft.needs_review = payee_id_of_bank_text(change, draft.imported_payee), True
    change.update(Transaction, str(draft.id), payee_id=draft.payee_id, needs_review=True)
    change.update(Transaction, str(other.id), needs_review=True)


def _make_side(change: Change, draft: Draft, line: DraftLine, needs_review: bool) -> Draft:
    other = change.by_id(Account)[str(line.transfer_account_id)]
    require_open(other)
    line.category_id, category_id = categories_of_sides(change, (draft, line))
    side = DraftLine(side_amount(change, draft, line), category_id, id=new_id(Line.id_prefix))
    side.transfer_id, line.transfer_id = line.id, side.id
    notes = line.notes or draft.notes
    return Draft(other.id, draft.date, [side], notes=notes, needs_review=needs_review, id=new_id(Transaction.id_prefix))


def _link(change: Change, found: BankMatch, transfers: Sequence[Transfer]) -> None:
    record_match(change, found)
    reported = found.reported
    own_line = reported.lines[0]
    amounts = [side_amount(change, *transfer) for transfer in transfers[1:]]
    amounts.insert(0, reported.amount - sum(amounts))
    for position, (draft, line) in enumerate(transfers):
        category_id = _replace_side(change, line, reported) if line.transfer_id else None
        line.category_id, category_id = categories_of_sides(change, (draft, line), category_id or own_line.category_id)
        side = Line(
            transaction_id=str(reported.id),
            position=position,
            amount=amounts[position],
            category_id=category_id,
            transfer_id=line.id,
        )
        if position:
            line.transfer_id = change.insert(side).id
        else:
            line.transfer_id = str(own_line.id)
            change.update(Line, line.transfer_id, **side.model_dump(include={"amount", "category_id", "transfer_id"}))
    change.update(Transaction, str(reported.id), payee_id=None, needs_review=found.doubtful)


def _replace_side(change: Change, line: DraftLine, reported: Draft) -> str | None:
    """The bank's transaction gets what a person or a schedule gave the side that goes. Returns that one's category."""
    side = load_draft(change, str(line.transfer_id))
    move_attachments(change, str(side.id), str(reported.id), from_match=True)
    remove_transactions(change, col(Transaction.id) == side.id)
    for tag_id in side.tag_ids - reported.tag_ids:
        change.insert(Tagging(transaction_id=str(reported.id), tag_id=tag_id))
    reported.tag_ids |= side.tag_ids
    paid = {"schedule_id": side.schedule_id, "due_date": side.due_date} if side.schedule_id else {}
    change.update(Transaction, str(reported.id), notes=side.notes or reported.notes, **paid)
    return side.lines[0].category_id
