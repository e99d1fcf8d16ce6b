"""The shapes of Enable Banking's replies, and reading a transaction from one."""

from typing import Literal

from pursefold.banks import europe
from pursefold.banks.protocol import (
    BankTransaction,
)
from pursefold.banks.replies import (
    Cursor,
    Day,
    Id,
    Moment,
    Shape,
    Text,
    Token,
    first_name,
    payee_and_notes,
    unreadable,
)
from pursefold.domain.messages import message

# Cancelled, rejected, scheduled. A hold, or a transaction of "other" status, is taken for pending.
_NOT_MADE = ("CNCL", "RJCT", "SCHD")


class ErrorBody(Shape):
    error: Text = None
    message: Text = None
    code: Text = None  # the status, except where a bank's own reply is passed on


class _Bank(Shape):
    name: Id
    maximum_consent_validity: int = 90 * 86_400
    required_psu_headers: list[Token] | None = None


class Banks(Shape):
    aspsps: list[_Bank]


class Redirect(Shape):
    url: str


class _Number(Shape):
    iban: Text = None


class Account(Shape):
    uid: Text = None  # changes with each session, and is absent for a closed account
    identification_hash: Id
    account_id: _Number | None = None
    details: Text = None
    product: Text = None
    currency: Text = None
    cash_account_type: Text = None
    credit_limit: europe.Money | None = None


class _Access(Shape):
    valid_until: Moment


class Session(Shape):
    session_id: Id
    accounts: list[Account]
    access: _Access


class _Party(Shape):
    name: Text = None


class _TransactionCode(Shape):
    description: Text = None


class Transaction(Shape):
    entry_reference: Text = None
    transaction_amount: europe.Money
    credit_debit_indicator: Literal["CRDT", "DBIT"]
    status: str
    booking_date: Day = None
    transaction_date: Day = None
    value_date: Day = None
    creditor: _Party | None = None
    debtor: _Party | None = None
    remittance_information: list[Text] | None = None
    note: Text = None
    bank_transaction_code: _TransactionCode | None = None


class Transactions(Shape):
    transactions: list[Transaction]
    continuation_key: Cursor = None


class _Balance(Shape):
    balance_amount: europe.Money
    balance_type: Text = None
    reference_date: Day = None


class Balances(Shape):
    balances: list[_Balance]


def transaction_from(transaction: Transaction) -> BankTransaction | None:
    day = transaction.booking_date or transaction.transaction_date or transaction.value_date
    if transaction.status == "BOOK" and not day:
        raise unreadable(message("a booked transaction has no date"))
    if not day or transaction.status in _NOT_MADE:
        return None
    money, is_out = transaction.transaction_amount, transaction.credit_debit_indicator == "DBIT"
    party = transaction.creditor if is_out else transaction.debtor
    named = party.name if party else None
    texts = [" ".join(filter(None, transaction.remittance_information or [])), transaction.note]
    amount, currency, text = europe.as_billed(
        -abs(money.amount) if is_out else abs(money.amount), money.currency, texts
    )
    payee, notes = payee_and_notes(first_name(named), text)
    payee = (
        payee or (transaction.bank_transaction_code.description if transaction.bank_transaction_code else None) or named
    )
    return BankTransaction(
        transaction.entry_reference, day, amount, payee, notes, transaction.status != "BOOK", currency
    )
