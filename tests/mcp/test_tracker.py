"""The simple toolset."""

import json

import pytest

SNACK = {"date": "2026-03-04", "amount": 4.5, "category": "Living", "subcategory": "food"}


@pytest.fixture
def tracker(home):
    home.post("/groups", name="Groceries")
    with home.agent(toolset="simple") as agent:
        yield agent


def category_map(tracker):
    return json.loads(tracker.ask("read_resource", "data://categories").contents[0].text)


def error(tracker, tool, **arguments):
    reply = tracker.attempt(tool, **arguments).structured_content
    assert reply["status"] == "error"
    return reply["message"]


def test_entries_go_to_cash_on_the_same_ledger(home, tracker):
    assert [tracker.data("add_expense", **SNACK)["status"] for _ in range(2)] == ["ok", "ok"]
    for amount in (60, 40):
        tracker.text("add_credit", date="2026-03-01", amount=amount, source="Savings", note="")
    assert tracker.data("get_balance") == {
        "starting_balances": "0.00",
        "total_credited": "100.00",
        "total_spent": "9.00",
        "balance": "91.00",
    }
    assert home.balances() == {"Checking": "0.00", "Savings": "0.00", "Cash": "91.00"}
    assert (home.month()["to_budget"], home.envelopes("spent")) == ("100.00", {"Food": "-9.00"})


def test_an_entry_is_in_the_budgets_currency_where_cash_is_in_another(home, tracker):
    home.post("/accounts", name="Cash", currency="EUR")
    home.put("/rates/EUR/2026-03-04", rate="1.25")
    tracker.data("add_expense", **SNACK)
    assert (home.balances()["Cash"], tracker.data("get_balance")["total_spent"]) == ("-3.60", "4.50")


def test_a_bad_entry_gets_a_status_and_leaves_nothing(home, tracker):
    version = home.version()
    for fault, cause in (
        ({"category": "boats"}, "boats"),
        ({"subcategory": "caviar"}, 'Name one of: "Food", "Home", "Fun"'),
        ({"category": "Groceries", "subcategory": " "}, "blank"),
        ({"category": "Groceries", "date": "2026-02-30"}, "does not exist"),
        ({"category": "Income", "subcategory": "Salary"}, "income"),
        ({"amount": -1}, "greater than 0"),
    ):
        assert cause in error(tracker, "add_expense", **SNACK | fault)
    assert home.version() == version


def test_an_empty_category_takes_any_subcategory_from_then_on(home, tracker):
    for subcategory in ("rice", "tea", "Rice"):
        tracker.text("add_expense", **SNACK | {"category": "groceries", "subcategory": subcategory})
    assert home.envelopes("spent") == {"rice": "-9.00", "tea": "-4.50"}
    assert category_map(tracker) == {"Living": ["Food", "Home", "Fun"], "Groceries": []}
    home.post("/categories", name="Cab", group="Travel")
    assert category_map(tracker)["Travel"] == ["Cab"]


def test_an_update_changes_only_what_is_given(home, tracker):
    id_ = tracker.data("add_expense", **SNACK, note="crisps")["id"]
    tracker.text("update_expense", id=id_, date="", amount=None, category="", subcategory="Fun", note="")
    assert "caviar" in error(tracker, "update_expense", id=id_, subcategory="caviar")
    tracker.text("update_expense", id=id_, amount=6, category="Groceries")
    assert tracker.data("list_expenses")["items"] == [
        {
            "id": id_,
            "date": "2026-03-04",
            "amount": "6.00",
            "category": "Groceries",
            "subcategory": "Fun",
            "note": "crisps",
        }
    ]


def test_only_an_expense_can_be_deleted(home, tracker):
    expense = tracker.data("add_expense", **SNACK)["id"]
    others = [tracker.data("add_credit", date="today", amount=5), home.add("-9.00", payee="Savings")]
    assert tracker.data("delete_expense", id=expense)["status"] == "ok"
    assert "no transaction" in error(tracker, "delete_expense", id=expense)
    for other in others:
        assert "not an expense" in error(tracker, "delete_expense", id=other["id"])
    assert len(home.rows()) == 3


def test_lists_and_totals_cover_the_whole_budget(home, tracker):
    home.post("/categories", name="Cab", group="Travel")
    split = home.add("-9.00", lines=[{"amount": -2, "category": "Food"}, {"amount": -7, "category": "Cab"}])
    home.add("-30.00", date="2026-02-01")
    home.add("50.00", "Salary", date="2026-02-02", payee="Work")
    (cab,) = tracker.data("list_expenses", category="Travel", start_date="", end_date="")["items"]
    assert (cab["id"], cab["amount"]) == (split["lines"][1]["id"], "7.00")
    page = tracker.data("list_expenses", limit=1)
    assert (page["total_spent"], bool(page["next_cursor"])) == ("39.00", True)
    summary = tracker.data("summarize_expenses")["by_category"]
    assert [tuple(one.values()) for one in summary] == [(None, "30.00"), ("Travel", "7.00"), ("Living", "2.00")]
    assert tracker.data("summarize_expenses", start_date="2026-03-01")["total_spent"] == "9.00"
    assert '50.00 from "Work"' in tracker.text("list_credits", end_date="2026-02-02")
    assert tracker.data("list_credits", start_date="2026-02-03")["items"] == []
