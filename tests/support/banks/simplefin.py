"""SimpleFIN's protocol, with the Bridge's limits."""

import base64
from datetime import UTC, datetime, time

import httpx2

from pursefold.core import clock
from tests.support.banks.base import StandIn, new_uuid, ok

DAY_SECONDS = 86_400


def token_for(url):
    return base64.b64encode(url.encode()).decode()


class SimpleFin(StandIn):
    key, currency, host = "simplefin", "USD", "bridge.simplefin.example"

    def __init__(self):
        super().__init__()
        self.unclaimed, self.password = set(), new_uuid()
        self.secrets = [self.password]
        self.version, self.errors = 2, []

    def entries(self):
        self.unclaimed.add(code := new_uuid())
        token = token_for(f"https://{self.host}/simplefin/claim/{code}")
        self.secrets += [code, token]
        return {"setup_token": token}

    def answer(self, request, path, query):
        if request.method == "POST":
            if (code := path.removeprefix("/simplefin/claim/")) not in self.unclaimed:
                return httpx2.Response(403)
            self.unclaimed.remove(code)
            return httpx2.Response(200, text=f"https://reader:{self.password}@{self.host}/simplefin\n")
        if request.headers.get("Authorization") != f"Basic {token_for(f'reader:{self.password}')}":
            return httpx2.Response(403)
        assert path == "/simplefin/accounts"
        faults = [fault for books in self.accounts if (fault := self._fault(books))] + self.errors
        start, end = int(query.get("start-date", 0)), int(query.get("end-date", 0))
        if end - start > 45 * DAY_SECONDS:
            start = max(start, end - 90 * DAY_SECONDS)
            faults.append({"code": "gen.api", "msg": "The range is too long."})
        accounts = [self._account(books, start, end, "pending" in query) for books in self.accounts]
        if self.version == 1:
            return ok({"errors": [fault["msg"] for fault in faults], "accounts": accounts})
        connections = [{"conn_id": f"con-{books.id}", "name": "Harbour Bank"} for books in self.accounts]
        return ok({"errlist": faults, "connections": connections, "accounts": accounts})

    def _fault(self, books):
        if books.fault == "expired":
            return {"code": "con.auth", "msg": "Sign in again.", "conn_id": f"con-{books.id}"}
        if books.fault in ("timeout", "down", "limit"):
            code = "act.missingdata" if books.fault == "timeout" else "act.failed"
            return {"code": code, "msg": "Try later.", "conn_id": f"con-{books.id}", "account_id": "1"}
        return None

    def _account(self, books, start, end, with_pending):
        rows = []
        for entry in books.entries:
            noon = int(datetime.combine(entry.day, time(12), UTC).timestamp())
            if start <= noon < end and (with_pending or not entry.pending):
                dates = {"posted": 0, "transacted_at": noon, "pending": True} if entry.pending else {"posted": noon}
                amount = "much" if books.fault == "malformed" else str(entry.amount)
                rows.append({"id": entry.id, "amount": amount, "description": entry.text, **dates, **entry.raw})
        bank = {"conn_id": f"con-{books.id}"} if self.version == 2 else {"org": {"domain": f"{books.id}.example"}}
        return bank | {
            "id": "1",  # unique only within its connection
            "name": books.name,
            "currency": books.currency,
            "balance": str(books.balance),
            "balance-date": int(clock.now().timestamp()),
            "transactions": rows if books.fault in (None, "malformed") else [],
        }
