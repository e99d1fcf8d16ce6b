import random
from decimal import Decimal

import pytest

from tests.support.automation import add_schedule, monthly
from tests.support.planning import add_envelopes, set_target


def moves(forecast):
    return [(move["date"], move["amount"], move["source"]) for move in forecast["moves"]]


def cards(home):
    return {one["account"]: (one["owed"], one["short_by"]) for one in home.get("/card-coverage")["items"]}


def test_a_forecast_counts_missed_bills_today_but_not_missed_pay(home):
    add_schedule(home, recurrence=monthly("2026-03-02"), open_from="2026-03-01")
    pay = {"name": "Pay", "payee": "Work", "category": "Salary", "amount": "2000"}
    add_schedule(home, **pay, recurrence=monthly("2026-03-05"), open_from="2026-03-01")
    home.add("-40.00", "Food", "2026-03-20")
    forecast = home.get("/forecast", account="Checking")
    assert moves(forecast) == [
        ("2026-03-10", "-900.00", "overdue"),
        ("2026-03-20", "-40.00", "entered"),
        ("2026-04-02", "-900.00", "scheduled"),
        ("2026-04-05", "2000.00", "scheduled"),
    ]
    assert (len(forecast["days"]), forecast["first_below_zero"]) == (32, "2026-03-10")
    assert (forecast["lowest"]["balance"], forecast["closing_balance"]) == ("-1840.00", "160.00")
    assert sum("1 missed date" in sentence for sentence in forecast["assumptions"]) == 2


def test_a_scheduled_transfer_moves_each_account_and_not_their_total(home):
    add_schedule(home, payee="Savings", category=None, amount="-100")
    closing = [
        home.get("/forecast", **query)["closing_balance"]
        for query in ({"account": "Checking"}, {"account": "Savings"}, {})
    ]
    assert closing == ["-100.00", "100.00", "0.00"]
    assert home.get("/overview")["bills"] == []


def test_a_bill_paid_a_week_early_is_not_counted_again(home):
    add_schedule(home)
    assert home.add("-900.00", "Home", "2026-03-08", payee="Landlord")["schedule"] == "Rent"
    forecast = home.get("/forecast", end_date="2026-04")
    assert moves(forecast) == [("2026-04-15", "-900.00", "scheduled")]
    assert len(forecast["assumptions"]) == 1


@pytest.mark.parametrize(
    ("date", "typed_payee", "exact_date"),
    [("2026-03-06", "Landlord", False), ("2026-03-08", "LL PROP 4471", False), ("2026-03-08", "Landlord", True)],
    ids=["nine days early", "its payee corrected", "off an exact date"],
)
def test_a_payment_that_the_schedule_did_not_link_is_not_counted_again(home, date, typed_payee, exact_date):
    add_schedule(home, exact_date=exact_date)
    payment = home.add("-900.00", "Home", date, payee=typed_payee)
    assert home.patch(f"/transactions/{payment['id']}", payee="Landlord")["schedule"] is None
    forecast = home.get("/forecast", end_date="2026-04")
    assert moves(forecast) == [("2026-04-15", "-900.00", "scheduled")]
    assert f'"Rent" of 2026-03-15 is taken as paid by {payment["id"]} of {date}.' in forecast["assumptions"]


def test_a_schedule_in_a_closed_account_is_left_out_and_named(home):
    add_schedule(home, account="Savings")
    home.patch("/accounts/Savings", closed=True)
    forecast = home.get("/forecast")
    assert forecast["moves"] == []
    assert '"Rent" is left out' in forecast["assumptions"][1]


def test_looking_too_far_is_refused(home):
    assert len(home.get("/forecast", end_date="2027-03-11")["days"]) == 367
    for end in ("2027-03-12", "yesterday"):
        assert "between today" in home.refuses(422, "GET", "/forecast", end_date=end)
    set_target(home, "Home", "schedules")
    assert "5 years" in home.refuses(422, "GET", "/months/2200-12/targets")


