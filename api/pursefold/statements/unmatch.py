"""Parting a bank's transaction from the one that it was taken for. Each may then find its true match."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

from sqlmodel import col

from pursefold.core.attachments import return_attachments
from pursefold.core.change import Change
from pursefold.core.models import Result
from pursefold.core.operation import writes
from pursefold.core.starting_balances import decide_what_is_included
from pursefold.domain.errors import Conflict
from pursefold.domain.matching import NEAR_DAYS, Incoming
from pursefold.domain.messages import message
from pursefold.ledger.aliases import forget_alias
from pursefold.ledger.bank_transactions import bank_matches, payee_id_of_bank_text
from pursefold.ledger.drafts import Draft, DraftLine, load_draft
from pursefold.ledger.exchanges import is_exchange
from pursefold.ledger.joins import hand_over_matches, is_free, join, place_difference, shares_of
from pursefold.ledger.matches import matches_of
from pursefold.ledger.rates import equivalent
from pursefold.ledger.transfer_sides import show_as_imported
from pursefold.ledger.views import TransactionView, transaction_view
from pursefold.ledger.writes import save
from pursefold.schedules.payments import payment_draft
from pursefold.statements.candidates import candidates_around
from pursefold.statements.intake import write_transactions
from pursefold.statements.plan import Report, plan_for
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account, Line, Transaction
from pursefold.store.tables.statements import ImportedTransaction, Match
from pursefold.transactions.edits import Unlockable

_NEAR = dt.timedelta(days=NEAR_DAYS)


class Unmatching(Unlockable):
    match_id: str | None = None
    """Only if it has several matches; the latest by default."""


class Unmatched(Result):
    own: TransactionView
    """The one that was typed, scheduled or reported first."""
    bank: TransactionView | None
    """Null if a rule deletes it."""


@writes
def unmatch_transaction(change: Change, request: Unmatching) -> Unmatched:
    """Make two transactions again of a bank's and the one that it was matched with."""
    draft = load_draft(change, request.transaction_id)
    what = transaction_view(change, str(draft.id)).describe()
    matches = [one for one in matches_of(change, [str(draft.id)]) if request.match_id in (None, one.id)]
    if not matches:
        raise Conflict("There is nothing to unmatch: {what} was not matched with another transaction.", what=what)
    match = matches[-1]
    with change.unlocking(request.unlock):
        if match.imported_row_id:
            own_id, bank_id = str(draft.id), _add_the_banks(change, draft, match)
        else:
            own_id, bank_id = _add_our_own(change, draft, match), str(draft.id)
        if not match.own_reported:
            if parted_id := bank_id if match.imported_row_id else own_id:
                return_attachments(change, str(draft.id), parted_id)
            bank_id = _match_anew(change, own_id, bank_id)
        decide_what_is_included(change, filter(None, (own_id, bank_id)))
    change.record(message("Unmatched {what}", what=what))
    return Unmatched(own=transaction_view(change, own_id), bank=transaction_view(change, bank_id) if bank_id else None)


def _add_the_banks(change: Change, draft: Draft, match: Match) -> str | None:
    """Ours was there first. It becomes what it was, and the bank's comes in as it would have without it."""
    imported_rows = sorted(
        change.having(ImportedTransaction, became=draft.id),
        key=lambda one: (one.pending, one.id != match.imported_row_id),
    )
    imported_rows = [one for one in imported_rows if one.id == match.imported_row_id or not match.own_reported]
    if not imported_rows:
        raise Conflict("There is nothing to unmatch: the bank has withdrawn its transaction.")
    seen = imported_rows[0]
    if not change.having(Account, id=seen.account_id):
        raise Conflict("This cannot be unmatched: the account in which its bank reported it was deleted.")
    if draft.amount == seen.amount != match.own_amount:
        place_difference(draft, match.own_amount)
    if draft.date == seen.date:
        draft.date = match.own_date
    draft.cleared, draft.reconciled = match.own_cleared, draft.reconciled and match.own_cleared
    if not match.own_reported:
        draft.imported_id = draft.imported_payee = None
        draft.needs_review = False
        forget_alias(change, match.bank_payee or "", str(draft.id))
    save(change, draft)
    change.update(Match, match.id, unmatched=True, bank_date=seen.date, bank_amount=seen.amount)
    row = Incoming(seen.date, seen.amount, match.bank_payee, match.bank_notes, seen.bank_id, seen.pending)
    bank_id = _take_in_again(change, row, imported_rows, draft)
    if bank_id and not match.own_reported and hand_over_matches(change, str(draft.id), bank_id):
        change.update(Transaction, bank_id, needs_review=True)
    return bank_id


