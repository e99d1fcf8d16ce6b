"""Passkeys, with Chromium's virtual authenticator."""

from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from pursefold.store.tables.factors import Passkey
from pursefold.users import throttle
from pursefold.users.passwords import make_reset_link
from tests.support.browser import PHONE, plain_browser
from tests.support.factors import give_code, give_password, recovery_codes_in
from tests.support.people import get_as, text_of, try_password
from tests.support.server import PASSWORD, running_server

AUTHENTICATOR = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True, "hasUserVerification": True}


class Phone:
    """A browser with a passkey of the user's. With no base URL, passkeys are for localhost."""

    def __init__(self, open_page, user):
        self.page = page = open_page(
            replace(user.server, url=user.server.url.replace("127.0.0.1", "localhost")), user, **PHONE
        )
        self._tools = page.context.new_cdp_session(page)
        self._tools.send("WebAuthn.enable")
        options = AUTHENTICATOR | {"isUserVerified": True}
        self._authenticator = self._tools.send("WebAuthn.addVirtualAuthenticator", {"options": options})
        page.goto("/account")
        page.get_by_role("link", name="Add passkey").click()
        page.get_by_label("Name", exact=True).fill("Phone")
        page.get_by_role("button", name="Add passkey").click()
        self.recovery_codes = recovery_codes_in(page.locator("#codes").inner_text())

    def spoil_answers(self, **faults):
        self._tools.send("WebAuthn.setResponseOverrideBits", self._authenticator | faults)

    def start_at(self, path):
        self.page.context.clear_cookies()
        self.page.goto(path)

    def use_passkey(self):
        """Returns the form that was sent."""
        with self.page.expect_request(lambda request: request.method == "POST") as sent:
            self.page.get_by_role("button", name="Use a passkey").click()
        return {name: text for name, text in parse_qsl(sent.value.post_data) if name != "form_key"}

    def expect_page(self, heading):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(heading)


@pytest.fixture
def phone(open_page, user):
    return Phone(open_page, user)


def test_a_passkey_signs_in_alone_while_someone_guesses_and_its_answer_works_once(
    server, user, phone, stranger, monkeypatch
):
    monkeypatch.setattr(throttle, "FAILURES_PER_EMAIL", 1)
    assert [try_password(server, user.email, "guess", "203.0.113.77").status_code for _ in range(2)] == [401, 429]
    phone.start_at("/account")
    sent = phone.use_passkey()
    phone.expect_page("Your account")
    with server.site.database.write() as connection:  # As with a passkey that keeps no counter.
        connection.execute(update(Passkey).values(sign_count=0))
    assert "used already" in stranger.post("/login/with-passkey", data=sent).text

    phone.page.on("dialog", lambda dialog: dialog.accept())
    phone.page.get_by_role("button", name="Remove the passkey Phone").click()
    expect(phone.page.get_by_text("Recovery codes")).to_be_hidden()
    phone.start_at("/login")
    phone.use_passkey()
    expect(phone.page.get_by_text("No account here has this passkey")).to_be_visible()


def test_an_answer_needs_user_verification_and_a_true_signature(phone):
    for fault in ("isBadUV", "isBogusSignature"):
        phone.spoil_answers(**{fault: True})
        phone.start_at("/login")
        phone.use_passkey()
        expect(phone.page.get_by_text("The passkey was not accepted")).to_be_visible()


def test_a_passkey_is_the_second_step_and_a_fresh_sign_in_and_opens_a_reset_link(
    tenth_of_march, user, phone, stranger, set_time
):
    page = phone.page
    phone.start_at("/account")
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    phone.expect_page("One more step")
    page.wait_for_load_state()
    phone.use_passkey()
    phone.expect_page("Your account")

    set_time("2026-03-10T13:00Z")
    page.get_by_role("link", name="Add passkey").click()
    phone.expect_page("Sign in again")
    phone.use_passkey()
    page.get_by_role("button", name="Add passkey").click()
    expect(page.get_by_text("already has a passkey")).to_be_visible()

    phone.start_at("/reset?code=" + make_reset_link(user.caller).partition("=")[2])
    page.get_by_label("New password").fill(f"{PASSWORD} again")
    phone.use_passkey()
    phone.expect_page("Your account")
    assert give_password(stranger, user.email, f"{PASSWORD} again").headers["Location"] == "/login/second-step"
    assert give_code(stranger, phone.recovery_codes[0]).status_code == 303


def test_someone_elses_passkey_is_no_second_step(server, open_page, phone):
    other = server.new_user()
    Phone(open_page, other)
    phone.start_at("/login")
    phone.page.get_by_label("Email").fill(other.email)
    phone.page.get_by_label("Password").fill(PASSWORD)
    phone.page.get_by_role("button", name="Sign in").click()
    phone.expect_page("One more step")
    phone.use_passkey()
    expect(phone.page.get_by_text("belongs to another account")).to_be_visible()


@pytest.mark.parametrize("answer", ["", "[]", "{}", '{"id": "a", "rawId": "a", "response": 1}', "[" * 9999])
def test_junk_is_no_passkey(web, answer):
    for path in ("/login/with-passkey", "/account/passkeys/new"):
        assert web.post(path, data={"name": "Phone", "passkey": answer}).status_code == 422


@pytest.mark.parametrize(
    ("base_url", "why"),
    [("http://budget.example", "no passkeys over plain HTTP"), ("https://192.0.2.7", "no passkeys at an IP address")],
)
def test_the_page_says_what_rules_passkeys_out(new_settings, base_url, why):
    with running_server(new_settings(base_url=base_url)) as server, plain_browser(server) as browser:
        assert why in text_of(get_as(server.new_user(), "/account"))
        assert browser.get("/login/passkey-options").status_code == 409


def test_the_site_of_a_passkey_comes_from_the_settings(new_settings):
    with running_server(new_settings(base_url="https://budget.example:8443")) as server:
        options = server.http.get("/login/passkey-options").json()
    assert (options["rpId"], options["userVerification"]) == ("budget.example", "required")
