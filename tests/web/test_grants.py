"""The Connections page: connected apps, lowering and revoking, and the steps for each app."""

import html
import json
import re

import pytest
from playwright.sync_api import expect

from pursefold.users.tokens import list_grants
from tests.support.browser import PHONE, plain_browser
from tests.support.mcp import connected_agent
from tests.support.oauth import App
from tests.support.rest import Api
from tests.support.server import running_server

ROW = {"account": "Checking", "date": "2026-03-10", "amount": -12}


def newest_grant(user):
    return list_grants(user.caller)[-1]


def snippet(page, name):
    return html.unescape(re.search(rf'<pre id="for-{name}">(.*?)</pre>', page, re.DOTALL)[1])


def test_an_app_is_listed_lowered_and_revoked_with_effect_on_its_next_request(page, home):
    home.user.new_household("Work")
    app = App(home.user)
    tokens = app.connect()
    row = page.get_by_role("listitem").filter(has_text="Test app")
    page.goto("/connections")
    expect(row).to_contain_text("Never used")
    with connected_agent(home.server, tokens["access_token"]) as agent:
        agent.data("create_transaction", **ROW, budget_id="Work")
        page.get_by_role("link", name="Lower the access of Test app").click()
        page.get_by_role("checkbox", name="All my budgets").uncheck()
        page.get_by_role("checkbox", name="Work").uncheck()
        page.get_by_role("radio", name="Read").check()
        page.get_by_role("button", name="Save").click()
        expect(row).to_contain_text(re.compile(r"Read\s+Home.*Last used", re.DOTALL))
        assert "write access" in agent.error("create_transaction", **ROW)
        assert "no budget" in agent.error("list_accounts", budget_id="Work")
    assert app.refresh(tokens).json()["scope"] == "read"
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke Test app").click()
    expect(row).to_have_count(0)
    assert not app.works(tokens)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"


def test_a_grant_is_never_raised(web, home):
    work = home.user.new_budget("Work")
    api = Api(home.server, home.user.token("categorize", budgets=[home.id]))
    before = newest_grant(home.user)
    address = f"/connections/{before.id}/lower"
    assert re.findall(r'name="(?:access|budget|all_budgets)" value="(\w+)"', web.get(address).text) == [
        home.id,
        "read",
        "categorize",
    ]
    for access, budgets in [("write", [home.id]), ("propose", [home.id]), ("read", [home.id, work.id]), ("read", [])]:
        assert web.post(address, data={"access": access, "budget": budgets}).status_code == 422
    assert newest_grant(home.user) == before
    web.post(address, data={"access": "read", "all_budgets": "yes"})
    assert [(budget["name"], budget["access"]) for budget in api.items("/budgets")] == [("Home", "read")]


def test_another_users_grant_answers_as_an_unknown_one(web, server):
    other = server.new_user()
    other.token()
    before = newest_grant(other)
    for grant in (before.id, "gr_000000000000", "%00"):
        assert web.get(f"/connections/{grant}/lower").status_code == 404
        for action in ("lower", "revoke"):
            reply = web.post(f"/connections/{grant}/{action}", data={"access": "read", "all_budgets": "yes"})
            assert reply.status_code == 404
    assert newest_grant(other) == before


def test_the_steps_hold_this_servers_address(web, server):
    page, url = web.get("/connections").text, f"{server.url}/mcp"
    assert [snippet(page, app) for app in ("claude", "claude-desktop", "chatgpt")] == [url] * 3
    assert snippet(page, "claude-code").endswith(f" pursefold {url}")
    assert json.loads(snippet(page, "cursor")) == {"mcpServers": {"pursefold": {"url": url}}}
    assert json.loads(snippet(page, "vs-code")) == {"servers": {"pursefold": {"type": "http", "url": url}}}
    assert "OAuth needs https" not in page
    assert "needs a public https address" in page


@pytest.mark.parametrize(
    ("base_url", "host", "url", "has_oauth"),
    [
        (None, "192.168.1.20:8000", "http://192.168.1.20:8000", False),
        ("http://nas.example:8000", "nas.example:8000", "http://nas.example:8000", False),
        ("https://budget.example.com", "budget.example.com", "https://budget.example.com", True),
    ],
)
def test_over_plain_http_off_loopback_the_steps_use_a_token(new_settings, base_url, host, url, has_oauth):
    with running_server(new_settings(base_url=base_url)) as server, plain_browser(server, server.new_user()) as web:
        page = web.get("/connections", headers={"Host": host}).text
    entry = json.loads(snippet(page, "cursor"))["mcpServers"]["pursefold"]
    assert entry["url"] == f"{url}/mcp"
    for is_shown in ("OAuth needs https" in page, "needs a public https address" in page, "headers" in entry):
        assert is_shown != has_oauth


def test_nothing_scrolls_sideways_on_a_phone(open_page, home):
    app = App(home.user, client_name="W" * 80)
    app.connect()
    page = open_page(home.server, home.user, **PHONE)
    for address in (app.address(), f"/connections/{newest_grant(home.user).id}/lower", "/connections"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
