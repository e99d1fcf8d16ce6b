"""Results whose amounts are in one account's currency, which may not be the budget's."""

from decimal import Decimal
from typing import TypedDict

from pursefold.core.context import Context
from pursefold.core.models import Result
from pursefold.domain.messages import Message
from pursefold.domain.money import Currency, with_code


class InCurrency(Result):
    currency: str
    """Of its amounts."""
    is_foreign: bool
    """That is not the budget's."""

    def to_word(self, amount: Decimal) -> Decimal | Message:
        """For a sentence: one of its amounts, with its currency if that is not the budget's."""
        return with_code(amount, self.currency) if self.is_foreign else amount


class CurrencyFields(TypedDict):
    currency: str
    is_foreign: bool


def currency_fields(context: Context, currency: Currency) -> CurrencyFields:
    return {"currency": currency.code, "is_foreign": currency != context.currency}


def currency_named(context: Context, code: str) -> Currency:
    """A budget that came from another app may have more decimals than its currency usually has."""
    currency = Currency.from_code(code)
    return context.currency if currency.code == context.currency.code else currency
