"""Updating a value, and telling contributions from gains."""

import pytest

from tests.support.loans import last_change, pay, remove, undo
from tests.support.statements import import_lines


@pytest.fixture(autouse=True)
def pension(home, set_time):
    set_time("2026-04-20T12:00Z")
    home.post("/accounts", name="Pension", kind="investment", starting_balance="20000.00", starting_date="2026-03-01")


def value(home, amount, day, account="Pension"):
    return home.post(f"/accounts/{account}/value", value=amount, date=f"2026-{day}")


def figures(home, **dates):
    found = home.get("/accounts/Pension/gains", **dates)
    return found["contributions"], found["gains"], found["value"]


def test_a_value_stays_true_whatever_is_entered_before_it(home):
    assert value(home, "20750.00", "03-20")["gain"] == "750.00"
    paid = pay(home, "03-10", "400.00", "Pension")
    assert figures(home) == ("400.00", "350.00", "20750.00")
    home.patch(f"/transactions/{paid['id']}", date="2026-03-25")
    assert figures(home) == ("400.00", "750.00", "21150.00")
    undo(home)
    remove(home, paid)
    home.patch("/accounts/Pension", starting_balance="21000.00")
    assert figures(home) == ("0.00", "-250.00", "20750.00")


def test_values_and_contributions_are_undone_in_any_order(home):
    changes = []
    for step in (
        lambda: value(home, "21000.00", "04-10"),
        lambda: value(home, "20750.00", "03-20"),
        lambda: pay(home, "03-10", "400.00", "Pension"),
    ):
        step()
        changes.append(last_change(home))
    taken_back = undo(home, changes[1])
    assert (figures(home, end_date="2026-03-31")[2], figures(home)[2]) == ("20400.00", "21000.00")
    undo(home, changes[0])
    undo(home, changes[2])
    assert figures(home) == ("0.00", "0.00", "20000.00")
    undo(home, taken_back)
    assert figures(home) == ("0.00", "750.00", "20750.00")


def test_correcting_or_deleting_the_gain_corrects_or_deletes_the_value(home):
    gain = value(home, "20750.00", "03-20")
    home.patch(f"/transactions/{gain['id']}", amount="700.00")
    corrected = last_change(home)
    pay(home, "03-10", "400.00", "Pension")
    assert figures(home)[2] == "20700.00"
    undo(home, corrected)
    assert figures(home)[2] == "20750.00"
    remove(home, gain)
    assert figures(home)[2] == "20400.00"
    undo(home)
    pay(home, "03-11", "100.00", "Pension")
    assert figures(home) == ("500.00", "250.00", "20750.00")


def test_a_second_value_of_a_day_replaces_the_first_and_a_sale_can_follow(home):
    value(home, "207500.00", "04-20")
    assert value(home, "20750.00", "04-20")["gain"] == "750.00"
    assert len(home.rows(account="Pension")) == 2
    home.post("/accounts/Pension/close", transfer_to="Checking", category="Salary")
    assert (home.balances()["Checking"], figures(home)) == ("20750.00", ("0.00", "750.00", "0.00"))


def test_a_value_is_for_the_end_of_its_day(home):
    gain = value(home, "20750.00", "03-20")
    pay(home, "03-20", "400.00", "Pension")
    assert figures(home) == ("400.00", "350.00", "20750.00")
    import_lines(home, "03-20,Fee,-4.00", "03-20,Market change,354.00", "03-20,Payout,-100.00", account="Pension")
    assert figures(home) == ("400.00", "450.00", "20750.00")
    payout = next(one for one in home.rows(account="Pension") if one["payee"] == "Payout")
    home.patch(f"/transactions/{payout['id']}", payee="Checking")
    assert figures(home)[2] == "20750.00"
    home.patch(f"/transactions/{gain['id']}", amount="150.00")
    pay(home, "03-20", "10.00", "Pension")
    assert figures(home) == ("410.00", "490.00", "20800.00")
    undo(home)
    assert figures(home) == ("400.00", "500.00", "20800.00")


