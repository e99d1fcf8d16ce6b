"""Accounts in another currency than the budget's."""

from decimal import Decimal

import pytest

from tests.support.moving import Moved

MARCH = {"start_date": "2026-03-01", "end_date": "2026-03-31"}

pytestmark = pytest.mark.usefixtures("tenth_of_march")


@pytest.fixture
def home(home):
    home.add("1000.00", "Salary", "2026-03-01")
    home.post("/accounts", name="Yen", currency="jpy")
    home.put("/rates/JPY/2026-03-02", rate="0.0067")
    return home


def spend(home, amount="-1250", **more):
    return home.add(amount, **{"category": "Food", "date": "2026-03-03", "account": "Yen"} | more)


def exchange(home, **more):
    fields = {"from_account": "Checking", "to_account": "Yen", "amount": "340.00", "to_amount": "50000"}
    return home.post("/transfers", **fields | {"date": "2026-03-02"} | more)


def edit(home, transaction, **fields):
    return home.patch(f"/transactions/{transaction['id']}", **fields)


def undo(home):
    home.post(f"/changes/{home.get('/changes')['items'][0]['id']}/undo")


def both(transaction):
    return transaction["amount"], transaction["budget_amount"]


def test_a_purchase_is_budgeted_at_its_days_rate_and_a_later_rate_leaves_it(home):
    purchase = spend(home)
    assert both(purchase) == ("-1250", "-8.38")
    home.put("/rates/JPY/2026-03-03", rate="0.01")
    edit(home, purchase, notes="Ramen", date="2026-03-04", category="Fun")
    assert (home.envelopes("spent"), home.balances()["Yen"]) == ({"Fun": "-8.38"}, "-1250")
    assert "-1250 JPY" in home.get("/changes")["items"][0]["summary"]


@pytest.mark.parametrize("day", ["2026-03-01", "2026-03-17"])
def test_a_missing_rate_is_refused(home, day):
    detail = home.refuses(422, "POST", "/transactions", account="Yen", amount="-100", date=day)
    assert f"JPY on {day}" in detail
    assert both(spend(home, date=day, budget_amount="-9.00")) == ("-1250", "-9.00")


def test_a_rate_lasts_two_weeks(home):
    assert both(spend(home, date="2026-03-16")) == ("-1250", "-8.38")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"account": "Yen", "amount": "-12.50"}, "JPY has 0 decimals"),
        ({"account": "Yen", "amount": "-100", "budget_amount": "0.67"}, "same sign"),
        ({"account": "Checking", "amount": "-5", "budget_amount": "-6"}, "only one amount"),
        ({"account": "Checking", "amount": "-5", "payee": "Savings", "to_amount": "6"}, "same currency"),
        ({"account": "Checking", "amount": "-5", "to_amount": "6"}, "Only a transfer"),
        ({"account": "Checking", "amount": "-5", "fee": "1"}, "Only a transfer"),
    ],
)
def test_amounts_that_do_not_fit(home, fields, cause):
    assert cause in home.refuses(422, "POST", "/transactions", date="2026-03-03", **fields)


def test_a_corrected_amount_keeps_a_rate_of_its_own(home):
    by_rate, by_card = spend(home, "-1"), spend(home, "-1000", budget_amount="-7.00")
    assert both(edit(home, by_rate, amount="-10000")) == ("-10000", "-67.00")
    assert both(edit(home, by_card, amount="-2000")) == ("-2000", "-14.00")
    assert both(edit(home, by_card, amount="-2100", budget_amount="-14.00")) == ("-2100", "-14.00")
    undo(home)
    assert both(home.row(by_card)) == ("-2000", "-14.00")


def test_splitting_keeps_the_whole(home):
    purchase = spend(home, "-300", budget_amount="-2.00")
    splits = [{"category": name, "amount": "-100"} for name in ("Food", "Home", "Fun")]
    assert both(home.post(f"/transactions/{purchase['id']}/split", splits=splits)) == ("-300", "-2.00")
    assert sorted(home.envelopes("spent").values()) == ["-0.66", "-0.67", "-0.67"]


