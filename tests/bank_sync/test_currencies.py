"""Accounts that have transactions and balances in more than one currency."""

import pytest

from tests.support.abroad import both_amounts, open_abroad, set_rate
from tests.support.banks.owner import at


def in_dollars(provider, amount):
    money = {"amount": amount, "currency": "USD"}
    return {
        "gocardless": {"transactionAmount": money},
        "enable_banking": {"transaction_amount": money},
        "pluggy": {"currencyCode": "USD"},
    }[provider]


@at("gocardless", "enable_banking", "pluggy")
def test_a_foreign_transaction_is_left_out_and_named_until_it_is_dismissed(owner, books, provider):
    books.add("2026-03-10", "-12.50", "Web shop", **in_dollars(provider, "-12.5"))
    books.add("2026-03-11", "-5.00", "Bus")
    owner.link_all()
    assert owner.ledger() == [("03-11", "-5.00", "Bus")]
    named = [{"date": "2026-03-10", "amount": "-12.5", "currency": "USD", "payee": "Web shop"}]
    assert owner.sync()["accounts"][0]["skipped"] == named

    owner.wait(days=30)
    owner.sync()
    books.add("2026-04-19", "-6.00", "Tram")
    (synced,) = owner.sync()["accounts"]
    assert (synced["added"], synced["problem"], synced["skipped"]) == (1, None, named)
    assert [notice["remedy"] for notice in synced["notices"]] == ["add_skipped"]
    assert (owner.source()["skipped"], owner.link["health"], "Web shop" in owner.page()) == (named, "attention", True)
    owner.post(f"/{owner.link_id}/skipped/dismiss", bank_account=owner.source()["id"])
    assert (owner.source()["skipped"], owner.link["health"]) == ([], "ok")


@at("gocardless")
def test_only_what_is_new_and_still_foreign_is_named(owner, books, provider):
    books.add("2026-03-18", "-3.00", "Dismissed", **in_dollars(provider, "-3.00"))
    owner.link_all()
    owner.post(f"/{owner.link_id}/skipped/dismiss", bank_account=owner.source()["id"])
    later = books.add("2026-03-20", "-11.00", "Web shop", **in_dollars(provider, "-12.50"))
    with owner.home.agent() as agent:
        said = agent.text("run_bank_sync")
    assert "Sync left out 1 transaction in another currency." in said
    assert 'Left out: 2026-03-20 -12.50 "USD" "Web shop"' in said
    later.raw.clear()
    assert (owner.sync()["accounts"][0]["skipped"], owner.ledger()) == ([], [("03-20", "-11.00", "Web shop")])


@at("gocardless", "enable_banking")
def test_the_billed_amount_is_taken_from_the_text(owner, books, provider):
    text = "billingAmount: -112.40"
    said = {"remittanceInformationUnstructured": text, "remittance_information": [text]}
    books.add("2026-03-10", "-112.40", "Hotel", **in_dollars(provider, "-130.00"), **said)
    owner.link_all()
    assert [(row["amount"], row["payee"], row["notes"]) for row in owner.rows()] == [("-112.40", "Hotel", None)]
    assert owner.source()["skipped"] == []


@at("gocardless", "enable_banking")
@pytest.mark.parametrize("kinds", [("ITAV", "ITAV"), ("ITAV", "ITBD")])
def test_a_balance_is_chosen_by_currency_before_type(owner, bank, books, kinds):
    books.balances = [bank.listed_balance(kinds[0], "80.00"), bank.listed_balance(kinds[1], "0.00", "USD")]
    owner.link_all()
    assert (owner.home.balances()["Everyday"], owner.agrees(), owner.link["health"]) == ("80.00", True, "ok")


@at("gocardless", "enable_banking")
def test_a_balance_in_another_currency_alone_does_not_stop_an_account_in_ours(owner, bank, books):
    books.balances = [bank.listed_balance("ITBD", "9.00", "USD")]
    books.add("2026-03-11", "-5.00", "Bus")
    owner.link_all()
    assert (owner.ledger(), owner.source()["bank_balance"]) == ([("03-11", "-5.00", "Bus")], None)


@at("simplefin", "gocardless")
def test_an_account_in_another_currency_waits_for_a_rate_and_then_goes_on_by_itself(owner, bank, books):
    books.add("2026-03-11", "-5.00", "Bus")
    bank.open("Travel", "50000", "JPY").add("2026-03-10", "-1250", "Ramen")
    owner.link_all()
    (problem,) = owner.source("Travel")["problems"]
    assert (problem["remedy"], "a rate for JPY" in problem["message"]) == ("enter_rate", True)
    assert (owner.ledger(), owner.ledger("Travel")) == ([("03-11", "-5.00", "Bus")], [])
    assert "a rate for JPY" in owner.page()

    asked = len(bank.requests)
    owner.wait(minutes=1)
    owner.run_daily_job()
    assert len(bank.requests) == asked
    set_rate(owner.home, "JPY", "2026-03-01", "0.0067")
    owner.run_daily_job()
    assert both_amounts(owner.home, "Travel") == [("50000", "335.00"), ("-1250", "-8.38")]
    assert (owner.source("Travel")["bank_balance"], owner.agrees("Travel")) == ("48750", True)
    assert (owner.link["health"], owner.home.faults()) == ("ok", [])


@at("simplefin")
def test_an_account_is_linked_to_one_of_its_own_currency(owner, bank):
    open_abroad(owner.home, "Dinars")
    bank.open("Gulf", "10.005", "KWD").add("2026-03-10", "-1.235", "Souk")
    owner.connect()
    assert (owner.source("Gulf")["bank_balance"], owner.source("Gulf")["currency"]) == ("8.770", "KWD")
    owner.map(Gulf="Dinars")
    assert (owner.home.balances()["Dinars"], owner.agrees("Gulf")) == ("8.770", True)
