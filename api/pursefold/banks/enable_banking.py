"""Enable Banking. The owner registers an application, and each call bears a token signed with its key."""

import datetime as dt
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote

from cryptography.exceptions import UnsupportedAlgorithm
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from pursefold.banks import europe
from pursefold.banks.enable_banking_replies import (
    Account,
    Balances,
    Banks,
    ErrorBody,
    Redirect,
    Session,
    Transaction,
    Transactions,
    transaction_from,
)
from pursefold.banks.errors import BankError, SyncError, not_listed
from pursefold.banks.europe_balances import AccountTerms, ListedBalance, best_balances
from pursefold.banks.protocol import (
    About,
    Balance,
    Bank,
    Credentials,
    Feed,
    Feeds,
    FormEntry,
    RemoteAccount,
)
from pursefold.banks.replies import (
    Shape,
    ShapeT,
    all_pages,
    error_for,
    one_by_one,
    read,
    read_error_body,
    saying,
)
from pursefold.banks.wire import Browser, Quota, Wire
from pursefold.domain.messages import message

_API = "https://api.enablebanking.com"
_CONSENT_IS_GONE = (
    *("EXPIRED_SESSION", "REVOKED_SESSION", "CLOSED_SESSION", "SESSION_DOES_NOT_EXIST", "WRONG_SESSION_STATUS"),
    *("ACCOUNT_DOES_NOT_EXIST", "ASPSP_ACCOUNT_NOT_ACCESSIBLE", "ASPSP_PSU_ACTION_REQUIRED"),
)
_USUAL_PSU_HEADERS = ("psu-ip-address", "psu-user-agent")
# The browser's headers that a bank may ask to be passed on.
_BROWSER_HEADERS = ("user-agent", "referer", "accept", "accept-charset", "accept-encoding", "accept-language")
_FETCHES_AN_HOUR = 30  # Our own bound for a person who is present.


class _RequestRefused(BankError):
    """For no reason that is known to us, so it may be for its PSU headers."""


class EnableBanking:
    about = About(
        "enable_banking",
        "Enable Banking",
        message("Europe"),
        "https://enablebanking.com/cp",
        message(
            "Register a production application in Enable Banking's control panel, with the redirect address below, "
            "and activate it by linking your own accounts there."
        ),
        [
            FormEntry("application_id", message("Application id")),
            FormEntry(
                "private_key",
                message("Private key"),
                message("All the text of the application's .pem file."),
                multiline=True,
            ),
        ],
    )
    countries: tuple[str, ...] = europe.EEA

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials:
        _call(wire, entered, Shape, "GET", "/application")
        return entered

    def banks(self, wire: Wire, credentials: Credentials, country: str) -> list[Bank]:
        query = {"country": country, "psu_type": "personal", "service": "AIS"}
        found = _call(wire, credentials, Banks, "GET", "/aspsps", query).aspsps
        return [
            Bank(
                one.name,
                one.name,
                one.maximum_consent_validity // 86_400,
                required_headers=one.required_psu_headers or (),
            )
            for one in found
        ]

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
        url = _call(wire, credentials, Redirect, "POST", "/auth", body=body).url
        return url, {**credentials, "next_psu_headers": " ".join(bank.required_headers).lower()}

    def finish_consent(
        self, wire: Wire, credentials: Credentials, returned: Mapping[str, str]
    ) -> tuple[Credentials, dt.datetime]:
        if not returned.get("code"):
            raise BankError(SyncError.CONSENT, message("The bank gave no consent."))
        session = _call(wire, credentials, Session, "POST", "/sessions", body={"code": returned["code"]})
        # Only this reply describes the accounts without a call to the bank.
        accounts = json.dumps([one.model_dump(mode="json") for one in session.accounts if one.uid])
        given = {
            "session": session.session_id,
            "accounts": accounts,
            "psu_headers": credentials.get("next_psu_headers", ""),
        }
        return {**credentials, **given}, session.access.valid_until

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
                kind=europe.KINDS.get(one.cash_account_type),
            )
            for key, one in _consented(credentials).items()
        ]

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        accounts = _consented(credentials)

        def feed_of(key: str, since: dt.date) -> Feed:
            if key not in accounts:
                raise not_listed()
            return europe.longest_feed(since, wire.today, _AccountReader(wire, credentials, key, accounts[key]).feed)

        return one_by_one(wanted, feed_of)


def _consented(credentials: Credentials) -> dict[str, Account]:
    """One account number may hold several currencies."""
    accounts = [Account(**fields) for fields in json.loads(credentials.get("accounts", "[]"))]
    return {f"{one.identification_hash} {one.currency}": one for one in accounts}


