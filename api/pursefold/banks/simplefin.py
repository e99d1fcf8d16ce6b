"""SimpleFIN, versions 1 and 2. One request covers all accounts, and both its addresses come from the user."""

import base64
import datetime as dt
from collections.abc import Collection, Mapping
from typing import Annotated, Any
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from pydantic import AliasChoices, Field

from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import About, Balance, BankTransaction, Credentials, Feed, Feeds, FormEntry, RemoteAccount
from pursefold.banks.replies import (
    Amount,
    Id,
    Shape,
    Text,
    each_fitted,
    error_for,
    first_name,
    listed,
    payee_and_notes,
    read,
    saying,
    unreadable,
)
from pursefold.banks.wire import Quota, Wire
from pursefold.domain.messages import Message, message
from pursefold.outbound import Fetched

_REQUESTS_A_DAY = 24
_WINDOW = dt.timedelta(days=44)  # The Bridge warns past 45 days, and cuts a request short past 90.
_MOST_WINDOWS = 8
_DAY = dt.timedelta(days=1)
# The balance of a dormant account may be dated long ago, which is no sign that transactions are still to come.
_LONGEST_LAG = dt.timedelta(days=28)
_REDIRECTS = (301, 302, 303, 307, 308)

_Seconds = Annotated[int, Field(ge=0, lt=7_000_000_000)]


class _Transaction(Shape):
    id: Text = None
    posted: _Seconds | None = None
    transacted_at: _Seconds | None = None
    pending: bool | None = None
    amount: Amount
    description: Text = None
    payee: Text = None
    memo: Text = None


class _Org(Shape):
    domain: Text = None
    name: Text = None


class _Account(Shape):
    id: Id
    conn_id: Text = None
    org: _Org | None = None  # version 1
    name: Text = None
    currency: Text = None
    balance: Amount
    balance_date: _Seconds | None = Field(default=None, alias="balance-date")
    transactions: list[_Transaction] | None = None

    @property
    def key(self) -> str:
        """An id is unique only within its connection."""
        return f"{self.conn_id or (self.org and (self.org.domain or self.org.name)) or ''}/{self.id}"


class _Connection(Shape):
    conn_id: Text = None
    name: Text = None


class _Fault(Shape):
    code: Text = None
    message: Text = Field(default=None, validation_alias=AliasChoices("msg", "message"))
    conn_id: Text = None
    account_id: Text = None


class _AccountSet(Shape):
    accounts: list[Any]
    connections: list[_Connection] | None = None
    errlist: list[_Fault] | None = None
    errors: list[Text] | None = None  # version 1


class SimpleFin:
    about = About(
        "simplefin",
        "SimpleFIN",
        message("United States and Canada"),
        "https://bridge.simplefin.org/simplefin/create",
        message("Connect your banks at the SimpleFIN Bridge, which is a paid service, and make a setup token there."),
        [FormEntry("setup_token", message("Setup token"), message("A token works once."), multiline=True)],
    )

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials:
        token = "".join(entered["setup_token"].split())
        try:
            claim_url = _https(base64.b64decode(token + "=" * (-len(token) % 4), b"-_").decode("ascii")).geturl()
        except ValueError:
            raise BankError(
                SyncError.CREDENTIALS, message("That is not a setup token. Copy the whole of it.")
            ) from None
        reply = _send(wire, "POST", claim_url, {}, None)
        if reply.status == 403:
            raise BankError(
                SyncError.CREDENTIALS,
                message(
                    "That token is unknown or was used before. If it was not you who used it, someone else can read "
                    "your accounts: disable it at SimpleFIN. Then make a new one."
                ),
            )
        if reply.status != 200:
            raise error_for(reply, None)
        try:
            url = _https(reply.body.decode("ascii").strip())
        except ValueError:
            raise unreadable(message("it is no https address")) from None
        address = url._replace(netloc=url.netloc.rpartition("@")[2], query="", fragment="").geturl().rstrip("/")
        return {"address": address, "user": unquote(url.username or ""), "password": unquote(url.password or "")}

    def accounts(self, wire: Wire, credentials: Credentials) -> list[RemoteAccount]:
        answer = _ask(wire, credentials, {"balances-only": 1})
        banks = {one.conn_id: one.name for one in answer.connections or []}
        found = [one for one in each_fitted(_Account, answer.accounts) if isinstance(one, _Account)]
        if not found and (warning := _warning(answer.errlist or [], answer)):
            raise BankError(SyncError.AT_PROVIDER, warning)
        return [
            RemoteAccount(one.key, one.name or one.id, _bank_of(one, banks), _currency_of(one), one.balance)
            for one in found
        ]

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        """Newest window first, so that only an account which is healthy and behind costs further requests."""
        end = wire.today + 2 * _DAY  # exclusive, and it is already tomorrow in the east
        earliest = end - _MOST_WINDOWS * _WINDOW
        open_ = {key: max(since, earliest) for key, since in wanted.items()}
        transactions: dict[str, list[BankTransaction]] = {key: [] for key in wanted}
        newest: dict[str, _Account] = {}
        while open_:
            start = max(min(open_.values()), end - _WINDOW)
            query = {"start-date": _seconds_at(start), "end-date": _seconds_at(end), "pending": None if newest else 1}
            answer = _ask(wire, credentials, query)
            accounts = each_fitted(_Account, answer.accounts)
            for key, since in list(open_.items()):
                try:
                    account = _healthy(key, accounts, answer)
                    transactions[key] += _transactions_of(account, older_than=end if key in newest else None)
                except BankError as error:
                    del open_[key]
                    yield key, error
                    continue
                newest.setdefault(key, account)
                if since >= start:
                    del open_[key]
                    yield key, _feed(wire, since, transactions[key], newest[key], answer)
            end = start


