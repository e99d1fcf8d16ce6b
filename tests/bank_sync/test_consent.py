"""The providers whose consent is given at the bank, and ends."""

from datetime import timedelta

import httpx2
import pytest

from tests.support.browser import add_member


@pytest.fixture(params=["enable_banking", "gocardless"])
def provider(request):
    return request.param


def test_a_consent_is_announced_before_it_ends_and_renewed_without_loss(owner, bank, books):
    books.add("2026-03-19", "-5.00", "Bus")
    owner.link_all()
    for _ in range(2):
        assert owner.link["health"] == "ok"
        owner.wait(days=57)
        owner.sync()
    assert (owner.link["problem"]["remedy"], "Renew consent" in owner.page()) == ("consent", True)
    books.add("2026-07-19", "-6.00", "Tram")
    owner.wait(days=30)
    asked = len(bank.requests)
    assert "has ended" in owner.sync()["accounts"][0]["problem"]["message"]
    assert len(bank.requests) == asked
    owner.consent()
    owner.run_daily_job()
    assert owner.ledger() == [("03-19", "-5.00", "Bus"), ("07-19", "-6.00", "Tram")]
    assert (len(owner.link["accounts"]), owner.link["health"]) == (1, "ok")


def test_a_renewal_that_is_refused_leaves_the_old_consent_working(owner, books):
    owner.link_all()
    reply = owner.consent(allow=False)
    assert reply.headers["Location"].endswith("/consent")
    assert "no%20consent" in reply.headers["Set-Cookie"]
    assert owner.sync()["accounts"][0]["problem"] is None


def test_only_who_began_a_consent_can_finish_it_and_only_once(owner, bank, books):
    link_id = owner.post("/new", provider=bank.key, **bank.entries()).rpartition("/")[2]
    owner.visit("POST", f"/{link_id}/consent", country="FI", bank=bank.bank_id)
    back = bank.decide()
    assert owner.visit("GET", back, add_member(owner.home, "owner")).status_code == 404
    assert owner.visit("GET", back.replace("=", "=x", 1)).status_code == 404
    assert [owner.visit("GET", back).status_code for _ in range(2)] == [303, 404]


def test_the_owner_is_sent_only_to_a_listed_bank_over_https(owner, bank, books):
    owner.connect()
    path = f"/{owner.link_id}/consent"
    assert "reaches no bank" in owner.page(f"{path}?country=SE")
    assert owner.visit("POST", path, country="FI", bank="Another").status_code == 422
    script = {"id": "1", "url": "javascript:alert(1)", "link": "javascript:alert(1)"}
    is_order = lambda request: request.url.path in ("/auth", "/api/v2/requisitions/")  # noqa: E731
    bank.interfere = lambda request: httpx2.Response(200, json=script) if is_order(request) else None
    reply = owner.visit("POST", path, country="FI", bank=bank.bank_id)
    assert (reply.status_code, "javascript" in reply.text) == (422, False)


def test_days_that_the_bank_no_longer_gives_are_named_until_dismissed(owner, bank, books):
    owner.link_all()
    bank.history_days = 90
    owner.wait(days=110)
    owner.sync()
    owner.sync()
    last_missing = (owner.now - timedelta(hours=6, days=90)).date()
    (problem,) = owner.source()["problems"]
    assert (f"from 2026-03-20 to {last_missing}" in problem["message"], problem["remedy"]) == (True, "import_file")
    owner.post(f"/{owner.link_id}/dismiss")
    assert owner.link["health"] == "ok"


def test_without_a_balance_the_transactions_come_and_the_opening_balance_follows(owner, bank, books):
    books.add("2026-03-19", "-5.00", "Bus")
    bank.interfere = lambda request: httpx2.Response(500) if "balances" in request.url.path else None
    owner.link_all()
    assert (owner.home.balances()["Everyday"], owner.source()["awaits_opening_balance"]) == ("-5.00", True)
    bank.interfere = lambda request: None
    owner.sync()
    assert owner.home.balances()["Everyday"] == "995.00"


def test_the_same_keys_link_another_bank_and_removing_a_link_ends_its_consent(owner, bank, books):
    owner.connect()
    owner.link_id = owner.post(f"/{owner.link_id}/copy").split("/")[-2]
    assert (owner.link["problem"]["remedy"], owner.link["accounts"]) == ("consent", [])
    owner.consent()
    owner.post(f"/{owner.link_id}/remove")
    assert (bank.ended, len(owner.home.items("/bank-links"))) == (True, 1)
