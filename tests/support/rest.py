"""Clients for the REST door. Keyword arguments are the body or, for GET and DELETE, the query."""

from decimal import Decimal
from functools import partialmethod

from pursefold.admin.integrity import faults_in
from tests.support.mcp import connected_agent


class Api:
    def __init__(self, server, token, prefix=""):
        self.server, self.token, self.prefix = server, token, f"/api/v1{prefix}"

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.server.http.request(method, self.prefix + path, headers=headers, **options)

    def send(self, method, path, /, **fields):
        return self.request(method, path, **{"params" if method in ("GET", "DELETE") else "json": fields})

    def call(self, method, path, /, **fields):
        response = self.send(method, path, **fields)
        assert response.is_success, response.text
        return response.json()

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    put = partialmethod(call, "PUT")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def items(self, path, /, **query):
        page = self.get(path, **query)
        found = page["items"]
        while page["next_cursor"]:
            page = self.get(path, **query, cursor=page["next_cursor"])
            found += page["items"]
        return found


class Household(Api):
    """One budget, as one token sees it."""

    def __init__(self, user, token, budget_id):
        super().__init__(user.server, token, f"/budgets/{budget_id}")
        self.user, self.id = user, budget_id

    def seen_with(self, access="write", user=None, **more):
        user = user or self.user
        return Household(user, user.token(access, **more), self.id)

    def agent(self, access="write", **more):
        return connected_agent(self.server, self.user.token(access, budgets=[self.id], **more))

    def refuses(self, status, method, path, /, **fields):
        """Requires this status and that nothing was written. Returns the problem's detail."""
        before = self.version()
        response = self.send(method, path, **fields)
        assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json"), (
            response.text
        )
        assert self.version() == before
        return response.json()["detail"]

    def add(self, amount, category=None, date="2026-03-10", account="Checking", **more):
        return self.post("/transactions", account=account, amount=amount, category=category, date=date, **more)

    def budget(self, month, **amounts):
        for category, amount in amounts.items():
            self.put(f"/months/{month}/categories/{category}/budgeted", amount=amount)

    def version(self):
        return self.get("")["version"]

    def rows(self, **filters):
        return self.items("/transactions", limit=1000, **filters)

    def row(self, row):
        return self.get(f"/transactions/{row['id']}")

    def balances(self):
        return {account["name"]: account["balance"] for account in self.items("/accounts")}

    def month(self, month="2026-03"):
        return self.get(f"/months/{month}")

    def envelopes(self, field="balance", month="2026-03"):
        """One figure of each spending category, where it is not zero."""
        groups = [group for group in self.month(month)["groups"] if not group["income"]]
        return {one["name"]: one[field] for group in groups for one in group["categories"] if Decimal(one[field])}

    def faults(self):
        with self.server.site.database.read() as connection:
            return faults_in(connection, self.id)
