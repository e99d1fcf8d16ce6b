"""A schedule's amount is in its account's currency, and counts in totals at the latest rate."""

import pytest

from tests.support.abroad import open_abroad, set_rate
from tests.support.automation import add_schedule, monthly
from tests.support.browser import plain_browser
from tests.support.planning import set_target, targets

pytestmark = pytest.mark.usefixtures("tenth_of_march")


def test_it_is_read_shown_and_posted_in_that_currency(home, agent):
    open_abroad(home)
    rent = add_schedule(home, account="Yen", amount="-90000", approximate=True)
    assert [rent[name] for name in ("amount", "min_amount", "currency")] == ["-90000", "-96750", "JPY"]
    assert [(one["amount"], one["currency"]) for one in home.items("/due-dates")] == [("-90000", "JPY")]
    assert "-90000 JPY" in agent.text("get_schedules")
    with plain_browser(home.server, home.user) as client:
        for path in ("schedules", f"schedules/{rent['id']}", "transactions"):
            assert "90,000\xa0JPY" in client.get(f"/budgets/{home.id}/{path}").text
    assert "too many decimals" in home.refuses(422, "POST", "/schedules/Rent/post", amount="-1.50")
    posted = home.post("/schedules/Rent/post", amount="-91000")
    assert (posted["amount"], posted["budget_amount"]) == ("-91000", "-609.70")


def test_an_envelope_is_asked_for_what_the_bill_is_worth(home):
    open_abroad(home)
    add_schedule(home, account="Yen", amount="-90000")
    add_schedule(home, name="Water", payee="Utility", account="Dinars", amount="-1.200")
    set_target(home, "Home", "schedules")
    assert targets(home) == {"Home": "606.90"}
    home.post("/schedules/Rent/post", date="2026-03-10")
    set_rate(home, "JPY", "2026-03-09", "0.01")
    assert targets(home) == {"Home": "606.90"}


def test_moving_it_to_another_currency_needs_its_amount_again(home):
    open_abroad(home)
    set_target(home, "Home", "monthly", "900", due_date="2026-03-15", pay_from="Checking")
    assert "Give its amount in JPY" in home.refuses(422, "PATCH", "/schedules/Home", account="Yen")
    moved = home.patch("/schedules/Home", account="Yen", amount="-100000")
    assert (moved["min_amount"], moved["max_amount"], targets(home)) == ("-100000", "-100000", {"Home": "670.00"})
    bill = {"kind": "monthly", "amount": "9", "due_date": "2026-03-15", "pay_from": "Euros"}
    assert "is in another currency" in home.refuses(422, "PUT", "/categories/Fun/target", **bill)


def test_the_forecast_of_one_account_is_in_its_currency_and_that_of_all_in_the_budgets(home):
    open_abroad(home)
    home.add("100.00", "Salary", "2026-03-01")
    home.add("50000", "Salary", "2026-03-01", account="Yen")
    home.add("-1000", "Food", "2026-03-12", account="Yen")
    add_schedule(home, account="Yen", amount="-20000")
    add_schedule(home, name="Top up", payee="Yen", category=None, amount="-67.00", recurrence=monthly("2026-03-20"))

    def figures(**query):
        found = home.get("/forecast", **query)
        return found["currency"], found["balance"], [one["amount"] for one in found["moves"]], found["closing_balance"]

    assert figures(account="Yen") == ("JPY", "50000", ["-1000", "-20000", "10000"], "39000")
    assert figures() == ("USD", "435.00", ["-6.70", "-134.00"], "294.30")


def test_with_no_rate_it_is_left_out_of_totals_and_says_so(home):
    open_abroad(home, "Yen", day=None)
    assert "no rate for JPY" in add_schedule(home, account="Yen", amount="-90000")["missing_rate"]
    forecast = home.get("/forecast")
    assert (forecast["moves"], '"Rent" is left out' in forecast["assumptions"][-1]) == ([], True)
    assert home.get("/forecast", account="Yen")["closing_balance"] == "-90000"


def test_charges_in_two_currencies_are_two_subscriptions(home):
    open_abroad(home, "Yen", day=None)
    for month in ("01", "02", "03"):
        home.add("-1000", "Fun", f"2026-{month}-05", account="Yen", payee="Stream", budget_amount="-7.00")
        home.add("-10.00", "Fun", f"2026-{month}-06", payee="Stream")
    found = home.get("/repeating-charges")
    charges = [(one["amount"], one["currency"], one["cost_a_year"]) for one in found["items"]]
    assert (charges, found["cost_a_year"]) == ([("-10.00", "USD", "120.00"), ("-1000", "JPY", "84.00")], "204.00")


def test_a_first_budget_schedules_a_bill_in_its_accounts_currency(home):
    open_abroad(home, "Yen", day=None)
    for month, cost in (("01", "-600.00"), ("02", "-605.00"), ("03", "-603.00")):
        home.add("-90000", date=f"2026-{month}-05", account="Yen", payee="Landlord rent", budget_amount=cost)
    home.post("/first-budget")
    (rent,) = home.items("/schedules")
    assert (rent["currency"], abs(int(rent["amount"]) + 90000) < 100) == ("JPY", True)