def test_a_sale_in_several_transfers_follows_that_days_value(home):
    value(home, "20750.00", "03-20")
    for amount in ("750.00", "20000.00"):
        home.post("/transfers", from_account="Pension", to_account="Checking", amount=amount, date="2026-03-20")
    assert figures(home) == ("0.00", "750.00", "0.00")


@pytest.mark.parametrize("valued_on", [None, "03-20", "04-20"])
def test_what_reconciling_cannot_explain_is_a_gain(home, valued_on):
    if valued_on:
        value(home, "20750.00", valued_on)
    home.post("/accounts/Pension/adjustment", expected_balance="20900.00")
    assert (figures(home), home.faults()) == (("0.00", "900.00", "20900.00"), [])
    undo(home)
    assert figures(home)[2] == ("20750.00" if valued_on else "20000.00")


def test_a_gain_matches_no_bank_transaction_and_is_no_duplicate(home, agent):
    value(home, "20750.00", "03-20")
    assert import_lines(home, "03-19,Employer,750.00", "03-25,Dividend,30.00", account="Pension")["added"] == 2
    assert figures(home) == ("750.00", "30.00", "20780.00")
    value(home, "20800.00", "03-28")
    home.add("20.00", account="Pension", date="2026-03-28")
    assert "contributions 770.00, withdrawals 0.00, gains 30.00" in agent.text("get_account_gains", account="Pension")


@pytest.mark.parametrize("off_budget", [True, False])
def test_a_gain_or_loss_is_never_income_or_spending(home, off_budget):
    fields = {"off_budget": off_budget, "starting_balance": "1000.00", "starting_date": "2026-02-01"}
    home.post("/accounts", name="Fund", kind="investment", **fields)
    value(home, "1300.00", "03-10", "Fund")
    value(home, "1200.00", "03-20", "Fund")
    march = {"start_date": "2026-03-01", "end_date": "2026-03-31"}
    flow = home.get("/reports/cash-flow", **march)["total"]
    assert (flow["income"], flow["spent"], home.get("/reports/net-worth", **march)["closing"]) == (
        "0.00",
        "0.00",
        "21200.00",
    )
    assert (home.month()["to_budget"], home.faults()) == ("0.00" if off_budget else "1200.00", [])
    assert home.rows(uncategorized=True) == []


@pytest.mark.parametrize("toolset", ["full", "simple"])
def test_no_tool_reports_a_gain_or_loss_as_income_or_spending(home, toolset):
    home.post("/accounts", name="Fund", kind="investment", off_budget=False)
    for account, start in (("Fund", 0), ("Pension", 20_000)):
        value(home, start + 7777, "04-10", account)
        value(home, start, "04-11", account)
    lists_transactions = {"get_transactions", "search_transactions", "get_activity", "export_transactions"}
    with home.agent("read", toolset=toolset) as agent:
        asked = [name for name, tool in agent.tools().items() if not tool.input_schema.get("required")]
        assert {name for name in asked if "7777" in str(agent.attempt(name).structured_content)} <= lists_transactions


def test_a_value_in_another_currency_follows_too(home):
    home.put("/rates/JPY/2026-03-01", rate="0.01")
    home.post(
        "/accounts", name="Flat", kind="property", currency="JPY", starting_balance="900000", starting_date="2026-03-01"
    )
    assert value(home, "950000", "03-10", "Flat")["gain"] == "50000"
    pay(home, "03-05", "100.00", "Flat", to_amount="10000")
    assert (home.balances()["Flat"], home.faults()) == ("950000", [])


@pytest.mark.parametrize(
    ("account", "fields", "words"),
    [
        ("Checking", {}, "neither an investment"),
        ("Pension", {"date": "2026-04-21"}, "still to come"),
        ("Pension", {"date": "2026-02-28"}, "begins on 2026-03-01"),
        ("Pension", {"value": "1.234"}, "decimals"),
    ],
)
def test_an_impossible_value_is_refused(home, account, fields, words):
    assert words in home.refuses(422, "POST", f"/accounts/{account}/value", **{"value": "5.00"} | fields)
