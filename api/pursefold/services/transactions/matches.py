"""The matches that rest on amount and date alone, and wait in Review."""

import datetime as dt
from collections.abc import Iterable

from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Result
from pursefold.services.transactions.drafts import Draft
from pursefold.services.transactions.views import TransactionView, transaction_views
from pursefold.store.sql import chunks
from pursefold.store.tables.statements import Match


class MatchHalf(Result):
    date: dt.date
    amount: Money
    payee: str | None


class DoubtfulMatch(Result):
    transaction: TransactionView
    """The one that stands for both."""
    bank: MatchHalf
    own: MatchHalf
    """As it was typed, scheduled or reported before."""


def latest_matches(context: Context, transaction_ids: Iterable[str]) -> dict[str, Match]:
    standing = (
        one for ids in chunks(transaction_ids) for one in context.having(Match, transaction_id=ids, unmatched=False)
    )
    return {one.transaction_id: one for one in sorted(standing, key=lambda one: one.position)}


def doubtful_matches(context: Context, drafts: Iterable[Draft]) -> list[DoubtfulMatch]:
    waiting = {str(draft.id): draft for draft in drafts if draft.needs_review}
    matches = {id_: one for id_, one in latest_matches(context, waiting).items() if one.doubtful}
    views = transaction_views(context, [draft for id_, draft in waiting.items() if id_ in matches])
    return [_view(context, view, matches[view.id]) for view in views]


def _view(context: Context, transaction: TransactionView, match: Match) -> DoubtfulMatch:
    own_payee = transaction.payee or transaction.lines[0].payee
    if match.sighting_id is None and transaction.schedule:
        own_payee = transaction.schedule
    return DoubtfulMatch(
        transaction=transaction,
        bank=MatchHalf(date=match.bank_date, amount=context.money(match.bank_amount), payee=match.bank_payee),
        own=MatchHalf(date=match.own_date, amount=context.money(match.own_amount), payee=own_payee),
    )
