"""Discovery and dynamic registration."""

import pytest

from pursefold.oauth.router import REGISTRATIONS_PER_MINUTE
from pursefold.oauth_clients import registration
from tests.support.oauth import CALLBACK, App, error_in, register
from tests.support.server import running_server


@pytest.mark.parametrize(("door", "resource"), [("/mcp", "/mcp"), ("/api/v1/budgets", "/api/v1")])
def test_the_challenge_leads_to_the_metadata_and_names_no_scope(server, door, resource):
    address = f"{server.url}/.well-known/oauth-protected-resource{resource}"
    challenge = f'Bearer resource_metadata="{address}"'
    assert server.http.get(door).headers["WWW-Authenticate"] == challenge
    refused = server.http.get(door, headers={"Authorization": "Bearer unknown"})
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, f'{challenge}, error="invalid_token"')
    metadata = server.http.get(address).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (server.url + resource, [server.url])
    assert server.http.get("/.well-known/oauth-authorization-server").json()["issuer"] == server.url


def test_what_cannot_be_used_is_dropped_and_the_reply_says_what_was_kept(server):
    usable = ["cursor://anysphere.cursor-mcp/oauth/callback", "http://localhost:8787/callback", CALLBACK]
    reply = register(
        server,
        redirect_uris=["http://app.example/callback", *usable],
        grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        application_type="web",
        scope="openid claudeai",
        logo_uri=5,
    )
    assert reply.status_code == 201
    kept = reply.json()
    assert (kept["redirect_uris"], kept["grant_types"]) == (usable, ["authorization_code", "refresh_token"])
    assert "client_secret" not in kept


@pytest.mark.parametrize(
    "uri",
    [
        "javascript://x/%0aalert(1)",
        "JavaScript:alert(1)",
        "data:text/html,x",
        "file:///tmp/x",
        "http://app.example/callback",
        "http://localhost.app.example/",
        "http://localhost@app.example/",
        "http://localhost:99999/",
        "https://trusted.example@app.example/",
        "https://app.example\\.trusted.example/",
        "https://app.example/#fragment",
        "https://app.example/\n",
        "https://аpp.example/",
        "https://[/",
        "https:/callback",
        "/callback",
        "",
    ],
)
def test_a_client_with_no_safe_redirect_is_refused(server, uri):
    assert error_in(register(server, redirect_uris=[uri])) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    "metadata",
    [
        {"redirect_uris": CALLBACK},
        {"grant_types": ["client_credentials"]},
        {"token_endpoint_auth_method": "tls_client_auth"},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"jwks_uri": "http://app.example/keys"},
        {"client_name": "x" * 17_000},
    ],
)
def test_metadata_that_leaves_nothing_usable_is_refused(server, metadata):
    assert error_in(register(server, **metadata)) == (400, "invalid_client_metadata")


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"\xff", b"[" * 9_000, b'{"client_name": "\\ud800"}'])
def test_a_body_that_is_no_json_object_is_refused(server, body):
    assert error_in(server.http.post("/oauth/register", content=body)) == (400, "invalid_client_metadata")


@pytest.mark.parametrize(
    ("sent", "kept"), [("A\n\u202eB\0", "A B"), (None, "Unnamed app"), (" ", "Unnamed app"), ("x" * 500, "x" * 80)]
)
def test_a_name_becomes_one_short_visible_line(server, sent, kept):
    assert register(server, client_name=sent).json()["client_name"] == kept


def test_a_client_with_a_secret_must_show_it_in_the_header_or_the_body(user):
    app = App(user, token_endpoint_auth_method=None)
    secret, code = app.registration["client_secret"], app.code()
    for wrong in ({}, {"client_secret": "wrong"}, {"auth": (app.id, "wrong")}):
        assert error_in(app.exchange(code, **wrong)) == (401, "invalid_client")
    tokens = app.exchange(code, auth=(app.id, secret)).json()
    assert app.works(app.refresh(tokens, client_secret=secret).json())


def test_a_registration_expires_unless_a_person_allowed_it(user, wait):
    unused, used = App(user), App(user)
    tokens = used.connect()
    wait(days=7, seconds=1)
    register(user.server)
    assert "not registered" in unused.open().text
    assert error_in(unused.refresh(tokens)) == (401, "invalid_client")
    assert used.refresh(tokens).status_code == 200


def test_only_so_many_unused_registrations_are_kept(new_settings, monkeypatch):
    monkeypatch.setattr(registration, "MOST_UNUSED", 2)
    with running_server(new_settings()) as server:
        user = server.new_user()
        used = App(user)
        used.connect()
        apps = [used, *(App(user) for _ in range(3))]
        assert [app.open().status_code for app in apps] == [200, 422, 200, 200]


def test_registration_is_rate_limited_unless_limits_are_off(server, new_settings, set_time):
    set_time("2026-03-10T12:00:45Z")
    assert {register(server).status_code for _ in range(REGISTRATIONS_PER_MINUTE + 1)} == {201}
    with running_server(new_settings(rate_limit=True)) as limited:
        assert {register(limited).status_code for _ in range(REGISTRATIONS_PER_MINUTE)} == {201}
        refused = register(limited)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "15")
        set_time("2026-03-10T12:01:00Z")
        assert register(limited).status_code == 201
        for host in range(REGISTRATIONS_PER_MINUTE + 1):  # One customer has all of these addresses.
            limited.http.headers["X-Forwarded-For"] = f"2001:db8::{host}"
            last = register(limited)
        assert last.status_code == 429
