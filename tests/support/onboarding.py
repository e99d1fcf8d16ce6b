"""A household that has three months of transactions and no budget."""

from decimal import Decimal

from tests.support.planning import await_review

RENT, POWER, PAY = "Elm Court Rent", "Riverside Electric", "Northwind Payroll"


def enter(home, payee, amounts_by_date, **more):
    for date, amount in amounts_by_date.items():
        home.add(amount, date=date, payee=payee, **more)


def three_months(home, starting_balance="2000.00"):
    """From 11 December to 10 March. It earns 3,000 and spends 3,552."""
    home.post("/accounts", name="Bank", starting_balance=starting_balance, starting_date="2025-12-10")
    bank = {"account": "Bank"}
    enter(home, PAY, dict.fromkeys(["2025-12-28", "2026-01-28", "2026-02-28"], "1000.00"), **bank)
    enter(home, RENT, dict.fromkeys(["2025-12-15", "2026-01-15", "2026-02-15"], "-899.50"), **bank)
    enter(home, POWER, {"2026-01-05": "-60.00", "2026-02-05": "-95.00", "2026-03-05": "-70.00"}, **bank)
    groceries = {"2025-12-11": "-200.00", "2026-01-09": "-150.00", "2026-01-20": "-130.00", "2026-03-10": "-115.00"}
    enter(home, "Safeway", groceries, **bank)
    enter(home, "Holloway", {"2026-01-12": "-20.00", "2026-01-19": "-13.50"}, **bank)
    home.add("-400.00", date="2026-01-30", payee="Savings", **bank)
    await_review(home, [one for one in home.rows() if not one["lines"][0]["transfer_account"]])
    return home


def assert_agrees_with_the_accounts(home, month="2026-03"):
    month = home.month(month)
    assert Decimal(month["to_budget"]) + Decimal(month["balance"]) == sum(map(Decimal, home.balances().values()))
    assert month["last_month_overspent"] == "0.00"
    assert home.faults() == []
