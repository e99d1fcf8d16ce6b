"""What goes wrong at a provider loses nothing, holds up no other account, and names the step that mends it."""

import httpx2
import pytest

from pursefold.bank_sync import account_sync
from pursefold.bank_sync.views import links_needing_attention
from pursefold.core.context import reading


def attention(owner):
    with reading(owner.home.user.caller, owner.home.id) as context:
        return [one.problem.remedy for one in links_needing_attention(context)]


@pytest.mark.parametrize("fault", ["timeout", "down", "limit", "malformed", "expired"])
def test_one_failing_account_loses_nothing_and_blocks_no_other(owner, bank, books, fault):
    other = bank.open("Rainy day")
    books.add("2026-03-19", "-8.00", "Bakery", pending=True)
    owner.link_all()
    books.add("2026-03-20", "-11.00", "Grocer")
    other.add("2026-03-20", "0.42", "Interest")
    books.fault = fault
    failed, synced = owner.sync()["accounts"]
    assert (failed["added"], failed["removed"], synced["added"], synced["problem"]) == (0, 0, 1, None)
    mends = "consent" if hasattr(bank, "decide") else "at_provider"
    assert failed["problem"]["remedy"] == (mends if fault == "expired" else "wait")
    assert attention(owner) == ([mends] if fault == "expired" else [])

    owner.wait(days=30)
    owner.sync()
    books.fault = None
    owner.sync()
    assert owner.ledger() == [("03-19", "-8.00", "Bakery"), ("03-20", "-11.00", "Grocer")]
    assert (owner.agrees(), owner.link["health"]) == (True, "ok")


def test_a_reply_of_any_form_changes_nothing(owner, bank, books):
    books.add("2026-03-19", "-8.00", "Bakery", pending=True)
    owner.link_all()
    changes = owner.home.items("/changes")
    for status, body in [(200, b""), (200, b"<html>"), (200, b"[]"), (200, b"{}"), (200, b"[" * 10**5), (302, b"\xff")]:
        bank.interfere = lambda request, reply=(status, body): httpx2.Response(reply[0], content=reply[1])
        (account,) = owner.sync()["accounts"]
        assert "server" not in account["problem"]["message"]
    assert owner.home.items("/changes") == changes
    assert attention(owner) == ["sync"]


@pytest.mark.parametrize("provider", ["enable_banking", "pluggy", "akahu"])
def test_a_fetch_that_fails_on_a_later_page_brings_none_of_its_transactions(owner, bank, books):
    for number in range(5):
        books.add("2026-03-19", f"-{number + 1}.00", "Shop")
    bank.interfere = lambda request: httpx2.Response(500) if b"4%3D%3D" in request.url.query else None
    owner.link_all()
    assert (owner.home.rows(account="Everyday"), owner.source()["awaits_opening_balance"]) == ([], True)
    bank.interfere = lambda request: None
    assert owner.sync()["added"] == 5
    assert owner.agrees()


@pytest.mark.parametrize("provider", ["enable_banking", "pluggy", "akahu"])
def test_pages_that_go_round_in_a_circle_end(owner, bank, books):
    bank.page = lambda rows, cursor: (rows, "again")
    owner.link_all()
    assert "pages do not end" in owner.source()["problems"][0]["message"]


def test_a_rate_limit_is_waited_out(owner, bank, books):
    owner.link_all()
    bank.interfere = lambda request: httpx2.Response(429, headers={"Retry-After": "7200"})
    assert "in 2 hours" in owner.sync()["accounts"][0]["problem"]["step"]
    bank.interfere, asked = lambda request: None, len(bank.requests)
    owner.wait(minutes=119)
    assert owner.home.post("/bank-sync")["accounts"][0]["problem"]["retry_at"] == "2026-03-20T21:00:00Z"
    assert len(bank.requests) == asked
    owner.wait(minutes=1)
    assert owner.home.post("/bank-sync")["accounts"][0]["problem"] is None


def test_an_account_that_the_provider_drops_needs_attention(owner, bank, books):
    owner.link_all()
    bank.accounts.clear()
    bank.uids = {}
    owner.sync()
    assert (owner.link["health"], len(attention(owner))) == ("attention", 1)


@pytest.mark.parametrize("provider", ["simplefin"])
def test_an_amount_is_never_rounded(owner, books):
    books.add("2026-03-19", "-8.005", "Bakery")
    owner.link_all()
    assert (owner.rows(), "does not fit USD" in owner.source()["problems"][0]["message"]) == ([], True)


@pytest.mark.parametrize("provider", ["simplefin"])
def test_a_crash_in_one_account_is_logged_without_its_message(owner, bank, books, monkeypatch, caplog):
    bank.open("Rainy day").add("2026-03-19", "1.00", "Interest")
    books.add("2026-03-19", "-8.00", "Private clinic")
    take_in = account_sync.take_in

    def fail_on_money_out(change, account_id, rows, *more):
        if rows[0].amount < 0:
            raise KeyError(rows[0].payee)
        return take_in(change, account_id, rows, *more)

    monkeypatch.setattr(account_sync, "take_in", fail_on_money_out)
    owner.link_all()
    assert (len(owner.rows()), len(owner.rows("Rainy day"))) == (0, 1)
    assert ("KeyError" in caplog.text, "clinic" in caplog.text) == (True, False)


@pytest.mark.parametrize("provider", ["simplefin", "akahu"])
def test_a_malformed_account_in_a_list_spoils_no_other(owner, bank, books):
    bank.open("Rainy day").add("2026-03-19", "1.00", "Interest")
    owner.link_all()
    describe = bank._account
    bank._account = lambda one, *more: describe(one, *more) | ({"balance": "?"} if one is books else {})
    failed, synced = owner.sync()["accounts"]
    assert ('"balance" is missing or wrong' in failed["problem"]["message"], synced["matched"]) == (True, 1)
