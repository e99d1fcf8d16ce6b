"""Pluggy. A bank login is an item, which the owner makes on Pluggy's site; we only read Pluggy's copy of it."""

import datetime as dt
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import About, Balance, BankTransaction, Credentials, Feed, Feeds, FormEntry, RemoteAccount
from pursefold.banks.replies import (
    Amount,
    Cursor,
    Id,
    Moment,
    Shape,
    ShapeT,
    Text,
    Token,
    all_pages,
    each_fitted,
    error_for,
    first_name,
    listed,
    one_by_one,
    payee_and_notes,
    read,
    read_error_body,
    saying,
    unreadable,
)
from pursefold.banks.wire import Quota, Wire
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.messages import message

_API = "https://api.pluggy.ai"
# Pluggy counts by endpoint and IP address, so one count for all links and endpoints stays within each.
_QUOTA = Quota("pluggy", 360, dt.timedelta(minutes=1))
_ZONE = ZoneInfo("America/Sao_Paulo")
_ITEM_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_ITEMS = 20
_NEEDS_THE_USER = ("LOGIN_ERROR", "WAITING_USER_INPUT", "WAITING_USER_ACTION")


class _Shape(Shape):
    model_config = ConfigDict(alias_generator=to_camel)


class _ErrorBody(_Shape):
    message: Text = None


class _Key(_Shape):
    api_key: Token


class _Named(_Shape):
    name: Text = None


class _Collected(_Shape):
    last_updated_at: Moment | None = None


class _Products(_Shape):
    transactions: _Collected | None = None


class _Item(_Shape):
    status: Text = None
    status_detail: _Products | None = None  # after a reading of the bank that succeeded in part
    connector: _Named | None = None
    last_updated_at: Moment | None = None
    consent_expires_at: Moment | None = None

    @property
    def transactions_read_at(self) -> dt.datetime | None:
        return ((self.status_detail and self.status_detail.transactions) or self).last_updated_at


class _Account(_Shape):
    id: Id
    type: Text = None
    subtype: Text = None
    name: Text = None
    marketing_name: Text = None
    currency_code: Text = None
    balance: Amount | None = None

    @property
    def kind(self) -> AccountKind | None:
        at_a_bank = {"CHECKING_ACCOUNT": AccountKind.CHECKING, "SAVINGS_ACCOUNT": AccountKind.SAVINGS}
        return AccountKind.CREDIT_CARD if self.type == "CREDIT" else at_a_bank.get(self.subtype or "")

    @property
    def held(self) -> Balance | None:
        """A card's balance is what is owed on it, with the open bill."""
        if self.balance is None:
            return None
        is_card = self.type == "CREDIT"
        return Balance(-self.balance if is_card else self.balance, is_card, currency=self.currency_code)


class _Accounts(_Shape):
    results: list[Any]


class _Merchant(_Named):
    business_name: Text = None


class _Payment(_Shape):
    payer: _Named | None = None
    receiver: _Named | None = None


class _Transaction(_Shape):
    id: Text = None
    date: Moment
    type: Literal["DEBIT", "CREDIT"]
    amount: Amount
    amount_in_account_currency: Amount | None = None
    currency_code: Text = None
    status: Text = None
    description: Text = None
    merchant: _Merchant | None = None
    payment_data: _Payment | None = None

    @property
    def party(self) -> str | None:
        merchant, payment = self.merchant or _Merchant(), self.payment_data or _Payment()
        other_side = payment.receiver if self.type == "DEBIT" else payment.payer
        return first_name(merchant.name, merchant.business_name, other_side.name if other_side else None)


class _Transactions(_Shape):
    results: list[_Transaction]
    next: Cursor = None


class _Api:
    def __init__(self, wire: Wire, credentials: Credentials) -> None:
        self._wire = wire
        self._headers: dict[str, str] = {}
        secrets = {"clientId": credentials["client_id"], "clientSecret": credentials["client_secret"]}
        self._headers["X-API-KEY"] = self.call(_Key, "/auth", body=secrets).api_key

    def item(self, item_id: str) -> tuple[_Item, list[_Account | BankError]]:
        item = self.call(_Item, f"/items/{item_id}")
        return item, each_fitted(_Account, self.call(_Accounts, "/accounts", {"itemId": item_id}).results)

    def call(self, shape: type[ShapeT], path: str, query: Mapping[str, Any] | None = None, body: Any = None) -> ShapeT:
        self._wire.spend(_QUOTA)
        reply = self._wire.send("POST" if body else "GET", _API + path, self._headers, query, body)
        if reply.status == 200:
            return read(shape, reply)
        said = read_error_body(_ErrorBody, reply).message
        if reply.status == 404 or (body and reply.status == 400):
            raise BankError(SyncError.CREDENTIALS, saying(message("Pluggy does not know one of the ids."), said))
        raise error_for(reply, said)


