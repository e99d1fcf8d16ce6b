"""Host and Origin, and serving under an address that differs from the one listened on."""

import pytest

from tests.support.browser import plain_browser
from tests.support.oauth import App, answer_in, error_in, register
from tests.support.server import PASSWORD, running_server

BASE = "https://budget.example.com"
FOREIGN = "https://elsewhere.example"


@pytest.fixture(scope="module")
def proxied(new_settings):
    """As a TLS proxy passes requests on: over plain HTTP, with the public name in Host."""
    with running_server(new_settings(base_url="HTTPS://Budget.example.com:443/")) as server:
        server.http.headers["Host"] = "budget.example.com"
        yield server


def status_under(server, host, path="/login"):
    return server.http.get(path, headers={"Host": host}).status_code


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "192.168.1.20:8000", "[fd00::1]:8000"])
def test_with_no_base_url_localhost_and_addresses_are_accepted(server, host):
    assert status_under(server, host) == 200


@pytest.mark.parametrize("host", ["nas.example", "127.0.0.1.nas.example", "localhost@nas.example", "[", "localhost:x"])
def test_any_other_host_is_refused_with_the_name_of_the_setting(server, host):
    for path, kind in [("/login", "text/html"), ("/mcp", "problem+json"), ("/api/v1/budgets", "problem+json")]:
        reply = server.http.get(path, headers={"Host": host})
        assert reply.status_code == 421
        assert kind in reply.headers["Content-Type"]
        assert "PURSEFOLD_BASE_URL" in reply.text
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert status_under(server, host, "/healthz") == 200


def test_with_a_base_url_only_its_host_and_loopback_are_accepted(proxied):
    hosts = ["budget.example.com", "Budget.example.com:443", "127.0.0.1:8000", "192.168.1.20", "a.budget.example.com"]
    assert [status_under(proxied, host) for host in hosts] == [200, 200, 200, 421, 421]
    assert status_under(proxied, "10.1.2.3:8000", "/healthz") == 200


@pytest.mark.parametrize("path", ["/mcp", "/api/v1/budgets"])
def test_a_foreign_origin_is_refused_at_the_doors_that_take_tokens(server, proxied, path):
    for origin in (FOREIGN, "null", "http://127.0.0.1:1"):
        reply = server.http.post(path, headers={"Origin": origin})
        assert (reply.status_code, "Access-Control-Allow-Origin" in reply.headers) == (403, False)
        assert "PURSEFOLD_ALLOWED_ORIGINS" in reply.text
    assert server.http.post(path, headers={"Origin": server.url}).status_code == 401
    assert proxied.http.post(path, headers={"Origin": BASE}).status_code == 401


def test_any_origin_may_call_the_oauth_endpoints_but_no_page(server):
    def allowed_origin(path):
        reply = server.http.options(path, headers={"Origin": FOREIGN, "Access-Control-Request-Method": "POST"})
        assert "Access-Control-Allow-Credentials" not in reply.headers
        return reply.headers.get("Access-Control-Allow-Origin")

    for path in ("/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token", "/oauth/revoke"):
        assert allowed_origin(path) == "*"
    assert [allowed_origin(path) for path in ("/oauth/authorize", "/login", "/budgets")] == [None] * 3


def test_behind_a_proxy_every_address_comes_from_the_base_url(proxied):
    forged = {"Host": "127.0.0.1:9", "X-Forwarded-Host": "elsewhere.example"}
    metadata = proxied.http.get("/.well-known/oauth-authorization-server", headers=forged).json()
    assert metadata["issuer"] == BASE
    assert all(value.startswith(f"{BASE}/") for name, value in metadata.items() if name.endswith("_endpoint"))
    assert f'"{BASE}/.well-known/' in proxied.http.post("/mcp", headers=forged).headers["WWW-Authenticate"]
    app = App(proxied.new_user())
    assert answer_in(app.decide())["iss"] == BASE
    assert answer_in(app.decide(resource=f"{proxied.url}/mcp"))["error"] == "invalid_target"
    assert app.works(app.connect(resource=f"{BASE}/mcp"))


def test_every_cookie_is_secure_under_https(proxied):
    home = proxied.new_user().new_budget()
    with plain_browser(proxied, home.user) as browser:
        with_toast = browser.post(
            f"/budgets/{home.id}/settings", data={"name": "A", "time_zone": "UTC", "mode": "tracking"}
        )
        signed_in = browser.post("/login", data={"email": home.user.email, "password": PASSWORD})
    assert [reply.headers["Set-Cookie"].count("; Secure") for reply in (with_toast, signed_in)] == [1, 2]


def test_over_plain_http_off_loopback_tokens_work_and_oauth_says_that_it_needs_https(new_settings):
    with running_server(new_settings(base_url="http://nas.example:8000")) as server:
        user = server.new_user()
        app = App(user, "any")
        assert app.works({"access_token": user.token()})
        assert server.http.post("/mcp").headers["WWW-Authenticate"] == "Bearer"
        for reply in (register(server), app.exchange("code"), server.http.get("/.well-known/oauth-protected-resource")):
            assert error_in(reply) == (404, "insecure_transport")
        assert "OAuth needs https" in app.open().text
