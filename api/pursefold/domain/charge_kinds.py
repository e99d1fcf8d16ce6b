"""Whether a repeating charge is a subscription, a bill or a loan's payment."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pursefold.domain.account_kinds import AccountKind, kind_named
from pursefold.domain.clues import find_clue
from pursefold.domain.kinds import kinds_of_category
from pursefold.domain.text import name_key

ChargeKind = Literal["subscription", "bill", "loan"]

_BILLS = {"rent", "utilities", "energy", "water", "phone", "insurance", "taxes", "fees", "education", "childcare"}
_SUBSCRIPTIONS = {"subscriptions", "streaming", "fitness", "entertainment", "books"}
_REPAYMENT = re.compile(
    r"\b(?:(?:car|auto) (?:payment|finance)|lending|prestamo|emprestimo|financiamento|kredit|pret immobilier)\b"
)
_NOT_A_LOAN = re.compile(r"\b(?:rent|alquiler|miete|loyer|aluguel|insurance|seguro|assurance)\b")
# With nothing else to go by, a month's cost is too much for a subscription if it is past both of these.
_MOST_PART_OF_INCOME = 20  # a twentieth
_MOST_MINOR_UNITS = 10_000


def kind_by_names(payee: str, bank_text: str | None, filed_under: Sequence[str], currency: str) -> ChargeKind | None:
    """`filed_under` has the names of its category and of that one's group."""
    return next(_kinds_by_names(payee, bank_text, filed_under, currency), None)


def kind_by_amount(cost_a_month: int, varies: bool, income_a_month: int) -> ChargeKind:
    is_large = cost_a_month > max(income_a_month // _MOST_PART_OF_INCOME, _MOST_MINOR_UNITS)
    return "bill" if varies or is_large else "subscription"


def _kinds_by_names(
    payee: str, bank_text: str | None, filed_under: Sequence[str], currency: str
) -> Iterator[ChargeKind]:
    """The most telling first."""
    clue = find_clue(payee, bank_text, currency)
    merchant = {clue.kind.key} if clue else set()
    if "insurance" not in merchant and any(map(_names_a_loan, [payee, bank_text or "", *filed_under[:1]])):
        yield "loan"
    yield from _kinds_among(merchant)
    for name in filed_under:
        if _names_a_loan(name):
            yield "loan"
        yield from _kinds_among(kinds_of_category(name, currency))


def _kinds_among(keys: set[str]) -> Iterator[ChargeKind]:
    if keys & _BILLS:
        yield "bill"
    if keys & _SUBSCRIPTIONS:
        yield "subscription"


def _names_a_loan(name: str) -> bool:
    """Mortgage insurance is none, and a category such as "Rent or mortgage" does not say which it is."""
    key = name_key(name)
    return (kind_named(name) is AccountKind.LOAN or bool(_REPAYMENT.search(key))) and not _NOT_A_LOAN.search(key)
