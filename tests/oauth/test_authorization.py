"""The authorization endpoint and its consent form, without a browser."""

import re

import pytest

from pursefold.users.tokens import list_grants
from tests.support.browser import plain_browser
from tests.support.mcp import connected_agent
from tests.support.oauth import CALLBACK, App, answer_in


def test_the_grant_holds_the_budgets_access_and_toolset_that_were_chosen(home, app):
    home.user.new_budget("Work")
    tokens = app.connect({"all_budgets": None, "budget": home.id, "access": "read", "toolset": "chat"})
    (grant,) = [grant for grant in list_grants(home.user.caller) if grant.client_id]
    assert (grant.name, grant.budgets, grant.access, grant.toolset) == ("Test app", ["Home"], "read", "chat")
    assert tokens["scope"] == "read"
    with connected_agent(home.server, tokens["access_token"]) as agent:
        assert agent.data("list_accounts") == home.get("/accounts")
        assert "create_transaction" not in agent.tools()


@pytest.mark.parametrize(
    ("scope", "offered"),
    [
        ("read", "read"),
        ("categorize offline_access", "read categorize"),
        ("propose", "read propose"),
        ("categorize propose", "read categorize propose"),
        ("guarded", "read categorize propose guarded"),
        ("write", "read categorize propose guarded write"),
        ("claudeai", "read categorize propose guarded write"),
        (None, "read categorize propose guarded write"),
    ],
)
def test_no_more_is_offered_or_granted_than_was_asked_for(app, scope, offered):
    assert re.findall(r'name="access" value="(\w+)"', app.open(scope=scope).text) == offered.split()
    for access in ("read", "categorize", "propose", "guarded", "write"):
        assert app.decide({"access": access}, scope=scope).status_code == (303 if access in offered else 422)


def test_a_faulty_choice_shows_the_form_again_and_grants_nothing(app):
    foreign = app.server.new_user().new_budget()
    for choices, words in [
        ({"all_budgets": None}, "Choose at least one budget"),
        ({"all_budgets": None, "budget": foreign.id}, "There is no budget"),
        ({"toolset": "huge"}, "one of the choices"),
    ]:
        page = app.decide(choices)
        assert page.is_client_error
        assert words in page.text
        assert 'name="decision"' in page.text
    assert app.decide({"all_budgets": None, "budget": "\0"}).status_code == 422
    assert list_grants(app.user.caller) == []


def test_deny_tells_the_app_and_grants_nothing(app):
    answer = answer_in(app.decide({"decision": "deny", "all_budgets": None}))
    assert answer == {"error": "access_denied", "state": "state-1", "iss": app.server.url}
    assert list_grants(app.user.caller) == []


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"resource": "\0"}, "invalid_target"),
    ],
)
def test_a_mistake_goes_back_to_the_app_with_state_and_issuer(app, changes, error):
    for reply in (app.open(**changes), app.decide(**changes)):
        answer = answer_in(reply)
        assert (answer["error"], answer["state"], answer["iss"]) == (error, "state-1", app.server.url)
        assert "code" not in answer


def test_a_client_with_a_secret_needs_pkce_too(user):
    app = App(user, token_endpoint_auth_method="client_secret_post")
    assert answer_in(app.open(code_challenge=None, code_challenge_method=None))["error"] == "invalid_request"


@pytest.mark.parametrize(
    "changes",
    [
        {"client_id": "unknown"},
        {"client_id": "\0"},
        {"client_id": None},
        {"redirect_uri": f"{CALLBACK}/more"},
        {"redirect_uri": f"{CALLBACK}?more"},
        {"redirect_uri": "https://app.example:8443/callback"},
        {"redirect_uri": [CALLBACK, "https://elsewhere.example/"]},
        {"redirect_uri": "https://elsewhere.example/", "response_type": "token"},
    ],
)
def test_an_unknown_client_or_redirect_gets_a_page(app, changes):
    for reply in (app.open(**changes), app.decide(**changes)):
        assert (reply.status_code, reply.headers["Content-Type"]) == (422, "text/html; charset=utf-8")


@pytest.mark.parametrize(
    ("registered", "used", "status"),
    [
        ("http://localhost/callback", "http://localhost:5123/callback", 200),
        ("http://127.0.0.1:33418", "http://127.0.0.1:5123/", 200),
        ("http://[::1]:80/callback", "http://[::1]:5123/callback", 200),
        ("http://localhost/callback", "http://127.0.0.1/callback", 422),
        ("http://localhost/callback", "http://localhost:5123/other", 422),
        ("http://localhost/callback", "http://localhost:1@app.example/callback", 422),
    ],
)
def test_on_loopback_only_the_port_may_differ(user, registered, used, status):
    assert App(user, redirect_uris=[registered]).open(redirect_uri=used).status_code == status


def test_the_answer_keeps_the_redirects_query_and_a_lone_redirect_may_be_left_out(user):
    app = App(user, redirect_uris=["cursor://app/callback?tenant=1"])
    reply = app.decide(redirect_uri=None, state="é &=")
    assert reply.headers["Location"].startswith("cursor://app/callback?tenant=1&code=")
    assert answer_in(reply)["state"] == "é &="
    assert app.exchange(answer_in(reply)["code"], redirect_uri=None).status_code == 200


def test_the_page_names_the_app_as_text_and_where_the_answer_goes(user):
    app = App(user, client_name="<b>Bank</b>", redirect_uris=[CALLBACK, "http://localhost/callback"])
    hosted, local = app.open().text, app.open(redirect_uri="http://localhost:5123/callback").text
    assert "&lt;b&gt;Bank&lt;/b&gt;" in hosted
    assert "<b>" not in hosted
    assert "<strong>app.example</strong>" in hosted
    assert "<strong>localhost:5123</strong>" in local
    assert ("a program on this device" in local, "a program on this device" in hosted) == (True, False)


def test_consent_needs_a_signed_in_person_on_our_own_page(app):
    choices = {"decision": "allow", "access": "write", "toolset": "full", "all_budgets": "yes"}
    with plain_browser(app.server, app.user) as browser:
        assert browser.post(app.address(), data=choices, headers={"Origin": "https://app.example"}).status_code == 403
    with plain_browser(app.server) as browser:
        assert browser.post(app.address(), data=choices).headers["Location"].startswith("/login")
    assert list_grants(app.user.caller) == []
