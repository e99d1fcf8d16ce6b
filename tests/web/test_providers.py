"""Signing in through providers, against made-up ones."""

import re
import uuid
from contextlib import contextmanager

import httpx2
import pytest
from joserfc.jwk import ECKey

from pursefold.domain.errors import InvalidInput
from pursefold.settings import Settings
from pursefold.users.passwords import make_reset_link
from pursefold.users.service import setup_code
from tests.support.browser import plain_browser
from tests.support.factors import PhoneApp, give_code, go_on
from tests.support.people import invite, new_email, sign_up, signed_in_email, text_of, try_password
from tests.support.providers import CLIENT, MockProviders
from tests.support.server import PASSWORD, running_server

PROVIDERS = {
    "home": CLIENT | {"issuer": "https://home.example/"},
    "work": CLIENT | {"issuer": "https://work.example", "label": "The office"},
    "google": CLIENT,
    "github": CLIENT,
}


@pytest.fixture(scope="module")
def _mock_providers():
    return MockProviders()


@pytest.fixture(autouse=True)
def mock(_mock_providers, monkeypatch):
    _mock_providers.replies, _mock_providers.signing_key = {}, _mock_providers.key
    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", _mock_providers.answer)
    return _mock_providers


@pytest.fixture(scope="module")
def server(new_settings):
    with running_server(new_settings(providers=PROVIDERS, sign_up="open")) as running:
        running.new_user()
        yield running


@pytest.fixture
def person():
    return {"sub": uuid.uuid4().hex, "email": new_email()}


@contextmanager
def restarted(server, new_settings, **changes):
    """A second server on the same data."""
    same = {"data_dir": server.site.settings.data_dir, "database_url": server.site.settings.database_url}
    with running_server(new_settings(**same, **{"providers": PROVIDERS} | changes)) as running:
        yield running


def sign_in(browser, mock, claims, provider="home", **query):
    return browser.get(mock.approve(browser.get(f"/login/{provider}", params=query), **claims))


def link(browser, mock, claims, provider="home"):
    return browser.get(mock.approve(browser.post(f"/login/{provider}/link"), **claims))


def who_is(server, mock, claims, provider="home", **query):
    with plain_browser(server) as browser:
        sign_in(browser, mock, claims, provider, **query)
        return signed_in_email(browser)


def unlink_paths(browser):
    return [f"/account/identities/{id_}/unlink" for id_ in re.findall(r'id="(id_\w+)"', browser.get("/account").text)]


def test_every_provider_is_offered(stranger):
    assert re.findall(r"Continue with ([\w ]+)", stranger.get("/login").text) == [
        "Home",
        "The office",
        "Google",
        "GitHub",
    ]


def test_an_identity_is_its_issuer_and_subject(server, mock, person):
    assert who_is(server, mock, person) == person["email"]
    assert who_is(server, mock, person | {"email": new_email()}) == person["email"]
    namesake = person | {"email": new_email()}
    assert who_is(server, mock, namesake, "work") == namesake["email"]


def test_a_matching_email_opens_no_account_until_its_user_links_it(server, mock, user, web, stranger, person):
    person |= {"email": user.email, "email_verified": True}
    refusal = sign_in(stranger, mock, person)
    assert (refusal.status_code, signed_in_email(stranger)) == (409, None)
    assert "link this provider" in text_of(refusal)
    assert link(web, mock, person).headers["Location"] == "/account?done=linked"
    assert who_is(server, mock, person) == user.email


def test_signing_in_while_signed_in_links_nothing(server, mock, web, person):
    sign_in(web, mock, person)
    assert who_is(server, mock, person) == person["email"]


def test_an_identity_belongs_to_one_user(server, mock, web, person):
    who_is(server, mock, person)
    assert link(web, mock, person).status_code == 409
    assert who_is(server, mock, person) == person["email"]


