"""A starting balance is no income, spending or growth, whatever its account, payee or category."""

import pytest

MARCH = {"start_date": "2026-03-01", "end_date": "2026-03-31"}
CUT = {"start_date": "2026-03-02", "end_date": "2026-03-20"}


@pytest.fixture
def home(home, set_time):
    """Besides 2,000 earned and 500 spent, it starts with 8,000, a card's debt in Home, and 50,000 off budget."""
    set_time("2026-03-20T12:00Z")
    for name, balance, off_budget in (("Current", "8000", False), ("Card", "-700", False), ("Pension", "50000", True)):
        home.post("/accounts", name=name, off_budget=off_budget, starting_balance=balance, starting_date="2026-03-05")
    home.patch(f"/transactions/{home.rows(account='Card')[0]['id']}", category="Home")
    home.patch("/payees/Starting Balance", name="Day One")
    home.add("2000.00", "Salary", account="Current")
    home.add("-500.00", "Food", account="Card")
    return home


def cash_flow(home, dates):
    total = home.get("/reports/cash-flow", **dates)["total"]
    return [total[name] for name in ("income", "spent", "saved", "savings_rate_percent", "starting_balances")]


@pytest.mark.parametrize("dates", [MARCH, CUT], ids=["a whole month", "a part of one"])
def test_cash_flow_shows_it_apart_with_a_category_or_without(home, dates):
    expected = ["2000.00", "-500.00", "1500.00", "75.0", "7300.00"]
    assert cash_flow(home, dates) == expected
    for transaction in home.rows(payee="Day One"):
        home.patch(f"/transactions/{transaction['id']}", category=None)
    assert cash_flow(home, dates) == expected
    assert [home.get("/transactions", flow=flow)["total"] for flow in ("income", "spending")] == ["2000.00", "-500.00"]


def test_only_the_mark_makes_a_starting_balance(home):
    home.add("40.00", "Starting Balances", payee="Starting Balance")
    assert cash_flow(home, MARCH)[0] == "2040.00"


def test_the_month_counts_it_and_says_so(home, agent):
    month = home.month()
    assert (month["to_budget"], month["income"], month["spent"]) == ("10000.00", "10000.00", "-1200.00")
    assert (month["starting_balances_in_income"], month["starting_balances_in_spent"]) == ("8000.00", "-700.00")
    assert "income 2000.00, budgeted 0.00, spent -500.00" in agent.text("get_budget_month")


def test_a_cards_debt_is_no_spending(home, agent):
    for tool in ("spending_by_category", "budget_vs_actual", "spending_projection"):
        report = agent.data(tool)
        assert ([one["category"] for one in report["items"]], report["spent"]) == (["Food"], "-500.00")
    assert [one["category"] for one in agent.data("category_trends")["items"]] == ["Food"]
    assert agent.data("get_category_balance", category="Home")["total"] == "0.00"
    overview = agent.data("get_overview")
    assert ([one["spent"] for one in overview["groups"]], overview["comparison"]["more_spent"]) == (
        ["-500.00"],
        "500.00",
    )


def test_it_is_in_no_average(home, set_time):
    set_time("2026-04-10T12:00Z")
    home.post("/months/2026-04/fill", source="average")
    assert home.envelopes("budgeted", "2026-04") == {"Food": "500.00"}


def test_it_is_no_growth(home, agent):
    worth = agent.data("get_net_worth")
    assert (worth["closing"], worth["change"], worth["starting_balances"]) == ("58800.00", "1500.00", "57300.00")
    assert {one["account"]: one["change"] for one in worth["accounts"]} == {
        "Current": "2000.00",
        "Card": "-500.00",
        "Pension": "0.00",
    }
    assert agent.data("get_overview")["worth"]["change"] == "1500.00"
    for start_date in ("2026-03-01", "2025-01-01"):
        history = agent.data("balance_history", account="Current", start_date=start_date)
        assert (history["closing_balance"], history["change"]) == ("10000.00", "2000.00")
        assert history["items"][-1]["change"] == "2000.00"


def test_a_lists_total_names_its_share(home, agent):
    assert "Of that, 8000.00 is starting balances" in agent.text("get_transactions", account="Current")
    assert home.get("/reports/register", **MARCH)["starting_balances"] == "57300.00"


def test_the_tracker_lists_it_as_neither_credit_nor_expense(home):
    with home.agent(toolset="simple") as agent:
        assert [one["amount"] for one in agent.data("list_credits")["items"]] == ["2000.00"]
        assert [one["amount"] for one in agent.data("list_expenses")["items"]] == ["500.00"]
        assert agent.data("get_balance") == {
            "starting_balances": "7300.00",
            "total_credited": "2000.00",
            "total_spent": "500.00",
            "balance": "8800.00",
        }


def test_it_is_no_repeating_charge_no_payee_history_and_no_pay(home):
    for month in range(1, 5):
        home.post("/accounts", name=f"Card {month}", starting_balance="-90", starting_date=f"2025-{month + 8:02}-05")
    assert home.get("/repeating-charges")["items"] == []
    home.add("15.00", payee="Starting Balance")
    assert [one["category"] for one in home.get("/suggestions")["items"]] == [None]
    home.post("/accounts", name="Later", starting_balance="300", starting_date="2026-03-25")
    assert home.get("/forecast")["next_pay"] is None
