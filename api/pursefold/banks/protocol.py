"""What a provider must do, and the plain records in which it answers. Amounts are major units, negative for out."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, Protocol

from pursefold.banks.errors import BankError
from pursefold.banks.wire import Wire
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.messages import Message

# All that a provider needs to be called again. It is stored encrypted, as a whole.
Credentials = Mapping[str, str]


class FormEntry(NamedTuple):
    """One thing that the owner copies from the provider into the linking form."""

    name: str
    label: Message
    hint: Message | None = None
    multiline: bool = False


class About(NamedTuple):
    key: str
    title: str
    region: Message
    site: str  # where the owner gets the entries, and fixes a bank login
    how: Message
    entries: Sequence[FormEntry]


class RemoteAccount(NamedTuple):
    key: str  # the same after a consent is renewed
    name: str
    institution: str | None
    currency: str | None  # None where the bank does not say
    balance: Decimal | None = None
    kind: AccountKind | None = None


class BankTransaction(NamedTuple):
    id: str | None
    date: dt.date
    amount: Decimal
    payee: str | None
    notes: str | None = None
    pending: bool = False
    currency: str | None = None  # None for the account's own
    providers_id: str | None = None  # for when the bank's is of no use


class Balance(NamedTuple):
    amount: Decimal
    counts_pending: bool = False
    as_of: dt.date | None = None  # set where transactions that were booked later are not in it
    currency: str | None = None
    is_sure: bool = True  # False where it may include credit, or have the wrong sign

    def reversed(self) -> "Balance":
        """It is cards whose signs are reversed, and a card seldom holds money. Available credit keeps its sign."""
        return self._replace(amount=-self.amount, is_sure=self.amount >= 0) if self.is_sure else self


@dataclass(frozen=True)
class Feed:
    """Every transaction of one account from `since` on. A fetch that got only some of them is an error instead."""

    since: dt.date  # later than was asked, if the bank keeps no more
    transactions: Sequence[BankTransaction]
    balances: Sequence[Balance]  # at most one in each currency
    fresh_through: dt.date | None = None  # set by a provider that answers from its own copy of the bank's data
    consent_ends_at: dt.datetime | None = None
    warning: Message | None = None
    signs_reversed: bool = False  # the bank is known to send them the wrong way round, and they are put right here


Feeds = Iterator[tuple[str, Feed | BankError]]


class Provider(Protocol):
    """Each method raises BankError for what concerns the whole link."""

    about: About

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials: ...

    def accounts(self, wire: Wire, credentials: Credentials) -> list[RemoteAccount]: ...

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        """One answer for each wanted account's key, with its transactions from that day on."""


class Bank(NamedTuple):
    id: str
    name: str
    consent_days: int
    history_days: int = 90
    required_headers: Sequence[str] = ()  # to show that the account's holder is present


class ConsentProvider(Provider, Protocol):
    """One whose link reaches one bank, on whose own site the owner consents for a limited time."""

    countries: tuple[str, ...]

    def banks(self, wire: Wire, credentials: Credentials, country: str) -> list[Bank]: ...

    def begin_consent(
        self, wire: Wire, credentials: Credentials, country: str, bank: Bank, return_url: str, state: str
    ) -> tuple[str, Credentials]:
        """Where to send the owner. An earlier consent goes on working until this one is finished."""

    def finish_consent(
        self, wire: Wire, credentials: Credentials, returned: Mapping[str, str]
    ) -> tuple[Credentials, dt.datetime]:
        """`returned` is the query with which the owner came back. Also gives the time at which the consent ends."""

    def end_consent(self, wire: Wire, credentials: Credentials) -> None: ...