def test_a_link_is_finished_only_by_whoever_began_it(server, mock, user, stranger, person):
    stranger.post("/login", data={"email": user.email, "password": PASSWORD})
    callback = mock.approve(stranger.post("/login/home/link"), **person)
    stranger.post("/login", data={"email": server.new_user().email, "password": PASSWORD})
    assert stranger.get(callback).status_code == 403
    assert unlink_paths(stranger) == []


def test_an_answer_counts_once_and_only_where_it_was_asked_for(server, mock, stranger, person):
    callback = mock.approve(stranger.get("/login/home"), **person)
    with plain_browser(server) as other:
        other.get("/login/home")
        assert other.get(callback).status_code == 401
    assert stranger.get(callback).status_code == 303
    assert stranger.get(callback).status_code == 401
    callback = mock.approve(stranger.get("/login/home"), **person)
    assert stranger.get(callback.replace("/home/", "/work/")).status_code == 401


def test_another_worker_can_finish_a_sign_in(server, new_settings, mock, stranger, person):
    callback = mock.approve(stranger.get("/login/home?next=/connections"), **person)
    with restarted(server, new_settings, sign_up="open") as other:
        assert stranger.get(callback.replace(server.url, other.url)).headers["Location"] == "/connections"


@pytest.mark.parametrize("path", ["//example.com", "https://example.com/", "/" + "x" * 4000], ids=len)
def test_the_way_back_is_a_path_of_ours_that_fits_in_the_cookie(mock, stranger, person, path):
    assert sign_in(stranger, mock, person, next=path).headers["Location"] == "/"


def test_the_longest_purpose_fits_in_a_browsers_cookie(stranger):
    reply = stranger.get("/login/google", params={"next": "/" + "x" * 2199, "code": "c" * 100})
    assert 3000 < len(reply.headers["Set-Cookie"]) < 4096


@pytest.mark.parametrize(
    "fault",
    [
        {"nonce": "another"},
        {"nonce": None},
        {"aud": "another-app"},
        {"iss": "https://work.example"},
        {"iss": "accounts.google.com"},
        {"exp": 1},
        {"sub": None},
        {"sub": "nul\0"},
        {"email": ["a list"]},
    ],
    ids=str,
)
def test_a_faulty_id_token_signs_nobody_in(mock, stranger, person, fault):
    assert (sign_in(stranger, mock, person | fault).status_code, signed_in_email(stranger)) == (401, None)


def test_an_id_token_needs_the_providers_signature(mock, stranger, person):
    mock.signing_key = ECKey.generate_key("P-256", {"kid": "one"})
    assert (sign_in(stranger, mock, person).status_code, signed_in_email(stranger)) == (401, None)


BROKEN_REPLIES = [
    httpx2.ConnectError("refused"),
    httpx2.Response(502, text="<h1>Bad gateway</h1>"),
    httpx2.Response(200, text="<h1>Welcome</h1>"),
    ["a list"],
    {"issuer": "https://elsewhere.example"},
    {"access_token": "a", "token_type": "Bearer", "userinfo": {"sub": "unsigned", "email": "a@example.com"}},
    {"access_token": "a", "token_type": "Bearer", "id_token": "junk"},
]


@pytest.mark.parametrize("path", ["/.well-known/openid-configuration", "/keys", "/token"])
def test_a_broken_provider_gets_a_message_and_a_line_in_the_log(server, new_settings, mock, person, caplog, path):
    # A provider for each reply, since each one's metadata and keys are fetched only once.
    providers = {f"home_{number}": PROVIDERS["home"] | {"label": "Home"} for number in range(len(BROKEN_REPLIES))}
    with restarted(server, new_settings, providers=providers, sign_up="open") as fresh, plain_browser(fresh) as browser:
        for name, reply in zip(providers, BROKEN_REPLIES, strict=True):
            mock.replies = {path: reply}
            page = browser.get(f"/login/{name}")
            if page.is_redirect:
                page = browser.get(mock.approve(page, **person))
            assert (page.status_code, "Signing in with Home failed" in page.text) == (401, True), reply
            assert f"Signing in with {name} failed" in caplog.text
    assert CLIENT["client_secret"] not in caplog.text


