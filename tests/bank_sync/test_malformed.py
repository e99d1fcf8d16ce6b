"""Each value in each reply of each provider, replaced in turn by junk: the answer is transactions or a BankError."""

import json
from contextlib import suppress
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlsplit

import httpx2

from pursefold.bank_sync.feeds import received_from
from pursefold.banks.errors import BankError
from pursefold.banks.protocol import Feed
from pursefold.banks.providers import PROVIDERS
from pursefold.banks.wire import Wire
from pursefold.core import clock
from pursefold.domain.money import Currency
from pursefold.outbound import Fetched
from pursefold.store.tables.banks import BankAccount
from tests.support.banks.owner import STAND_INS

NOW = datetime(2026, 3, 20, 13, tzinfo=UTC)
JUNK = [None, "", "\ud800\0é", 10**30, -1, [], {}, "9999-12-31T23:59:59-12:00"]


def with_junk(data):
    yield from JUNK
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        for spoiled in with_junk(value):
            copy = data.copy()
            copy[key] = spoiled
            yield copy


class Replay:
    """A fetcher that gives recorded replies in their order, and the last one ever after."""

    def __init__(self, replies):
        self.replies = list(replies)

    def fetch(self, url, **request):
        httpx2.Request("GET", url, headers=request["headers"])
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


class Recorder:
    def __init__(self, fetcher):
        self.fetcher, self.replies = fetcher, []

    def fetch(self, url, **request):
        self.replies.append(self.fetcher.fetch(url, **request))
        return self.replies[-1]


def test_no_reply_raises_anything_else(provider, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: NOW)
    bank, real = STAND_INS[provider](), PROVIDERS[provider]
    bank.open().add("2026-03-19", "-5.00", "Bus")

    def try_with_junk(step):
        recorder = Recorder(bank.fetcher)
        result = step(Wire(recorder, NOW, lambda quota: None))
        for place, reply in enumerate(recorder.replies):
            for data in with_junk(json.loads(reply.body) if reply.body.startswith((b"{", b"[")) else ""):
                replies = recorder.replies.copy()
                replies[place] = Fetched(reply.status, reply.headers, json.dumps(data).encode())
                with suppress(BankError):
                    step(Wire(Replay(replies), NOW, lambda quota: None))
        return result

    entries = bank.entries()
    keys = try_with_junk(lambda wire: real.connect(wire, entries))
    if hasattr(bank, "decide"):
        (chosen,) = try_with_junk(lambda wire: real.banks(wire, keys, "FI"))
        _, begun = try_with_junk(lambda wire: real.begin_consent(wire, keys, "FI", chosen, "https://a.example", "s"))
        returned = dict(parse_qsl(urlsplit(bank.decide()).query))
        keys, _ = try_with_junk(lambda wire: real.finish_consent(wire, begun, returned))
    (account,) = try_with_junk(lambda wire: real.accounts(wire, keys))

    def fetch(wire):
        answers = [answer for _, answer in real.fetch(wire, keys, {account.key: date(2026, 3, 1)})]
        source, currency = BankAccount(remote_key=account.key, name=account.name), Currency.from_code(bank.currency)
        return [received_from(one, source, currency, NOW.date()) for one in answers if isinstance(one, Feed)]

    assert [one.amount for one in try_with_junk(fetch)[0].transactions] == [-500]
