"""Kinds of account."""

import pytest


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