@pytest.mark.parametrize("tenant", ["common/v2.0", "organizations/v2.0/", "Consumers/v2.0", "common"])
def test_entras_shared_issuers_are_refused_at_start(monkeypatch, tenant):
    for name, value in (CLIENT | {"issuer": f"https://login.microsoftonline.com/{tenant}"}).items():
        monkeypatch.setenv(f"PURSEFOLD_PROVIDERS__WORK__{name.upper()}", value)
    with pytest.raises(InvalidInput, match="WORK__ISSUER: must have your tenant's id"):
        Settings.from_environment()
    monkeypatch.setenv("PURSEFOLD_PROVIDERS__WORK__ISSUER", f"https://login.microsoftonline.com/{uuid.uuid4()}/v2.0")
    assert "work" in Settings.from_environment().providers


def test_the_log_says_what_to_change_at_a_provider(server, new_settings, mock, person, caplog):
    with restarted(server, new_settings, sign_up="open") as fresh, plain_browser(fresh) as browser:
        mock.replies = {"/.well-known/openid-configuration": {"issuer": "https://home.example/other/"}}
        assert (browser.get("/login/home").status_code, "issuer mode" in caplog.text) == (401, True)
        for keys in ({}, {"keys": []}):
            caplog.clear()
            mock.replies = {"/keys": httpx2.Response(200, json=keys)}
            assert (sign_in(browser, mock, person).status_code, "no signing key" in caplog.text) == (401, True)
        mock.replies = {}
        assert sign_in(browser, mock, person).status_code == 303


def test_cancelling_returns_to_the_sign_in_page_and_keeps_its_purpose(stranger):
    stranger.get("/login/home?next=/connections")
    page = stranger.get("/login/home/callback?error=access_denied&error_description=Call+this+number")
    assert "cancelled" in page.text
    assert 'value="/connections"' in page.text
    assert "Call this" not in page.text


def test_a_new_account_needs_an_email(mock, stranger, person):
    assert "gave no email" in sign_in(stranger, mock, person | {"email": None}).text


def test_google_may_name_itself_in_two_ways(server, mock, person):
    for issuer in ("https://accounts.google.com", "accounts.google.com"):
        assert who_is(server, mock, person | {"iss": issuer}, "google") == person["email"]


def test_github_users_are_known_by_their_number(server, mock):
    first = {"id": 1, "login": "octo", "email": new_email()}
    heir_of_the_name = {"id": 2, "login": "octo", "email": new_email()}
    assert who_is(server, mock, first, "github") == first["email"]
    assert who_is(server, mock, first | {"login": "renamed", "email": new_email()}, "github") == first["email"]
    assert who_is(server, mock, heir_of_the_name, "github") == heir_of_the_name["email"]
    mock.replies = {"/login/oauth/access_token": {"error": "bad_verification_code"}}
    assert who_is(server, mock, first, "github") is None


def test_the_last_way_in_cannot_be_unlinked(server, mock, web, stranger, person):
    sign_in(stranger, mock, person)
    link(stranger, mock, person, "work")
    home, work = unlink_paths(stranger)
    assert web.post(home).status_code == 404
    assert [stranger.post(path).status_code for path in (home, work)] == [303, 409]
    assert who_is(server, mock, person) is None
    assert stranger.post("/account/password", data={"password": PASSWORD}).status_code == 303
    assert stranger.post(work).status_code == 303
    assert try_password(server, person["email"], PASSWORD).status_code == 303


def test_what_the_server_no_longer_offers_is_no_way_in(server, new_settings, mock, user, web, person):
    link(web, mock, person)
    link(web, mock, person, "work")
    home, work = unlink_paths(web)
    changes = {"providers": {"home": PROVIDERS["home"]}, "password_sign_in": False}
    with restarted(server, new_settings, **changes) as later, plain_browser(later, user) as browser:
        assert [browser.post(path).status_code for path in (home, work)] == [409, 303]


