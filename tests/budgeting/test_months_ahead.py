"""What later months have budgeted, hold or must pay."""

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold
from tests.support.automation import add_schedule, monthly
from tests.support.planning import chat, set_target


def left(home):
    month = home.month()
    return month["to_budget"], month["budgeted_later"], month["left_to_budget"]


@pytest.mark.parametrize("amount", ["0", "-250.00"])
def test_releasing_a_hold_does_not_bring_back_the_automatic_one(user, amount):
    export = ActualExport.household()
    export.add(300000, "Salary")
    export.budget(202603, "Salary", carryover=1)
    export.insert("zero_budget_months", id="2026-03", buffered=25000)
    home = ImportedHousehold(user, export)
    with chat(home) as call:
        text, _ = call("hold_for_next_month", amount=amount)
    assert text.startswith("Released 250.00.")
    assert (home.month()["held_for_next_month"], home.month()["to_budget"]) == ("0.00", "3000.00")


def test_an_automatic_hold_can_be_released_and_the_release_undone(user):
    export = ActualExport.household()
    export.add(25000, "Salary")
    export.budget(202603, "Salary", carryover=1)
    home = ImportedHousehold(user, export)
    assert home.post("/months/2026-03/hold", amount="0")["held_for_next_month"] == "0.00"
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")
    assert home.month()["held_for_next_month"] == "250.00"


def test_later_months_use_the_hold_and_their_own_income_before_to_budget(home):
    home.add("500.00", "Salary")
    home.budget("2026-04", Food="300.00")
    assert left(home) == ("500.00", "300.00", "200.00")
    home.add("100.00", "Salary", "2026-04-25")
    home.add("900.00", "Salary", "2026-05-25")
    assert left(home) == ("500.00", "200.00", "300.00")
    home.post("/months/2026-03/hold", amount="150.00")
    assert left(home) == ("350.00", "50.00", "300.00")
    home.budget("2026-04", Food="9000.00")
    assert left(home) == ("350.00", "350.00", "0.00")


def test_money_that_a_later_month_has_budgeted_is_not_offered_again(home):
    home.add("500.00", "Salary")
    home.budget("2026-04", Food="470.00")
    set_target(home, "Home", "monthly", "100")
    with chat(home) as call:
        assert "Later months have budgeted 470.00 of To Budget, which leaves 30.00." in call("get_overview")[0]
        assert call("can_afford", category="Fun", amount=80)[1]["not_found"] == "50.00"
        text, funded = call("fund_targets")
    assert (funded["added"], funded["short_by"], funded["left_to_budget"]) == ("30.00", "70.00", "0.00")
    assert ("What is left" in text, home.month("2026-04")["to_budget"]) == (False, "0.00")


@pytest.mark.parametrize(
    ("due", "budgeted_in_april", "verdict"),
    [
        ("2026-04-09", "0", "No: short by 631.00."),
        ("2026-04-09", "600.00", "No: short by 31.00."),
        ("2026-04-09", "5000.00", "Yes: 70.00 would be left."),
        ("2026-04-10", "0", "Yes: 70.00 would be left."),
        ("2026-03-31", "5000.00", "No: short by 631.00."),
    ],
)
def test_a_purchase_leaves_enough_for_30_days_of_bills(home, due, budgeted_in_april, verdict):
    home.budget("2026-03", Home="720.00")
    home.budget("2026-04", Home=budgeted_in_april)
    add_schedule(home, amount="-701", recurrence=monthly(due))
    with chat(home) as call:
        text, _ = call("can_afford", category="Home", amount=650)
    assert text.startswith(verdict)
    assert ("It fits in 2026-03" in text) == (due == "2026-04-09" and verdict.startswith("No"))


def test_money_for_a_bill_of_next_month_is_not_offered_even_once_it_is_entered(home):
    home.budget("2026-03", Home="920.00")
    add_schedule(home, recurrence=monthly("2026-04-01"))
    with chat(home) as call:
        assert call("can_afford", category="Fun", amount=50)[1]["not_found"] == "30.00"
        call("post_schedule", schedule="Rent", date="2026-04-01")
        assert call("can_afford", category="Fun", amount=50)[1]["not_found"] == "30.00"
