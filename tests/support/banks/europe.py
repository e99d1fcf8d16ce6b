"""Enable Banking and GoCardless, after their OpenAPI descriptions."""

import json
from datetime import date, datetime, timedelta
from functools import cache
from urllib.parse import urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey

from pursefold.core import clock
from tests.support.banks.base import StandIn, new_uuid, ok, today

CONSENT_PAGE = "https://bank.example/consent"


@cache
def rsa_key():
    return RSAKey.generate_key(2048)


class EnableBanking(StandIn):
    key, currency, host = "enable_banking", "EUR", "api.enablebanking.com"
    bank_id = "Harbour Bank"

    def __init__(self):
        super().__init__()
        self.application, self.pem = new_uuid(), rsa_key().as_pem(private=True).decode()
        self.secrets = [self.application, self.pem.splitlines()[1]]
        self.uids, self.history_days, self.ended = {}, 730, False
        self.required_headers, self.refuses_headers = [], False
        self.period_refusal = self._error(422, "WRONG_TRANSACTIONS_PERIOD")

    def entries(self):
        return {"application_id": self.application, "private_key": self.pem.replace("\n", "\r\n")}

    def decide(self, allow=True):
        """Where the bank sends its customer back to."""
        query = {"code": "granted"} if allow else {"error": "access_denied"}
        return f"{self.asked['redirect_url']}?{urlencode({'state': self.asked['state'], **query})}"

    def answer(self, request, path, query):
        token = jwt.decode(request.headers["Authorization"].removeprefix("Bearer "), rsa_key(), ["RS256"])
        claims = token.claims
        assert (claims["iss"], claims["aud"]) == ("enablebanking.com", "api.enablebanking.com")
        assert claims["iat"] <= clock.now().timestamp() < claims["exp"] <= claims["iat"] + 86_400
        if token.header["kid"] != self.application:
            return self._error(401, "UNAUTHORIZED_ACCESS")
        if request.method == "DELETE":
            self.ended = True
            return ok({"message": "OK"})
        if path == "/application":
            return ok({"name": "Mine", "active": True})
        if path == "/aspsps":
            banks = [{"name": self.bank_id, "country": "FI", "maximum_consent_validity": 120 * 86_400}]
            banks[0]["required_psu_headers"] = self.required_headers
            return ok({"aspsps": banks if query["country"] == "FI" else []})
        if path == "/auth":
            self.asked = json.loads(request.content)
            assert datetime.fromisoformat(self.asked["access"]["valid_until"]) <= clock.now() + timedelta(days=120)
            assert self.asked["aspsp"] == {"name": self.bank_id, "country": "FI"}
            return ok({"url": CONSENT_PAGE, "authorization_id": new_uuid()})
        if path == "/sessions":
            return self._session()
        sent = {name for name in request.headers if name.startswith("psu-")}
        if sent and self.refuses_headers:
            return self._error(400, "ASPSP_ERROR")
        if sent and not sent.issuperset(map(str.lower, self.required_headers)):
            return self._error(422, "PSU_HEADER_NOT_PROVIDED")
        _, _, uid, part = path.split("/")
        return self._read(self.uids.get(uid), part, query)

    def _session(self):
        self.uids = {new_uuid(): books for books in self.accounts}
        self.secrets.append(session := new_uuid())
        accounts = [
            {"uid": uid, "identification_hash": f"hash-{one.id}", "details": one.name, "currency": one.currency}
            | one.details
            for uid, one in self.uids.items()
        ]
        return ok({"session_id": session, "accounts": accounts, "access": self.asked["access"]})

    def listed_balance(self, kind, amount, currency="EUR"):
        return {"balance_type": kind, "balance_amount": {"amount": amount, "currency": currency}}

    def _read(self, books, part, query):
        if books is None or books.fault == "expired":
            return self._error(401, "EXPIRED_SESSION")
        if books.fault == "limit":
            return self._error(429, "ASPSP_RATE_LIMIT_EXCEEDED")
        if reply := self.common_fault(books):
            return reply
        if part == "balances" and books.balances:
            return ok({"balances": books.balances})
        if part == "balances":
            kinds = {"ITAV": books.balance + 500, "ITBD": books.balance}
            money = {kind: {"amount": str(amount), "currency": books.currency} for kind, amount in kinds.items()}
            return ok({"balances": [{"balance_type": kind, "balance_amount": one} for kind, one in money.items()]})
        since = date.fromisoformat(query["date_from"])
        if since < today() - timedelta(days=self.history_days):
            return ok(self.period_refusal.json(), self.period_refusal.status_code)
        entries, cursor = self.page([one for one in books.entries if one.day >= since], query.get("continuation_key"))
        return ok({"transactions": [self._row(books, one) for one in entries], "continuation_key": cursor})

    def _row(self, books, entry):
        is_out = entry.amount < 0
        return {
            "entry_reference": entry.id,
            "transaction_id": new_uuid(),
            "transaction_amount": {"amount": str(abs(entry.amount)), "currency": books.currency},
            "credit_debit_indicator": None if books.fault == "malformed" else "DBIT" if is_out else "CRDT",
            "status": "PDNG" if entry.pending else "BOOK",
            "transaction_date" if entry.pending else "booking_date": entry.day.isoformat(),
            "creditor": {"name": entry.text if is_out else "The holder"},
            "debtor": {"name": "The holder" if is_out else entry.text},
        } | entry.raw

    def _error(self, status, code):
        return ok({"code": status, "error": code, "message": code.replace("_", " ").capitalize()}, status)


