"""A bank's books, and what the five stand-ins that serve them share. Nothing here opens a connection."""

import uuid
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

import httpx2

from pursefold.core import clock
from pursefold.outbound import Fetcher
from tests.support.oauth import PUBLIC_ADDRESS

PAGE_SIZE = 2


def new_uuid():
    return str(uuid.uuid4())


@dataclass
class Entry:
    day: date
    amount: Decimal  # negative is out
    text: str
    id: str | None
    pending: bool = False
    # Laid over the row as the provider sends it.
    raw: dict = field(default_factory=dict)


@dataclass
class Books:
    """One account at the bank. `fault` is "timeout", "down", "limit", "malformed" or "expired"."""

    name: str
    currency: str
    opening: Decimal
    id: str = field(default_factory=new_uuid)
    entries: list = field(default_factory=list)
    fault: str | None = None
    is_card: bool = False
    # In Europe: the balances as they are sent, in place of the true one, and further details of the account.
    balances: list | None = None
    details: dict = field(default_factory=dict)

    def add(self, day, amount, text, id="", pending=False, **raw):
        entry = Entry(date.fromisoformat(day), Decimal(amount), text, new_uuid() if id == "" else id, pending, raw)
        self.entries.append(entry)
        return entry

    @property
    def balance(self):
        return self.opening + sum(entry.amount for entry in self.entries if not entry.pending)


class StandIn:
    key = currency = host = ""
    page_size = PAGE_SIZE

    def __init__(self):
        self.accounts, self.requests = [], []
        self.addresses = {}
        # Called with each request. What it returns, if anything, is the reply.
        self.interfere = lambda request: None

    def open(self, name="Everyday", opening="1000", currency=None, **more):
        self.accounts.append(Books(name, currency or self.currency, Decimal(opening), **more))
        return self.accounts[-1]

    @property
    def fetcher(self):
        return Fetcher(lambda host: self.addresses.get(host, [PUBLIC_ADDRESS]), httpx2.MockTransport(self._handle))

    def _handle(self, request):
        self.requests.append(request)
        if reply := self.interfere(request):
            return reply
        if request.headers["Host"] != self.host:
            return httpx2.Response(404)
        return self.answer(request, request.url.path, request.url.params)

    def account(self, id_):
        return next((one for one in self.accounts if one.id == id_), None)

    def common_fault(self, books):
        if books.fault == "timeout":
            raise httpx2.ReadTimeout("no reply")
        return httpx2.Response(503, text="<h1>Down</h1>") if books.fault == "down" else None

    def page(self, rows, cursor):
        """The rows at this cursor, and the next one. Like real ones, it holds characters that need escaping."""
        start = int(cursor.removeprefix("a+b/").removesuffix("==")) if cursor else 0
        end = start + self.page_size
        return rows[start:end], f"a+b/{end}==" if end < len(rows) else None


def today():
    return clock.now().date()


def ok(data, status=200, **headers):
    return httpx2.Response(status, json=data, headers=headers)
