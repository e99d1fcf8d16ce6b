"""Which of a bank's ids tell one transaction from another."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pursefold.banks.protocol import BankTransaction
from pursefold.banks.replies import is_placeholder
from pursefold.domain.bank_references import without_references

_WORD = re.compile(r"[^\W\d_]{3,}")


def trusted_ids(transactions: Sequence[BankTransaction]) -> list[str | None]:
    """For each, the bank's id, or else the provider's own. A placeholder, or one that others share, is no id."""
    banks = _unshared(transactions, [transaction.id for transaction in transactions])
    providers = _unshared(transactions, [transaction.providers_id for transaction in transactions])
    return [first or second for first, second in zip(banks, providers, strict=True)]


def _unshared(transactions: Sequence[BankTransaction], ids: list[str | None]) -> list[str | None]:
    bearers: dict[str | None, list[BankTransaction]] = defaultdict(list)
    for id_, transaction in zip(ids, transactions, strict=True):
        bearers[id_].append(transaction)
    return [id_ if id_ and not is_placeholder(id_) and _are_one_payment(bearers[id_]) else None for id_ in ids]


def _are_one_payment(transactions: list[BankTransaction]) -> bool:
    """A bank may list a payment as pending and as booked for a while, the second with a tip."""
    if len(transactions) != 2:
        return len(transactions) == 1
    first, second = transactions
    is_alike = first.amount == second.amount or not _words(first).isdisjoint(_words(second))
    return first.pending != second.pending and is_alike


def _words(transaction: BankTransaction) -> set[str]:
    return set(_WORD.findall(without_references(transaction.payee or "").casefold()))