def test_one_line_of_a_split_cannot_set_what_the_whole_counts_for(home):
    lines = [{"category": name, "amount": "-100"} for name in ("Food", "Fun")]
    line = spend(home, "-200", category=None, lines=lines)["lines"][0]
    assert "whole transaction" in home.refuses(422, "PATCH", f"/transactions/{line['id']}", budget_amount="-0.70")


def test_a_move_to_another_currency_needs_the_amount(home):
    purchase = home.add("-1250.00", "Food", "2026-03-03")
    assert "JPY" in home.refuses(422, "PATCH", f"/transactions/{purchase['id']}", account="Yen")
    assert both(edit(home, purchase, account="Yen", amount="-1250")) == ("-1250", "-8.38")
    assert both(edit(home, purchase, account="Checking", amount="-8.00")) == ("-8.00", "-8.00")
    assert (home.envelopes("spent"), home.faults()) == ({"Food": "-8.00"}, [])


def test_an_exchange_has_two_amounts_and_a_fee(home):
    exchange(home, fee="3.00", fee_category="Fun")
    assert (home.balances()["Checking"], home.balances()["Yen"]) == ("657.00", "50000")
    assert both(home.rows(account="Yen")[0]) == ("50000", "340.00")
    flow = home.get("/reports/cash-flow", **MARCH)["total"]
    assert (home.month()["to_budget"], flow["income"], flow["spent"]) == ("1000.00", "1000.00", "-3.00")


def test_an_estimated_side_follows_an_edit_and_a_typed_one_stays(home):
    estimated = home.add("-67.00", date="2026-03-03", payee="Yen")
    assert edit(home, estimated, amount="-134.00")["lines"][0]["transfer_amount"] == "20000"
    typed = exchange(home, date="2025-01-01")
    assert edit(home, typed, amount="-341.20", date="2025-01-02")["lines"][0]["transfer_amount"] == "50000"
    assert edit(home, typed, to_amount="49000")["amount"] == "-341.20"
    yen = home.rows(account="Yen", end_date="2025-12-31")[0]
    assert both(yen) == ("49000", "341.20")
    edit(home, yen, budget_amount="345.00")
    assert (home.row(typed)["amount"], home.faults()) == ("-345.00", [])


def test_between_two_other_currencies_the_sender_decides(home):
    home.post("/accounts", name="Dinars", currency="KWD")
    sent = exchange(home, from_account="Yen", to_account="Dinars", amount="10000", to_amount="20.125")
    assert (both(sent), both(home.rows(account="Dinars")[0])) == (("-10000", "-67.00"), ("20.125", "67.00"))
    edit(home, home.rows(account="Dinars")[0], budget_amount="66.00")
    assert (both(home.row(sent)), home.month()["to_budget"]) == (("-10000", "-66.00"), "1000.00")


def test_two_transactions_are_linked_as_an_exchange(home):
    sent, received = home.add("-340.00", date="2026-03-02"), spend(home, "50000", category=None)
    home.post(f"/transactions/{sent['id']}/transfer", other_transaction_id=received["id"], is_transfer=True)
    assert both(home.row(received)) == ("50000", "340.00")


def test_revaluing_goes_to_to_budget_and_is_no_income(home):
    exchange(home)
    home.put("/rates/JPY/2026-03-09", rate="0.007")
    yen = home.get("/accounts/Yen")
    assert (yen["worth"], yen["booked_value"]) == ("350.00", "340.00")
    assert home.get("/reports/net-worth", **MARCH)["closing"] == "1010.00"
    assert home.post("/accounts/Yen/revalue")["gain"] == "10.00"
    month, flow = home.month(), home.get("/reports/cash-flow", **MARCH)["total"]
    assert (month["to_budget"], month["income"], flow["income"]) == ("1010.00", "1000.00", "1000.00")
    assert (home.rows(uncategorized=True), home.month("2026-08")["to_budget"]) == ([], "1010.00")
    assert "no category" in home.refuses(409, "PATCH", f"/transactions/{home.rows()[0]['id']}", category="Food")
    undo(home)
    assert home.month()["to_budget"] == "1000.00"


