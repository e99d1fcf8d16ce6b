"""An app that connects by OAuth, one step at a time, and a made-up internet for its documents."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from pursefold.outbound import Fetcher
from tests.support.browser import plain_browser

CALLBACK = "https://app.example/callback"
PUBLIC_ADDRESS = "93.184.216.34"


def present(values):
    return {name: value for name, value in values.items() if value is not None}


def register(server, **metadata):
    """Here and below, None leaves a field out."""
    usual = {"client_name": "Test app", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
    return server.http.post("/oauth/register", json=present(usual | metadata))


def answer_in(response):
    assert response.status_code == 303, response.text
    return dict(parse_qsl(urlsplit(response.headers["Location"]).query))


def error_in(response):
    return response.status_code, response.json().get("error")


class App:
    """A client, and the user whose browser it sends to the consent page."""

    def __init__(self, user, client_id=None, **metadata):
        self.user, self.server = user, user.server
        self.registration = {} if client_id else register(self.server, **metadata).raise_for_status().json()
        self.id = client_id or self.registration["client_id"]
        self.verifier = secrets.token_urlsafe(48)

    def address(self, **changes):
        usual = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": CALLBACK,
            "state": "state-1",
            "code_challenge": create_s256_code_challenge(self.verifier),
            "code_challenge_method": "S256",
        }
        return f"/oauth/authorize?{urlencode(present(usual | changes), doseq=True)}"

    def open(self, **changes):
        with plain_browser(self.server, self.user) as browser:
            return browser.get(self.address(**changes))

    def decide(self, choices=None, **changes):
        usual = {"decision": "allow", "access": "write", "all_budgets": "yes"}
        with plain_browser(self.server, self.user) as browser:
            return browser.post(self.address(**changes), data=present(usual | (choices or {})))

    def code(self, choices=None, **changes):
        return answer_in(self.decide(choices, **changes))["code"]

    def post(self, path, auth=None, **fields):
        return self.server.http.post(path, data=present({"client_id": self.id} | fields), auth=auth)

    def exchange(self, code, **changes):
        usual = {"grant_type": "authorization_code", "code_verifier": self.verifier, "redirect_uri": CALLBACK}
        return self.post("/oauth/token", code=code, **usual | changes)

    def connect(self, choices=None, **changes):
        return self.exchange(self.code(choices, **changes)).raise_for_status().json()

    def refresh(self, tokens, **more):
        return self.post("/oauth/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **more)

    def knock(self, tokens):
        """The reply of /mcp to a request for its tools."""
        headers = {"Authorization": f"Bearer {tokens['access_token']}", "Accept": "application/json, text/event-stream"}
        return self.server.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=headers)

    def works(self, tokens):
        status = self.knock(tokens).status_code
        assert status in (200, 401)
        return status == 200


@dataclass
class MockInternet:
    """No name is looked up and no connection is made. A page is JSON, a response, or a function that gives one."""

    pages: dict = field(default_factory=dict)
    addresses: list = field(default_factory=lambda: [PUBLIC_ADDRESS])
    looked_up: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def fetcher(self):
        return Fetcher(self._resolve, httpx2.MockTransport(self._answer))

    def _resolve(self, host):
        self.looked_up.append(host)
        return self.addresses

    def _answer(self, request):
        self.requests.append(request)
        page = self.pages.get(f"https://{request.headers['Host']}{request.url.path}", httpx2.Response(404))
        if callable(page):
            return page(request)
        return page if isinstance(page, httpx2.Response) else httpx2.Response(200, json=page)
