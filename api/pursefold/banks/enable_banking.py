"""Enable Banking. The owner registers an application, and each call bears a token signed with its key."""

import datetime as dt
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote

from cryptography.exceptions import UnsupportedAlgorithm
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from pursefold.banks import europe
from pursefold.banks.errors import BankError, Trouble, not_listed
from pursefold.banks.protocol import About, Balance, Bank, BankRow, Credentials, Feed, Feeds, FormEntry, RemoteAccount
from pursefold.banks.replies import (
    Cursor,
    Day,
    Id,
    Moment,
    Shape,
    ShapeT,
    Text,
    all_pages,
    one_by_one,
    payee_and_notes,
    read,
    read_complaint,
    refusal,
    saying,
    unreadable,
)
from pursefold.banks.wire import Wire

_API = "https://api.enablebanking.com"
_CONSENT_IS_GONE = (
    *("EXPIRED_SESSION", "REVOKED_SESSION", "CLOSED_SESSION", "SESSION_DOES_NOT_EXIST", "WRONG_SESSION_STATUS"),
    *("ACCOUNT_DOES_NOT_EXIST", "ASPSP_ACCOUNT_NOT_ACCESSIBLE", "ASPSP_PSU_ACTION_REQUIRED"),
)
# Cancelled, rejected, scheduled. A hold, or a row of "other" status, is taken for pending.
_NOT_MADE = ("CNCL", "RJCT", "SCHD")
_SHORTER_PERIODS = (europe.HISTORY, dt.timedelta(days=59), dt.timedelta(days=29))


class _PeriodRefused(BankError):
    pass


class _Complaint(Shape):
    error: Text = None
    message: Text = None


class _Bank(Shape):
    name: Id
    maximum_consent_validity: int = 90 * 86_400


class _Banks(Shape):
    aspsps: list[_Bank]


class _Redirect(Shape):
    url: str


class _Number(Shape):
    iban: Text = None


class _Account(Shape):
    uid: Text = None  # changes with each session, and is absent for a closed account
    identification_hash: Id
    account_id: _Number | None = None
    details: Text = None
    product: Text = None
    currency: Text = None


class _Access(Shape):
    valid_until: Moment


class _Session(Shape):
    session_id: Id
    accounts: list[_Account]
    access: _Access


class _Party(Shape):
    name: Text = None


class _Row(Shape):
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


class _Rows(Shape):
    transactions: list[_Row]
    continuation_key: Cursor = None


class _Balance(Shape):
    balance_amount: europe.Money
    balance_type: Text = None
    reference_date: Day = None


class _Balances(Shape):
    balances: list[_Balance]