def test_emptying_books_what_is_left_of_its_value(home):
    exchange(home)
    spend(home, "-50000")
    assert (home.envelopes("spent"), home.month()["to_budget"]) == ({"Food": "-335.00"}, "995.00")
    assert home.get("/accounts/Yen")["booked_value"] == "0.00"
    undo(home)
    assert (home.month()["to_budget"], len(home.rows(account="Yen"))) == ("1000.00", 1)


def test_closing_changes_the_balance_back(home):
    exchange(home)
    assert home.post("/accounts/Yen/close", transfer_to="Checking")["moved"] == "50000"
    assert (home.balances()["Checking"], home.month()["to_budget"]) == ("995.00", "995.00")


def test_a_total_never_adds_two_currencies(home):
    spend(home, payee="Market", tags=["trip"])
    home.add("-10.00", "Food", "2026-03-04", payee="Market", tags=["trip"])
    for filters in ({"payee": "Market"}, {"category": "Food"}, {"tag": "trip"}, {"start_date": "2026-03-02"}):
        page = home.get("/transactions", **filters)
        assert (page["total"], page["currency"]) == ("-18.38", "USD"), filters
    assert home.get("/transactions")["total"] == "981.62"
    own = home.get("/transactions", account="Yen", max_amount="-1000")
    assert (own["total"], own["currency"]) == ("-1250", "JPY")
    assert [one["amount"] for one in home.rows(sort="amount")] == ["-10.00", "-1250", "1000.00"]
    assert [one["amount"] for one in home.rows(max_amount="-9.00")] == ["-10.00"]
    assert [[one["amount"] for one in home.rows(search=text)] for text in ("1250", "8.38", "12.50")] == [
        ["-1250"],
        ["-1250"],
        [],
    ]
    by_payee = home.get("/reports/breakdown", by="payee", start_date="2026-03-02", end_date="2026-03-09")
    assert (by_payee["spent"], by_payee["items"][0]["amount"]) == ("-18.38", "-18.38")


def test_with_no_rate_net_worth_takes_what_was_booked(home):
    home.post("/accounts", name="Francs", currency="CHF")
    home.post("/transfers", from_account="Checking", to_account="Francs", amount="110.00", to_amount="100.00")
    assert home.get("/reports/net-worth", **MARCH)["closing"] == "1000.00"


def test_a_starting_balance_is_in_the_accounts_currency(home):
    home.post("/accounts", name="Wallet", currency="JPY", starting_balance="20000", starting_date="2026-03-05")
    worth = home.get("/reports/net-worth", **MARCH)
    assert (home.month()["to_budget"], worth["starting_balances"]) == ("1134.00", "134.00")
    assert home.patch("/accounts/Wallet", starting_balance="30000")["booked_value"] == "201.00"
    undo(home)
    assert home.get("/accounts/Wallet")["booked_value"] == "134.00"


def test_a_dry_run_shows_each_balance_in_its_currency(home):
    body = {"from_account": "Checking", "to_account": "Yen", "amount": "340.00", "to_amount": "50000"}
    effect = home.request("POST", "/transfers?dry_run=true", json=body).json()["dry_run"]
    assert {one["name"]: one["after"] for one in effect["accounts"]} == {"Checking": "660.00", "Yen": "50000"}
    amounts = [field["after"] for row in effect["rows"] for field in row["fields"] if field["name"] == "amount"]
    assert set(amounts) == {"-340.00", "50000 JPY"}


def test_the_budgets_own_currency_stays(home):
    assert "another currency" in home.refuses(409, "PATCH", "", currency="EUR")


def test_the_archive_keeps_both_amounts(home, user):
    exchange(home)
    spend(home)
    home.post("/accounts/Yen/revalue")
    copy = Moved(user, home.request("GET", "/export").content)
    assert (copy.rows(), copy.month(), copy.items("/accounts")) == (home.rows(), home.month(), home.items("/accounts"))
    assert Decimal(copy.month()["revalued"])


def test_an_agent_is_told_the_currency(home, agent):
    added = agent.text("create_transaction", account="Yen", amount=-1250, date="2026-03-03", category="Food")
    assert "-1250 JPY" in added
    assert "-1250 JPY (in the budget's currency worth -8.38" in agent.text("list_accounts")
