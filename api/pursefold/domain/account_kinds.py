"""The kinds of account."""

import re
from enum import StrEnum

from pursefold.domain.text import name_key


class AccountKind(StrEnum):
    CHECKING = "checking"
    SAVINGS = "savings"
    CASH = "cash"
    CREDIT_CARD = "credit_card"
    LOAN = "loan"
    INVESTMENT = "investment"
    PROPERTY = "property"
    OTHER = "other"

    @property
    def is_debt(self) -> bool:
        return self in (AccountKind.CREDIT_CARD, AccountKind.LOAN)

    @property
    def has_a_market_value(self) -> bool:
        return self in (AccountKind.INVESTMENT, AccountKind.PROPERTY)

    @property
    def is_usually_off_budget(self) -> bool:
        return self in (AccountKind.LOAN, AccountKind.INVESTMENT, AccountKind.PROPERTY)


_WORDS = {
    AccountKind.CHECKING: r"checking|chequing|current account|girokonto|compte courant|cuenta corriente|conta corrente",
    AccountKind.SAVINGS: r"savings?|money market|sparkonto|tagesgeld|livret|ahorros?|poupanca",
    AccountKind.CASH: r"^(petty )?cash$|^wallet$|bargeld",
    AccountKind.CREDIT_CARD: r"credit ?card|kreditkarte|carte de credit|(tarjeta|cartao) de credito",
    AccountKind.LOAN: r"loans?|mortgage|darlehen|hypothek|hipoteca",
    AccountKind.INVESTMENT: r"brokerage|investments?|pension|retirement|ira|40[13] ?[kb]|rrsp|sipp|kiwisaver",
}
_CARD_WORDS = r"card|visa|mastercard|amex"
_NOT_ON_CREDIT = r"debit|gift|prepaid"


def kind_named(name: str) -> AccountKind:
    """For a source that gives only the name. It must say one kind in plain words, and no other."""
    words = " ".join(re.findall(r"\w+", name_key(name).replace("_", " ")))

    def says(pattern: str) -> bool:
        return re.search(rf"\b({pattern})\b", words) is not None

    kinds = {kind for kind, pattern in _WORDS.items() if says(pattern)}
    if says(_CARD_WORDS) and not says(_NOT_ON_CREDIT):
        kinds.add(AccountKind.CREDIT_CARD)
    return kinds.pop() if len(kinds) == 1 else AccountKind.OTHER
