"""A provider's feed in the budget's own terms."""

import datetime as dt
from typing import NamedTuple

from pursefold.bank_sync.queries import balance_in, currency_obstacle
from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.ids import trusted_ids
from pursefold.banks.protocol import Balance, BankTransaction, Feed
from pursefold.banks.replies import MOST_TRANSACTIONS, unreadable
from pursefold.domain.errors import InvalidInput
from pursefold.domain.matching import Incoming
from pursefold.domain.messages import NOTHING, message
from pursefold.domain.money import Currency
from pursefold.store.tables.banks import BankAccount


class Received(NamedTuple):
    since: dt.date
    transactions: list[Incoming]
    skipped: list[BankTransaction]  # booked, but in another currency
    signs_reversed: bool  # against what the bank sent
    balance: int | None = None
    beyond_booked: int = 0
    balance_is_unsure: bool = False


def received_from(feed: Feed, source: BankAccount, currency: Currency, today: dt.date) -> Received:
    """A malformed transaction fails them all, since matching takes a missing one for one that the bank withdrew."""
    if len(feed.transactions) > MOST_TRANSACTIONS:
        raise unreadable(message("it has more than {most:,} transactions", most=MOST_TRANSACTIONS))
    balance = _own_balance(feed, source, currency)
    transactions, skipped = [], []
    for reported, bank_id in zip(feed.transactions, trusted_ids(feed.transactions), strict=True):
        # Some banks date a pending transaction by the last day on which it could be booked.
        day = min(reported.date, today) if reported.pending else reported.date
        transaction = reported._replace(
            id=bank_id, date=day, amount=-reported.amount if source.reverse_signs else reported.amount
        )
        if transaction.date < feed.since:
            continue
        if not currency_obstacle(currency, transaction.currency):
            transactions.append(_incoming(transaction, currency))
        elif not transaction.pending:  # A pending one may yet be converted.
            skipped.append(transaction)
    transactions.sort(key=lambda transaction: transaction.date)
    received = Received(feed.since, transactions, skipped, feed.signs_reversed != source.reverse_signs)
    if balance is None:
        return received
    balance = balance.reversed() if source.reverse_signs else balance
    held = balance_in(currency, balance.amount)
    is_unsure = held is not None and not balance.is_sure
    if held is not None and is_unsure and source.credit_in_balance is not None:
        held, is_unsure = held - source.credit_in_balance, False
    return received._replace(
        balance=held, beyond_booked=_beyond_booked(balance, transactions), balance_is_unsure=is_unsure
    )


def _own_balance(feed: Feed, source: BankAccount, currency: Currency) -> Balance | None:
    """An account with balances in other currencies only is refused, unless something shows that it holds ours too."""
    by_currency = {one.currency and one.currency.upper(): one for one in feed.balances}
    if own := by_currency.get(currency.code) or by_currency.get(None):
        return own
    named = {
        code and code.upper()
        for code in (source.currency, *(transaction.currency for transaction in feed.transactions))
    }
    holds_ours = currency.code in named and all(transaction.currency for transaction in feed.transactions)
    if feed.balances and not holds_ours:
        raise BankError(SyncError.ACCOUNT, currency_obstacle(currency, feed.balances[0].currency) or NOTHING)
    return None


def _incoming(transaction: BankTransaction, currency: Currency) -> Incoming:
    try:
        return Incoming(
            transaction.date,
            currency.to_minor(transaction.amount),
            transaction.payee,
            transaction.notes,
            transaction.id,
            transaction.pending,
        )
    except InvalidInput:
        raise unreadable(
            message(
                "the amount of a transaction of {day} does not fit {currency}",
                day=transaction.date,
                currency=currency.code,
            )
        ) from None


def _beyond_booked(balance: Balance, transactions: list[Incoming]) -> int:
    pending = (
        sum(transaction.amount for transaction in transactions if transaction.pending) if balance.counts_pending else 0
    )
    later = sum(
        transaction.amount
        for transaction in transactions
        if not transaction.pending and balance.as_of and transaction.date > balance.as_of
    )
    return pending - later
