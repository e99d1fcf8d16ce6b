"""Clients that name themselves by a metadata document, and those that sign. The internet here is a mock."""

import base64
import json
import time
import uuid

import httpx2
import pytest
from joserfc import jwt
from joserfc.jwk import KeySet, OctKey, RSAKey

from tests.support.oauth import CALLBACK, App, error_in
from tests.support.server import running_server

KEYS_URL = "https://app.example/keys.json"
REFUSED = (401, "invalid_client")
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": name}) for name in ("first", "second"))


def key_set(*keys):
    return KeySet(list(keys)).as_dict(private=False)


@pytest.fixture
def publish(user, internet):
    def publish(**changes):
        url = f"https://app.example/{uuid.uuid4().hex}.json"
        internet.pages[url] = {"client_id": url, "client_name": "Published", "redirect_uris": [CALLBACK]} | changes
        return App(user, url)

    return publish


@pytest.fixture
def signer(publish, internet):
    """Like ChatGPT, it prefers to sign and may also go without."""
    internet.pages[KEYS_URL] = key_set(KEY)
    methods = {"token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]}
    return publish(token_endpoint_auth_method="private_key_jwt", jwks_uri=KEYS_URL, **methods)


def as_proof(assertion):
    kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    return {"client_assertion_type": kind, "client_assertion": assertion}


def signed(app, key=KEY, algorithm="RS256", **changes):
    claims = {"iss": app.id, "sub": app.id, "aud": app.server.url, "exp": time.time() + 300, "jti": uuid.uuid4().hex}
    return as_proof(jwt.encode({"alg": algorithm, "kid": key.kid}, claims | changes, key, [algorithm]))


def test_a_client_connects_by_its_document_which_is_fetched_once(publish, internet):
    app = publish(grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"])
    assert "described by <strong>app.example</strong>" in app.open().text
    assert app.works(app.refresh(app.connect()).json())
    assert len(internet.requests) == 1


def test_nobody_but_a_signed_in_person_makes_the_server_fetch(publish, internet):
    app = publish()
    assert app.server.http.get(app.address()).headers["Location"].startswith("/login")
    assert error_in(app.exchange("code")) == REFUSED
    registered = App(app.user, token_endpoint_auth_method="private_key_jwt", jwks_uri=KEYS_URL)
    assert error_in(registered.exchange("code", **signed(registered))) == REFUSED
    assert internet.looked_up == []


def test_every_failure_looks_the_same_and_none_is_remembered(publish, internet, caplog):
    faults = [
        {"client_id": "https://other.example/client.json"},
        {"client_name": None},
        {"client_secret": "shared"},
        {"token_endpoint_auth_method": "client_secret_basic"},
        {"redirect_uris": ["javascript:x"]},
        {"padding": "x" * 17_000},
    ]
    pages = [publish(**fault).open() for fault in faults]
    app = publish()
    document = internet.pages[app.id]
    for reply in (httpx2.Response(500, json=document), httpx2.Response(200, text="<html>")):
        internet.pages[app.id] = reply
        pages.append(app.open())
    internet.pages[app.id] = document
    public, sent = internet.addresses, len(internet.requests)
    internet.addresses = ["192.168.1.10"]
    pages.append(app.open())
    assert len(internet.requests) == sent
    assert {(page.status_code, page.text) for page in pages} == {(422, pages[0].text)}
    assert "not public" in caplog.text
    internet.addresses = public
    assert app.open().status_code == 200


@pytest.mark.parametrize("rest", ["", "/", "/a#b", "/a/../b", "/a/%2e%2e/b", "/./a", ":pw@other.example/a", ":x/a"])
def test_a_malformed_address_is_not_fetched(user, internet, rest):
    assert App(user, f"https://app.example{rest}").open().status_code == 422
    assert internet.looked_up == []


@pytest.mark.parametrize(("header", "seconds"), [("no-store", 300), ("max-age=900", 900), ("max-age=9999999", 86_400)])
def test_a_document_is_kept_as_long_as_it_says_within_bounds(publish, internet, wait, header, seconds):
    app = publish()
    document = internet.pages[app.id]
    internet.pages[app.id] = lambda _: httpx2.Response(200, json=document, headers={"Cache-Control": header})
    wait(seconds=0)
    app.open()
    document["redirect_uris"] = ["https://app.example/moved"]
    wait(seconds=seconds - 1)
    assert app.open().status_code == 200
    wait(seconds=1)
    assert app.open().status_code == 422


def test_a_withdrawn_document_stops_new_connections_but_ends_none(publish, internet, wait):
    app = publish()
    tokens = app.connect()
    internet.pages.clear()
    wait(hours=1)
    assert app.open().status_code == 422
    before = len(internet.requests)
    assert all(app.works(app.refresh(tokens).json()) for _ in range(3))
    assert len(internet.requests) == before + 1
    assert app.open().status_code == 422


OUT_OF_REACH = [httpx2.Response(status, text="<html>Just a moment</html>") for status in (403, 429, 503, 200)]
CLAUDE = {
    "https://claude.ai/oauth/mcp-oauth-client-metadata": "https://claude.ai/api/mcp/auth_callback",
    "https://claude.ai/oauth/claude-code-client-metadata": "http://localhost:53124/callback",
}


@pytest.mark.parametrize("reply", OUT_OF_REACH, ids=lambda reply: reply.status_code)
def test_the_stored_copy_serves_while_a_document_is_out_of_reach(publish, internet, wait, reply):
    app, unseen = publish(), publish()
    app.connect()
    for one in (app, unseen):
        internet.pages[one.id] = lambda _: httpx2.Response(reply.status_code, text=reply.text)
    wait(hours=1)
    assert app.works(app.connect())
    assert unseen.open().status_code == 422


@pytest.mark.parametrize(("client_id", "callback"), CLAUDE.items())
def test_claude_connects_though_its_document_answers_403(user, internet, wait, client_id, callback):
    internet.pages[client_id] = lambda _: httpx2.Response(403, text="<html>Just a moment</html>")
    app = App(user, client_id)
    assert app.open().status_code == 422  # The built-in copy allows no other address to return to.
    tokens = app.exchange(app.code(redirect_uri=callback), redirect_uri=callback).json()
    wait(hours=2)
    assert app.works(app.refresh(tokens).json())
    internet.pages[client_id] = {"client_id": client_id, "client_name": "Claude", "redirect_uris": [CALLBACK]}
    assert (app.open().status_code, app.open(redirect_uri=callback).status_code) == (200, 422)


def test_a_setting_stops_the_advertising_of_documents(server, new_settings):
    with running_server(new_settings(client_documents=False)) as other:
        metadata = [one.http.get("/.well-known/oauth-authorization-server").json() for one in (server, other)]
    assert [one["client_id_metadata_document_supported"] for one in metadata] == [True, False]


def test_a_client_may_use_any_method_that_it_lists_and_no_other(signer, publish):
    tokens = signer.exchange(signer.code(), client_id=None, **signed(signer)).json()
    tokens = signer.refresh(tokens, **signed(signer, aud=f"{signer.server.url}/oauth/token")).json()
    assert signer.works(signer.refresh(tokens).json())
    strict = publish(token_endpoint_auth_method="private_key_jwt", jwks=key_set(KEY))
    code = strict.code()
    assert error_in(strict.exchange(code)) == REFUSED
    assert strict.exchange(code, **signed(strict)).status_code == 200


def test_a_bad_assertion_is_refused_though_the_client_could_go_without(signer):
    def unsigned(header):
        parts = [json.dumps(part).encode() for part in (header, {"sub": signer.id})]
        return as_proof(".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in [*parts, b"x"]))

    tokens, used = signer.connect(), signed(signer)
    assert signer.refresh(tokens, **used).status_code == 200
    for proof in [
        used,
        signed(signer, OTHER_KEY),
        signed(signer, RSAKey.generate_key(2048, {"kid": "first"})),
        signed(signer, OctKey.generate_key(256, {"kid": "first"}), "HS256"),
        signed(signer, aud="https://elsewhere.example"),
        signed(signer, iss="another"),
        signed(signer, sub="\0"),
        *(signed(signer, exp=end) for end in (time.time() - 600, 1e30, float("nan"), "soon", None)),
        signed(signer) | {"client_id": App(signer.user).id},
        signed(signer) | {"client_assertion_type": "other"},
        *map(unsigned, [{"alg": "none"}, {"alg": ["RS256"]}, {"alg": '"é'}, {"alg": "RS256", "kid": {}}, {}, [], 1]),
        as_proof("garbage"),
    ]:
        assert error_in(signer.refresh(tokens, **proof)) == REFUSED, proof


@pytest.mark.parametrize("keys", [{"keys": []}, {"keys": [{}]}, {"keys": [{"kty": "RSA", "n": 1}]}, {"keys": 5}, []])
def test_malformed_keys_refuse_the_assertion(signer, publish, internet, keys):
    internet.pages[KEYS_URL] = keys
    inline = publish(token_endpoint_auth_method="private_key_jwt", jwks={"keys": keys})
    for app in (signer, inline):
        assert error_in(app.exchange(app.code(), **signed(app))) == REFUSED


def test_a_new_key_is_fetched_but_not_more_than_once_a_minute(signer, internet, wait):
    wait(seconds=0)
    tokens = signer.exchange(signer.code(), **signed(signer)).json()
    internet.pages[KEYS_URL] = key_set(OTHER_KEY)
    assert error_in(signer.refresh(tokens, **signed(signer, OTHER_KEY))) == REFUSED
    wait(minutes=1)
    assert signer.refresh(tokens, **signed(signer, OTHER_KEY)).status_code == 200
    assert [request.url.path for request in internet.requests].count("/keys.json") == 2
