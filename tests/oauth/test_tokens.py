"""Codes, access tokens, refresh tokens and revocation."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pursefold.users.tokens import list_grants
from tests.support.oauth import App, error_in
from tests.support.people import tables_that_mention
from tests.support.rest import Api

DEAD = (400, "invalid_grant")


def in_parallel(work, times=6):
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(lambda _: work(), range(times)))


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_verifier": "x" * 50}, DEAD),
        ({"code_verifier": None}, (400, "invalid_request")),
        ({"redirect_uri": "https://app.example/other"}, DEAD),
        ({"client_id": "unknown"}, (401, "invalid_client")),
        ({"client_id": ["one", "two"]}, (400, "invalid_request")),
        ({"grant_type": "password"}, (400, "unsupported_grant_type")),
        ({"resource": "https://elsewhere.example/mcp"}, (400, "invalid_target")),
    ],
)
def test_a_wrong_exchange_neither_spends_the_code_nor_ends_the_connection(app, changes, error):
    code = app.code()
    assert error_in(app.exchange(code, **changes)) == error
    tokens = app.exchange(code).json()
    assert error_in(app.exchange(code, **changes)) == error
    assert app.works(tokens)


def test_a_second_use_of_a_code_revokes_what_the_first_gave(app):
    code = app.code()
    tokens = app.exchange(code).json()
    assert error_in(app.exchange(code)) == DEAD
    assert not app.works(tokens)


def test_of_parallel_exchanges_one_succeeds(app):
    code = app.code()
    assert sorted(in_parallel(lambda: app.exchange(code).status_code)) == [200, 400, 400, 400, 400, 400]


def test_a_code_that_is_not_redeemed_lapses_with_its_grant(app, wait):
    code = app.code()
    wait(minutes=5)
    assert error_in(app.exchange(code)) == DEAD
    assert list_grants(app.user.caller) == []


def test_another_client_can_neither_use_nor_revoke_a_credential(app):
    other, tokens, personal = App(app.user), app.connect(), {"access_token": app.user.token()}
    assert error_in(other.exchange(app.code(), code_verifier=app.verifier)) == DEAD
    assert error_in(other.refresh(tokens)) == DEAD
    for token in (tokens["access_token"], tokens["refresh_token"], personal["access_token"]):
        other.post("/oauth/revoke", token=token)
    assert app.works(tokens)
    assert app.works(personal)


def test_no_kind_of_credential_passes_for_another(app):
    tokens = app.connect()
    assert not app.works({"access_token": tokens["refresh_token"]})
    assert not app.works({"access_token": app.code()})
    assert error_in(app.refresh({"refresh_token": tokens["access_token"]})) == DEAD


def test_a_token_serves_only_the_resource_that_it_was_asked_for(home, app):
    rest = f"{app.server.url}/api/v1"
    for_mcp, for_rest = app.connect(), app.connect(resource=rest.replace("http", "HTTP") + "/")
    assert (app.works(for_mcp), app.works(for_rest)) == (True, False)
    assert Api(app.server, for_mcp["access_token"]).send("GET", "/budgets").status_code == 401
    assert error_in(app.refresh(for_mcp, resource=rest)) == (400, "invalid_target")
    api = Api(app.server, app.refresh(for_rest, resource=rest).json()["access_token"], f"/budgets/{home.id}")
    api.post("/accounts", name="Cash")
    assert "Test app" in home.items("/changes")[0]["actor"]


def test_an_access_token_lasts_an_hour_and_a_connection_for_as_long_as_it_is_used(app, wait):
    tokens = app.connect()
    assert tokens["expires_in"] == 3600
    wait(minutes=59)
    assert app.works(tokens)
    wait(minutes=1)
    assert "expired" in app.knock(tokens).json()["detail"]
    for _ in range(2):
        wait(days=89)
        tokens = app.refresh(tokens).json()
        assert app.works(tokens)
    wait(days=90)
    assert error_in(app.refresh(tokens)) == DEAD
    assert list_grants(app.user.caller) == []


def test_parallel_refreshes_all_get_pairs_that_go_on_working(app, wait):
    first = app.connect()
    pairs = in_parallel(lambda: app.refresh(first).json())
    assert len({pair["refresh_token"] for pair in [first, *pairs]}) == 7
    assert all(app.works(pair) for pair in pairs)
    wait(hours=1)
    assert all(app.works(app.refresh(pair).json()) for pair in pairs)


def test_a_refresh_token_that_comes_back_after_the_grace_revokes_the_connection(app, wait):
    wait(seconds=0)
    first = app.connect()
    second = app.refresh(first).json()
    wait(minutes=2)
    assert app.refresh(first).status_code == 200
    wait(seconds=1)
    assert error_in(app.refresh(first)) == DEAD
    assert not app.works(second)
    assert error_in(app.refresh(second)) == DEAD


def test_a_refresh_that_asks_for_more_gets_what_was_granted(app):
    assert app.refresh(app.connect({"access": "read"}), scope="read write").json()["scope"] == "read"


def test_revoking_an_access_token_ends_it_alone_and_a_refresh_token_ends_the_connection(app):
    first = app.connect()
    assert app.post("/oauth/revoke", token=first["access_token"], token_type_hint="refresh_token").status_code == 200
    assert not app.works(first)
    second = app.refresh(first).json()
    for _ in range(2):
        assert app.post("/oauth/revoke", token=second["refresh_token"]).status_code == 200
    assert not app.works(second)
    assert list_grants(app.user.caller) == []


def test_a_body_that_is_no_small_form_is_refused(server):
    assert error_in(server.http.post("/oauth/token", json={"grant_type": "x"})) == (400, "invalid_request")
    assert error_in(server.http.post("/oauth/token", data={"code": "x" * 40_000})) == (400, "invalid_request")


def test_an_error_is_logged_with_its_step_and_cause_and_no_secret_is_logged_or_stored(user, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.handler.addFilter(lambda record: not record.name.startswith("http"))  # The test's own client.
    app = App(user, token_endpoint_auth_method="client_secret_post")
    code, proof = app.code(), {"client_secret": app.registration["client_secret"]}
    app.exchange(code, code_verifier="x" * 50, **proof)
    tokens = app.exchange(code, **proof).json()
    app.knock({"access_token": tokens["refresh_token"]})
    assert 'the token request of "Test app": invalid_grant. Code challenge failed.' in caplog.text
    assert "the bearer token at /mcp: This token is unknown" in caplog.text
    for secret in (code, app.verifier, proof["client_secret"], tokens["access_token"], tokens["refresh_token"]):
        assert (secret in caplog.text, tables_that_mention(app.server, secret)) == (False, [])


def test_no_parameter_causes_a_server_error(app):
    tokens = app.connect()
    names = "grant_type response_type client_id client_secret code code_verifier code_challenge redirect_uri resource"
    names += " scope state refresh_token token token_type_hint client_assertion client_assertion_type"
    values = st.sampled_from([None, "", "\0", '"\\é', "http://[", "https://a:b/c", "a\r\nb", "a.b.c", ["a", "b"]])

    @settings(max_examples=50)
    @given(st.dictionaries(st.sampled_from(names.split()), values, min_size=1, max_size=3))
    def check(changes):
        usual = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "token": "unknown"}
        replies = [app.decide(**changes), *(app.post(f"/oauth/{to}", **usual | changes) for to in ("token", "revoke"))]
        assert not any(reply.is_server_error for reply in replies)

    check()
