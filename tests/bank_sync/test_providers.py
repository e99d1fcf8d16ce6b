"""What is peculiar to one provider."""

from datetime import datetime, timedelta

import httpx2
import pytest

from tests.support.banks.aggregators import stamp
from tests.support.banks.owner import at


@at("simplefin")
def test_posted_zero_is_no_date_and_the_booked_transaction_of_one_id_wins(owner, books):
    books.add("2026-03-18", "-9.00", "Undated", pending=True, transacted_at=None)
    books.add("2026-03-18", "-40.00", "Trattoria", id="same", pending=True)
    books.add("2026-03-19", "-46.00", "Trattoria", id="same")
    owner.link_all()
    assert owner.ledger() == [("03-19", "-46.00", "Trattoria")]


@at("simplefin")
def test_all_accounts_share_requests_of_at_most_44_days(owner, bank, books):
    bank.open("Card")
    for day in ("2025-12-21", "2025-12-23", "2025-12-24", "2026-02-05", "2026-02-06"):  # The windows' edges.
        books.add(day, "-1.00", "Edge")
    owner.link_all("2025-12-21")
    owner.sync()
    asked = [request.url.params for request in bank.requests if "start-date" in request.url.params]
    assert [(int(one["end-date"]) - int(one["start-date"])) // 86_400 for one in asked] == [44, 44, 3, 16]
    assert (len(owner.rows()), owner.agrees(), owner.source()["remark"]) == (5, True, None)


@at("simplefin")
def test_a_version_1_server_works_and_its_messages_stay_text(owner, bank, books):
    bank.version, bank.errors = 1, [{"msg": "<b>Slow down</b>"}]
    books.add("2026-03-19", "-5.00", "\0Bus\t \u202e12", payee="City Transit")
    bank.open("Miles", currency="https://airline.example/miles")
    owner.connect()
    owner.map(Everyday="new")
    assert [(row["payee"], row["notes"]) for row in owner.rows()] == [("City Transit", "Bus 12")]
    assert "&lt;b&gt;Slow down" in owner.page()
    assert "points" in owner.source("Miles")["obstacle"]


@at("simplefin")
def test_a_token_is_kept_even_if_the_accounts_cannot_be_listed_and_a_used_one_is_a_warning(owner, bank, books):
    entries = bank.entries()
    wrapped = f" {entries['setup_token'][:30]}\r\n{entries['setup_token'][30:].rstrip('=')}\n"
    bank.interfere = lambda request: httpx2.Response(503) if request.method == "GET" else None
    owner.link_id = owner.post("/new", provider=bank.key, setup_token=wrapped).rpartition("/")[2]
    assert owner.link["problem"]["remedy"] == "find_accounts"
    bank.interfere = lambda request: None
    owner.post(f"/{owner.link_id}/find")
    assert (owner.link["problem"], len(owner.link["accounts"])) == (None, 1)
    assert "disable it" in owner.visit("POST", "/new", provider=bank.key, **entries).text


@at("simplefin")
@pytest.mark.parametrize(("status", "remedy"), [(402, "at_provider"), (403, "credentials")])
def test_an_unpaid_or_revoked_token_needs_the_owner(owner, bank, books, status, remedy):
    owner.link_all()
    bank.interfere = lambda request: httpx2.Response(status)
    assert owner.sync()["accounts"][0]["problem"]["remedy"] == remedy


@at("simplefin")
def test_a_redirect_within_the_host_is_followed(owner, bank, books):
    owner.link_all()
    replies = [httpx2.Response(307, headers={"Location": "/simplefin/accounts?version=2"})]
    bank.interfere = lambda request: replies.pop() if replies else None
    books.add("2026-03-20", "-5.00", "Bus")
    assert owner.sync()["added"] == 1


@at("enable_banking")
def test_only_booked_and_pending_transactions_count_and_the_indicator_gives_the_sign(owner, books):
    for status in ("CNCL", "RJCT", "SCHD"):
        books.add("2026-03-19", "-1.00", "Not made", status=status)
    signed = {"amount": "-5.00", "currency": "EUR"}
    books.add("2026-03-19", "-5.00", None, transaction_amount=signed, remittance_information=["Rent", "March"])
    books.add("2026-03-19", "-7.00", "Abroad", pending=True, transaction_amount={"amount": "8", "currency": "USD"})
    books.add("2026-03-20", "-2.00", "Held", pending=True, status="HOLD")
    books.add("2026-03-20", "-3.00", "Other", pending=True, status="OTHR")
    owner.link_all()
    assert [(row["payee"], row["amount"], row["cleared"]) for row in owner.rows()] == [
        ("Rent March", "-5.00", True),
        ("Held", "-2.00", False),
        ("Other", "-3.00", False),
    ]


@at("enable_banking")
@pytest.mark.parametrize(
    ("kind", "amount", "day"), [("CLBD", "995.00", "2026-03-19"), ("XPCD", "981.00", "2026-03-20")]
)
def test_a_balance_is_compared_with_the_transactions_that_it_counts(owner, bank, books, kind, amount, day):
    books.add("2026-03-19", "-5.00", "Bus")
    books.add("2026-03-20", "-6.00", "Tram")
    books.add("2026-03-20", "-8.00", "Taxi", pending=True)
    balance = {"balance_type": kind, "balance_amount": {"amount": amount, "currency": "EUR"}, "reference_date": day}
    reply = {"balances": [balance]}
    bank.interfere = lambda request: httpx2.Response(200, json=reply) if "balances" in request.url.path else None
    owner.link_all()
    assert (owner.home.balances()["Everyday"], owner.agrees()) == ("981.00", True)


@at("enable_banking", "gocardless")
def test_an_account_of_no_stated_currency_takes_no_transaction_in_another(owner, bank):
    books = bank.open(currency="XXX")
    owner.connect()
    books.currency = "SEK"
    books.add("2026-03-19", "-50.00", "Fika")
    owner.map(Everyday="new")
    assert (owner.home.rows(), '"SEK"' in owner.source()["problems"][0]["message"]) == ([], True)


@at("gocardless")
def test_each_error_of_an_account_has_its_own_remedy(owner, bank, books):
    def problem(status, **said):
        reply = httpx2.Response(status, json=said, headers={"HTTP_X_RATELIMIT_RESET": "59"})
        bank.interfere = lambda request: reply if "accounts" in request.url.path else None
        found = owner.sync()["accounts"][0]["problem"]
        return datetime.fromisoformat(found["retry_at"]) - owner.now if found["retry_at"] else found["remedy"]

    owner.link_all()
    assert problem(429, detail="Four a day. Please try again in 7200 seconds") == timedelta(hours=2)
    assert problem(429, type="RateLimitError") == timedelta(hours=6)
    assert problem(403, summary="IP address access denied") == "credentials"
    assert problem(403, summary="The agreement does not cover this") == "consent"
    assert problem(409, summary="Account suspended") == "consent"


@at("pluggy")
def test_a_card_has_its_signs_turned_and_its_open_bill_without_future_instalments(owner, bank):
    card = bank.open(opening="-100", is_card=True)
    card.add("2026-03-05", "100.00", "Payment")
    card.add("2026-03-10", "-298.19", "Streaming", currencyCode="USD", amountInAccountCurrency=298.19)
    card.entries[-1].raw["amount"] = 58
    card.add("2026-03-15", "-80.10", "Shoes", pending=True, date="2026-03-15T01:30:00.000Z")
    card.add("2026-04-15", "-80.10", "Shoes", pending=True)
    owner.link_all()
    assert owner.ledger() == [
        ("03-05", "100.00", "Payment"),
        ("03-10", "-298.19", "Streaming"),
        ("03-14", "-80.10", "Shoes"),
    ]
    assert (owner.home.balances()["Everyday"], owner.source()["bank_balance"]) == ("-378.29", "-378.29")
    assert owner.agrees()


@at("pluggy")
def test_a_consent_that_is_about_to_end_is_renewed_at_pluggy(owner, bank, books):
    bank.item = {"consentExpiresAt": stamp(owner.now + timedelta(days=3))}
    owner.link_all()
    (problem,) = owner.source()["problems"]
    assert (problem["message"], problem["remedy"]) == ("The bank's consent ends on 2026-03-23.", "at_provider")


@at("pluggy")
def test_days_on_which_pluggy_read_all_but_the_transactions_are_asked_for_again(owner, bank, books):
    owner.link_all()
    bank.item = {"statusDetail": {"transactions": {"isUpdated": False, "lastUpdatedAt": stamp(owner.now)}}}
    owner.wait(days=40)
    owner.sync()
    books.add("2026-03-25", "-5.00", "Bus")
    bank.item = {}
    assert owner.sync()["added"] == 1


@at("akahu")
def test_an_account_is_followed_to_its_new_id_when_its_bank_moves_to_open_banking(owner, bank, books):
    owner.link_all()
    bank.former_id, books.id = books.id, "acc_new"
    books.add("2026-03-20", "-5.00", "Bus")
    owner.post(f"/{owner.link_id}/find")
    assert (owner.sync()["added"], len(owner.link["accounts"])) == (1, 1)


@at("akahu", "pluggy")
def test_transactions_that_reach_the_providers_own_copy_weeks_late_come_in(owner, bank, books):
    owner.link_all()
    bank.refreshed_at, bank.item = owner.now, {"lastUpdatedAt": stamp(owner.now)}
    owner.wait(days=40)
    owner.sync()
    books.add("2026-03-25", "-5.00", "Bus")
    bank.refreshed_at, bank.item = None, {}
    assert owner.sync()["added"] == 1


@at("pluggy")
def test_the_form_gives_the_free_way_to_pluggy(owner):
    assert "turn on the MeuPluggy connector" in owner.page("/new?provider=pluggy")
