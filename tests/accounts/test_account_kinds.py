"""Kinds of account."""

import pytest

from pursefold.domain.account_kinds import kind_named
from tests.support.moving import Moved, YnabPlan


@pytest.mark.parametrize(
    ("told", "kind", "off_budget"),
    [
        ({}, "other", False),
        ({"kind": "credit_card"}, "credit_card", False),
        ({"kind": "loan"}, "loan", True),
        ({"kind": "investment"}, "investment", True),
        ({"kind": "property"}, "property", True),
        ({"kind": "loan", "off_budget": False}, "loan", False),
        ({"kind": "savings", "off_budget": True}, "savings", True),
    ],
)
def test_the_kind_decides_what_is_off_budget_unless_told(home, told, kind, off_budget):
    home.post("/accounts", name="New", **told)
    listed = home.items("/accounts")[-1]
    assert (listed["kind"], listed["off_budget"]) == (kind, off_budget)


def test_changing_the_kind_moves_no_money_and_can_be_undone(home):
    home.add("100.00", "Salary")
    before = home.month()
    changed = home.patch("/accounts/Checking", kind="investment")
    assert (changed["kind"], changed["off_budget"], home.month()) == ("investment", False, before)
    change = home.items("/changes")[0]
    home.post(f"/changes/{change['id']}/undo")
    assert home.get("/accounts/Checking")["kind"] == "other"


def test_an_unknown_kind_is_refused_with_the_known_ones(home):
    assert "credit_card" in home.refuses(422, "POST", "/accounts", name="New", kind="card")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("TOTAL CHECKING (...1234)", "checking"),
        ("Épargne Livret A", "savings"),
        ("Cash", "cash"),
        ("Blue Cash Everyday Card", "credit_card"),
        ("Amex Everyday", "credit_card"),
        ("Car loan", "loan"),
        ("Work 401(k)", "investment"),
        ("Checking Visa Debit", "checking"),
        *((name, "other") for name in ("Visa Debit", "Gift card", "Amex Savings", "Double Cash", "Cardiff", "Mira")),
    ],
)
def test_a_name_gives_a_kind_only_where_it_is_plain(name, kind):
    assert kind_named(name) == kind


def kinds_in(home):
    return {one["name"]: one["kind"] for one in home.items("/accounts")}


def test_ynab_says_each_kind_and_its_budget_stays_as_it_was(user):
    plan = YnabPlan()
    plan.account("Blue", type="creditCard")
    plan.category("Blue", "Credit Card Payments")
    plan.account("Home", type="mortgage", on_budget=False)
    plan.account("My pension", type="otherAsset", on_budget=False)
    plan.account("Boat", type="otherAsset", on_budget=False)
    home = Moved(user, plan.json())
    kinds = {"Checking": "checking", "Blue": "credit_card", "Home": "loan", "My pension": "investment", "Boat": "other"}
    assert (kinds_in(home), home.get("/accounts/Blue")["carry_debt"]) == (kinds, True)


def test_monarch_says_a_kind_by_the_accounts_name(user):
    lines = [f"2026-03-14,Shop,Food,{name},-5.00" for name in ("Visa (...1234)", "Joint Checking", "Sapphire")]
    home = Moved(user, "\n".join(["Date,Merchant,Category,Account,Amount", *lines]).encode())
    assert kinds_in(home) == {"Visa (...1234)": "credit_card", "Joint Checking": "checking", "Sapphire": "other"}


def test_net_worth_is_summed_by_kind(home):
    for name, kind, balance in (
        ("Visa", "credit_card", "-80"),
        ("Amex", "credit_card", "-20"),
        ("Flat", "property", "900"),
    ):
        home.post("/accounts", name=name, kind=kind, starting_balance=balance)
    kinds = home.get("/months/this month/net-worth")["kinds"]
    assert [(one["kind"], one["balance"]) for one in kinds] == [("credit_card", "-100.00"), ("property", "900.00")]
