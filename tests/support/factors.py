"""An authenticator app, and the steps of signing in, without JavaScript."""

import html
import re
from datetime import timedelta

from pyotp import TOTP

from pursefold.core import clock
from tests.support.server import PASSWORD


def hidden_fields(reply):
    """Of the page's own form, which comes after the frame's."""
    fields = {}
    for name, text in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reply.text.partition("<main")[2]):
        fields.setdefault(name, []).append(html.unescape(text))
    return fields


def recovery_codes_in(text):
    return re.findall(r"\b(?:[a-z2-7]{4}-){5}[a-z2-7]{4}\b", text)


class PhoneApp:
    """It is added to the account that is signed in to `browser`, with the code of half a minute ago."""

    def __init__(self, browser):
        (self.secret,) = hidden_fields(browser.get("/account/authenticator"))["secret"]
        added = browser.post("/account/authenticator", data={"secret": self.secret, "one_time_code": self.code(-30)})
        assert added.status_code in (200, 303)
        self.recovery_codes = recovery_codes_in(added.text)

    def code(self, seconds_ahead=0):
        return TOTP(self.secret).at(clock.now() + timedelta(seconds=seconds_ahead))


def give_password(browser, email, password=PASSWORD, **fields):
    return browser.post("/login", data={"email": email, "password": password} | fields)


def give_code(browser, code):
    return browser.post("/login/second-step", data={"one_time_code": code})


def go_on(browser):
    """Presses Continue on the page that holds the form which waited for a fresh sign-in."""
    page = browser.get("/login/go-on")
    action = html.unescape(re.search(r'id="held" method="post" action="([^"]*)"', page.text)[1])
    return browser.post(action, data=hidden_fields(page))
