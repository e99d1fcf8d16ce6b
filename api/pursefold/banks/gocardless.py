"""GoCardless Bank Account Data. A requisition is one consent at one bank."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from pursefold.banks import europe
from pursefold.banks.errors import BankError, Trouble
from pursefold.banks.protocol import About, Balance, Bank, BankRow, Credentials, Feed, Feeds, FormEntry, RemoteAccount
from pursefold.banks.replies import (
    Day,
    Id,
    Shape,
    ShapeT,
    Text,
    Token,
    one_by_one,
    payee_and_notes,
    rate_limit,
    read,
    read_complaint,
    read_list,
    refusal,
    saying,
    unreadable,
)
from pursefold.banks.wire import Wire
from pursefold.outbound import Fetched

_API = "https://bankaccountdata.gocardless.com/api/v2"
_WAIT_HEADERS = ("HTTP_X_RATELIMIT_ACCOUNT_SUCCESS_RESET", "HTTP_X_RATELIMIT_RESET")
_WAIT_IN_WORDS = re.compile(r"try again in (\d{1,9}) seconds")
_BRITISH_CONSENT_DAYS = 90
_BALANCE_CODES: dict[str | None, str] = {
    "interimBooked": "ITBD",
    "closingBooked": "CLBD",
    "expected": "XPCD",
    "interimAvailable": "ITAV",
    "closingAvailable": "CLAV",
}


class _Complaint(Shape):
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
    link: str = ""
    accounts: list[Id] | None = None


class _FromBank(Shape):
    model_config = ConfigDict(alias_generator=to_camel)


class _Account(_FromBank):
    iban: Text = None
    currency: Text = None
    display_name: Text = None
    name: Text = None
    product: Text = None


class _Details(Shape):
    account: _Account


class _Row(_FromBank):
    transaction_id: Text = None
    internal_transaction_id: Text = None
    transaction_amount: europe.Money
    booking_date: Day = None
    booking_date_time: Day = None
    value_date: Day = None
    value_date_time: Day = None
    creditor_name: Text = None
    debtor_name: Text = None
    remittance_information_unstructured: Text = None
    remittance_information_unstructured_array: list[Text] | None = None
    remittance_information_structured: Text = None
    additional_information: Text = None


class _Lists(Shape):
    booked: list[_Row]
    pending: list[_Row] | None = None


class _Rows(Shape):
    transactions: _Lists


class _Balance(_FromBank):
    balance_amount: europe.Money
    balance_type: Text = None
    reference_date: Day = None


class _Balances(Shape):
    balances: list[_Balance]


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
        raise _refusal(reply, is_of_account=path.startswith("/accounts/"))


class GoCardless:
    about = About(
        "gocardless",
        "GoCardless",
        "Europe and the United Kingdom; closed to new customers",
        "https://bankaccountdata.gocardless.com/",
        "If you already have a Bank Account Data login, make a user secret there.",
        [FormEntry("secret_id", "Secret id"), FormEntry("secret_key", "Secret key")],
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
            raise BankError(Trouble.CONSENT, "The bank gave no consent.")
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

        def feed_of(key: str, since: dt.date) -> Feed:
            since = max(since, earliest)
            lists = api.of_account(_Rows, key, "transactions", {"date_from": min(since, wire.today)}).transactions
            rows = [*(_row(one, False) for one in lists.booked), *(_row(one, True) for one in lists.pending or [])]
            return Feed(since, [row for row in rows if row], _balance(api, key))

        return one_by_one(wanted, feed_of)


def _refusal(reply: Fetched, is_of_account: bool) -> BankError:
    complaint = read_complaint(_Complaint, reply)
    said, words = complaint.detail or complaint.summary, f"{complaint.summary} {complaint.detail}".lower()
    if complaint.type == "RateLimitError":  # The headers count only GoCardless's own limits.
        return europe.banks_limit()
    if reply.status == 429 and (wait := _WAIT_IN_WORDS.search(words)):
        return rate_limit(dt.timedelta(seconds=int(wait[1])))
    is_barred = (reply.status == 403 and "ip address" not in words) or (reply.status == 409 and "suspended" in words)
    if is_of_account and (reply.status in (401, 404) or is_barred):
        return BankError(Trouble.CONSENT, saying("The bank's consent has ended.", said))
    return refusal(reply, said, _WAIT_HEADERS)


def _describe(api: _Api, key: str) -> RemoteAccount:
    with suppress(BankError):  # It can be linked without its details, and its rows name their currency.
        account = api.of_account(_Details, key, "details").account
        name = europe.account_name(account.display_name or account.name or account.product, account.iban)
        return RemoteAccount(key, name, None, europe.known_currency(account.currency))
    return RemoteAccount(key, europe.account_name(None, key), None, None)


def _row(row: _Row, pending: bool) -> BankRow | None:
    day = row.booking_date or row.booking_date_time or row.value_date or row.value_date_time
    if day is None:
        if pending:
            return None
        raise unreadable("a booked row has no date")
    money = row.transaction_amount
    lines = " ".join(filter(None, row.remittance_information_unstructured_array or []))
    text = row.remittance_information_unstructured or lines or row.remittance_information_structured
    text = text or row.additional_information
    payee, notes = payee_and_notes(row.creditor_name if money.amount < 0 else row.debtor_name, text)
    bank_id = row.transaction_id or row.internal_transaction_id
    return BankRow(bank_id, day, money.amount, payee, notes, pending, europe.known_currency(money.currency))


def _balance(api: _Api, key: str) -> Balance | None:
    with suppress(BankError):  # The rows are worth having without it.
        found = api.of_account(_Balances, key, "balances").balances
        return europe.best_balance(
            {_BALANCE_CODES.get(one.balance_type): (one.balance_amount, one.reference_date) for one in found}
        )
    return None