def _add_our_own(change: Change, draft: Draft, match: Match) -> str:
    """The bank's was there first. It becomes what it was, and the side or the payment that it stood for is made."""
    fields = {name: getattr(match, name) for name in Match.model_fields if name not in ("id", "change_id")}
    if draft.schedule_id:
        own_id = _post_instead(change, draft, match, change.get(Schedule, draft.schedule_id))
    elif any(line.transfer_id for line in draft.lines):
        own_id = _make_side_instead(change, draft, match)
    else:
        raise Conflict("There is nothing to unmatch: it is no longer a transfer, or a schedule's payment.")
    change.delete(Match, match.id)
    reported = {"bank_amount": draft.amount, "bank_payee": draft.imported_payee}
    change.insert(Match.model_validate(fields | reported | {"transaction_id": own_id, "unmatched": True}))
    return own_id


def _post_instead(change: Change, draft: Draft, match: Match, schedule: Schedule) -> str:
    payment = payment_draft(change, schedule, draft.due_date, match.own_date, match.own_amount, draft.account_id)
    if shares_of(draft) == shares_of(payment):
        draft.lines = [DraftLine(draft.amount)]
        draft.payee_id = draft.payee_id or payee_id_of_bank_text(change, draft.imported_payee)
    draft.notes = None if draft.notes == payment.notes else draft.notes
    draft.schedule_id = draft.due_date = None
    save(change, draft)
    return save(change, payment)


def _make_side_instead(change: Change, draft: Draft, match: Match) -> str:
    links = [line.transfer_id for line in draft.lines if line.transfer_id]
    other = load_draft(change, links[0])
    categories = {line.transfer_id: line.category_id for line in draft.lines}
    change.update_where(Line, col(Line.id).in_(links), transfer_id=None)
    change.update_where(Line, col(Line.transaction_id) == draft.id, transfer_id=None)
    draft.lines = [DraftLine(match.bank_amount)]
    if currency := change.foreign_accounts.get(draft.account_id):  # As a side, it had the transfer's rate.
        draft.budget_amount = equivalent(change, draft.amount, currency, change.currency, draft.date)
    save(change, draft)
    show_as_imported(change, draft)
    for line in other.lines:
        if line.id in links:
            line.category_id = line.category_id or categories[line.id]
            if len(links) == 1 and is_exchange(change, other, line):
                line.other_amount = abs(match.own_amount)
    save(change, other, match_sides=False)
    return str(load_draft(change, str(next(line.transfer_id for line in other.lines if line.id in links))).id)


def _match_anew(change: Change, own_id: str, bank_id: str | None) -> str | None:
    """The true match of either may have come while the wrong one held its place. Returns what the bank's is then."""
    own = load_draft(change, own_id)
    candidates = candidates_around(change, own.account_id, "", (own.date - _NEAR, own.date + _NEAR))
    known = [one for one in candidates.known if not (one.is_reported or one.together_with)]
    for found in bank_matches(change, own.account_id, known, partial(is_free, change)):
        ids = (found.known.transaction_id, found.reported.id)
        if (own_id in ids) != (bank_id in ids):
            join(change, found)
            bank_id = found.known.transaction_id if bank_id in ids else bank_id
    return bank_id


def _take_in_again(
    change: Change, row: Incoming, imported_rows: Sequence[ImportedTransaction], parted_from: Draft
) -> str | None:
    """Import the one row that these imported rows tell of, as if `parted_from` were not there."""
    seen = imported_rows[0]
    report = Report([row], seen.source, (row.date - _NEAR, row.date + _NEAR))
    plan = plan_for(
        change,
        seen.account_id,
        report,
        among=lambda one: not one.is_reported and parted_from.id not in one.transaction_ids,
    )
    plan.in_starting_balance[0] = parted_from.in_starting_balance
    became = write_transactions(change, plan, {0: seen.id}).get(0)
    for imported_row in imported_rows:
        if became is None:
            change.delete(ImportedTransaction, imported_row.id)
        else:
            change.update(ImportedTransaction, imported_row.id, became=became, made_it=bool(plan.added))
    return became
