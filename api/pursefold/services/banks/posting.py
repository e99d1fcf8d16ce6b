"""Putting one account's feed into the ledger, as one change by bank sync."""

import datetime as dt
from typing import NamedTuple

from sqlmodel import col

from pursefold.domain import limits
from pursefold.domain.text import quoted
from pursefold.services.accounts import add_starting_balance
from pursefold.services.balances import balances_on
from pursefold.services.banks.receiving import Received
from pursefold.services.banks.signs import remove_opening_balance, reverse_synced
from pursefold.services.banks.stored import set_fields
from pursefold.services.core.change import Change, changing_as_system
from pursefold.services.core.site import Site
from pursefold.services.statements.intake import Taken, take_in
from pursefold.store.tables.banks import BankAccount
from pursefold.store.tables.ledger import Account, Transaction

ACTOR = "Bank sync"

_DAY = dt.timedelta(days=1)


class Posted(NamedTuple):
    taken: Taken
    change_id: str | None
    opened: bool
    signs_corrected: bool


def post(site: Site, source: BankAccount, provider_key: str, received: Received, opens: bool) -> Posted | None:
    """None if the account was unlinked, closed or deleted while its rows were on their way."""
    with changing_as_system(site, source.budget_id, ACTOR, "run_bank_sync") as change:
        account = change.first(Account, col(Account.id) == source.account_id, ~col(Account.closed))
        still_linked = (col(BankAccount.id) == source.id, col(BankAccount.account_id) == source.account_id)
        if account is None or change.first(BankAccount, *still_linked) is None:
            return None
        is_turned = source.synced_at is not None and received.signs_reversed != source.signs_reversed
        if is_turned:
            opens = _turn_signs(change, source, provider_key, received) or opens
        signs_corrected = change.has_written
        last_day = max([change.today + _DAY, *(row.date for row in received.rows)])
        first_position = change.next_position()
        taken = take_in(change, account.id, received.rows, provider_key, (received.since, last_day))
        opened = opens and received.balance is not None and not received.balance_is_unsure
        opening = _open(change, account, source.first_day or received.since, first_position, received) if opened else 0
        if taken.wrote or opening or signs_corrected:
            change.summary = _summary(change, account, taken, opening, signs_corrected)
        return Posted(taken, change.id if change.summary else None, opened, signs_corrected)


def open_at(change: Change, account: Account, day: dt.date, booked_balance: int) -> int:
    """Give the account the opening balance with which its cleared transactions sum to this, and return that."""
    return _open(change, account, day, 0, Received(day, [], [], False, booked_balance))


def _turn_signs(change: Change, source: BankAccount, provider_key: str, received: Received) -> bool:
    """Tells whether the account needs a new opening balance. That the signs were turned is stored with the turning."""
    account_id = source.account_id or ""
    reverse_synced(change, account_id, provider_key, received.since)
    reopens = source.opened_by is not None and remove_opening_balance(change, account_id)
    turned = {"signs_reversed": received.signs_reversed, "signs_reversed_by": [*source.signs_reversed_by, change.id]}
    unopened = {"needs_opening": True, "opened_by": None} if reopens else {}
    set_fields(change.connection, BankAccount, source, **turned, **unopened)
    return reopens


def _open(change: Change, account: Account, day: dt.date, position: int, received: Received) -> int:
    """Add whatever makes the cleared rows agree with the bank, above that day's other rows."""
    cleared = balances_on(change, limits.LAST_DAY).cleared[account.id]
    opening = change.currency.bounded((received.balance or 0) - received.beyond_booked - cleared)
    if opening:
        just_added = (col(Transaction.date) == day, col(Transaction.position) > change.next_position())
        add_starting_balance(change, account, day, opening)
        change.update_where(Transaction, *just_added, position=position)
    return opening


def _summary(change: Change, account: Account, taken: Taken, opening: int, signs_corrected: bool) -> str:
    counts = {"added": taken.added, "matched": taken.matched, "updated": taken.updated, "removed": taken.removed}
    parts = ["reversed the signs of earlier transactions"] if signs_corrected else []
    parts += [f"{verb} {number:,}" for verb, number in counts.items() if number]
    parts += [f"opening balance {change.money(opening)}"] if opening else []
    return f"Synced {quoted(account.name)}: {', '.join(parts) or 'nothing new'}"
