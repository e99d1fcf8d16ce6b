"""GoCardless Bank Account Data. A requisition is one consent at one bank."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from pursefold.banks import europe
from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.gocardless_replies import (
    Account,
    Balances,
    Details,
    Transactions,
    balances_in,
    reverses_signs,
    transactions_in,
)
from pursefold.banks.protocol import About, Bank, Credentials, Feed, Feeds, FormEntry, RemoteAccount
from pursefold.banks.replies import (
    Id,
    Shape,
    ShapeT,
    Text,
    Token,
    error_for,
    one_by_one,
    rate_limit,
    read,
    read_error_body,
    read_list,
    saying,
)
from pursefold.banks.wire import Wire
from pursefold.domain.messages import message
from pursefold.outbound import Fetched

_API = "https://bankaccountdata.gocardless.com/api/v2"
_WAIT_HEADERS = ("HTTP_X_RATELIMIT_ACCOUNT_SUCCESS_RESET", "HTTP_X_RATELIMIT_RESET")
_WAIT_IN_WORDS = re.compile(r"try again in (\d{1,9}) seconds")
_BRITISH_CONSENT_DAYS = 90


class _ErrorBody(Shape):
    summary: Text = None
    detail: Text = None
    type: Text = None


class _Tokens(Shape):
    access: Token


class _Institution(Shape):
    id: Id
    name: Id
    max_access_valid_for_days: int | None = None
    transaction_total_days: int | None = None


class _Agreement(Shape):
    id: Id


class _Requisition(Shape):
    id: Id
    status: Text = None
    institution_id: Text = None
    link: str = ""
    accounts: list[Id] | None = None


class _Api:
    """Signs in anew each time, so that a later 401 can only be about the consent."""

    def __init__(self, wire: Wire, credentials: Credentials) -> None:
        self.wire = wire
        self._headers: dict[str, str] = {}
        secrets = {name: credentials[name] for name in ("secret_id", "secret_key")}
        self._headers["Authorization"] = f"Bearer {self.post(_Tokens, '/token/new/', secrets).access}"

    def post(self, shape: type[ShapeT], path: str, body: Any) -> ShapeT:
        return read(shape, self.send("POST", path, body=body))

    def of_account(self, shape: type[ShapeT], key: str, part: str, query: Mapping[str, Any] | None = None) -> ShapeT:
        self.wire.spend(europe.daily_quota(f"gocardless {key} {part}"))
        return read(shape, self.send("GET", f"/accounts/{quote(key, safe='')}/{part}/", query))

    def requisition(self, method: str, requisition_id: str) -> Fetched:
        return self.send(method, f"/requisitions/{quote(requisition_id, safe='')}/")

    def send(self, method: str, path: str, query: Mapping[str, Any] | None = None, body: Any = None) -> Fetched:
        reply = self.wire.send(method, _API + path, self._headers, query, body)
        if reply.status in (200, 201):
            return reply
        is_gone = method == "GET" and path.startswith("/requisitions/") and reply.status == 404
        raise _error_for(reply, is_of_consent=is_gone or path.startswith("/accounts/"))


class GoCardless:
    about = About(
        "gocardless",
        "GoCardless",
        message("Europe and the United Kingdom; closed to new customers"),
        "https://bankaccountdata.gocardless.com/",
        message("If you already have a Bank Account Data login, make a user secret there."),
        [FormEntry("secret_id", message("Secret id")), FormEntry("secret_key", message("Secret key"))],
    )
    countries: tuple[str, ...] = (*europe.EEA, "GB")

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials:
        _Api(wire, entered)
        return entered

    def banks(self, wire: Wire, credentials: Credentials, country: str) -> list[Bank]:
        found = read_list(_Institution, _Api(wire, credentials).send("GET", "/institutions/", {"country": country}))
        return [
            Bank(one.id, one.name, one.max_access_valid_for_days or 90, one.transaction_total_days or 90)
            for one in found
        ]

    def begin_consent(
        self, wire: Wire, credentials: Credentials, country: str, bank: Bank, return_url: str, state: str
    ) -> tuple[str, Credentials]:
        api = _Api(wire, credentials)
        days = min(bank.consent_days, _BRITISH_CONSENT_DAYS if country == "GB" else europe.LONGEST_CONSENT_DAYS)
        history = min(bank.history_days, 90)
        terms = {"institution_id": bank.id, "access_valid_for_days": days, "max_historical_days": history}
        agreement = api.post(_Agreement, "/agreements/enduser/", terms)
        order = {"institution_id": bank.id, "redirect": return_url, "agreement": agreement.id, "reference": state}
        requisition = api.post(_Requisition, "/requisitions/", order)
        begun = {"next_requisition": requisition.id, "next_days": str(days), "next_history": str(history)}
        return requisition.link, {**credentials, **begun}

    def finish_consent(
        self, wire: Wire, credentials: Credentials, returned: Mapping[str, str]
    ) -> tuple[Credentials, dt.datetime]:
        requisition = read(_Requisition, _Api(wire, credentials).requisition("GET", credentials["next_requisition"]))
        if requisition.status != "LN":
            raise BankError(SyncError.CONSENT, message("The bank gave no consent."))
        ends_at = wire.now + dt.timedelta(days=int(credentials["next_days"]))
        return {**credentials, "requisition": requisition.id, "history": credentials["next_history"]}, ends_at

    def end_consent(self, wire: Wire, credentials: Credentials) -> None:
        if "requisition" in credentials:
            _Api(wire, credentials).requisition("DELETE", credentials["requisition"])

    def accounts(self, wire: Wire, credentials: Credentials) -> list[RemoteAccount]:
        api = _Api(wire, credentials)
        keys = read(_Requisition, api.requisition("GET", credentials["requisition"])).accounts or []
        return [_describe(api, key) for key in keys]

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        api = _Api(wire, credentials)
        earliest = wire.today - dt.timedelta(days=int(credentials["history"]) - 1)
        institution = read(_Requisition, api.requisition("GET", credentials["requisition"])).institution_id or ""

        def feed_of(key: str, since: dt.date) -> Feed:
            return europe.longest_feed(max(since, earliest), wire.today, partial(_feed, api, institution, key))

        return one_by_one(wanted, feed_of)


def _error_for(reply: Fetched, is_of_consent: bool) -> BankError:
    fault = read_error_body(_ErrorBody, reply)
    said, words = fault.detail or fault.summary, f"{fault.summary} {fault.detail}".lower()
    if fault.type == "RateLimitError":  # The headers count only GoCardless's own limits.
        return europe.banks_limit()
    if reply.status == 429 and (wait := _WAIT_IN_WORDS.search(words)):
        return rate_limit(dt.timedelta(seconds=int(wait[1])))
    is_barred = (reply.status == 403 and "ip address" not in words) or (reply.status == 409 and "suspended" in words)
    if reply.status == 400 and "date range" in words:
        return europe.PeriodRefused()
    if is_of_consent and (reply.status in (401, 404) or is_barred):
        return BankError(SyncError.CONSENT, saying(message("The bank's consent has ended."), said))
    return error_for(reply, said, _WAIT_HEADERS)


def _describe(api: _Api, key: str) -> RemoteAccount:
    account = _details(api, key)
    description = account.display_name or account.name or account.product
    name = europe.account_name(description, account.iban if description or account.iban else key)
    kind = europe.KINDS.get(account.cash_account_type)
    return RemoteAccount(key, name, None, europe.known_currency(account.currency), kind=kind)


def _details(api: _Api, key: str) -> Account:
    with suppress(BankError):  # It can be linked and synced without them, and its transactions name their currency.
        return api.of_account(Details, key, "details").account
    return Account()


def _feed(api: _Api, institution: str, key: str, since: dt.date) -> Feed:
    details = cache(partial(_details, api, key))
    reply = api.of_account(Transactions, key, "transactions", {"date_from": min(since, api.wire.today)})
    transactions, balances = list(transactions_in(reply, institution, details)), []
    with suppress(BankError):  # The transactions are worth having without them.
        balances = balances_in(api.of_account(Balances, key, "balances"), institution, details)
    return Feed(since, transactions, balances, signs_reversed=reverses_signs(institution))