def test_old_debt_stays_with_its_own_card_and_other_gaps_are_shared(home):
    add_envelopes(home, "Old debt")
    for card in ("Visa", "Amex"):
        home.post("/accounts", name=card)
    home.put("/months/2026-01/categories/Old debt/carryover", enabled=True)
    home.add("-2000.00", "Old debt", "2026-01-01", "Visa")
    home.add("1000.00", "Salary")
    home.budget("2026-03", Food="600.00", **{"Old debt": "100.00"})
    home.add("-300.00", "Food", account="Amex")
    assert cards(home) == {"Visa": ("2000.00", "1900.00"), "Amex": ("300.00", "0.00")}
    home.add("-40.00")
    assert cards(home) == {"Visa": ("2000.00", "1910.00"), "Amex": ("300.00", "30.00")}
    assert home.get("/card-coverage")["uncategorized"] == "40.00"


@pytest.mark.parametrize("seed", range(3))
def test_what_is_covered_can_be_paid_without_touching_any_envelope(home, seed):
    chance = random.Random(seed)
    home.post("/accounts", name="Visa")
    home.add("3000.00", "Salary", "2026-01-01")
    home.add("-900.00", "Food", "2026-02-01", "Visa")
    home.put("/months/2026-01/categories/Fun/carryover", enabled=True)
    for month in ("2026-01", "2026-02", "2026-03"):
        home.budget(month, **{name: chance.randrange(300) for name in ("Food", "Home", "Fun")})
        for day in range(2, 8):
            category, account = chance.choice(["Food", "Home", "Fun", None]), chance.choice(["Visa", "Checking"])
            home.add(-chance.randrange(1, 150), category, f"{month}-0{day}", account)
    home.post("/months/2026-03/hold", amount="25")
    month = home.month()
    claims = [*home.envelopes().values(), month["to_budget"], month["held_for_next_month"]]
    unclaimed = Decimal(home.balances()["Checking"]) - sum(max(Decimal(claim), 0) for claim in claims)
    assert Decimal(home.get("/card-coverage")["covered"]) == max(unclaimed, 0)


def test_only_an_on_budget_card_in_an_envelope_budget_is_covered(home, user):
    home.post("/accounts", name="Loan", off_budget=True, starting_balance="-5")
    assert cards(home) == {}
    assert "off budget" in home.refuses(422, "GET", "/card-coverage", account="Loan")
    tracking = user.new_household("Tracked", mode="tracking")
    assert "tracking" in tracking.refuses(422, "GET", "/card-coverage")
    assert tracking.get("/overview")["cards"] == []


def test_net_worth_counts_every_account_up_to_today(home):
    home.post("/accounts", name="Loan", off_budget=True, starting_balance="-500", starting_date="2026-01-01")
    home.add("1000.00", "Salary", "2026-01-20")
    home.add("-200.00", "Home", "2026-03-01", payee="Loan")
    home.add("-30.00", "Food")
    home.add("-7.00", "Food", "2026-03-11")
    worth = home.get("/months/2026-12/net-worth")
    assert [(one["date"], one["assets"], one["debts"], one["change"]) for one in worth["items"]] == [
        ("2026-01-31", "1000.00", "-500.00", "1000.00"),
        ("2026-02-28", "1000.00", "-500.00", "0.00"),
        ("2026-03-10", "770.00", "-300.00", "-30.00"),
    ]
    latest = home.get("/months/2026-03/net-worth", months=1)
    assert (latest["opening"], latest["closing"]) == ("500.00", "470.00")
    assert [(one["account"], one["change"]) for one in latest["accounts"]] == [
        ("Checking", "-230.00"),
        ("Loan", "200.00"),
    ]


@pytest.mark.parametrize("month", ["1900-01", "2026-03", "2027-01"])
def test_an_empty_budget_has_an_overview(user, month):
    overview = user.new_budget().get("/overview", month=month)
    assert (overview["worth"]["net_worth"], overview["uncategorized"]["transactions"]) == ("0.00", 0)
