"""Connecting an app in a real browser, under the content security policy."""

import queue
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from tests.support.oauth import App
from tests.support.server import PASSWORD, running_server


class _AppSite(BaseHTTPRequestHandler):
    """Like Claude's, its callback sends the browser on to yet another origin.

    Its page names an icon, or the browser would ask for one after this site has gone, and log an error.
    """

    def do_GET(self):
        is_callback = self.path.startswith("/callback")
        self.send_response(302 if is_callback else 200)
        if is_callback:
            self.send_header("Location", f"http://localhost:{self.server.server_port}/done{self.path[9:]}")
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b'<link rel="icon" href="data:,"><h1>Back at the app</h1>')

    def log_message(self, *_):
        pass


@pytest.fixture
def app_origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), _AppSite) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def sign_in(page, user):
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in", exact=True).click()


@contextmanager
def sdk_client_calling(url, tool, arguments):
    """Gives the address that the SDK wants opened in a browser, and the future result of its call."""
    addresses = queue.Queue()

    async def call():
        async def open_url(address):
            addresses.put(address)

        def new_http(**options):
            return httpx2.AsyncClient(timeout=120, trust_env=False, **options)

        auth = BrowserAuth("SDK client", open_url=open_url, http_client_factory=new_http)
        async with new_http(auth=auth) as http, Client(streamable_http_client(url, http_client=http)) as client:
            return await client.call_tool(tool, arguments)

    with start_blocking_portal() as portal:
        result = portal.start_task_soon(call)
        yield addresses.get(timeout=60), result


def test_the_sdk_goes_from_a_bare_url_to_a_tool_call(browser, home):
    work = home.user.new_household("Work")
    row = {"account": "Checking", "date": "2026-03-10", "amount": -12}
    calling = sdk_client_calling(f"{home.server.url}/mcp", "create_transaction", row)
    # Not a watched page: the SDK's listener is gone by the time that the browser asks it for an icon.
    with browser.new_page() as page, calling as (address, result):
        page.goto(address)
        sign_in(page, home.user)
        expect(page.get_by_role("heading", level=1)).to_contain_text("SDK client")
        page.get_by_role("radio", name="Write").check()
        page.get_by_role("button", name="Allow").click()
        expect(page.get_by_text("Choose at least one budget.")).to_be_visible()
        page.get_by_role("checkbox", name="Work").check()
        page.get_by_role("button", name="Allow").click()
        assert not result.result(timeout=60).is_error
    assert (len(home.rows()), len(work.rows())) == (0, 1)
    assert "SDK client" in work.items("/changes")[0]["actor"]


@pytest.mark.parametrize(("button", "answer"), [("Allow", "?code="), ("Deny", "?error=access_denied")])
def test_the_browser_follows_the_answer_through_the_apps_own_redirect(page, home, app_origin, button, answer):
    app = App(home.user, redirect_uris=[f"{app_origin}/callback"])
    policy = page.goto(app.address(redirect_uri=None)).headers["content-security-policy"]
    assert "frame-ancestors 'none'" in policy
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("heading")).to_have_text("Back at the app")
    assert f"/done{answer}" in page.url


def test_a_mistake_reaches_the_app_straight_from_the_sign_in_form(open_page, user, app_origin):
    app, page = App(user, redirect_uris=[f"{app_origin}/callback"]), open_page(user.server)
    page.goto(app.address(redirect_uri=None, resource="https://elsewhere.example/mcp"))
    sign_in(page, user)
    expect(page.get_by_role("heading")).to_have_text("Back at the app")
    assert "error=invalid_target" in page.url


def test_a_script_on_an_allowed_origin_reads_the_challenge_and_registers(open_page, new_settings, app_origin):
    script = """async (base) => {
        const post = (path, body, headers) => fetch(base + path, {
            method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...headers } });
        const knock = await post("/mcp", {}, { Authorization: "Bearer old", "MCP-Protocol-Version": "2025-11-25" });
        const metadata = await fetch(knock.headers.get("WWW-Authenticate").match(/"(.*?)"/)[1]);
        const registered = await post("/oauth/register", { redirect_uris: [location.href] });
        return [knock.status, (await metadata.json()).resource, registered.status];
    }"""
    with running_server(new_settings(allowed_origins=[app_origin])) as server:
        page = open_page(server)
        page.goto(app_origin)
        assert page.evaluate(script, server.url) == [401, f"{server.url}/mcp", 201]
