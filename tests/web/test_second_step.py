"""An authenticator app and recovery codes, at every way in."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from pursefold.users import throttle
from pursefold.users.passwords import make_reset_link
from tests.support.browser import plain_browser
from tests.support.factors import PhoneApp, give_code, give_password, recovery_codes_in
from tests.support.oauth import App
from tests.support.people import invite, signed_in_email, tables_that_mention, text_of
from tests.support.server import PASSWORD, running_server

pytestmark = pytest.mark.usefixtures("tenth_of_march")
NEW = "quite another phrase"


@pytest.fixture
def app(web):
    return PhoneApp(web)


@pytest.fixture
def halfway(server, user):
    """Gives a new browser in which the right password was typed."""
    with ExitStack() as browsers:

        def open_one():
            browser = browsers.enter_context(plain_browser(server))
            assert give_password(browser, user.email, next="/budgets").headers["Location"] == "/login/second-step"
            return browser

        yield open_one


def test_a_password_opens_nothing_until_the_code_is_given(server, user, app, halfway):
    browser, invitation = halfway(), invite(server.new_user().new_budget())
    for reply in (browser.get(App(user).address()), browser.post("/invitation", data={"code": invitation})):
        assert reply.headers["Location"].startswith("/login")
    assert [give_code(browser, code).status_code for code in ("", "١٢٣٤٥٦", app.code(60))] == [422] * 3
    assert signed_in_email(browser) is None
    assert give_code(browser, f" {app.code()[:3]} {app.code()[3:]}").headers["Location"] == "/budgets"
    assert signed_in_email(browser) == user.email


def test_a_code_needs_the_first_step_and_that_lasts_half_an_hour(app, halfway, stranger, set_time):
    assert give_code(stranger, app.code()).status_code == 401
    browser = halfway()
    set_time("2026-03-10T12:30Z")
    assert "Start again" in give_code(browser, app.code()).text


@pytest.mark.parametrize("kind", ["app", "recovery"])
def test_a_code_is_accepted_once_though_sent_in_parallel(app, halfway, kind):
    code = app.code() if kind == "app" else app.recovery_codes[0].upper()
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda browser: give_code(browser, code), [halfway() for _ in range(4)])
    assert Counter(reply.status_code for reply in replies) == {303: 1, 422: 3}


def test_the_code_that_added_the_app_is_used_up(app, halfway):
    assert give_code(halfway(), app.code(-30)).status_code == 422


def test_codes_are_throttled_but_not_on_a_known_device(user, app, halfway, set_time, monkeypatch):
    monkeypatch.setattr(throttle, "WRONG_CODES_A_DAY", 6)
    own = halfway()
    give_code(own, app.recovery_codes[0])
    own.post("/logout")
    guesser = halfway()
    assert [give_code(guesser, "wrong").status_code for _ in range(6)] == [422] * 5 + [429]
    assert give_code(halfway(), app.code()).headers["Retry-After"] == "900"
    give_password(own, user.email)
    assert give_code(own, app.code()).status_code == 303
    set_time("2026-03-10T12:15Z")
    assert give_code(guesser, "wrong").status_code == 422
    assert "Try again in 24 hours." in give_code(guesser, app.code()).text


def test_a_reset_link_changes_nothing_without_the_factor(server, user, app, web, stranger, halfway):
    form, begun = {"code": make_reset_link(user.caller).partition("=")[2], "password": NEW}, halfway()
    assert [stranger.post("/reset", data=form | more).status_code for more in ({}, {"one_time_code": "x"})] == [422] * 2
    assert (signed_in_email(web), signed_in_email(stranger)) == (user.email, None)
    assert stranger.post("/reset", data=form | {"one_time_code": app.code()}).status_code == 303
    assert (signed_in_email(web), signed_in_email(stranger)) == (None, user.email)
    assert give_code(begun, app.code(30)).status_code == 401
    assert give_password(web, user.email, NEW).headers["Location"] == "/login/second-step"


def test_the_first_factor_ends_the_sessions_that_a_password_opened(server, user, web):
    with plain_browser(server, user) as other:
        PhoneApp(web)
        assert (signed_in_email(web), signed_in_email(other)) == (user.email, None)


def test_a_wrong_code_adds_no_app_and_keeps_the_key(user, web, stranger):
    reply = web.post("/account/authenticator", data={"secret": "A" * 32, "one_time_code": "000000"})
    assert (reply.status_code, "AAAA AAAA" in reply.text) == (422, True)
    assert give_password(stranger, user.email).headers["Location"] == "/"


def test_the_database_holds_neither_the_key_nor_a_code(server, app):
    assert len(set(app.recovery_codes)) == 10
    for secret in (app.secret, app.recovery_codes[0], app.recovery_codes[0].replace("-", "")):
        assert tables_that_mention(server, secret) == []


def test_new_codes_replace_the_old_and_all_go_with_the_last_factor(user, web, app, halfway, stranger):
    codes, browser = recovery_codes_in(web.post("/account/recovery-codes").text), halfway()
    assert [give_code(browser, code).status_code for code in (app.recovery_codes[0], codes[0])] == [422, 303]
    assert "9 codes left" in text_of(web.get("/account"))
    browser = halfway()
    web.post("/account/authenticator/remove")
    assert give_code(browser, codes[1]).status_code == 422
    assert give_password(stranger, user.email).headers["Location"] == "/"
    assert web.post("/account/recovery-codes").status_code == 409


def test_under_another_secret_key_a_recovery_code_still_works(server, user, app):
    settings = server.site.settings
    other = type(settings)(data_dir=settings.data_dir, database_url=settings.database_url, secret_key="k" * 32)
    with running_server(other) as moved, plain_browser(moved) as browser:
        give_password(browser, user.email, PASSWORD)
        assert "another secret key" in give_code(browser, app.code()).text
        assert give_code(browser, app.recovery_codes[0]).status_code == 303


def test_a_code_that_is_sent_again_after_a_lost_reply_signs_in(user, app, halfway):
    browser = halfway()
    form, before = {"one_time_code": app.code(), "form_key": "the page's own"}, dict(browser.cookies)
    first = browser.post("/login/second-step", data=form)
    browser.cookies = before
    assert dict(browser.post("/login/second-step", data=form).cookies) == dict(first.cookies)
    assert signed_in_email(browser) == user.email