class GoCardless(StandIn):
    key, currency, host = "gocardless", "EUR", "bankaccountdata.gocardless.com"
    bank_id = "HARBOUR_HARBFIHH"

    def __init__(self):
        super().__init__()
        self.login, self.access = {"secret_id": new_uuid(), "secret_key": new_uuid()}, new_uuid()
        self.secrets = [*self.login.values(), self.access]
        self.requisitions, self.ended = {}, False

    def entries(self):
        return dict(self.login)

    def decide(self, allow=True):
        self.requisitions[self.asked["id"]] = "LN" if allow else "RJ"
        return f"{self.asked['redirect']}?{urlencode({'ref': self.asked['reference']})}"

    def answer(self, request, path, query):
        path, body = path.removeprefix("/api/v2"), json.loads(request.content or "{}")
        assert path.endswith("/")
        if path == "/token/new/" and body == self.login:
            return ok({"access": self.access, "access_expires": 86_400, "refresh": new_uuid()})
        if request.headers.get("Authorization") != f"Bearer {self.access}":
            return self._error(401, "Authentication failed")
        if path == "/institutions/":
            terms = {"transaction_total_days": "540", "max_access_valid_for_days": "120"}
            return ok([{"id": self.bank_id, "name": "Harbour Bank", **terms}] if query["country"] == "FI" else [])
        if path == "/agreements/enduser/":
            assert body["access_valid_for_days"] <= 120
            self.history_days = body["max_historical_days"]
            return ok(body | {"id": new_uuid()}, 201)
        if path == "/requisitions/":
            self.asked = body | {"id": new_uuid(), "link": CONSENT_PAGE, "status": "CR"}
            self.requisitions[self.asked["id"]] = "CR"
            return ok(self.asked, 201)
        _, kind, id_, *part = path.split("/")
        if kind == "requisitions":
            self.ended = request.method == "DELETE"
            linked = {"institution_id": self.bank_id, "accounts": [one.id for one in self.accounts]}
            return ok({"id": id_, "status": self.requisitions[id_], **linked})
        return self._read(self.account(id_), part[0], query)

    def listed_balance(self, kind, amount, currency="EUR", **more):
        kind = {"ITBD": "interimBooked", "ITAV": "interimAvailable", "INFO": "information"}.get(kind, kind)
        return {"balanceType": kind, "balanceAmount": {"amount": amount, "currency": currency}, **more}

    def _read(self, books, part, query):
        if books is None:
            return self._error(404, "Account not found")
        if books.fault == "expired":
            return self._error(401, "Access has expired", type="AccessExpiredError")
        if books.fault == "limit":
            return ok({"summary": "Rate limit exceeded"}, 429, HTTP_X_RATELIMIT_ACCOUNT_SUCCESS_RESET="21600")
        if reply := self.common_fault(books):
            return reply
        if part == "details":
            return ok({"account": {"currency": books.currency, "name": books.name} | books.details})
        if part == "balances":
            money = {"amount": str(books.balance), "currency": books.currency}
            return ok({"balances": books.balances or [{"balanceAmount": money, "balanceType": "interimBooked"}]})
        since = date.fromisoformat(query["date_from"])
        if since < today() - timedelta(days=self.history_days):
            return self._error(400, "Incorrect date range")
        lists = {"booked": [], "pending": []}
        for entry in [one for one in books.entries if one.day >= since]:
            amount = "much" if books.fault == "malformed" else str(entry.amount)
            row = {
                "transactionId": entry.id,
                "transactionAmount": {"amount": amount, "currency": books.currency},
                "valueDate" if entry.pending else "bookingDate": entry.day.isoformat(),
                "creditorName" if entry.amount < 0 else "debtorName": entry.text,
            }
            lists["pending" if entry.pending else "booked"].append(row | entry.raw)
        return ok({"transactions": lists})

    def _error(self, status, summary, **more):
        return ok({"summary": summary, "detail": summary, "status_code": status, **more}, status)
