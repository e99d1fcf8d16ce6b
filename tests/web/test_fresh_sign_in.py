"""What decides who gets into an account asks for a fresh sign-in, and loses nothing that was typed."""

import re

import pytest
from playwright.sync_api import expect

from pursefold.users.tokens import list_grants
from tests.support.browser import add_member, plain_browser
from tests.support.factors import PhoneApp, give_code, give_password, go_on
from tests.support.oauth import App
from tests.support.people import signed_in_email, tables_that_mention, try_password
from tests.support.server import PASSWORD, running_server

pytestmark = pytest.mark.usefixtures("tenth_of_march")
LATER = "2026-03-10T12:15:01Z"
NEW = "quite another phrase"
TOKEN = {"name": 'My "script" <b>', "access": "read", "toolset": "full", "all_budgets": "yes"}


def asks(reply):
    return reply.headers.get("Location", "").startswith("/login?again=")


def test_each_of_these_asks_after_fifteen_minutes(new_settings, set_time):
    with running_server(new_settings()) as server, plain_browser(server, admin := server.new_user()) as web:
        home = admin.new_household()
        other = add_member(home, "editor").caller.user_id
        posts = {
            "/connections/tokens/new": TOKEN,
            App(admin).address(): TOKEN | {"decision": "allow"},
            "/account/password": {"password": NEW},
            "/account/passkeys/new": {"name": "Phone"},
            "/account/passkeys/pk_000000000000/remove": {},
            "/account/authenticator": {"secret": "A" * 32},
            "/account/authenticator/remove": {},
            "/account/recovery-codes": {},
            "/account/identities/id_000000000000/unlink": {},
            "/account/delete": {"confirm": admin.email},
            f"/admin/users/{other}/reset-link": {},
            f"/admin/users/{other}/role": {"is_admin": "yes"},
            "/admin/invitations": {},
            f"/budgets/{home.id}/invitations": {"role": "viewer"},
            f"/budgets/{home.id}/members/{other}/role": {"role": "owner"},
            f"/budgets/{home.id}/members/{other}/hand-over": {},
        }
        grants = len(list_grants(admin.caller))
        set_time("2026-03-10T12:15Z")
        assert web.post("/connections/tokens/new", data=TOKEN).status_code == 200
        set_time(LATER)
        assert [path for path, form in posts.items() if not asks(web.post(path, data=form))] == []
        assert all(asks(web.get(path)) for path in ("/account/passkeys/new", "/account/authenticator", "/login/go-on"))
        assert len(list_grants(admin.caller)) == grants + 1


def test_a_form_waits_through_both_steps_and_the_old_cookie_is_void(server, user, stranger, set_time):
    give_password(stranger, user.email)
    app = PhoneApp(stranger)
    set_time(LATER)
    with plain_browser(server) as copy:
        copy.cookies.update(dict(stranger.cookies))
        page = stranger.get(stranger.post("/account/password", data={"password": NEW}).headers["Location"])
        assert "Sign in again" in page.text
        assert tables_that_mention(server, NEW) == []
        assert "Sign in again" in give_password(stranger, user.email, "wrong", again="yes").text
        give_password(stranger, user.email, next="/login/go-on", again="yes")
        assert asks(stranger.get("/login/go-on"))
        assert give_code(stranger, app.code()).headers["Location"] == "/login/go-on"
        assert signed_in_email(copy) is None
    assert stranger.get("/account").text.count("Signed in ") == 1
    assert go_on(stranger).headers["Location"] == "/account?done=password"
    assert stranger.get("/login/go-on").status_code == 404
    assert try_password(server, user.email, NEW).status_code == 303


def test_consent_goes_on_to_the_app(user, stranger, set_time):
    give_password(stranger, user.email)
    set_time(LATER)
    assert asks(stranger.post(App(user).address(), data=TOKEN | {"decision": "allow"}))
    give_password(stranger, user.email)
    assert re.search("[?&]code=", go_on(stranger).headers["Location"])


def test_a_form_waits_only_for_its_own_user_in_its_own_browser(server, user, stranger, set_time):
    give_password(stranger, user.email)
    set_time(LATER)
    stranger.post("/connections/tokens/new", data=TOKEN)
    with plain_browser(server, user) as elsewhere:
        assert elsewhere.get("/login/go-on").status_code == 404
    give_password(stranger, server.new_user().email)
    assert stranger.get("/login/go-on").status_code == 404


def test_in_a_browser_the_token_comes_right_after_the_password(page, user, set_time):
    user.new_budget()
    page.goto("/connections/tokens/new")
    page.get_by_label("Name", exact=True).fill(TOKEN["name"])
    page.locator("[name=all_budgets]").check()
    set_time(LATER)
    page.get_by_role("button", name="Make token").click()
    page.get_by_label("Your current password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("pre").first).to_contain_text("pf_")
    assert [grant.name for grant in list_grants(user.caller)].count(TOKEN["name"]) == 1
