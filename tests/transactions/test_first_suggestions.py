import pytest

from pursefold.ledger import suggested_categories
from tests.support.automation import add_rule, sets, when
from tests.support.planning import await_review

pytestmark = pytest.mark.usefixtures("tenth_of_march")


def test_a_brand_is_a_guess_with_a_reason_and_is_not_applied(home):
    home.add("-20.00", payee="Aldi")
    (transaction,), (group,) = home.items("/transactions"), home.items("/suggestions")
    assert (transaction["suggested_category"], transaction["lines"][0]["category"]) == ("Food", None)
    assert (group["category"], group["sure"], group["reason"]) == ("Food", False, "Aldi is known for groceries")
    with home.agent() as agent:
        assert 'unsure, "Food" 50% (Aldi is known for groceries)' in agent.text("suggest_categories")
        assert 'suggested "Food"' in agent.text("get_transactions")


def test_the_usual_category_of_an_entry_is_never_a_guess(home):
    assert home.add("-20.00", payee="Aldi", usual_category=True)["lines"][0]["category"] is None


def test_history_comes_before_a_brand(home):
    home.add("-9.00", "Fun", "2026-01-05", payee="Aldi")
    assert home.add("-20.00", payee="Aldi")["suggested_category"] == "Fun"


def test_nothing_is_guessed_against_the_category_that_a_transaction_came_with(home):
    await_review(home, [home.add("-20.00", "Fun", payee="Aldi")])
    (group,) = home.items("/suggestions")
    assert (group["current_category"], group["category"]) == ("Fun", None)


def test_a_guess_follows_the_budgets_categories(home):
    home.add("-20.00", payee="Quillon Pharmacy")
    (group,) = home.items("/suggestions")
    assert (group["category"], group["reason"].endswith("no category is named for that")) == (None, True)
    category = home.post("/categories", name="Gesundheit", group="Leben")
    assert home.items("/transactions")[0]["suggested_category"] == "Gesundheit"
    home.patch(f"/categories/{category['id']}", hidden=True)
    assert home.items("/transactions")[0]["suggested_category"] is None


def test_a_list_that_needs_no_suggestion_looks_for_none(home, monkeypatch):
    home.post("/accounts", name="Brokerage", off_budget=True)
    monkeypatch.delattr(suggested_categories, "Suggester")
    home.add("-20.00", "Fun", payee="Aldi")
    home.add("-21.00", account="Brokerage", payee="Aldi")
    home.add("-22.00", payee="Brokerage")
    assert {one["suggested_category"] for one in home.items("/transactions")} == {None}


def test_categorizing_looks_for_no_suggestion(home, monkeypatch):
    transaction = home.add("-20.00", payee="Aldi")
    monkeypatch.delattr(suggested_categories, "Suggester")
    assert home.patch(f"/transactions/{transaction['id']}", category="Fun")["suggested_category"] is None


def test_a_rule_that_was_made_later_comes_before_history_and_brands(home):
    home.add("-9.00", "Food", "2026-01-05", payee="Aldi")
    large, small = home.add("-200.00", payee="Aldi"), home.add("-2.00", payee="Aldi")
    add_rule(home, when("amount", "lt", "-100.00"), sets("category", "Home"))
    found = [home.get(f"/transactions/{one['id']}") for one in (large, small)]
    assert [(one["suggested_category"], one["lines"][0]["category"]) for one in found] == [
        ("Home", None),
        ("Food", None),
    ]
    group = home.items("/suggestions")[0]
    assert (group["category"], group["sure"], group["reason"]) == ("Home", True, "one of your rules puts it there")
