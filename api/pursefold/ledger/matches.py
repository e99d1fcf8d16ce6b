"""The matches that rest on amount and date alone, and wait in Review."""

import datetime as dt
from collections.abc import Iterable

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.ledger.aliases import learn_aliases
from pursefold.ledger.drafts import Draft
from pursefold.ledger.views import TransactionView, transaction_views
from pursefold.store.sql import chunks
from pursefold.store.tables.statements import Match


class MatchHalf(Result):
    date: dt.date
    amount: Money
    payee: str | None


class DoubtfulMatch(Result):
    id: str
    transaction: TransactionView
    """The one that stands for both."""
    bank: MatchHalf
    own: MatchHalf
    """As it was typed, scheduled or reported before."""


def matches_of(context: Context, transaction_ids: Iterable[str]) -> list[Match]:
    """Oldest first. A transaction has several where a second statement or a sync matched it too."""
    found = (one for ids in chunks(transaction_ids) for one in context.having(Match, transaction_id=ids))
    return sorted((one for one in found if not one.unmatched), key=lambda one: one.position)


def doubtful_matches(context: Context, drafts: Iterable[Draft]) -> list[DoubtfulMatch]:
    waiting = {str(draft.id): draft for draft in drafts if draft.needs_review}
    matches = [one for one in matches_of(context, waiting) if one.doubtful]
    in_doubt = [waiting[id_] for id_ in {one.transaction_id for one in matches}]
    views = {view.id: view for view in transaction_views(context, in_doubt)}
    return [_view(context, views[one.transaction_id], one) for one in matches]


def learn_from_matches(change: Change, approved: Iterable[Draft]) -> list[str]:
    """The bank's text of each doubtful match becomes an alias of the payee that was typed or scheduled."""
    payee_ids = {str(draft.id): draft.payee_id for draft in approved if draft.payee_id}
    texts = {
        one.bank_payee: payee_ids[one.transaction_id]
        for one in matches_of(change, payee_ids)
        if one.doubtful and one.bank_payee and one.imported_row_id and not one.own_reported
    }
    return learn_aliases(change, texts) if texts else []


def _view(context: Context, transaction: TransactionView, match: Match) -> DoubtfulMatch:
    own_payee = transaction.payee or transaction.lines[0].payee
    if match.own_reported:
        own_payee = transaction.imported_payee or own_payee
    elif match.imported_row_id is None and transaction.schedule:
        own_payee = transaction.schedule
    currency = context.currency_of(transaction.account_id)
    return DoubtfulMatch(
        id=match.id,
        transaction=transaction,
        bank=MatchHalf(date=match.bank_date, amount=currency.to_major(match.bank_amount), payee=match.bank_payee),
        own=MatchHalf(date=match.own_date, amount=currency.to_major(match.own_amount), payee=own_payee),
    )
