"""Splitting, merging, locking and closing."""

import pytest

from tests.support.automation import add_rule, add_schedule, categorized_amounts, sets, when
from tests.support.planning import set_target, targets
from tests.support.samples import ledger_rows

pytestmark = pytest.mark.usefixtures("tenth_of_march")


def shares(*amounts):
    return [
        {"category": category, "amount": amount}
        for category, amount in zip(("Food", "Home", "Fun"), amounts, strict=False)
    ]


@pytest.mark.parametrize(
    ("whole", "given", "lines"),
    [
        ("-30.00", ("-10.00", "-20.00"), ["-10.00", "-20.00"]),
        ("-30.00", ("-10.00", "-5.00", None), ["-10.00", "-5.00", "-15.00"]),
        ("30.00", ("29.99", None), ["29.99", "0.01"]),
        ("-30.00", ("5.00", "-35.00"), ["5.00", "-35.00"]),
    ],
)
def test_a_split_keeps_the_row_and_its_last_line_may_take_the_rest(home, whole, given, lines):
    row = home.add(whole, "Fun", notes="Receipt 7", tags=["trip"])
    split = home.post(f"/transactions/{row['id']}/split", splits=shares(*given))
    assert [amount for amount, _ in categorized_amounts(split)] == lines
    assert [split[name] for name in ("id", "amount", "notes", "tags")] == [row["id"], whole, "Receipt 7", ["trip"]]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (("10.00", None), "Money out is negative"),
        (("-30.00", None), "would leave 0.00"),
        ((None, "-10.00"), "Only the last"),
        (("-10.00", "-10.00"), "-20.00"),
        (("-10.001", None), "decimal"),
        (("-30.00",), "at least 2"),
    ],
)
def test_a_split_that_does_not_add_up_is_refused(home, given, words):
    assert words in home.refuses(422, "POST", f"/transactions/{home.add('-30.00')['id']}/split", splits=shares(*given))


def test_a_locked_row_can_be_split_and_a_transfer_cannot(home):
    row, transfer = home.add("-30.00"), home.add("-20.00", payee="Savings")
    home.post("/accounts/Checking/reconciliation", expected_balance="-50.00")
    assert home.post(f"/transactions/{row['id']}/split", splits=shares("-1.00", None))["reconciled"]
    assert "transfer" in home.refuses(409, "POST", f"/transactions/{transfer['id']}/split", splits=shares("-1", None))


def test_payees_merge_into_a_new_name_with_their_split_lines_and_one_undo_parts_them(home):
    home.add("-4.00", payee="Shop 1")
    home.add("-9.00", lines=[{"amount": "-5.00", "payee": "Shop 2"}, {"amount": "-4.00", "payee": "Shop 1"}])
    add_rule(home, when("payee", "oneOf", ["Shop 1", "Shop 2"]), sets("category", "Food"))
    before = ledger_rows(home)
    merged = home.post("/payees/merge", payees=["Shop 1", "shop 2", "Shop 1"], into="Shop")
    assert (merged["merged"], merged["transactions"]) == (["Shop 1", "Shop 2"], 2)
    assert ([one["name"] for one in home.items("/payees")], len(home.rows(payee="Shop"))) == (["Shop"], 2)
    assert home.items("/rules")[0]["conditions"][0]["value"] == ["Shop"]
    assert "into itself" in home.refuses(422, "POST", "/payees/merge", payees=["Shop"], into="shop")
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")
    assert ledger_rows(home) == before


def test_merged_envelopes_add_up_and_rules_and_schedules_follow(home):
    home.budget("2026-03", Food="50.00", Home="20.00")
    home.add("-5.00", "Home")
    add_rule(home, when("notes", "contains", "rent"), sets("category", "Home"))
    add_schedule(home)
    assert home.post("/categories/Home/merge", into="Food")["months"] == []
    assert (home.envelopes(), home.faults()) == ({"Food": "65.00"}, [])
    assert home.items("/rules")[0]["actions"][0]["value"] == home.get("/schedules/Rent")["category"] == "Food"
    assert "same kind" in home.refuses(422, "POST", "/categories/Food/merge", into="Salary")
    assert "into itself" in home.refuses(422, "POST", "/categories/Food/merge", into="food")


def test_a_merge_hands_over_a_target_unless_the_heir_has_its_own(home):
    set_target(home, "Home", "monthly", "20")
    assert "takes over its target" in home.post("/categories/Home/merge", into="Food")["summary"]
    set_target(home, "Fun", "monthly", "5")
    assert "dropping 1 target" in home.post("/categories/Fun/merge", into="Food")["summary"]
    assert targets(home) == {"Food": "20.00"}


def test_locking_takes_only_the_rows_that_the_banks_figure_counts(home):
    home.add("100.00", date="2026-03-01", cleared=True)
    home.add("-7.00", date="2026-03-02")
    home.add("-20.00", date="2026-03-09", cleared=True)
    path, statement = "/accounts/Checking/reconciliation", {"expected_balance": "100.00", "as_of": "2026-03-05"}
    assert "the difference is 7.00" in home.refuses(409, "POST", path, **statement)
    assert "after today" in home.refuses(422, "POST", path, expected_balance="73.00", as_of="2026-03-11")
    assert home.post(path, **statement, balance_counts="cleared_only")["locked"] == 1
    assert [row["reconciled"] for row in home.rows()] == [False, False, True]
    assert [home.post(path, expected_balance="73.00")["locked"] for _ in range(2)] == [2, 0]
    assert all(row["cleared"] for row in home.rows())


@pytest.mark.parametrize("balance", ["75.00", "-75.00"])
def test_closing_moves_a_balance_or_a_debt_and_leaves_the_budget_alone(home, balance):
    home.add(balance, "Food", account="Savings")
    month = home.month()
    assert "Where should that go" in home.refuses(409, "POST", "/accounts/Savings/close")
    home.refuses(422, "POST", "/accounts/Savings/close", transfer_to="Savings")
    home.post("/accounts/Savings/close", transfer_to="Checking")
    assert (home.balances(), home.month()) == ({"Checking": balance, "Savings": "0.00"}, month)
    assert "closed already" in home.refuses(409, "POST", "/accounts/Savings/close")
    assert "closed" in home.refuses(409, "POST", "/accounts/Checking/close", transfer_to="Savings")


@pytest.mark.parametrize(
    ("closing", "heir", "income"), [("Pension", "Checking", "340.00"), ("Checking", "Pension", "0.00")]
)
def test_a_balance_that_crosses_the_budgets_edge_needs_a_category(home, closing, heir, income):
    home.post("/accounts", name="Pension", off_budget=True, starting_balance="300")
    home.add("40.00", "Salary")
    assert "Give a category" in home.refuses(422, "POST", f"/accounts/{closing}/close", transfer_to=heir)
    home.post(f"/accounts/{closing}/close", transfer_to=heir, category="Salary")
    assert (home.balances()[heir], home.month()["income"]) == ("340.00", income)


def test_an_empty_account_just_closes_unless_it_has_rows_ahead(home):
    assert home.post("/accounts/Savings/close")["transfer_to"] is None
    assert home.add("-5.00", date="2026-03-11")["id"] in home.refuses(409, "POST", "/accounts/Checking/close")
