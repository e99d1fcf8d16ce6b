"""Putting one account's feed into the ledger, as one change by bank sync."""

import datetime as dt
from typing import NamedTuple

from sqlmodel import col

from pursefold.banks.errors import BankError, Trouble
from pursefold.banks.protocol import Balance, Feed
from pursefold.banks.replies import MOST_ROWS, unreadable
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.matching import Incoming
from pursefold.domain.money import Currency
from pursefold.domain.text import quoted
from pursefold.services.accounts import add_starting_balance
from pursefold.services.balances import balances_on
from pursefold.services.banks.stored import balance_in, currency_obstacle
from pursefold.services.core.change import Change, changing_as_system
from pursefold.services.core.site import Site
from pursefold.services.statements.intake import Taken, take_in
from pursefold.store.tables.banks import BankAccount
from pursefold.store.tables.ledger import Account, Transaction

ACTOR = "Bank sync"

_DAY = dt.timedelta(days=1)


class Received(NamedTuple):
    """A feed in the budget's own terms."""

    since: dt.date
    rows: list[Incoming]
    balance: int | None
    beyond_booked: int


class Posted(NamedTuple):
    taken: Taken
    change_id: str | None
    opened: bool


def received_from(feed: Feed, currency: Currency) -> Received:
    """All of its rows or none, since matching takes a row that is missing for one that the bank withdrew."""
    if len(feed.rows) > MOST_ROWS:
        raise unreadable(f"it has more than {MOST_ROWS:,} rows")
    if obstacle := currency_obstacle(currency, feed.balance.currency if feed.balance else None):
        raise BankError(Trouble.ACCOUNT, obstacle)
    rows = []
    for row in feed.rows:
        is_foreign = currency_obstacle(currency, row.currency)
        if row.date < feed.since or (is_foreign and row.pending):  # It comes when it is booked, and converted.
            continue
        if is_foreign:
            message = (
                f"The row of {row.date} is in {quoted(row.currency or '')}, and this budget is in {currency.code}."
            )
            raise BankError(Trouble.ACCOUNT, message)
        try:
            rows.append(Incoming(row.date, currency.to_minor(row.amount), row.payee, row.notes, row.id, row.pending))
        except InvalidInput:
            raise unreadable(f"the amount of a row of {row.date} does not fit {currency.code}") from None
    rows.sort(key=lambda row: row.date)
    if feed.balance is None:
        return Received(feed.since, rows, None, 0)
    return Received(feed.since, rows, balance_in(currency, feed.balance.amount), _beyond_booked(feed.balance, rows))


def post(site: Site, source: BankAccount, provider_key: str, received: Received, opens: bool) -> Posted | None:
    """None if the account was unlinked, closed or deleted while its rows were on their way."""
    with changing_as_system(site, source.budget_id, ACTOR, "run_bank_sync") as change:
        account = change.first(Account, col(Account.id) == source.account_id, ~col(Account.closed))
        still_linked = (col(BankAccount.id) == source.id, col(BankAccount.account_id) == source.account_id)
        if account is None or change.first(BankAccount, *still_linked) is None:
            return None
        last_day = max([change.today + _DAY, *(row.date for row in received.rows)])
        first_position = change.next_position()
        taken = take_in(change, account.id, received.rows, provider_key, (received.since, last_day))
        opened = opens and received.balance is not None
        opening = _open(change, account, source.first_day or received.since, first_position, received) if opened else 0
        if taken.wrote or opening:
            change.summary = _summary(change, account, taken, opening)
        return Posted(taken, change.id if change.summary else None, opened)


def _beyond_booked(balance: Balance, rows: list[Incoming]) -> int:
    pending = sum(row.amount for row in rows if row.pending) if balance.counts_pending else 0
    later = sum(row.amount for row in rows if not row.pending and balance.as_of and row.date > balance.as_of)
    return pending - later


def _open(change: Change, account: Account, day: dt.date, position: int, received: Received) -> int:
    """Add whatever makes the cleared rows agree with the bank, above that day's other rows."""
    cleared = balances_on(change, limits.LAST_DAY).cleared[account.id]
    opening = change.currency.bounded((received.balance or 0) - received.beyond_booked - cleared)
    if opening:
        just_added = (col(Transaction.date) == day, col(Transaction.position) > change.next_position())
        add_starting_balance(change, account, day, opening)
        change.update_where(Transaction, *just_added, position=position)
    return opening


def _summary(change: Change, account: Account, taken: Taken, opening: int) -> str:
    counts = {"added": taken.added, "matched": taken.matched, "updated": taken.updated, "removed": taken.removed}
    parts = [f"{verb} {number:,}" for verb, number in counts.items() if number]
    parts += [f"opening balance {change.money(opening)}"] if opening else []
    return f"Synced {quoted(account.name)}: {', '.join(parts) or 'nothing new'}"
