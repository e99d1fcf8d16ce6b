"""Guessing, changing and resetting passwords, and the sessions that they open."""

import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from pursefold.users import secrets, throttle
from pursefold.users.passwords import make_reset_link
from pursefold.users.tokens import list_grants
from tests.support.browser import plain_browser
from tests.support.factors import give_password, hidden_fields
from tests.support.people import invite, new_email, signed_in_email, text_of, try_password
from tests.support.server import PASSWORD

NEW = "quite another phrase"
_networks = iter(random.Random(1).sample(range(1, 0xFFFF), 1000))


def new_address():
    return f"2001:db8:0:{next(_networks):x}::1"


@pytest.fixture
def low_limits(monkeypatch):
    """Each wrong password costs a slow hash."""
    monkeypatch.setattr(throttle, "FAILURES_PER_EMAIL_AND_NETWORK", 2)
    monkeypatch.setattr(throttle, "FAILURES_PER_NETWORK", 3)
    monkeypatch.setattr(throttle, "FAILURES_PER_EMAIL", 4)


def statuses(server, *tries):
    return [try_password(server, *one).status_code for one in tries]


def test_parallel_guesses_get_no_more_tries_though_rate_limits_are_off(server, user, set_time):
    assert not server.site.settings.rate_limit
    address = new_address()
    set_time("2026-03-01T12:00Z")
    with ThreadPoolExecutor(24) as pool:
        replies = pool.map(lambda n: try_password(server, user.email.upper(), f"guess {n}", address), range(24))
    assert Counter(reply.status_code for reply in replies) == {401: 10, 429: 14}

    set_time("2026-03-01T12:14Z")
    refusal = try_password(server, user.email, PASSWORD, address.replace("::1", "::2"))
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "60")
    assert "Try again in 1 minute." in refusal.text
    assert statuses(server, (user.email, PASSWORD, new_address())) == [303]
    set_time("2026-03-01T12:15Z")
    assert statuses(server, (user.email, PASSWORD, address)) == [303]


def test_a_burst_of_sign_ins_is_hashed_two_at_a_time(server, monkeypatch):
    """Each hash takes 64 MB."""
    running, most = [], []

    def verify(*_):
        running.append(1)
        time.sleep(0.1)
        most.append(len(running))
        running.pop()
        return False

    monkeypatch.setattr(type(secrets.hasher), "verify", verify)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: try_password(server, new_email(), "guess", new_address()), range(6)))
    assert (len(most), max(most) <= 2) == (6, True)


@pytest.mark.usefixtures("low_limits")
def test_one_address_cannot_try_many_emails_nor_clear_its_count_by_signing_in(server, user):
    address = new_address()
    wrong = [(new_email(), "wrong", address) for _ in range(4)]
    assert statuses(server, *wrong[:2], (user.email, PASSWORD, address), *wrong[2:]) == [401, 401, 303, 401, 429]


@pytest.mark.usefixtures("low_limits")
def test_many_addresses_cannot_try_one_email_and_a_reset_lets_its_user_back_in(server, user, stranger):
    assert statuses(server, *[(user.email, "wrong", new_address()) for _ in range(5)]) == [401] * 4 + [429]
    stranger.post("/reset", data={"code": make_reset_link(user.caller).partition("=")[2], "password": NEW})
    assert statuses(server, (user.email, NEW, new_address())) == [303]


@pytest.mark.usefixtures("low_limits")
def test_the_right_password_clears_earlier_slips(server, user):
    address = new_address()
    tries = [(user.email, password, address) for password in ("slip", PASSWORD) * 2]
    assert statuses(server, *tries) == [401, 303, 401, 303]


@pytest.mark.usefixtures("low_limits")
def test_guessing_locks_nobody_out_of_a_device_that_they_have_used(server, user, web, stranger):
    other = server.new_user()
    for one in (user, other):
        give_password(stranger, one.email)
        stranger.post("/logout")
    assert statuses(server, *[(user.email, "wrong", new_address()) for _ in range(5)]) == [401] * 4 + [429]
    assert [give_password(one, user.email).status_code for one in (stranger, web)] == [303, 303]
    with plain_browser(server) as guesser:  # A device that is known, but for someone else.
        give_password(guesser, other.email)
        assert give_password(guesser, user.email).status_code == 429


