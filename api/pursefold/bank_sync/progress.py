"""How far each account has been fetched, and when it is fetched again."""

import datetime as dt
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlmodel import col

from pursefold.bank_sync.account_sync import Posted
from pursefold.bank_sync.feeds import Received
from pursefold.bank_sync.skipped_transactions import skipped_after
from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.europe import HISTORY
from pursefold.banks.protocol import Feed
from pursefold.core import clock
from pursefold.core.context import Context
from pursefold.domain.money import Currency
from pursefold.store.tables.banks import BankAccount
from pursefold.store.tables.log import LoggedChange

_OVERLAP = dt.timedelta(days=14)  # Banks book transactions late, and under earlier days.
_LONGEST_PENDING = dt.timedelta(days=60)
_DAY = dt.timedelta(days=1)
# Under a quota of four a day, and GoCardless suspends an account after ten failures in a transaction.
_FIRST_PAUSE = dt.timedelta(hours=6)
_SYNCS_REMEMBERED = 100

Fields = dict[str, Any]


class FetchPlan(NamedTuple):
    source: BankAccount  # as the changes that were undone leave it
    since: dt.date
    opens: bool
    undone: frozenset[str]
    currency: Currency


def plan_fetch(context: Context, source: BankAccount) -> FetchPlan:
    undone = _undone(context, [*source.first_days, *filter(None, [source.opened_by])])
    first_day = source.first_day or context.today
    days = [dt.date.fromisoformat(day) for change_id, day in source.first_days.items() if change_id in undone]
    days.append(source.settled_through - _OVERLAP if source.settled_through else first_day)
    opens = source.needs_opening and (source.opened_by is None or source.opened_by in undone)
    unturned = _undone(context, source.signs_reversed_by) if source.signs_reversed_by else frozenset()
    current: Fields = {
        "signs_reversed": source.signs_reversed != bool(len(unturned) % 2),
        "signs_reversed_by": [change_id for change_id in source.signs_reversed_by if change_id not in unturned],
        **({"opened_by": None, "credit_in_balance": None} if opens else {}),
    }
    source = BankAccount(**({name: getattr(source, name) for name in BankAccount.model_fields} | current))
    if source.fetches_anew:
        days.append(context.today - HISTORY)
    return FetchPlan(source, max(first_day, min(days)), opens, undone, context.currency_of(source.account_id))


def _undone(context: Context, change_ids: list[str]) -> frozenset[str]:
    were_undone = select(col(LoggedChange.id)).where(
        context.owns(LoggedChange), col(LoggedChange.id).in_(change_ids), col(LoggedChange.undone_by).is_not(None)
    )
    return frozenset(context.connection.scalars(were_undone))


def after_success(plan: FetchPlan, feed: Feed, received: Received, posted: Posted) -> Fields:
    source, now = plan.source, clock.now()
    today = now.date()
    # A pending transaction must stay inside the fetched days until it is booked or dropped.
    pending_days = [
        max(transaction.date, today - _LONGEST_PENDING) + _OVERLAP
        for transaction in received.transactions
        if transaction.pending
    ]
    first_days = {change_id: day for change_id, day in source.first_days.items() if change_id not in plan.undone}
    if posted.change_id:
        first_days[posted.change_id] = feed.since.isoformat()
    fields: Fields = {
        "settled_through": min([today, feed.fresh_through or today, *pending_days]),
        "first_days": dict(list(first_days.items())[-_SYNCS_REMEMBERED:]),
        "balance": received.balance,
        "balance_beyond_booked": received.beyond_booked,
        "balance_is_unsure": received.balance_is_unsure,
        "signs_reversed": received.signs_reversed,
        "skipped": skipped_after(source, received),
        "consent_ends_at": feed.consent_ends_at,
        "synced_at": now,
        "due_at": now + _DAY,
        "not_before": None,
        "failures": 0,
        "trouble": None,
    }
    if source.fetches_anew:
        fields["fetches_anew"] = False
    if not posted.signs_corrected:
        fields["signs_reversed_by"] = source.signs_reversed_by
    if plan.opens:
        fields |= {"opened_by": None, "credit_in_balance": None}
    if posted.opened:
        fields |= {"opened_by": posted.change_id, "needs_opening": posted.change_id is not None}
    # Days of the overlap were fetched before, unless that sync was undone.
    unfetched_from = plan.since if plan.undone else max(plan.since, source.settled_through or plan.since)
    if feed.since > unfetched_from:
        fields |= {"gap_from": source.gap_from or unfetched_from, "gap_to": feed.since - _DAY}
    return fields


def after_failure(source: BankAccount, error: BankError) -> Fields:
    """How far it was fetched stays as it is, so the next sync asks for the same days."""
    now = clock.now()
    # Syncing often by hand is no fault of the link's, but a day without any sync is.
    is_fresh = source.synced_at is not None and now - source.synced_at < _DAY
    failures = source.failures + (0 if is_fresh and error.kind.is_rate_limit else 1)
    pause = max(error.wait or _FIRST_PAUSE, min(_FIRST_PAUSE * (failures - 1), _DAY))
    return {
        "trouble": error.kind,
        "failures": failures,
        "not_before": now + error.wait if error.wait else None,
        "due_at": None if error.kind is SyncError.CONSENT else now + (pause if error.kind.may_pass else _DAY),
    }
