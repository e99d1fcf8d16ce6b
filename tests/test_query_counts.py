"""No page and no read tool asks the database more often because the budget holds more."""

from contextlib import contextmanager
from datetime import datetime

import pytest
from sqlalchemy import Engine, event

from pursefold.core import clock
from pursefold.mcp.toolsets import TOOLS
from pursefold.store.cache import VersionedCache
from pursefold_web.logs import request_id
from tests.support.browser import plain_browser
from tests.support.loans import add_loan, pay

TODAY = "2026-03-25"
PAGES = [
    *("home", "months/2026-03", "transactions", "accounts/Checking", "review", "schedules", "rules", "activity"),
    *("accounts", "categories", "payees", "tags", "reports", "reports/trends", "reports/cash-flow"),
    *("reports/budget", "reports/net-worth", "reports/forecast", "reports/subscriptions"),
    *("reports/money-flow", "reports/income", "reports/years", "reports/year-in-review", "reports/calendar"),
    *("reports/age-of-money", "reports/kinds"),
    *("proposals", "reports/debts", "accounts/Car", "accounts/Car/loan"),
]
ARGUMENTS = {"account": "Checking", "category": "Food", "amount": 5, "expected_balance": 1}
STATEMENT = "Date,Payee,Amount\n2026-03-20,Bakery,-8.40\n2026-03-21,Employer,900.00"
READ_TOOLS = [
    tool
    for tool in TOOLS.values()
    if not tool.operation.writes and ARGUMENTS.keys() >= set(tool.schema.get("required", []))
]


def household_of(server, size):
    """So many of every kind of row."""
    home = server.new_user().new_household()
    add_loan(home, start="2025-12-01")
    for number in range(size):
        pay(home, f"01-1{number}", f"10{number}.00")
        shop, envelope, account = f"Shop{'p' * number}", f"Envelope {number}", f"Card {number}"
        home.post("/accounts", name=account, kind="credit_card", due_day=28)
        home.post("/categories", name=envelope, group=f"Group {number}")
        home.budget("2026-03", **{envelope: "10.00"})
        for month in ("2025-12", "2026-01", "2026-02", "2026-03"):
            home.add(f"-2{number}.00", envelope, f"{month}-05", account, payee=shop, tags=[f"tag{number}"])
        home.add(f"-3{number}.00", payee=shop)
        home.add(f"-4{number}.00", payee=account)
        home.add(f"-5{number}.00", lines=[{"amount": "-1", "category": "Food"}, {"amount": f"-{49 + number}"}])
        bill = {"account": "Checking", "payee": shop, "category": envelope, "amount": "-9.00"}
        home.post(
            "/schedules", name=f"Bill {number}", **bill, recurrence={"start": "2026-03-27", "frequency": "monthly"}
        )
        home.post(
            "/rules",
            conditions=[{"field": "payee", "op": "is", "value": shop}],
            actions=[{"op": "set", "field": "category", "value": envelope}],
        )
        home.seen_with("propose").post("/payees", name=f"Proposed {number}")
    return home


@pytest.fixture(scope="module")
def households(server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: datetime.fromisoformat(f"{TODAY}T12:00Z"))
        yield household_of(server, 2), household_of(server, 6)


@contextmanager
def counting(server):
    """With nothing cached."""
    reads = []

    def note(connection, cursor, statement, *_):
        is_of_a_request = request_id.get()  # The background jobs read too, once a minute.
        if is_of_a_request and statement.startswith("SELECT") and "budget" in statement:
            reads.append(statement)

    server.site.database.cache = VersionedCache()
    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield reads
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def assert_no_more(small, large):
    assert small
    assert len(large) <= len(small), {
        statement for statement in large if large.count(statement) > small.count(statement)
    }


@pytest.mark.parametrize("path", PAGES)
def test_a_page(server, households, path):
    def reads_of(home):
        with plain_browser(server, home.user) as client, counting(server) as reads:
            assert client.get(f"/budgets/{home.id}/{path}").status_code == 200
        return reads

    assert_no_more(*map(reads_of, households))


@pytest.mark.parametrize("tool", READ_TOOLS, ids=lambda tool: tool.name)
def test_a_tool(server, households, tool):
    def reads_of(home):
        with home.agent(toolset=min(tool.toolsets)) as agent, counting(server) as reads:
            arguments = ARGUMENTS | ({"account": "Car"} if tool.name == "get_loan" else {})
            needed = {name: arguments[name] for name in tool.schema.get("required", [])}
            agent.text(tool.name, **needed | ({"text": STATEMENT} if tool.name == "preview_statement" else {}))
        return reads

    assert_no_more(*map(reads_of, households))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("forecast_balance", {"account": "Checking"}),
        ("fund_targets", {"dry_run": True}),
        ("cover_overspending", {"dry_run": True}),
    ],
)
def test_a_tool_that_goes_through_every_card_or_envelope(server, households, tool, arguments):
    def reads_of(home):
        with home.agent() as agent, counting(server) as reads:
            agent.text(tool, **arguments)
        return reads

    assert_no_more(*map(reads_of, households))
