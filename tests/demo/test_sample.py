"""The sample budget must tell the same story on whichever day it is made."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from pursefold.demo.budget import create_sample_budget
from tests.support.rest import Household


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("today", ["2027-01-01", "2028-02-29"])
def test_the_sample_has_history_up_to_today_and_something_left_to_do(user, set_time, today):
    set_time(f"{today}T09:00Z")
    home = Household(user, user.token(), create_sample_budget(user.caller))

    month = home.get(f"/months/{today[:7]}")
    balances = {one["name"]: one["balance"] for group in month["groups"] for one in group["categories"]}
    overspent = {name: balance for name, balance in balances.items() if balance and Decimal(balance) < 0}
    assert overspent == {"Dining out": "-25.50", "Work travel": "-162.00"}
    assert Decimal(month["to_budget"]) > 0
    assert home.get("/transactions")["items"][0]["date"] == today
    assert len(home.get("/proposals")["items"]) == 1
    assert all(
        transaction["date"] >= str(date.fromisoformat(today) - timedelta(days=2))
        for transaction in home.rows()
        if not transaction["cleared"]
    )
    assert home.faults() == []
    assert len(home.get("/accounts/Mortgage/loan")["payments"]) == 14
    assert all(Decimal(home.get("/accounts/Pension/gains")[name]) for name in ("contributions", "gains"))
    assert "Categorizing agent" in str(home.get("/changes")["items"][0]["actor"])
    assert all(
        Decimal(one["balance"]) > 0 for one in home.get("/accounts")["items"] if one["name"] in ("Checking", "Cash")
    )
