"""Which of a bank's ids tell one transaction from another."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pursefold.banks.protocol import BankRow
from pursefold.banks.replies import is_placeholder
from pursefold.domain.payee_names import payee_name

_WORD = re.compile(r"[^\W\d_]{3,}")


def trusted_ids(rows: Sequence[BankRow]) -> list[str | None]:
    """For each, the bank's id, or else the provider's own. A placeholder, or one that others share, is no id."""
    banks = _unshared(rows, [row.id for row in rows])
    providers = _unshared(rows, [row.providers_id for row in rows])
    return [first or second for first, second in zip(banks, providers, strict=True)]


def _unshared(rows: Sequence[BankRow], ids: list[str | None]) -> list[str | None]:
    bearers: dict[str | None, list[BankRow]] = defaultdict(list)
    for id_, row in zip(ids, rows, strict=True):
        bearers[id_].append(row)
    return [id_ if id_ and not is_placeholder(id_) and _are_one_payment(bearers[id_]) else None for id_ in ids]


def _are_one_payment(rows: list[BankRow]) -> bool:
    """A bank may list a payment as pending and as booked for a while, the second with a tip."""
    if len(rows) != 2:
        return len(rows) == 1
    first, second = rows
    is_alike = first.amount == second.amount or not _words(first).isdisjoint(_words(second))
    return first.pending != second.pending and is_alike


def _words(row: BankRow) -> set[str]:
    return set(_WORD.findall(payee_name(row.payee or "").casefold()))
