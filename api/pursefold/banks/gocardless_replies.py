"""What banks send through GoCardless, which passes on each one's habits, as transactions and balances."""

from collections.abc import Callable, Collection, Iterator
from decimal import Decimal

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from pursefold.banks import europe
from pursefold.banks.europe_balances import AccountTerms, ListedBalance, best_balances
from pursefold.banks.protocol import Balance, BankTransaction
from pursefold.banks.replies import Day, Shape, Text, first_name, payee_and_notes, unreadable
from pursefold.domain.messages import message
from pursefold.domain.text import name_key

# Institutions, by how their ids start.
_SEB_CARDS = ("SEB_KORT_", "SEB_CARD_")
_PURCHASES_ARE_POSITIVE = (*_SEB_CARDS, "CETELEM_CETMPTP1")
_PENDING_PURCHASES_ARE_POSITIVE = "NBG_ETHNGRAA"
_USES_IDS_AGAIN = "BELFIUS_"

_GREEK_PURCHASE = "αγορα"  # noqa: RUF001
_BALANCE_CODES: dict[str | None, str] = {
    "interimBooked": "ITBD",
    "closingBooked": "CLBD",
    "expected": "XPCD",
    "interimAvailable": "ITAV",
    "closingAvailable": "CLAV",
    "information": "INFO",
}


class _FromBank(Shape):
    model_config = ConfigDict(alias_generator=to_camel)


class Account(_FromBank):
    iban: Text = None
    currency: Text = None
    display_name: Text = None
    name: Text = None
    product: Text = None
    owner_name: Text = None
    cash_account_type: Text = None
    credit_limit: europe.Money | None = None


class Details(Shape):
    account: Account


class _Reference(Shape):
    reference: Text = None


class _Transaction(_FromBank):
    transaction_id: Text = None
    internal_transaction_id: Text = None
    transaction_amount: europe.Money
    booking_date: Day = None
    booking_date_time: Day = None
    value_date: Day = None
    value_date_time: Day = None
    creditor_name: Text = None
    debtor_name: Text = None
    ultimate_creditor: Text = None
    ultimate_debtor: Text = None
    remittance_information_unstructured: Text = None
    remittance_information_unstructured_array: list[Text] | None = None
    remittance_information_structured: Text | _Reference = None
    remittance_information_structured_array: list[Text | _Reference] | None = None
    additional_information: Text = None

    @property
    def texts(self) -> list[str | None]:
        return [
            self.remittance_information_unstructured,
            _joined(self.remittance_information_unstructured_array or []),
            _joined([self.remittance_information_structured]),
            _joined(self.remittance_information_structured_array or []),
            self.additional_information,
        ]


class _Lists(Shape):
    booked: list[_Transaction]
    pending: list[_Transaction] | None = None


class Transactions(Shape):
    transactions: _Lists


class _Balance(_FromBank):
    balance_amount: europe.Money
    balance_type: Text = None
    reference_date: Day = None
    credit_limit_included: bool | None = None


class Balances(Shape):
    balances: list[_Balance]


def reverses_signs(institution: str) -> bool:
    return institution.startswith(_PURCHASES_ARE_POSITIVE)


def transactions_in(reply: Transactions, institution: str, details: Callable[[], Account]) -> Iterator[BankTransaction]:
    lists = reply.transactions
    listed = [
        *((transaction, False) for transaction in lists.booked),
        *((transaction, True) for transaction in lists.pending or []),
    ]
    signed = [(transaction, pending, _signed(transaction, pending, institution)) for transaction, pending in listed]
    parties = [_parties(transaction, amount) for transaction, _, amount in signed]
    holders = {_words(own_side) for other_side, own_side in parties if other_side and own_side}
    for (transaction, pending, amount), (party, own_side) in zip(signed, parties, strict=True):
        day = (
            transaction.booking_date
            or transaction.booking_date_time
            or transaction.value_date
            or transaction.value_date_time
        )
        if day is None:
            if pending:
                continue
            raise unreadable(message("a booked transaction has no date"))
        # Some banks name the other party on the holder's side.
        if not party and own_side and _words(own_side) not in holders | {_words(details().owner_name or "")}:
            party = own_side
        amount, currency, text = europe.as_billed(amount, transaction.transaction_amount.currency, transaction.texts)
        bank_id = None if institution.startswith(_USES_IDS_AGAIN) else transaction.transaction_id
        payee, notes = payee_and_notes(party, text)
        yield BankTransaction(
            bank_id, day, amount, payee, notes, pending, currency, transaction.internal_transaction_id
        )


def balances_in(reply: Balances, institution: str, details: Callable[[], Account]) -> list[Balance]:
    def terms() -> AccountTerms:
        return AccountTerms(details().cash_account_type, details().credit_limit)

    by_type = {one.balance_type: one.balance_amount for one in reply.balances}
    if institution.startswith(_SEB_CARDS) and (invoiced := by_type.get("expected")):
        # What is invoiced is a positive debt, and what was spent since is negative.
        since = by_type["nonInvoiced"].amount if "nonInvoiced" in by_type else 0
        held = since - invoiced.amount
        return [Balance(held, True, currency=europe.known_currency(invoiced.currency), is_sure=held <= 0)]
    listed = [
        ListedBalance(kind, one.balance_amount, one.reference_date, one.credit_limit_included)
        for one in reply.balances
        if (kind := _BALANCE_CODES.get(one.balance_type))
    ]
    balances = best_balances(listed, terms)
    return [one.reversed() for one in balances] if reverses_signs(institution) else balances


def _signed(transaction: _Transaction, pending: bool, institution: str) -> Decimal:
    amount = transaction.transaction_amount.amount
    if pending and institution.startswith(_PENDING_PURCHASES_ARE_POSITIVE):
        is_purchase = any(name_key(text).startswith(f"{_GREEK_PURCHASE} ") for text in transaction.texts if text)
        return -abs(amount) if is_purchase else amount
    return -amount if reverses_signs(institution) else amount


def _parties(transaction: _Transaction, amount: Decimal) -> tuple[str | None, str | None]:
    """The other side, then the holder's. An ultimate party is the shop behind a payment processor."""
    creditor = first_name(transaction.ultimate_creditor, transaction.creditor_name)
    debtor = first_name(transaction.ultimate_debtor, transaction.debtor_name)
    return (creditor, debtor) if amount < 0 else (debtor, creditor)


def _words(name: str) -> frozenset[str]:
    return frozenset(name_key(name).replace(",", " ").split())


def _joined(parts: Collection[str | _Reference | None]) -> str | None:
    return " ".join(filter(None, (one.reference if isinstance(one, _Reference) else one for one in parts))) or None