def test_an_invitation_admits_one_new_identity(server, new_settings, mock, person):
    with restarted(server, new_settings) as by_invitation, plain_browser(by_invitation) as browser:
        home = by_invitation.new_user().new_budget()
        assert "needs an invitation" in sign_in(browser, mock, person).text
        code = invite(home, "viewer")
        (address,) = re.findall(r'href="(\S+/login/home\S+)"', browser.get(f"/invitation?code={code}").text)
        callback = mock.approve(browser.get(address.replace("&amp;", "&")), **person)
        assert browser.get(callback, follow_redirects=True).url.path == f"/budgets/{home.id}/home"
        assert who_is(by_invitation, mock, {"sub": "second", "email": new_email()}, code=code) is None


def test_a_server_without_passwords(new_settings, mock, person):
    settings = new_settings(providers=PROVIDERS, password_sign_in=False, sign_up="open")
    with running_server(settings) as server, plain_browser(server) as first, plain_browser(server) as second:
        assert who_is(server, mock, person) is None
        assert 'type="password"' not in first.get(f"/setup?code={setup_code(server.site)}").text
        sign_in(first, mock, person, code=setup_code(server.site))
        assert first.get("/admin").status_code == 200

        user = server.new_user()
        assert 'type="password"' not in second.get("/login").text
        assert try_password(server, user.email, PASSWORD).status_code == 403
        assert sign_up(server).status_code == 403
        assert first.post("/account/password", data={"password": PASSWORD}).status_code == 403

        second.post("/reset", data={"code": make_reset_link(user.caller).partition("=")[2]})
        link(second, mock, person, "work")
        assert who_is(server, mock, person, "work") == user.email


@pytest.mark.parametrize(("claim", "kept"), [("Ada Obi", "Ada Obi"), ("ada@example.com", ""), (["Ada"], "")])
def test_a_new_account_takes_its_name_from_the_provider(server, mock, person, claim, kept):
    with plain_browser(server) as browser:
        sign_in(browser, mock, person | {"name": claim})
        assert f'value="{kept}" id="name"' in browser.get("/account").text


def test_a_provider_alone_is_not_enough_for_someone_with_a_factor(server, mock, person, tenth_of_march):
    with plain_browser(server) as first, plain_browser(server) as second:
        sign_in(first, mock, person)
        app = PhoneApp(first)
        assert sign_in(second, mock, person, next="/budgets").headers["Location"] == "/login/second-step"
        assert signed_in_email(second) is None
        assert give_code(second, app.code()).headers["Location"] == "/budgets"


def test_someone_with_only_a_provider_signs_in_afresh_there(server, mock, person, tenth_of_march, set_time):
    with plain_browser(server) as browser:
        sign_in(browser, mock, person)
        set_time("2026-03-10T13:00Z")
        page = browser.get(browser.post("/login/work/link").headers["Location"])
        assert ('type="password"' in page.text, re.findall(r"Continue with (\w+)", page.text)) == (False, ["Home"])
        again = {"again": "yes", "next": "/login/go-on"}
        assert "prompt=login" in browser.get("/login/home", params=again).headers["Location"]
        assert "not linked to your" in sign_in(browser, mock, {"sub": "other", "email": new_email()}, **again).text
        assert sign_in(browser, mock, person, **again).headers["Location"] == "/login/go-on"
        assert browser.get(mock.approve(go_on(browser), sub="at work")).headers["Location"] == "/account?done=linked"


def test_with_passwords_off_a_passkey_begins_no_sign_in(server, new_settings):
    with restarted(server, new_settings, password_sign_in=False) as strict, plain_browser(strict) as browser:
        assert "begins at a provider" in browser.post("/login/with-passkey").text
