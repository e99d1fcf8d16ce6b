"""Pluggy and Akahu, which answer from their own copies of the banks' data and send amounts as JSON numbers."""

import json
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from pursefold.core import clock
from tests.support.banks.base import StandIn, new_uuid, ok


def stamp(moment):
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Pluggy(StandIn):
    """Each account is the one account of an item with the same id."""

    key, currency, host = "pluggy", "BRL", "api.pluggy.ai"

    def __init__(self):
        super().__init__()
        self.login, self.api_key = {"clientId": new_uuid(), "clientSecret": new_uuid()}, new_uuid()
        self.secrets = [*self.login.values(), self.api_key]
        self.item = {}

    def entries(self):
        items = ",\n".join(one.id.upper() for one in self.accounts)
        return {"client_id": self.login["clientId"], "client_secret": self.login["clientSecret"], "items": items}

    def answer(self, request, path, query):
        if path == "/auth" and json.loads(request.content) == self.login:
            return ok({"apiKey": self.api_key})
        if request.headers.get("X-API-KEY") != self.api_key:
            return ok({"code": 401, "codeDescription": "CLIENT_KEYS_UNAUTHORIZED", "message": "Wrong keys"}, 401)
        books = self.account(query.get("itemId") or query.get("accountId") or path.removeprefix("/items/"))
        if books is None:
            return ok({"code": 404, "message": "item not found"}, 404)
        if path.startswith("/items/"):
            status = "LOGIN_ERROR" if books.fault == "expired" else "UPDATED"
            item = {"status": status, "connector": {"name": "Harbour Bank"}, "lastUpdatedAt": stamp(clock.now())}
            return ok(item | self.item)
        if path == "/accounts":
            return ok({"results": [self._account(books)]})
        assert path == "/v2/transactions"
        if books.fault == "limit":
            return ok({"code": 429}, 429, **{"Retry-After": "21600"})
        since = date.fromisoformat(query["dateFrom"])
        entries, cursor = self.page([one for one in books.entries if one.day >= since], query.get("after"))
        results = [self._row(books, entry) for entry in entries]
        following = cursor and f"?accountId={books.id}&after={cursor}"
        return self.common_fault(books) or ok({"results": results, "next": following})

    def _account(self, books):
        open_bill = sum(one.amount for one in books.entries if one.pending and one.day <= clock.now().date())
        balance = -(books.balance + open_bill) if books.is_card else books.balance
        kind = "CREDIT" if books.is_card else "BANK"
        fields = {"type": kind, "name": books.name, "currencyCode": books.currency, "balance": float(balance)}
        return {"id": books.id, **fields}

    def _row(self, books, entry):
        return {
            "id": entry.id,
            "date": "soon" if books.fault == "malformed" else f"{entry.day}T00:00:00.000Z",
            "amount": float(-entry.amount if books.is_card else entry.amount),
            "currencyCode": books.currency,
            "type": "DEBIT" if entry.amount < 0 else "CREDIT",
            "status": "PENDING" if entry.pending else "POSTED",
            "description": entry.text,
        } | entry.raw


class Akahu(StandIn):
    key, currency, host = "akahu", "NZD", "api.akahu.io"

    def __init__(self):
        super().__init__()
        self.tokens = {"app_token": f"app_token_{new_uuid()}", "user_token": f"user_token_{new_uuid()}"}
        self.secrets = list(self.tokens.values())
        self.refreshed_at = self.former_id = None

    def entries(self):
        return dict(self.tokens)

    def answer(self, request, path, query):
        sent = (request.headers["Authorization"], request.headers["X-Akahu-Id"])
        if sent != (f"Bearer {self.tokens['user_token']}", self.tokens["app_token"]):
            return ok({"success": False, "message": f"Unknown token {sent[0]}"}, 401)
        if path == "/v1/accounts":
            return ok({"success": True, "items": [self._account(books) for books in self.accounts]})
        books = self.account(path.split("/")[3])
        if books.fault == "limit":
            return ok({"success": False}, 429, **{"Retry-After": "21600"})
        wants_pending = path.endswith("/pending")
        rows = [self._row(books, entry) for entry in books.entries if entry.pending == wants_pending]
        if wants_pending:
            return ok({"success": True, "items": [{**row, "_id": None} for row in rows]})
        if "cursor" not in query:  # An empty page need not be the last.
            return self.common_fault(books) or ok({"success": True, "items": [], "cursor": {"next": "a+b/0=="}})
        rows, cursor = self.page([row for row in rows if row["date"] > query["start"]], query["cursor"])
        return ok({"success": True, "items": rows, "cursor": {"next": cursor}})

    def _account(self, books):
        return {
            "_id": books.id,
            "_migrated": self.former_id,
            "name": books.name,
            "type": "CREDITCARD" if books.is_card else None,
            "status": "INACTIVE" if books.fault == "expired" else "ACTIVE",
            "connection": {"name": "Harbour Bank"},
            "balance": {"current": float(books.balance), "currency": books.currency},
            "attributes": ["TRANSACTIONS"],
            "refreshed": {"transactions": stamp(self.refreshed_at or clock.now())},
        }

    def _row(self, books, entry):
        midnight = stamp(datetime.combine(entry.day, time(), ZoneInfo("Pacific/Auckland")))
        amount = None if books.fault == "malformed" else float(entry.amount)
        return {"_id": entry.id, "date": midnight, "amount": amount, "description": entry.text} | entry.raw
