"""The kinds of account."""

from enum import StrEnum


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
    def is_usually_off_budget(self) -> bool:
        return self in (AccountKind.LOAN, AccountKind.INVESTMENT, AccountKind.PROPERTY)