class EnableBanking:
    about = About(
        "enable_banking",
        "Enable Banking",
        "Europe",
        "https://enablebanking.com/cp",
        "Register a production application in Enable Banking's control panel, with the redirect address below, "
        "and activate it by linking your own accounts there.",
        [
            FormEntry("application_id", "Application id"),
            FormEntry("private_key", "Private key", "All the text of the application's .pem file.", multiline=True),
        ],
    )
    countries: tuple[str, ...] = europe.EEA

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials:
        _call(wire, entered, Shape, "GET", "/application")
        return entered

    def banks(self, wire: Wire, credentials: Credentials, country: str) -> list[Bank]:
        query = {"country": country, "psu_type": "personal", "service": "AIS"}
        found = _call(wire, credentials, _Banks, "GET", "/aspsps", query).aspsps
        return [Bank(one.name, one.name, one.maximum_consent_validity // 86_400) for one in found]

    def begin_consent(
        self, wire: Wire, credentials: Credentials, country: str, bank: Bank, return_url: str, state: str
    ) -> tuple[str, Credentials]:
        # An hour short, in case their clock is behind ours.
        days = max(1, min(bank.consent_days, europe.LONGEST_CONSENT_DAYS))
        body = {
            "access": {"valid_until": (wire.now + dt.timedelta(days=days, hours=-1)).isoformat()},
            "aspsp": {"name": bank.id, "country": country},
            "state": state,
            "redirect_url": return_url,
            "psu_type": "personal",
        }
        return _call(wire, credentials, _Redirect, "POST", "/auth", body=body).url, credentials

    def finish_consent(
        self, wire: Wire, credentials: Credentials, returned: Mapping[str, str]
    ) -> tuple[Credentials, dt.datetime]:
        if not returned.get("code"):
            raise BankError(Trouble.CONSENT, "The bank gave no consent.")
        session = _call(wire, credentials, _Session, "POST", "/sessions", body={"code": returned["code"]})
        # Only this reply describes the accounts without a call to the bank.
        accounts = json.dumps([one.model_dump() for one in session.accounts if one.uid])
        return {**credentials, "session": session.session_id, "accounts": accounts}, session.access.valid_until

    def end_consent(self, wire: Wire, credentials: Credentials) -> None:
        if "session" in credentials:
            _call(wire, credentials, Shape, "DELETE", f"/sessions/{quote(credentials['session'], safe='')}")

    def accounts(self, wire: Wire, credentials: Credentials) -> list[RemoteAccount]:
        return [
            RemoteAccount(
                key,
                europe.account_name(one.details or one.product, one.account_id.iban if one.account_id else None),
                None,
                europe.known_currency(one.currency),
            )
            for key, one in _consented(credentials).items()
        ]

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        accounts = _consented(credentials)

        def feed_of(key: str, since: dt.date) -> Feed:
            if key not in accounts:
                raise not_listed()
            path = f"/accounts/{quote(accounts[key].uid or '', safe='')}"
            for start in [since, *(day for period in _SHORTER_PERIODS if (day := wire.today - period) > since)]:
                wire.spend(europe.daily_quota(f"enable_banking {key}"))
                with suppress(_PeriodRefused):
                    return Feed(start, _rows(wire, credentials, path, start), _balance(wire, credentials, path))
            raise BankError(Trouble.UNAVAILABLE, "The bank refuses every period that was asked for.")

        return one_by_one(wanted, feed_of)


def _consented(credentials: Credentials) -> dict[str, _Account]:
    """One account number may hold several currencies."""
    accounts = [_Account(**fields) for fields in json.loads(credentials.get("accounts", "[]"))]
    return {f"{one.identification_hash} {one.currency}": one for one in accounts}


def _rows(wire: Wire, credentials: Credentials, path: str, since: dt.date) -> list[BankRow]:
    def page_at(key: str | None) -> tuple[list[_Row], str | None]:
        query = {"date_from": min(since, wire.today), "continuation_key": key}
        page = _call(wire, credentials, _Rows, "GET", f"{path}/transactions", query)
        return page.transactions, page.continuation_key

    rows = []
    for row in all_pages(page_at):
        day = row.booking_date or row.transaction_date or row.value_date
        if row.status == "BOOK" and not day:
            raise unreadable("a booked row has no date")
        if day and row.status not in _NOT_MADE:
            money, is_out = row.transaction_amount, row.credit_debit_indicator == "DBIT"
            party = row.creditor if is_out else row.debtor
            text = " ".join(filter(None, row.remittance_information or [])) or None
            payee, notes = payee_and_notes(party.name if party else None, text)
            amount = -abs(money.amount) if is_out else abs(money.amount)
            currency = europe.known_currency(money.currency)
            rows.append(BankRow(row.entry_reference, day, amount, payee, notes, row.status != "BOOK", currency))
    return rows


def _balance(wire: Wire, credentials: Credentials, path: str) -> Balance | None:
    with suppress(BankError):  # The rows are worth having without it.
        found = _call(wire, credentials, _Balances, "GET", f"{path}/balances").balances
        return europe.best_balance({one.balance_type: (one.balance_amount, one.reference_date) for one in found})
    return None


def _call(
    wire: Wire,
    credentials: Credentials,
    shape: type[ShapeT],
    method: str,
    path: str,
    query: Mapping[str, Any] | None = None,
    body: Any = None,
) -> ShapeT:
    reply = wire.send(method, _API + path, {"Authorization": f"Bearer {_token(wire, credentials)}"}, query, body)
    if reply.status == 200:
        return read(shape, reply)
    complaint = read_complaint(_Complaint, reply)
    if complaint.error in _CONSENT_IS_GONE:
        raise BankError(Trouble.CONSENT, saying("The bank's consent has ended.", complaint.message))
    if complaint.error == "ASPSP_RATE_LIMIT_EXCEEDED":
        raise europe.banks_limit()
    if complaint.error == "WRONG_TRANSACTIONS_PERIOD":
        raise _PeriodRefused(Trouble.UNAVAILABLE, "The bank refuses the period.")
    raise refusal(reply, complaint.message)


def _token(wire: Wire, credentials: Credentials) -> str:
    now = int(wire.now.timestamp())
    claims = {"iss": "enablebanking.com", "aud": "api.enablebanking.com", "iat": now, "exp": now + 3600}
    header = {"typ": "JWT", "alg": "RS256", "kid": credentials["application_id"]}
    try:
        return jwt.encode(header, claims, _key(credentials["private_key"]))
    except (ValueError, TypeError, JoseError, UnsupportedAlgorithm):
        raise BankError(
            Trouble.CREDENTIALS, "That is not an RSA private key without a password. Copy all of the .pem file."
        ) from None


@lru_cache(maxsize=4)
def _key(pem: str) -> RSAKey:
    """Reading a key checks its primes, which takes longer than a request."""
    return RSAKey.import_key(pem)
