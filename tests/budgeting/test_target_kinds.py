import pytest

from tests.support.moving import Moved, YnabPlan, archive_of
from tests.support.planning import chat, set_target, targets


def undo(home):
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")


def test_a_weekly_target_asks_for_each_of_its_weekdays_in_the_month(home):
    home.budget("2026-02", Home="15.00", Fun="15.00")
    made = set_target(home, "Food", "weekly", "20", weekdays=["FR", "MO", "MO"])
    assert (made["weekdays"], made["next_due"]) == (["MO", "FR"], "2026-03-02")
    assert home.items("/changes")[0]["summary"] == 'Set the target of "Food": 20.00 for each Monday, Friday'
    set_target(home, "Home", "refill", "20", weekdays=["SU"])
    set_target(home, "Fun", "weekly", "20", weekdays=["SU"], cap="60")
    assert targets(home) == {"Food": "180.00", "Home": "85.00", "Fun": "45.00"}
    assert targets(home, month="2026-04")["Food"] == "160.00"


def test_a_percentage_is_of_income_that_was_received_and_not_of_a_starting_balance(home):
    home.post("/categories", name="Tips", group="Income", income=True)
    home.post("/accounts", name="Wallet", starting_balance="5000.00")
    home.add("800.00", "Salary", "2026-02-25")
    home.add("1000.05", "Salary")
    home.add("200.00", "Tips")
    set_target(home, "Food", "percent", percent="10")
    set_target(home, "Home", "percent", percent="12.5", income_category="Tips")
    set_target(home, "Fun", "percent", percent="10", of_last_month=True)
    assert targets(home) == {"Food": "120.01", "Home": "25.00", "Fun": "80.00"}
    assert targets(home, month="2026-04") == {"Food": "0.00", "Home": "0.00", "Fun": "120.01"}


def test_a_percentage_follows_its_income_category_into_another_or_goes_with_it(home):
    home.post("/categories", name="Tips", group="Income", income=True)
    set_target(home, "Home", "percent", percent="50", income_category="Tips")
    home.delete("/categories/Tips", confirm=True, confirm_name="Tips", transfer_to="Salary")
    assert targets(home, "income_category") == {"Home": "Salary"}
    undo(home)
    assert "dropping 1 target" in home.delete("/categories/Tips", confirm=True, confirm_name="Tips")["summary"]
    undo(home)
    assert targets(home, "income_category") == {"Home": "Tips"}


@pytest.mark.parametrize(
    ("terms", "asked"),
    [
        ({"due_date": "2026-05-31"}, ["333.34", "343.33", "343.33", "0.00"]),
        ({"amount": "400"}, ["400.00", "400.00", "220.00", "0.00"]),
    ],
)
def test_a_payoff_target_brings_a_debt_and_its_interest_to_zero(home, terms, asked):
    home.add("5000.00", "Salary")
    home.add("-1000.00", "Home")
    home.add("-20.00", "Home", "2026-04-03")
    set_target(home, "Home", "payoff", **terms)
    assert "Turned carry-over on" in home.items("/changes")[0]["summary"]
    assert [home.post(f"/months/2026-0{month}/funding")["added"] for month in range(3, 7)] == asked
    assert (targets(home, "state", "2026-06"), home.month("2026-06")["to_budget"]) == ({"Home": "ended"}, "3980.00")


def test_a_payoff_that_is_late_asks_for_all_the_rest(home):
    home.add("-90.00", "Home")
    set_target(home, "Home", "payoff", due_date="2026-04-30")
    assert targets(home, month="2026-07") == {"Home": "90.00"}


def test_a_snooze_silences_one_month_and_can_be_undone(home):
    set_target(home, "Food", "by_date", "300", due_date="2026-05-01")
    with chat(home) as call:
        assert call("snooze_target", category="Food")[0].endswith("snoozed")
    assert (targets(home), targets(home, month="2026-04")) == ({"Food": "0.00"}, {"Food": "150.00"})
    home.put("/months/2026-04/categories/Food/snooze")
    assert [targets(home, "state", month)["Food"] for month in ("2026-03", "2026-04")] == ["snoozed", "snoozed"]
    assert home.put("/months/2026-03/categories/Food/snooze", snoozed=False)["short_by"] == "100.00"
    undo(home)
    assert targets(home, "state") == {"Food": "snoozed"}
    assert set_target(home, "Food", "monthly", "10")["state"] == "short"
    assert "has no target" in home.refuses(404, "PUT", "/months/2026-03/categories/Fun/snooze")


def test_every_kind_and_a_snooze_come_back_from_an_archive(home):
    set_target(home, "Food", "weekly", "20", weekdays=["MO", "FR"])
    set_target(home, "Home", "percent", percent="12.50", income_category="Salary", of_last_month=True)
    set_target(home, "Fun", "payoff", "25")
    home.put("/months/2026-03/categories/Food/snooze")
    copy = Moved(home.user, archive_of(home))
    assert copy.get("/months/2026-03/targets") == home.get("/months/2026-03/targets")


def test_ynabs_target_to_pay_off_a_card_brings_its_envelope_to_zero(user, set_time):
    set_time("2026-03-20T12:00Z")
    plan = YnabPlan()
    plan.account("Visa", type="creditCard")
    plan.category("Visa", "Credit Card Payments", goal_type="TBD", goal_target=0, goal_target_month="2026-06-01")
    plan.add(-800_000, "Inflow: Ready to Assign", account="Visa")
    assert targets(Moved(user, plan.json())) == {"Visa": "200.00"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": "weekly", "amount": "5"}, "needs weekdays"),
        ({"kind": "monthly", "amount": "5", "weekdays": ["MO"]}, "takes no weekdays"),
        ({"kind": "refill", "amount": "5", "weekdays": ["MO"], "due_date": "today"}, "not both"),
        ({"kind": "percent", "percent": "101"}, "100"),
        ({"kind": "percent", "percent": "5", "income_category": "Fun"}, "not an income category"),
        ({"kind": "payoff"}, "either amount or due_date"),
        ({"kind": "payoff", "amount": "5", "due_date": "2026-09-01"}, "not both"),
        ({"kind": "payoff", "due_date": "2026-02-01"}, "has passed"),
    ],
)
def test_terms_that_make_no_sense_are_refused(home, fields, cause):
    assert cause in home.refuses(422, "PUT", "/categories/Food/target", **fields)
