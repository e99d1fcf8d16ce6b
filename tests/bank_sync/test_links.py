"""Mapping accounts, and what becomes of a link when its account or its budget goes."""

import pytest
from sqlalchemy import select

from pursefold.activity.service import OneChange
from pursefold.activity.undo import undo_change
from pursefold.budgets.service import delete_budget
from pursefold.store.tables.banks import BankAccount, BankLink

only_simplefin = pytest.mark.parametrize("provider", ["simplefin"])


def undo_latest(owner, skip=0):
    change_id = owner.home.items("/changes")[skip]["id"]
    undo_change(owner.home.user.caller, OneChange(change_id=change_id), owner.home.id)


def error(owner, status, since="", **targets):
    before = owner.home.version()
    reply = owner.visit("POST", f"/{owner.link_id}/accounts", **owner.choices(since, **targets))
    assert (reply.status_code, owner.home.version()) == (status, before)
    return reply.text


def test_an_account_cannot_feed_one_in_another_currency(owner, bank, books):
    bank.open("Travel", currency="JPY")
    owner.connect()
    assert "A new account in JPY" in owner.page(f"/{owner.link_id}")
    reason = f"JPY&#34;, but the account here is in {bank.currency}"
    assert reason in error(owner, 422, Everyday="new", Travel="Checking")


@only_simplefin
def test_an_account_of_points_is_refused_with_the_reason(owner, bank):
    bank.open("Miles", currency="https://airline.example/miles")
    owner.connect()
    assert "which is no currency" in owner.page(f"/{owner.link_id}")
    assert "which is no currency" in error(owner, 422, Miles="new")


@only_simplefin
def test_a_choice_that_cannot_work_is_refused_whole(owner, bank, books):
    bank.open("Card")
    owner.connect()
    owner.home.patch("/accounts/Savings", closed=True)
    assert "chosen twice" in error(owner, 422, Everyday="Checking", Card="Checking")
    assert "is closed" in error(owner, 409, Everyday="new", Card="Savings")
    assert "between 21 Dec 2025 and today" in error(owner, 422, "2025-12-20", Everyday="new")
    assert "and today" in error(owner, 422, "2026-03-21", Everyday="new")
    assert owner.source()["account"] is None
    owner.map("2025-12-21", Everyday="new")
    assert owner.source()["first_day"] == "2025-12-21"


@only_simplefin
def test_a_new_account_takes_a_free_name_and_an_empty_one_gets_an_opening_balance(owner, bank):
    bank.open("Checking", "12.00"), bank.open("Loan", "-9000.00"), bank.open("Reserve", "55.555")
    owner.connect()
    owner.map(Checking="new", Loan="new_off_budget", Reserve="Savings")
    assert owner.home.balances() == {"Checking": "0.00", "Savings": "55.56", "Checking 2": "12.00", "Loan": "-9000.00"}
    assert owner.home.month("2026-03")["to_budget"] == "67.56"


@only_simplefin
def test_saving_the_same_choices_again_asks_the_bank_nothing(owner, bank, books):
    owner.link_all()
    asked, before = len(bank.requests), owner.source()
    owner.map(Everyday="Everyday")
    assert (len(bank.requests), owner.source()) == (asked, before)


@only_simplefin
def test_linking_anew_doubles_nothing(owner, books):
    books.add("2026-02-28", "-70.00", "In the opening balance")
    books.add("2026-03-02", "-5.00", "Bus")
    owner.link_all()
    old_link = owner.link_id
    books.id, books.entries[1].id = "moved", "renumbered"
    owner.connect()
    owner.map(Everyday="Everyday")
    assert (len(owner.home.rows(account="Everyday")), owner.agrees()) == (2, True)
    owner.link_id = old_link
    assert owner.source()["account"] is None
    owner.post(f"/{old_link}/remove")
    assert (len(owner.home.items("/bank-links")), len(owner.rows())) == (1, 1)


@only_simplefin
def test_a_deleted_account_is_unlinked_until_that_is_undone(owner, bank, books):
    books.add("2026-03-02", "-5.00", "Bus")
    owner.link_all()
    owner.home.delete("/accounts/Everyday", confirm=True, confirm_name="Everyday")
    asked = len(bank.requests)
    owner.wait(days=2)
    owner.run_daily_job()
    assert (owner.sync()["accounts"], owner.source()["account"], len(bank.requests)) == ([], None, asked)
    undo_latest(owner)
    books.add("2026-03-21", "-6.00", "Tram")
    assert (owner.sync()["added"], owner.agrees()) == (1, True)


@only_simplefin
def test_a_closed_account_is_paused(owner, bank):
    books = bank.open(opening="0")
    owner.link_all()
    owner.home.patch("/accounts/Everyday", closed=True)
    books.add("2026-03-20", "-6.00", "Fee")
    assert (owner.sync()["accounts"], owner.source()["paused"]) == ([], True)
    owner.home.patch("/accounts/Everyday", closed=False)
    assert owner.sync()["added"] == 1


@only_simplefin
def test_the_creation_of_a_linked_account_can_be_undone(owner, books):
    books.add("2026-03-02", "-5.00", "Bus")
    owner.link_all()
    undo_latest(owner)
    undo_latest(owner, skip=2)
    assert ("Everyday" in owner.home.balances(), owner.source()["account"]) == (False, None)
    owner.map(Everyday="new")
    assert (len(owner.rows()), owner.agrees()) == (1, True)


@only_simplefin
def test_an_account_that_is_deleted_while_the_bank_answers_gets_nothing(owner, bank, books):
    owner.link_all()
    books.add("2026-03-20", "-5.00", "Bus")

    def delete_it(request):
        owner.home.delete("/accounts/Everyday", confirm=True, confirm_name="Everyday")

    bank.interfere = delete_it
    assert (owner.sync()["added"], owner.home.rows()) == (0, [])


@only_simplefin
def test_deleting_the_budget_erases_its_links(owner, books):
    owner.link_all()
    delete_budget(owner.home.user.caller, owner.home.id)
    with owner.home.server.site.database.read() as connection:
        for model in (BankLink, BankAccount):
            assert connection.execute(select(model.id).where(model.budget_id == owner.home.id)).all() == []


@pytest.mark.parametrize(
    ("provider", "name", "said"),
    [
        ("simplefin", "Rewards Visa", {}),
        ("pluggy", "Gold", {"is_card": True}),
        ("akahu", "Gold", {"is_card": True}),
        ("gocardless", "Gold", {"details": {"cashAccountType": "CARD"}}),
        ("enable_banking", "Gold", {"details": {"cash_account_type": "CARD"}}),
    ],
)
def test_a_new_account_is_of_the_kind_that_its_bank_says(owner, bank, name, said):
    bank.open(name, "-80.00", **said), bank.open("Car loan", "-900.00"), bank.open("Plain")
    owner.link_all()
    added = [(one["kind"], one["off_budget"]) for one in owner.home.items("/accounts")[2:]]
    assert added == [("credit_card", False), ("loan", True), ("other", False)]


@pytest.mark.parametrize("provider", ["akahu"])
def test_a_bank_tells_the_kind_only_of_an_account_that_has_none(owner, bank):
    bank.open("Gold", is_card=True), bank.open("Blue", is_card=True)
    owner.home.patch("/accounts/Savings", kind="savings")
    owner.connect()
    owner.map(Gold="Checking", Blue="Savings")
    assert [one["kind"] for one in owner.home.items("/accounts")] == ["credit_card", "savings"]
