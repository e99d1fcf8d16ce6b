"""Accounts, categories, groups, payees and tags, and what a month makes of them."""

import pytest


@pytest.mark.parametrize(
    ("kind", "more"),
    [("accounts", {}), ("categories", {"group": "Living"}), ("groups", {}), ("payees", {}), ("tags", {})],
)
def test_each_named_thing_is_made_read_renamed_and_deleted(home, kind, more):
    made = home.post(f"/{kind}", name=" Crèche ", **more)
    path = f"/{kind}/{made['id']}"
    assert home.get(path) == made == home.get(f"/{kind}/creche")
    assert made in home.items(f"/{kind}")
    assert "already has that name" in home.refuses(409, "POST", f"/{kind}", name="CRECHE", **more)
    home.refuses(422, "POST", f"/{kind}", name=" ", **more)
    home.post(f"/{kind}", name="Taken", **more)
    home.refuses(409, "PATCH", path, name="taken")
    assert home.patch(path, name="Nursery")["name"] == "Nursery"
    assert '"Nursery"' in home.refuses(409, "DELETE", path)
    home.refuses(409, "DELETE", path, confirm=True, confirm_name="nursery")
    home.delete(path, confirm=True, confirm_name="Nursery")
    home.refuses(404, "GET", path)


def test_a_starting_balance_is_income_only_on_budget(user):
    home = user.new_budget()
    home.post("/accounts", name="Wallet", starting_balance="40.00", starting_date="2026-03-01")
    home.post("/accounts", name="Card", starting_balance="-15.00", starting_date="2026-03-01")
    home.post("/accounts", name="Pension", starting_balance="900.00", starting_date="2026-03-01", off_budget=True)
    assert home.month()["to_budget"] == "25.00"
    assert [(one["group"], one["name"]) for one in home.items("/categories")] == [("Income", "Starting Balances")]


def test_an_account_closes_at_zero_and_its_history_still_counts(home):
    home.add("-5.00", "Food", account="Savings")
    assert "still holds -5.00" in home.refuses(409, "PATCH", "/accounts/Savings", closed=True)
    home.add("-5.00", payee="Savings")
    assert home.patch("/accounts/Savings", closed=True)["closed"]
    assert "closed" in home.refuses(409, "POST", "/transactions", account="Checking", amount=-1, payee="Savings")
    home.refuses(409, "PATCH", "/accounts/Savings", off_budget=True)
    assert home.envelopes("spent") == {"Food": "-5.00"}


def test_an_account_with_money_to_come_does_not_close(home):
    home.add("5.00", date="2199-01-01", account="Savings")
    assert "still holds 5.00" in home.refuses(409, "PATCH", "/accounts/Savings", closed=True)


def test_the_cleared_balance_leaves_out_uncleared_rows_of_earlier_months(home):
    home.add("-5.00", date="2020-01-01", cleared=True)
    transaction = home.add("-7.00", date="2020-01-02")
    assert home.get("/accounts/Checking")["cleared_balance"] == "-5.00"
    home.patch(f"/transactions/{transaction['id']}", cleared=True)
    assert home.get("/accounts/Checking")["cleared_balance"] == "-12.00"


def test_deleting_an_account_leaves_the_far_side_of_its_transfers(home):
    transaction = home.add("-5.00", payee="Savings")
    assert "a balance of 5.00 and 1 transaction" in home.refuses(409, "DELETE", "/accounts/Savings")
    home.delete("/accounts/Savings", confirm=True, confirm_name="Savings")
    assert (home.row(transaction)["payee"], home.balances(), home.faults()) == (None, {"Checking": "-5.00"}, [])


def test_a_deleted_groups_replacement_takes_its_spending_and_its_budgeted_money(home):
    home.post("/categories", name="Other", group="Misc")
    home.budget("2026-03", Food="10.00", Fun="5.00", Other="1.00")
    home.add("-4.00", "Food")
    keys = {"confirm": True, "confirm_name": "Living"}
    for replacement in ({}, {"transfer_to": "Fun"}, {"transfer_to": "Salary"}):
        home.refuses(422, "DELETE", "/groups/Living", **keys, **replacement)
    home.delete("/groups/Living", **keys, transfer_to="Other")
    assert (home.envelopes(), home.month()["to_budget"]) == ({"Other": "12.00"}, "-16.00")


def test_a_category_stays_with_its_kind(home):
    home.refuses(422, "POST", "/categories", name="Bonus", group="Living", income=True)
    home.refuses(422, "PATCH", "/categories/Food", group="Income")
    assert home.post("/categories", name="Bonus", group="Income")["income"]


def test_hidden_categories_count_in_an_envelope_budget_but_not_in_a_tracking_one(home):
    home.budget("2026-03", Food="10.00", Fun="5.00")
    home.add("-4.00", "Fun")
    home.patch("/categories/Fun", hidden=True)
    assert [home.month()[name] for name in ("budgeted", "spent", "to_budget")] == ["15.00", "-4.00", "-15.00"]
    home.refuses(422, "PUT", "/months/2026-03/categories/Salary/budgeted", amount=1)
    home.patch("", mode="tracking")
    home.budget("2026-03", Salary="100.00")
    assert [home.month()[name] for name in ("budgeted", "spent", "to_budget")] == ["10.00", "0.00", None]


def test_a_refund_goes_back_to_its_envelope_and_is_no_income(home):
    home.add("60.00", "Fun", "2026-04-02")
    assert (home.envelopes(month="2026-04"), home.month("2026-04")["income"]) == ({"Fun": "60.00"}, "0.00")


def test_a_months_note_is_set_and_cleared(home):
    assert home.patch("/months/2026-03", notes="A short month")["notes"] == home.month()["notes"] == "A short month"
    assert home.patch("/months/2026-03", notes="")["notes"] is None


@pytest.mark.parametrize(("currency", "exact", "too_fine"), [("JPY", "-1500", "-15.5"), ("KWD", "-1.005", "-1.0005")])
def test_each_currency_keeps_its_own_decimals(user, currency, exact, too_fine):
    home = user.new_household(currency=currency)
    assert home.add(exact)["amount"] == home.balances()["Checking"] == exact
    home.refuses(422, "POST", "/transactions", account="Checking", amount=too_fine)


@pytest.mark.parametrize("fault", [{"currency": "Dollars"}, {"time_zone": "../etc/passwd"}, {"name": ""}])
def test_a_bad_budget_is_not_made(user, fault):
    api = user.api()
    assert api.send("POST", "/budgets", **{"name": "Home"} | fault).status_code == 422
    assert api.items("/budgets") == []
