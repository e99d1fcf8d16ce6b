import pytest
from playwright.sync_api import expect

from pursefold.users.service import setup_code
from pursefold_web.ui.guards import SESSION_COOKIE
from tests.support.browser import plain_browser
from tests.support.server import PASSWORD, running_server


def sign_in(client, user, **more):
    return client.post("/login", data={"email": user.email, "password": PASSWORD} | more)


def test_the_set_up_link_makes_one_account_and_only_with_its_code(new_settings):
    with running_server(new_settings()) as server, plain_browser(server) as client:
        code = setup_code(server.site)
        fields = {"email": "first@example.com", "password": PASSWORD, "code": code}
        assert "There is no account yet" in client.get("/login").text
        assert client.get("/setup?code=wrong").status_code == 403
        assert client.post("/signup", data=fields | {"code": "wrong"}).status_code == 403
        short = client.post("/signup", data=fields | {"password": "short"})
        assert short.status_code == 422
        assert "at least 10 characters" in short.text
        assert "first@example.com" in short.text

        assert client.post("/signup", data=fields, follow_redirects=True).url.path == "/budgets"
        assert client.post("/signup", data=fields | {"email": "second@example.com"}).status_code == 403


def test_a_wrong_password_keeps_the_email_but_not_the_password(stranger, user):
    reply = sign_in(stranger, user, password="not the password")
    assert reply.status_code == 401
    assert "The email or the password is wrong." in reply.text
    assert user.email in reply.text
    assert "not the password" not in reply.text
    assert not stranger.cookies


@pytest.mark.parametrize(("base_url", "is_secure"), [(None, False), ("https://budget.example.com", True)])
def test_the_cookie_is_kept_from_scripts_and_other_sites(new_settings, base_url, is_secure):
    with running_server(new_settings(base_url=base_url)) as server, plain_browser(server) as client:
        if base_url:  # As a proxy would pass it on.
            client.headers.update({"Host": "budget.example.com", "Origin": base_url})
        attributes = sign_in(client, server.new_user()).headers["Set-Cookie"].lower().split("; ")
    assert {"httponly", "samesite=lax"} <= set(attributes)
    assert ("secure" in attributes) == is_secure


def test_signing_in_returns_only_to_a_path_of_ours(stranger, user):
    assert sign_in(stranger, user, next="/budgets/new?a=b%20c").headers["Location"] == "/budgets/new?a=b%20c"
    for elsewhere in ["https://example.com/", "//example.com", "/\\example.com", "/\t/example.com", "javascript:1"]:
        assert sign_in(stranger, user, next=elsewhere).headers["Location"] == "/"


def test_signing_out_ends_the_session_on_the_server(web, stranger):
    stranger.cookies.set(SESSION_COOKIE, web.cookies[SESSION_COOKIE])
    assert stranger.get("/budgets").status_code == 200
    web.post("/logout")
    assert "Your sign-in has ended" in stranger.get("/budgets", follow_redirects=True).text


def test_signing_in_needs_no_javascript(open_page, server, user):
    page = open_page(server, java_script_enabled=False)
    page.goto("/budgets/new")
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Start a budget")).to_be_visible()


def test_a_new_budget_is_offered_the_browsers_time_zone(open_page, server, user):
    page = open_page(server, user, timezone_id="Pacific/Auckland")
    page.goto("/budgets/new")
    expect(page.get_by_label("Time zone")).to_have_value("Pacific/Auckland")
