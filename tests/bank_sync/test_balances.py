"""Balances that are not simply what the account holds."""

import pytest

from tests.support.banks.owner import at
from tests.support.browser import add_member

LIMIT = {"amount": "2000.00", "currency": "EUR"}


@pytest.mark.parametrize(
    ("provider", "kind", "flags", "details", "held"),
    [
        ("gocardless", "ITAV", {"creditLimitIncluded": True}, {"creditLimit": LIMIT}, "-300.00"),
        ("gocardless", "ITBD", {"creditLimitIncluded": True}, {"creditLimit": LIMIT}, "-300.00"),
        ("gocardless", "ITAV", {"creditLimitIncluded": False}, {"creditLimit": LIMIT}, "1700.00"),
        ("gocardless", "ITAV", {"creditLimitIncluded": True}, {}, None),
        ("gocardless", "ITAV", {}, {}, None),
        ("gocardless", "INFO", {}, {}, None),
        ("enable_banking", "ITAV", {}, {"cash_account_type": "CARD", "credit_limit": LIMIT}, "-300.00"),
        ("enable_banking", "CLAV", {}, {"cash_account_type": "CARD", "credit_limit": LIMIT | {"amount": "0"}}, None),
        ("enable_banking", "ITAV", {}, {"cash_account_type": "CACC", "credit_limit": LIMIT}, None),
        ("enable_banking", "ITAV", {}, {"cash_account_type": "SVGS"}, "1700.00"),
    ],
)
def test_credit_never_becomes_money(owner, bank, kind, flags, details, held):
    books = bank.open(balances=[bank.listed_balance(kind, "1700.00", **flags)], details=details)
    books.add("2026-03-11", "-5.00", "Bus")
    owner.link_all()
    assert owner.home.balances()["Everyday"] == (held or "-5.00")
    assert [one["remedy"] for one in owner.source()["problems"]] == ([] if held else ["confirm_balance"])


@at("gocardless")
def test_a_balance_without_credit_is_preferred(owner, bank, books):
    books.balances = [
        bank.listed_balance("ITAV", "1700.00", creditLimitIncluded=True),
        bank.listed_balance("ITAV", "-300.00", creditLimitIncluded=False),
        bank.listed_balance("INFO", "-1.00"),
    ]
    owner.link_all()
    assert owner.home.balances()["Everyday"] == "-300.00"


@at("gocardless", "enable_banking")
def test_a_debt_given_for_information_is_the_last_choice(owner, bank, books):
    books.balances = [bank.listed_balance("INFO", "-420.00")]
    books.add("2026-03-11", "-5.00", "Bus")
    owner.link_all()
    assert (owner.home.balances()["Everyday"], owner.agrees()) == ("-420.00", True)


@at("gocardless", "enable_banking")
def test_an_owner_confirms_an_unsure_balance_and_later_ones_are_read_by_it(owner, bank, books):
    books.balances = [bank.listed_balance("ITAV", "1690.00")]
    books.add("2026-03-11", "-5.00", "Bus")
    books.add("2026-03-19", "-10.00", "Taxi", pending=True)
    owner.link_all()
    with owner.home.agent() as agent:
        assert "has no opening balance yet. An owner can confirm" in agent.text("run_bank_sync")
    assert owner.confirm_balance("-300", add_member(owner.home, "editor")).status_code == 403
    assert [owner.confirm_balance(typed).status_code for typed in (" ", "-300", "-300")] == [422, 303, 409]
    assert (owner.home.balances()["Everyday"], owner.agrees(), owner.link["health"]) == ("-310.00", True, "ok")
    assert owner.home.rows(account="Everyday")[-1]["amount"] == "-295.00"

    books.add("2026-03-20", "-40.00", "Grocer")
    books.balances = [bank.listed_balance("ITAV", "1650.00")]
    assert owner.sync()["accounts"][0]["notices"] == []
    assert (owner.source()["bank_balance"], owner.agrees(), owner.home.faults()) == ("-350.00", True, [])


@at("enable_banking")
def test_a_confirmation_that_is_undone_is_asked_for_again(owner, bank, books):
    books.balances = [bank.listed_balance("ITAV", "1700.00")]
    owner.link_all()
    owner.confirm_balance("-3000")
    owner.undo_latest()
    assert [one["remedy"] for one in owner.sync()["accounts"][0]["notices"]] == ["confirm_balance"]
    assert (owner.home.balances()["Everyday"], owner.source()["bank_balance"]) == ("0.00", "1700.00")