class Pluggy:
    about = About(
        "pluggy",
        "Pluggy",
        message("Brazil"),
        "https://dashboard.pluggy.ai/",
        message(
            "The free way is through Meu Pluggy. Connect your banks at meu.pluggy.ai. Then sign up at Pluggy's "
            "dashboard and, within its 15-day trial, turn on the MeuPluggy connector and make an application. Open "
            "the application's demo, authorize MeuPluggy for each bank, and copy each item's id. It goes on working "
            "after the trial."
        ),
        [
            FormEntry("client_id", message("Client id")),
            FormEntry("client_secret", message("Client secret")),
            FormEntry("items", message("Item ids"), message("One for each bank login."), multiline=True),
        ],
    )

    def connect(self, wire: Wire, entered: Mapping[str, str]) -> Credentials:
        items = dict.fromkeys(_ITEM_ID.findall(entered["items"].lower()))
        if not 0 < len(items) <= _MOST_ITEMS:
            raise BankError(
                SyncError.CREDENTIALS, message("Give 1 to {most} item ids. Each is a UUID.", most=_MOST_ITEMS)
            )
        api = _Api(wire, entered)
        for item_id in items:
            api.call(_Item, f"/items/{item_id}")
        return {**entered, "items": " ".join(items)}

    def accounts(self, wire: Wire, credentials: Credentials) -> list[RemoteAccount]:
        api, found, fault = _Api(wire, credentials), [], None
        for item_id in credentials["items"].split():
            try:
                item, accounts = api.item(item_id)
            except BankError as error:  # One item that was deleted must not hide the others.
                fault = error
                continue
            found += [_described(item_id, item, one) for one in accounts if isinstance(one, _Account)]
        if fault and not found:
            raise fault
        return found

    def fetch(self, wire: Wire, credentials: Credentials, wanted: Mapping[str, dt.date]) -> Feeds:
        api = _Api(wire, credentials)
        item_at = cache(api.item)

        def feed_of(key: str, since: dt.date) -> Feed:
            item_id, _, account_id = key.partition("/")
            item, accounts = item_at(item_id)
            _require_current(item, wire.now)
            account: _Account = listed(accounts, lambda one: one.id == account_id)
            today = wire.now.astimezone(_ZONE).date()
            # Instalments that are still to come are listed as pending, under their future dates.
            transactions = [
                transaction
                for transaction in _transactions(api, account_id, since)
                if not (transaction.pending and transaction.date > today)
            ]
            fresh_through = _day_of(item.transactions_read_at) if item.transactions_read_at else since
            return Feed(
                since, transactions, [account.held] if account.held else [], fresh_through, item.consent_expires_at
            )

        return one_by_one(wanted, feed_of)


def _described(item_id: str, item: _Item, account: _Account) -> RemoteAccount:
    return RemoteAccount(
        f"{item_id}/{account.id}",
        account.marketing_name or account.name or "Account",
        item.connector.name if item.connector else None,
        account.currency_code,
        account.held.amount if account.held else None,
        account.kind,
    )


def _require_current(item: _Item, now: dt.datetime) -> None:
    if item.consent_expires_at and item.consent_expires_at <= now:
        raise BankError(SyncError.AT_PROVIDER, message("The bank's consent has ended."))
    if item.status in _NEEDS_THE_USER:
        raise BankError(SyncError.AT_PROVIDER, message("Pluggy can no longer sign in to the bank."))
    if item.status in ("UPDATING", "MERGING"):  # Transactions are deleted and made anew meanwhile.
        raise BankError(SyncError.UNAVAILABLE, message("Pluggy is reading the bank just now."))
    if item.status == "OUTDATED":
        raise BankError(SyncError.UNAVAILABLE, message("Pluggy's last reading of the bank failed."))


def _transactions(api: _Api, account_id: str, since: dt.date) -> list[BankTransaction]:
    def page_at(after: str | None) -> tuple[list[_Transaction], str | None]:
        page = api.call(_Transactions, "/v2/transactions", {"accountId": account_id, "dateFrom": since, "after": after})
        if not page.next:
            return page.results, None
        # Not read as a form: the cursor is Base64, in which a plus sign is no space.
        if cursor := re.search(r"(?:^|[?&])after=([^&]+)", page.next):
            return page.results, unquote(cursor[1])
        raise unreadable(message("its next page has no cursor"))

    transactions = []
    for transaction in all_pages(page_at):
        converted = transaction.amount_in_account_currency
        size = abs(transaction.amount if converted is None else converted)  # A purchase is positive on a card.
        payee, notes = payee_and_notes(transaction.party, transaction.description)
        currency = transaction.currency_code if converted is None else None
        amount = -size if transaction.type == "DEBIT" else size
        transactions.append(
            BankTransaction(
                transaction.id,
                _day_of(transaction.date),
                amount,
                payee,
                notes,
                transaction.status == "PENDING",
                currency,
            )
        )
    return transactions


def _day_of(moment: dt.datetime) -> dt.date:
    """A transaction whose time the bank does not give stands at midnight UTC, and is of that day."""
    return moment.date() if moment.time() == dt.time() else moment.astimezone(_ZONE).date()
