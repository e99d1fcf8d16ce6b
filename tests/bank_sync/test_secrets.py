"""Credentials stay sealed, and an address that a user supplies leads nowhere inside."""

import io
import logging
import zipfile

import httpx2
import pytest

from pursefold.bank_sync import links
from pursefold.domain.errors import Forbidden
from pursefold.users.tokens import caller_for_token
from tests.support.banks.simplefin import token_for
from tests.support.browser import add_member
from tests.support.people import tables_that_mention

only_simplefin = pytest.mark.parametrize("provider", ["simplefin"])


def test_no_credential_is_stored_shown_logged_or_sent_to_a_token(owner, bank, books, caplog):
    caplog.set_level(logging.DEBUG)
    books.add("2026-03-02", "-5.00", "Bus")
    owner.link_all()
    echo = " ".join(secret for secret in bank.entries().values() if len(secret) < 100)  # as a error might
    bank.interfere = lambda request: httpx2.Response(401, json={"message": echo, "detail": echo})
    seen = [str(owner.sync()), str(owner.link), str(owner.home.items("/changes"))]
    seen += [owner.page(path) for path in ("", f"/{owner.link_id}", f"/{owner.link_id}/credentials")]
    seen += [owner.visit("POST", "/new", provider=bank.key, **bank.entries()).text]
    seen.append(caplog.text)
    assert owner.link["health"] == "attention"
    assert [secret for secret in bank.secrets for text in seen if secret in text] == []
    assert [secret for secret in bank.secrets if tables_that_mention(owner.home.server, secret)] == []


@only_simplefin
def test_the_export_holds_nothing_of_a_link(owner, bank, books):
    books.add("2026-03-02", "-5.00", "Bus")
    owner.link_all()
    with zipfile.ZipFile(io.BytesIO(owner.visit("GET", f"/budgets/{owner.home.id}/export").content)) as archive:
        exported = b"".join(name.encode() + archive.read(name) for name in archive.namelist()).decode(errors="replace")
    assert "Bus" in exported
    assert [text for text in (*bank.secrets, owner.link_id, "credentials") if text in exported] == []


@only_simplefin
def test_only_an_owner_in_person_manages_links(owner, bank, books):
    owner.link_all()
    editor, asked, link = add_member(owner.home, "editor"), len(bank.requests), owner.link
    assert f"/banks/{owner.link_id}" not in owner.page("", editor)
    for path in ("/new", *(f"/{owner.link_id}{part}" for part in ("", "/credentials", "/consent"))):
        assert owner.visit("GET", path, editor).status_code == 403, path
    parts = ("accounts", "find", "dismiss", "credentials", "consent", "copy", "remove")
    for path in ("/new", *(f"/{owner.link_id}/{part}" for part in parts)):
        assert owner.visit("POST", path, editor, provider=bank.key, **bank.entries()).status_code == 403, path
    token = caller_for_token(owner.home.server.site, owner.home.token)
    with pytest.raises(Forbidden, match="No token"):
        links.remove_link(token, owner.home.id, owner.link_id)
    assert (len(bank.requests), owner.link) == (asked, link)


@only_simplefin
def test_under_another_secret_key_a_link_asks_for_new_credentials(owner, bank, books, monkeypatch):
    owner.link_all()
    monkeypatch.setitem(vars(owner.home.server.site.settings), "secret", "another key")
    problem = owner.sync()["accounts"][0]["problem"]
    assert (problem["remedy"], "another secret key" in problem["message"]) == ("credentials", True)
    owner.post(f"/{owner.link_id}/credentials", **bank.entries())
    books.add("2026-03-20", "-5.00", "Bus")
    owner.run_daily_job()
    assert (len(owner.rows()), owner.link["health"]) == (1, "ok")


def test_wrong_credentials_make_no_link(owner, bank, books):
    entries = bank.entries()
    for name in entries:
        for wrong in ("", "wrong", "\0", "é\n", entries[name][:-9] if name != "private_key" else entries[name][:500]):
            assert owner.visit("POST", "/new", provider=bank.key, **entries | {name: wrong}).status_code == 422
    assert owner.home.items("/bank-links") == []


@only_simplefin
@pytest.mark.parametrize("address", ["10.0.0.5", "127.0.0.1", "192.168.1.1", "fd00::1"])
def test_no_address_from_a_token_or_its_server_is_reached_inside(owner, bank, books, address):
    """The resolver and the transport are both stand-ins, so a request that passed the guard would only be noted."""
    bank.addresses["inside.example"] = [address]
    reply = owner.visit("POST", "/new", provider=bank.key, setup_token=token_for("https://inside.example/claim"))
    assert (reply.status_code, "not public" in reply.text, bank.requests) == (422, True, [])

    bank.interfere = lambda request: httpx2.Response(200, text="https://a:b@inside.example/simplefin")
    owner.connect()
    assert ("not public" in owner.link["problem"]["message"], len(bank.requests)) == (True, 1)

    bank.interfere = lambda request: None
    owner.link_all()
    asked = len(bank.requests)
    bank.addresses[bank.host] = [address]
    assert "not public" in owner.sync()["accounts"][0]["problem"]["message"]
    assert len(bank.requests) == asked


@only_simplefin
def test_credentials_go_to_no_other_host_and_never_over_http(owner, bank, books):
    plain = owner.visit("POST", "/new", provider=bank.key, setup_token=token_for(f"http://{bank.host}/claim"))
    assert (plain.status_code, bank.requests) == (422, [])
    owner.link_all()
    for target in ("https://other.example/accounts", f"http://{bank.host}/simplefin/accounts"):
        asked = len(bank.requests)
        bank.interfere = lambda request, target=target: httpx2.Response(302, headers={"Location": target})
        assert "status 302" in owner.sync()["accounts"][0]["problem"]["message"]
        assert len(bank.requests) == asked + 1
