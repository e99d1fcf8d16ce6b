"""Reading a receipt, and finding the transactions that it may be for."""

import datetime as dt
from contextlib import suppress
from decimal import Decimal

from pydantic import PrivateAttr
from sqlmodel import col

from pursefold.core.caller import Caller
from pursefold.core.context import Context, reading
from pursefold.core.files import EncodedFile
from pursefold.core.models import Money, Result
from pursefold.core.operation import SlowToRead, reads
from pursefold.domain.errors import InvalidInput
from pursefold.domain.matching import NEAR_DAYS
from pursefold.domain.messages import Message, message
from pursefold.formats.receipts.printed import printed_lines
from pursefold.formats.receipts.reading import read_receipt_text
from pursefold.formats.regions import Region
from pursefold.ledger.bank_transactions import payees_of_bank_texts
from pursefold.ledger.drafts import drafts_of
from pursefold.ledger.views import TransactionView, transaction_views
from pursefold.store.tables.ledger import Transaction

NEEDS_THE_EXTRA = message(
    "To fill in the date, total and shop from a picture, whoever runs this server can install pursefold[receipts]."
)
_MOST_OFFERED = 3
_DAYS_BEFORE, _DAYS_WITHOUT_A_DATE = 1, 30


class SentReceipt(EncodedFile, SlowToRead):
    _lines: list[str] | None = PrivateAttr(None)

    def prepare(self, caller: Caller, budget: str | None) -> None:
        with reading(caller, budget):
            pass  # Nothing is read for someone who does not reach the budget.
        self._lines = printed_lines(self.content())

    @property
    def lines(self) -> list[str] | None:
        return self._lines


class ReceiptReading(Result):
    date: dt.date | None = None
    total: Money | None = None
    """What was paid, as it is printed. Negative for a refund."""
    payee: str | None = None
    transactions: list[TransactionView] = []  # noqa: RUF012
    """Those of that amount near that date, the nearest first. The receipt may belong to one of them."""
    warning: Message | None = None
    """Why nothing was read, if this server cannot read pictures."""


@reads
def read_receipt(context: Context, request: SentReceipt) -> ReceiptReading:
    """Read a receipt's date, total and shop, and find its transaction. Nothing is kept."""
    if request.lines is None:
        return ReceiptReading(warning=NEEDS_THE_EXTRA)
    month_first = Region.of(context.currency.code, context.budget.time_zone).writes_month_first
    day, total, shop = read_receipt_text(
        request.lines, context.today, decimals=context.currency.exponent, month_first=month_first
    )
    return ReceiptReading(
        date=day,
        total=total,
        payee=payees_of_bank_texts(context, [shop])[shop][1] if shop else None,
        transactions=_transactions_for(context, day, total) if total else [],
    )


def _transactions_for(context: Context, day: dt.date | None, total: Decimal) -> list[TransactionView]:
    amounts = {}
    for currency in {context.currency, *context.foreign_accounts.values()}:
        with suppress(InvalidInput):  # That currency has no such amount.
            amounts[currency] = currency.to_minor(-total)
    near = day or context.today
    first = near - dt.timedelta(days=_DAYS_BEFORE if day else _DAYS_WITHOUT_A_DATE)
    found = context.all(
        Transaction,
        col(Transaction.date).between(first, near + dt.timedelta(days=NEAR_DAYS)),
        col(Transaction.amount).in_(list(amounts.values())),
        ~col(Transaction.starting_balance),
        ~col(Transaction.revaluation),
    )
    found = [one for one in found if one.amount == amounts.get(context.currency_of(one.account_id))]
    found.sort(key=lambda one: (abs(one.date - near), one.position))
    return transaction_views(context, drafts_of(context, found[:_MOST_OFFERED]), suggest=False)
