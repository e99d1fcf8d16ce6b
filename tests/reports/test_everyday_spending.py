"""The forecast's band. Today is 2026-03-10, which leaves 22 days of March."""

import pytest

from tests.support.automation import add_schedule, monthly
from tests.support.planning import add_envelopes, set_target


@pytest.fixture(autouse=True)
def _tenth_of_march(set_time):
    set_time("2026-03-10T12:00Z")


def band(home, end_date="2026-03", **query):
    return home.get("/forecast", end_date=end_date, **query)["everyday_spending"]


def estimates(home, end_date="2026-03", **query):
    found = band(home, end_date, **query)
    return found and {one["category"]: (one["as_budgeted"], one["at_recent_pace"]) for one in found["envelopes"]}


def spend_ten_a_day(home, category="Food", account="Checking"):
    """The three months up to today have 90 days."""
    for month in ("2025-12", "2026-01", "2026-02"):
        home.add("-300.00", category, f"{month}-11", account, payee="Market")


def test_the_band_lies_between_the_envelopes_and_the_recent_pace_and_the_line_stays(home, agent):
    home.add("1250.00", "Salary")
    spend_ten_a_day(home)
    home.budget("2026-03", Food="440.00")
    forecast = home.get("/forecast", end_date="2026-03")
    found = forecast["everyday_spending"]
    assert (forecast["closing_balance"], forecast["first_below_zero"]) == ("350.00", None)
    assert (found["as_budgeted"], found["at_recent_pace"]) == ("-440.00", "-220.00")
    assert found["days"][0] == {"date": "2026-03-10", "low": "330.00", "high": "340.00"}
    assert found["closing"] == found["lowest"] == {"date": "2026-03-31", "low": "-90.00", "high": "130.00"}
    assert (found["may_be_below_zero"], found["first_below_zero"]) == ("2026-03-27", None)
    assert (
        "With the band of everyday spending (as budgeted -440.00, at recent pace -220.00) it is -90.00 to 130.00 on "
        "2026-03-31, and may go below zero on 2026-03-27."
    ) in agent.text("forecast_balance", end_date="2026-03")


def test_a_month_that_is_not_budgeted_yet_is_like_the_one_before(home):
    home.budget("2026-03", Food="400.00")
    home.budget("2026-05", Food="100.00")
    assert estimates(home, "2026-06") == {"Food": ("-1000.00", None)}


@pytest.mark.parametrize("payee", ["Landlord", None])
def test_a_scheduled_bill_counts_neither_in_its_envelope_nor_in_the_pace(home, payee):
    for month in ("2025-12", "2026-01", "2026-02"):
        home.add("-880.00", "Home", f"{month}-15", payee="Landlord")
    add_schedule(home, payee=payee)
    home.budget("2026-03", Home="1000.00")
    assert estimates(home, "2026-04") == {"Home": ("-200.00", None)}


def test_money_that_waits_for_next_months_bill_is_not_spent(home):
    add_schedule(home, recurrence=monthly("2026-04-01"))
    add_schedule(home, name="Pay", payee="Work", category="Salary", amount="2000", recurrence=monthly("2026-03-25"))
    home.budget("2026-03", Home="900.00")
    assert band(home, "2026-12") is None


@pytest.mark.parametrize(
    ("due", "left"), [("2026-04-05", "-500.00"), ("2026-07-20", "-500.00"), ("2027-01-20", "-600.00")]
)
def test_what_an_envelope_saves_for_a_rare_bill_is_not_spent(home, due, left):
    add_schedule(home, amount="-500", recurrence={"start": due, "frequency": "once"})
    home.budget("2026-03", Home="100.00")
    assert estimates(home, "2026-12") == {"Home": (left, None)}


def test_a_purchase_entered_ahead_counts_once(home):
    spend_ten_a_day(home)
    home.budget("2026-03", Food="400.00")
    home.add("-50.00", "Food", "2026-03-20")
    home.add("-70.00", "Food", "2026-04-20")
    assert estimates(home, "2026-04") == {"Food": ("-680.00", "-400.00")}


def test_savings_and_a_cards_old_debt_are_no_spending(home):
    add_envelopes(home, "Holiday", "Old debt")
    home.post("/categories", name="Emergency fund", group="Saving for")
    home.post("/accounts", name="Visa", kind="credit_card", starting_balance="-3000", carry_debt=True)
    debt = next(name for name in home.envelopes() if "Visa" in name)
    set_target(home, "Holiday", "by_date", "2000", due_date="2026-08-01")
    home.budget("2026-03", Holiday="300.00", **{"Emergency fund": "5000.00", debt: "200.00"})
    assert band(home, "2026-12") is None


def test_uncategorized_spending_sets_a_pace_and_uncategorized_pay_does_not_hide_it(home):
    spend_ten_a_day(home, None)
    home.add("5000.00", date="2026-02-01")
    assert estimates(home) == {None: (None, "-220.00")}


def test_a_card_purchase_counts_once_whether_or_not_the_cards_payment_is_scheduled(home):
    home.post("/accounts", name="Visa", kind="credit_card")
    home.add("5000.00", "Salary")
    spend_ten_a_day(home, account="Visa")
    home.add("-600.00", date="2026-03-01", payee="Visa")

    def paces():
        found = (band(home, **query) for query in ({}, *({"account": one} for one in ("Visa", "Checking", "Savings"))))
        return [one and one["at_recent_pace"] for one in found]

    assert paces() == ["-220.00", "-220.00", "-220.00", None]
    add_schedule(home, payee="Visa", category=None, amount="-300", recurrence=monthly("2026-03-28"))
    assert paces() == ["-220.00", "-220.00", None, None]


def test_accounts_share_an_envelope_as_they_did_lately(home):
    home.add("-30.00", "Food", "2026-02-20")
    home.add("-10.00", "Food", "2026-02-21", "Savings")
    home.budget("2026-03", Food="400.00")
    home.post("/accounts", name="House", kind="property")
    assert [band(home, account=one)["as_budgeted"] for one in ("Checking", "Savings")] == ["-300.00", "-100.00"]
    assert band(home, account="House") is None


def test_the_forecast_and_funding_agree_on_the_next_pay_and_on_the_everyday_envelopes(home):
    home.add("2000.00", "Salary")
    for name, amount, day in [("Interest", "5", 12), ("Small pay", "900", 20), ("Large pay", "3000", 25)]:
        add_schedule(
            home, name=name, payee=name, category="Salary", amount=amount, recurrence=monthly(f"2026-03-{day}")
        )
    add_schedule(home)
    home.budget("2026-02", Fun="80.00")
    home.budget("2026-03", Food="220.00", Home="950.00")
    funding = home.get("/months/2026-03/funding")["until_next_pay"]
    assert home.get("/forecast")["next_pay"]["name"] == funding["schedule"] == "Small pay"
    assert estimates(home) == {one["category"]: (f"-{one['available']}", None) for one in funding["envelopes"]}
    assert band(home)["lowest_before_pay"]["date"] == "2026-03-19"