def _https(text: str) -> SplitResult:
    url = urlsplit(text)
    if url.scheme != "https" or not url.hostname:
        raise ValueError
    return url


def _send(wire: Wire, method: str, url: str, headers: Mapping[str, str], query: Mapping[str, Any] | None) -> Fetched:
    """The Bridge redirects between its own hosts. Credentials follow no other redirect."""
    reply = wire.send(method, url, headers, query)
    if reply.status in _REDIRECTS:
        try:
            target = _https(urljoin(url, reply.headers.get("Location", "")))
        except ValueError:
            return reply
        hosts = {urlsplit(url).hostname, target.hostname}
        if len(hosts) == 1 or all(f".{host}".endswith(".simplefin.org") for host in hosts):
            return wire.send(method, target._replace(query="").geturl(), headers, query)
    return reply


def _ask(wire: Wire, credentials: Credentials, query: Mapping[str, Any]) -> _AccountSet:
    login = base64.b64encode(f"{credentials['user']}:{credentials['password']}".encode()).decode()
    wire.spend(Quota(f"simplefin {credentials['address']} {login}", _REQUESTS_A_DAY, _DAY))
    url = f"{credentials['address']}/accounts"
    reply = _send(wire, "GET", url, {"Authorization": f"Basic {login}"}, {"version": 2, **query})
    if reply.status != 200:
        raise error_for(reply, None)
    answer = read(_AccountSet, reply)
    for fault in answer.errlist or []:
        if fault.code == "gen.auth":
            raise BankError(
                SyncError.CREDENTIALS, saying(message("The provider does not accept the credentials."), fault.message)
            )
    return answer


def _healthy(key: str, accounts: list[_Account | BankError], answer: _AccountSet) -> _Account:
    """An account with a fault is still listed, with whatever the provider last saw. That must not pass for all."""
    for fault in answer.errlist or []:
        in_connection = not fault.conn_id or key.startswith(f"{fault.conn_id}/")
        if in_connection and (key.endswith(f"/{fault.account_id}") if fault.account_id else fault.conn_id):
            kind = SyncError.AT_PROVIDER if fault.code == "con.auth" else SyncError.UNAVAILABLE
            raise BankError(
                kind, saying(message("The provider could not read this account at the bank."), fault.message)
            )
    return listed(accounts, lambda account: account.key == key)


def _transactions_of(account: _Account, older_than: dt.date | None) -> list[BankTransaction]:
    """`older_than` keeps out what a newer window has brought, should the server send more than was asked."""
    transactions = []
    for transaction in account.transactions or []:
        pending = bool(transaction.pending) or transaction.posted == 0
        if not (seconds := transaction.posted or transaction.transacted_at):
            if pending:
                continue  # It comes when it is booked, with a date.
            raise unreadable(message("a booked transaction has no date"))
        if older_than and (pending or _day_at(seconds) >= older_than):
            continue
        payee, notes = payee_and_notes(first_name(transaction.payee), transaction.description or transaction.memo)
        notes = transaction.memo if transaction.description and transaction.memo else notes
        transactions.append(
            BankTransaction(transaction.id, _day_at(seconds), transaction.amount, payee, notes, pending)
        )
    return transactions


def _feed(
    wire: Wire, since: dt.date, transactions: list[BankTransaction], account: _Account, answer: _AccountSet
) -> Feed:
    as_of = _day_at(account.balance_date) if account.balance_date else None
    general = [fault for fault in answer.errlist or [] if not (fault.conn_id or fault.account_id)]
    return Feed(
        since,
        transactions,
        [Balance(account.balance, as_of=as_of, currency=_currency_of(account))],
        fresh_through=max(as_of or wire.today, wire.today - _LONGEST_LAG),
        warning=_warning(general, answer),
    )


def _warning(faults: Collection[_Fault], answer: _AccountSet) -> Message | None:
    said = [fault.message for fault in faults] if answer.errlist else answer.errors or []
    return saying(message("The provider has a message."), " ".join(filter(None, said))) if any(said) else None


def _bank_of(account: _Account, banks: Mapping[str | None, str | None]) -> str | None:
    return banks.get(account.conn_id) or (account.org.name or account.org.domain if account.org else None)


def _currency_of(account: _Account) -> str | None:
    """Points and miles have an address in place of a code."""
    return "points" if "/" in (account.currency or "") else account.currency


def _seconds_at(day: dt.date) -> int:
    return int(dt.datetime.combine(day, dt.time(), dt.UTC).timestamp())


def _day_at(seconds: int) -> dt.date:
    return dt.datetime.fromtimestamp(seconds, dt.UTC).date()