def test_a_known_device_has_a_limit_of_its_own(server, user, web, monkeypatch):
    monkeypatch.setattr(throttle, "FAILURES_PER_KNOWN_DEVICE", 2)
    assert [give_password(web, user.email, "wrong").status_code for _ in range(3)] == [401, 401, 429]
    assert statuses(server, (user.email, PASSWORD, new_address())) == [303]


def works(server, token):
    return server.http.get("/api/v1/budgets", headers={"Authorization": f"Bearer {token}"}).is_success


def test_a_change_ends_what_is_connected_unless_it_is_unticked(server, home, web, stranger):
    kept, invitation, outsiders = home.user.token(name="Kept"), invite(home), server.new_user().token()
    page = web.get("/account/password")
    ticked = re.findall(r'name="end" value="(\w+)" checked>\s*<span><bdi>(.*?)<', page.text)
    assert [name for _, name in ticked] == ["Test token", "Kept", "Home"]
    later = home.user.token(name="Made after the page was shown")
    form = hidden_fields(page) | {"end": [id_ for id_, name in ticked if name != "Kept"]}
    assert web.post("/account/password", data=form | {"password": "short"}).text.count('" checked>') == 3
    assert web.post("/account/password", data=form | {"password": NEW}).status_code == 303
    assert [works(server, one) for one in (kept, outsiders, home.token, later)] == [True, True, False, False]
    assert stranger.get(f"/invitation?code={invitation}").status_code == 404


def test_a_reset_ends_all_that_is_connected(server, home, stranger):
    invitation = invite(home)
    stranger.post("/reset", data={"code": make_reset_link(home.user.caller).partition("=")[2], "password": NEW})
    assert (works(server, home.token), list_grants(home.user.caller)) == (False, [])
    assert stranger.get(f"/invitation?code={invitation}").status_code == 404


def test_changing_the_password_ends_other_sessions_and_reset_links(server, user, web):
    reset_link = make_reset_link(user.caller)
    with plain_browser(server, user) as other:
        assert "at least 10" in web.post("/account/password", data={"password": "short"}).text
        assert web.post("/account/password", data={"password": NEW}).status_code == 303
        assert (signed_in_email(web), signed_in_email(other)) == (user.email, None)
    assert statuses(server, (user.email, PASSWORD), (user.email, NEW)) == [401, 303]
    assert web.get(reset_link).status_code == 404


def test_a_reset_link_works_once_and_for_a_day(server, user, web, stranger, set_time):
    set_time("2026-03-01T12:00Z")
    replaced, link = make_reset_link(user.caller), make_reset_link(user.caller)
    assert stranger.get(replaced).status_code == 404
    set_time("2026-03-02T12:00Z")
    assert stranger.get(link).status_code == 404
    set_time("2026-03-02T11:59Z")
    assert user.email in stranger.get(link).text

    def use(password):
        with plain_browser(server) as browser:
            return browser.post("/reset", data={"code": link.partition("=")[2], "password": password}).status_code

    assert use("short") == 422
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(use, [NEW] * 3)) == [303, 404, 404]
    assert signed_in_email(web) is None
    assert statuses(server, (user.email, NEW)) == [303]


def test_sessions_are_listed_and_ended(server, user, web, stranger):
    agent = "Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0"
    headers = {"User-Agent": agent, "X-Forwarded-For": "203.0.113.9"}
    stranger.post("/login", data={"email": user.email, "password": PASSWORD}, headers=headers)
    page = web.get("/account")
    assert re.search(r"Firefox on Android Signed in [\w ]+ from 203.0.113.9", text_of(page))
    (end,) = re.findall(r'action="(/account/sessions/\w+/end)"', page.text)
    with plain_browser(server, server.new_user()) as outsider, plain_browser(server, user) as third:
        assert outsider.post(end).status_code == 404
        assert web.post(end).status_code == 303
        assert [signed_in_email(one) for one in (stranger, third)] == [None, user.email]
        web.post("/account/sessions/end-others")
        assert [bool(signed_in_email(one)) for one in (web, third, outsider)] == [True, False, True]


def test_a_session_ends_after_thirty_days_however_much_it_is_used(server, user, set_time):
    set_time("2026-03-01T12:00Z")
    with plain_browser(server, user) as browser:
        set_time("2026-03-31T11:59Z")
        assert signed_in_email(browser) == user.email
        set_time("2026-03-31T12:00Z")
        assert signed_in_email(browser) is None
