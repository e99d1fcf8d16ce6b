"""Paying debts off: one at a time, and by a plan for all."""

import pytest

from tests.support.loans import add_loan, pay, undo


@pytest.fixture(autouse=True)
def today(set_time):
    set_time("2026-01-10T12:00Z")


def payoff(home, **query):
    found = home.get("/accounts/Car/payoff", **query)
    return found["months"], found["interest"], found["last_month"]


def add_two_debts(home):
    add_loan(home, "Car", "3000.00", "12", "100.00")
    add_loan(home, "Sofa", "1000.00", "0", "100.00")


def test_extra_payments_shorten_a_loan(home):
    add_loan(home)
    assert payoff(home) == (22, "562.52", "2027-11")
    assert payoff(home, extra="250.00")[:2] == (14, "375.04")
    assert payoff(home, one_off="9550.00") == (1, "50.00", "2026-02")
    assert payoff(home, one_off="9550.00", one_off_month="2026-03") == (2, "97.75", "2026-03")
    assert "has passed" in home.refuses(422, "GET", "/accounts/Car/payoff", one_off="5", one_off_month="2025-12")


def test_escrow_pays_nothing_off_and_later_terms_count(home):
    add_loan(home, owed="1000.00", rate="0", payment="300.00", escrow="200.00")
    assert payoff(home)[:2] == (10, "0.00")
    home.post("/accounts/Car/terms", date="2026-04-01", payment="600.00")
    assert payoff(home)[:2] == (4, "0.00")


@pytest.mark.parametrize(
    ("payment", "words"), [("20.00", "comes to 50.00"), ("50.00", "never"), ("50.01", "100 years")]
)
def test_a_payment_that_never_pays_it_off_is_named(home, payment, words):
    add_loan(home, payment=payment)
    found = home.get("/accounts/Car/payoff")
    assert (found["months"], found["interest"]) == (None, None)
    assert words in found["warning"]
    assert payoff(home, extra="450.00")[0]
    plan = home.get("/debt-plan")
    assert (plan["schedule"], plan["warnings"]) == ([], [found["warning"]])
    assert home.get("/debt-plan", extra="450.00")["schedule"][-1]["owed"] == "0.00"


def test_a_loan_that_is_paid_off_or_lacks_terms_says_so(home):
    add_loan(home)
    pay(home, "01-05", "10000.00")
    assert payoff(home) == (0, "0.00", None)
    bare = home.post("/accounts", name="Bare", kind="loan", starting_balance="-5.00")
    assert "no interest rate" in home.refuses(422, "GET", "/accounts/Bare/payoff")
    assert home.get("/debt-plan")["without_terms"] == [bare["id"]]
    assert "no debt" in home.refuses(422, "POST", "/debt-plan/targets")


def test_avalanche_saves_interest_and_snowball_ends_the_smallest_first(home):
    add_two_debts(home)
    avalanche, snowball = (home.get("/debt-plan", extra="400", strategy=name) for name in ("avalanche", "snowball"))
    order = [
        [(one["account"], one["planned_payment"], one["months"]) for one in plan["debts"]]
        for plan in (avalanche, snowball)
    ]
    assert order == [[("Car", "500.00", 7), ("Sofa", "100.00", 7)], [("Sofa", "500.00", 2), ("Car", "100.00", 7)]]
    interest = [float(avalanche[name]["interest"]) for name in ("avalanche", "snowball", "without_plan")]
    assert interest == sorted(set(interest))
    assert [one["paid"] for one in snowball["schedule"][:6]] == ["600.00"] * 6  # A finished debt's payment rolls on.
    assert sum(float(one["paid"]) for one in snowball["schedule"]) == pytest.approx(4000 + interest[1])


def test_a_plan_counts_another_currency_at_its_rate(home):
    home.put("/rates/JPY/2026-01-01", rate="0.01")
    add_loan(home, "Flat", "100000", "0", "10000", currency="JPY")
    add_loan(home)
    plan = home.get("/debt-plan")
    assert (plan["owed"], plan["schedule"][0]["paid"]) == ("11000.00", "600.00")


def test_a_plan_becomes_targets_on_the_categories_that_pay(home, agent):
    add_two_debts(home)
    pay(home, "01-05", "100.00")
    assert "Avalanche: 7 payments" in agent.text("plan_debts", extra=400)
    done = agent.data("set_debt_targets", extra=400, strategy="snowball")
    assert {one["category"]: one["amount"] for one in done["targets"]} == {"Sofa": "500.00", "Home": "100.00"}
    assert [one["name"] for one in home.items("/categories") if one["group"] == "Debt payments"] == ["Sofa"]
    assert "interest 30.00, principal 70.00 (estimate)" in agent.text("get_loan", account="Car")


def test_a_card_is_in_the_plan_if_it_carries_debt_and_its_envelope_gets_the_target(home):
    owing = {"kind": "credit_card", "starting_balance": "-900.00"}
    home.post("/accounts", name="Paid in full", **owing)
    visa = home.post("/accounts", name="Visa", carry_debt=True, **owing)
    assert home.get("/debt-plan")["without_terms"] == [visa["id"]]
    home.post("/accounts/Visa/terms", interest_rate="24", payment="30.00")
    (target,) = home.post("/debt-plan/targets", extra="70.00")["targets"]
    assert ("Visa" in target["category"], target["kind"], target["asks"]) == (True, "payoff", "100.00")


def test_targets_from_a_plan_are_undone_as_one(home):
    add_two_debts(home)
    before = home.month("2026-01")
    home.post("/debt-plan/targets", extra="400")
    undo(home)
    assert home.month("2026-01") == before
