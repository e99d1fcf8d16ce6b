"""Telling what a European account holds from the several balances that its bank lists."""

import datetime as dt
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from pursefold.banks.europe import Money, known_currency
from pursefold.banks.protocol import Balance

# By their ISO 20022 codes. American Express gives nothing but the one "for information".
_BOOKED, _AVAILABLE, _INFORMATION = ("ITBD", "CLBD"), ("ITAV", "CLAV"), "INFO"
_BEST_FIRST = (*_BOOKED, "XPCD", *_AVAILABLE, _INFORMATION)


class ListedBalance(NamedTuple):
    kind: str | None
    money: Money
    day: dt.date | None = None
    includes_credit: bool | None = None


class AccountTerms(NamedTuple):
    kind: str | None = None  # by its ISO 20022 code
    credit_limit: Money | None = None

    def limit_in(self, currency: str | None) -> Decimal:
        """Zero where it is not known, which is also how banks say so."""
        fits = self.credit_limit and self.credit_limit.currency in (currency, None)
        return abs(self.credit_limit.amount) if self.credit_limit and fits else Decimal(0)


def best_balances(listed: Sequence[ListedBalance], terms: Callable[[], AccountTerms]) -> list[Balance]:
    """One for each currency. `terms` may cost a request, so it is called only for a balance that may hold credit."""
    usable = [one for one in listed if one.kind in _BEST_FIRST]
    usable.sort(key=lambda one: (_BEST_FIRST.index(str(one.kind)), -(one.day or dt.date.min).toordinal()))
    currencies = dict.fromkeys(one.money.currency for one in usable)
    is_wallet = len(set(filter(known_currency, currencies))) > 1
    return [_best([one for one in usable if one.money.currency == code], terms, is_wallet) for code in currencies]


def _best(listed: list[ListedBalance], terms: Callable[[], AccountTerms], is_wallet: bool) -> Balance:
    balances = (_held(one, terms, is_wallet) for one in listed if one.kind != _INFORMATION)
    return next((one for one in balances if one.is_sure), None) or _held(listed[0], terms, is_wallet)


def _held(listed: ListedBalance, terms: Callable[[], AccountTerms], is_wallet: bool) -> Balance:
    amount, is_available = listed.money.amount, listed.kind in _AVAILABLE
    balance = Balance(
        amount,
        counts_pending=listed.kind not in (*_BOOKED, _INFORMATION),
        as_of=listed.day if listed.kind == "CLBD" else None,
        currency=known_currency(listed.money.currency),
    )
    if listed.kind == _INFORMATION and not listed.includes_credit:
        return balance._replace(is_sure=amount <= 0)  # A debt can be nothing else, but money may be a limit.
    if listed.includes_credit is False or not (listed.includes_credit or is_available):
        return balance
    kind, limit = terms().kind, terms().limit_in(listed.money.currency)
    # What is available on a card is what is left of its limit. With an overdraft, banks differ.
    if limit and (listed.includes_credit or (kind != "CACC" and amount >= 0)):
        return balance._replace(amount=amount - limit)
    gives_no_credit = not (limit or listed.includes_credit) and (kind == "SVGS" or (is_wallet and kind != "CARD"))
    return balance._replace(is_sure=gives_no_credit)