class _AccountReader:
    """While it tells the bank that the holder is present, its reads are not among the four of the day."""

    def __init__(self, wire: Wire, credentials: Credentials, key: str, account: Account) -> None:
        self._wire, self._credentials, self._key, self._account = wire, credentials, key, account
        self._psu_headers = _psu_headers(wire.browser, credentials.get("psu_headers", "").split())

    def feed(self, since: dt.date) -> Feed:
        def page_at(key: str | None) -> tuple[list[Transaction], str | None]:
            query = {"date_from": min(since, self._wire.today), "continuation_key": key}
            page = self._get(Transactions, "transactions", query)
            return page.transactions, page.continuation_key

        self._spend()
        return Feed(
            since,
            [transaction for transaction in map(transaction_from, all_pages(page_at)) if transaction],
            self._balances(),
        )

    def _balances(self) -> list[Balance]:
        with suppress(BankError):  # The transactions are worth having without them.
            found = self._get(Balances, "balances").balances
            listed = [ListedBalance(one.balance_type, one.balance_amount, one.reference_date) for one in found]
            return best_balances(
                listed, partial(AccountTerms, self._account.cash_account_type, self._account.credit_limit)
            )
        return []

    def _get(self, shape: type[ShapeT], part: str, query: Mapping[str, Any] | None = None) -> ShapeT:
        path = f"/accounts/{quote(self._account.uid or '', safe='')}/{part}"
        if self._psu_headers:
            with suppress(_RequestRefused):
                return _call(self._wire, self._credentials, shape, "GET", path, query, psu_headers=self._psu_headers)
            self._psu_headers = {}  # Some banks refuse them.
            self._spend()
        return _call(self._wire, self._credentials, shape, "GET", path, query)

    def _spend(self) -> None:
        if self._psu_headers:
            self._wire.spend(Quota(f"enable_banking present {self._key}", _FETCHES_AN_HOUR, dt.timedelta(hours=1)))
        else:
            self._wire.spend(europe.daily_quota(f"enable_banking {self._key}")._replace(error=SyncError.DAILY_READS))


def _psu_headers(browser: Browser | None, required: list[str]) -> dict[str, str]:
    """All that the bank requires or none, since it refuses a part."""
    if browser is None:
        return {}
    known = {f"psu-{name}": browser.headers.get(name, "") for name in _BROWSER_HEADERS}
    known["psu-ip-address"] = browser.address
    usable = {name: value for name, value in known.items() if value and value.isascii() and value.isprintable()}
    wanted = [*_USUAL_PSU_HEADERS, *required]
    return {name: usable[name] for name in wanted} if usable.keys() >= set(wanted) else {}


def _call(
    wire: Wire,
    credentials: Credentials,
    shape: type[ShapeT],
    method: str,
    path: str,
    query: Mapping[str, Any] | None = None,
    body: Any = None,
    psu_headers: Mapping[str, str] | None = None,
) -> ShapeT:
    headers = {"Authorization": f"Bearer {_token(wire, credentials)}", **(psu_headers or {})}
    reply = wire.send(method, _API + path, headers, query, body)
    if reply.status == 200:
        return read(shape, reply)
    fault = read_error_body(ErrorBody, reply)
    if fault.error in _CONSENT_IS_GONE:
        raise BankError(SyncError.CONSENT, saying(message("The bank's consent has ended."), fault.message))
    if fault.error == "ASPSP_RATE_LIMIT_EXCEEDED":
        raise europe.banks_limit(SyncError.RATE_LIMIT if psu_headers else SyncError.DAILY_READS)
    if fault.error == "WRONG_TRANSACTIONS_PERIOD" or fault.code == "PERIOD_INVALID":
        raise europe.PeriodRefused
    error = error_for(reply, fault.message)
    raise error if error.kind.is_rate_limit else _RequestRefused(error.kind, error.message)


def _token(wire: Wire, credentials: Credentials) -> str:
    now = int(wire.now.timestamp())
    claims = {"iss": "enablebanking.com", "aud": "api.enablebanking.com", "iat": now, "exp": now + 3600}
    header = {"typ": "JWT", "alg": "RS256", "kid": credentials["application_id"]}
    try:
        return jwt.encode(header, claims, _key(credentials["private_key"]))
    except (ValueError, TypeError, JoseError, UnsupportedAlgorithm):
        raise BankError(
            SyncError.CREDENTIALS,
            message("That is not an RSA private key without a password. Copy all of the .pem file."),
        ) from None


@lru_cache(maxsize=4)
def _key(pem: str) -> RSAKey:
    """Reading a key checks its primes, which takes longer than a request."""
    return RSAKey.import_key(pem)
