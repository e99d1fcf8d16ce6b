"""The oldest money is spent first."""

import datetime as dt
from collections import deque
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.age_of_money import CashDay, CashHistory
from tests.support.abroad import open_abroad


@pytest.fixture(autouse=True)
def _in_march(set_time):
    set_time("2026-03-20T12:00Z")


def report(home, **dates):
    return home.get("/reports/age-of-money", **dates)


def ages(home):
    return [one["age"] for one in report(home)["payments"]]


@given(st.lists(st.tuples(st.integers(0, 9), st.lists(st.integers(1, 6), max_size=3)), max_size=12))
def test_it_agrees_with_a_queue_of_coins(days):
    coins, owed, history, payments, expected = deque(), 0, [], [], []
    for number, (money_in, sizes) in enumerate(days):
        day, repaid = dt.date(2026, 1, 1) + dt.timedelta(days=3 * number), min(owed, money_in)
        owed -= repaid
        coins += [day] * (money_in - repaid)
        history.append(CashDay(day, money_in, sum(sizes)))
        for size in sizes:
            used = [coins.popleft() for _ in range(min(size, len(coins)))]
            owed += size - len(used)
            payments.insert(0, (day, size))
            expected.insert(0, Fraction(sum((day - coin).days for coin in used), size))
    assert list(CashHistory(history).ages(payments)) == expected


def test_a_payment_has_the_weighted_age_of_its_money_from_the_starting_balance_on(home):
    home.patch("/accounts/Checking", starting_balance="100.00", starting_date="2026-01-01")
    home.add("900.00", "Salary", "2026-01-31")
    home.add("-400.00", "Home", "2026-02-10")  # 100 of 40 days, and 300 of 10
    home.add("-50.00", "Food", "2026-03-02")
    home.add("-50.00", "Food", "2026-03-25")
    assert ages(home) == [30, 18]
    assert [one["age_of_money"] for one in report(home)["items"]] == [None, 18, 24]


def test_only_the_last_ten_payments_count(home):
    home.add("900.00", "Salary", "2026-01-01")
    home.add("-1.00", "Food", "2026-01-01")
    for number in range(1, 11):
        home.add(f"-{number}.00", "Food", "2026-01-21")
    assert report(home)["items"][-1]["age_of_money"] == 20


def test_a_card_counts_when_it_is_paid_and_moving_cash_changes_nothing(home):
    home.post("/accounts", name="Visa", kind="credit_card")
    home.post("/accounts", name="Pension", kind="investment")
    home.add("900.00", "Salary", "2026-01-01")
    home.add("-80.00", "Food", "2026-01-05", "Visa")
    home.add("-500.00", date="2026-01-10", payee="Savings")
    assert ages(home) == []
    home.add("-80.00", date="2026-01-21", payee="Visa")
    home.add("-30.00", "Home", "2026-01-31", "Savings", payee="Pension")
    lines = [{"amount": "-7.00", "category": "Fun"}, {"amount": "-20.00", "payee": "Savings"}]
    home.add("-27.00", date="2026-02-10", lines=lines)
    found = [(one["payee"], one["amount"], one["age"]) for one in report(home)["payments"]]
    assert found == [(None, "-7.00", 40), ("Pension", "-30.00", 30), ("Visa", "-80.00", 20)]


def test_an_overdraft_has_no_age_and_is_repaid_first(home):
    home.patch("/accounts/Checking", starting_balance="-100.00", starting_date="2026-01-01")
    home.add("-50.00", "Food", "2026-01-05")
    home.add("150.00", "Salary", "2026-01-10")
    home.add("200.00", "Salary", "2026-02-10")
    home.add("-60.00", "Food", "2026-02-15")
    assert ages(home) == [5, 0]


def test_another_currency_counts_in_the_budgets(home):
    open_abroad(home, "Yen")
    home.add("10000", "Salary", "2026-03-01", "Yen")
    home.add("67.00", "Salary", "2026-03-09")
    home.add("-134.00", "Food", "2026-03-11")
    assert ages(home) == [6]


def test_days_in_hand_are_net_of_cards_over_a_years_spending(home, agent):
    home.post("/accounts", name="Visa", kind="credit_card")
    home.post("/accounts", name="Pension", kind="investment", starting_balance="9000.00", starting_date="2024-01-01")
    home.add("9000.00", "Salary", "2024-06-01")
    home.add("-1000.00", "Home", "2025-03-31")
    home.add("-3540.00", "Food", "2025-04-01", "Visa")  # 354 days to today
    today = report(home)["items"][-1]
    assert [today[name] for name in ("in_hand", "spent_a_day", "days_in_hand")] == ["4460.00", "-10.00", 446]
    assert "age of money 303, spending in hand 446" in agent.text("monthly_summary")
    home.add("-5000.00", "Fun", account="Visa")
    assert report(home)["items"][-1]["days_in_hand"] == 0


@pytest.mark.parametrize(
    ("first_day", "amount", "days"), [("02-22", "-28.00", None), ("02-21", "-28.00", 72), ("02-21", "28.00", None)]
)
def test_days_in_hand_take_four_weeks_of_spending(home, first_day, amount, days):
    home.patch("/accounts/Checking", starting_balance="100.00", starting_date="2025-01-01")
    home.add(amount, "Food", f"2026-{first_day}")
    assert report(home)["items"][-1]["days_in_hand"] == days


def test_a_range_outside_the_budget_has_nothing(home):
    home.add("-5.00", "Food")
    assert report(home, start_date="2026-04-01")["items"] == report(home, end_date="2026-02-28")["items"] == []
